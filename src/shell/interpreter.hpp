#pragma once

#include "engine/session.hpp"
#include "shell/history.hpp"
#include "shell/prefixes.hpp"
#include "shell/printer.hpp"
#include "shell/shell.hpp"
#include "shell/terminal.hpp"

namespace weft::shell {

/// Runs the shell's input: statements, and the commands, which work on its public members.
struct Interpreter {
  /// Where a statement stands, for its errors.
  struct Origin {
    std::string name = "query";
    std::string_view file;  // all of it, or empty for what was typed
  };

  Engine& engine;
  Terminal& terminal;
  Options options;
  Session& session = session_of(engine);
  Printer printer;
  Prefixes prefixes;
  History history;

  std::string unfinished;  // the statement that is being entered
  std::string last_statement;
  std::optional<std::string> format_before_redirect;
  size_t open_files = 0;
  bool is_over = false;

  Language language() const { return session.settings().current().language; }

  /// Runs what was typed, and leaves the rest `unfinished`. It tells of each failure and goes on, but for Ctrl-C.
  void run_input(std::string input);
  /// The first failure ends it, and is thrown.
  void run_file(const std::string& path);
  void run_statement(std::string_view text, const Origin& origin);

 private:
  /// Returns whether to go on after a failure.
  bool report_failure();
  void run_pieces(const Origin& origin);
  void execute(std::string_view script, const Origin& origin);
};

}  // namespace weft::shell
