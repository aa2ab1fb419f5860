// What starts with a backslash.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace weft {
class Session;
}

namespace weft::shell {

struct Interpreter;

struct ShellCommand {
  std::string_view name;
  std::string_view operands;  // as the help shows them, which also tells how to complete them
  std::string_view help;
  /// It is given the rest of the line.
  void (*run)(Interpreter&, std::string_view);
};

std::span<const ShellCommand> shell_commands();
/// Also by a longer name that psql has for it. Null if there is none such.
const ShellCommand* find_command(std::string_view name);
void run_command(Interpreter& interpreter, std::string_view line);

/// The words that can follow these, where they are few.
std::vector<std::string> choices_after(const ShellCommand& command, std::span<const std::string_view> words,
                                       Session& session);

/// With the home folder for a leading `~/`.
std::string from_home(std::string_view path);

}  // namespace weft::shell
