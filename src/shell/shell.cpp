#include "shell/shell.hpp"

#include "engine/setting_values.hpp"
#include "shell/completion.hpp"
#include "shell/editor.hpp"
#include "shell/interpreter.hpp"
#include "shell/pieces.hpp"

namespace weft::shell {
namespace {

/// Whoever does not know the commands yet tries these.
std::optional<std::string> command_for_plain_word(std::string_view input, Language language) {
  std::string_view word = trim(input);
  if (word.ends_with(';') && language != Language::Algebra) word.remove_suffix(1);
  if (equal_ignoring_case(word, "help")) return "\\?";
  if (equal_ignoring_case(word, "quit") || equal_ignoring_case(word, "exit")) return "\\q";
  return std::nullopt;
}

/// `sql> `, and below it `  -> `, which shows an open quote or bracket in place of its dash.
std::string prompt_after(std::string_view text, Language language) {
  const std::string_view name = kLanguageNames[static_cast<size_t>(language)];
  if (text.empty()) return fmt::format("{}> ", name);
  return fmt::format("{:>{}}> ", first_piece(text, language).open, name.size());
}

}  // namespace

int run(Engine& engine, const Options& options) {
  constexpr std::chrono::seconds kTimeToComplete(2);
  Terminal terminal;
  Interpreter interpreter{engine, terminal, options};
  interpreter.printer.redirect(options.output);
  Completer completer(interpreter.session, interpreter.prefixes);
  Editor editor(terminal, interpreter.history,
                {.prompt_after = [&](std::string_view text) { return prompt_after(text, interpreter.language()); },
                 .is_complete =
                     [&](std::string_view text) {
                       return first_piece(text, interpreter.language()).kind != Piece::Kind::Unfinished ||
                              command_for_plain_word(text, interpreter.language());
                     },
                 .complete =
                     [&](std::string_view text, size_t cursor) {
                       Completions found;
                       terminal.run([&](CancelToken& cancel) { found = completer.complete(text, cursor, cancel); },
                                    kTimeToComplete);
                       return found;
                     }});

  if (!options.is_quiet) terminal.write(options.greeting + ". Type \\? for help, and \\q to leave.\n");
  while (!interpreter.is_over && terminal.ending_signal() == 0) {
    const std::optional<std::string> input = editor.read(interpreter.unfinished);
    if (!input) break;
    // The empty line that ended a query in SPARQL is a part of it.
    const size_t end =
        interpreter.language() == Language::Sparql ? input->size() - 1 : input->find_last_not_of(" \t\n") + 1;
    interpreter.history.add(input->substr(0, end));
    interpreter.run_input(command_for_plain_word(*input, interpreter.language()).value_or(*input));
    completer.forget_columns();
  }
  return terminal.ending_signal();
}

}  // namespace weft::shell
