#include "shell/commands.hpp"

#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "base/scoped.hpp"
#include "engine/setting.hpp"
#include "engine/setting_values.hpp"
#include "shell/interpreter.hpp"
#include "shell/lexemes.hpp"
#include "shell/listings.hpp"
#include "shell/vocabulary.hpp"

namespace weft::shell {
namespace {

using Records = TableFit::Records;

constexpr std::string_view kMaxRows = "max-rows";
constexpr std::string_view kFitWidth = "fit-width";

/// Takes off the first word, and the blanks or the `=` after it.
std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t="));
  text = trim(text.substr(word.size()));
  if (take_prefix(text, "=")) text = trim(text);
  return word;
}

std::string unquoted(std::string_view text) {
  const std::vector<Lexeme> parts = lexemes_of(text, Language::Sql);
  return parts.size() == 1 && parts[0].is_closed && parts[0].text == text ? parts[0].unquoted() : std::string(text);
}

std::string setting_named(std::string_view name) { return replaced(lower_case(name), "_", "-"); }

const char* on_or_off(bool is_on) { return is_on ? "on" : "off"; }

void say(Interpreter& shell, std::string_view name, std::string_view value) {
  if (!shell.options.is_quiet)
    shell.terminal.write(fmt::format("{} is {}\n", name, value.empty() ? "not set" : printable(value)));
}

std::string value_of(Interpreter& shell, const std::string& name) {
  const std::optional<size_t> rows = shell.printer.max_rows;
  if (name == kMaxRows) return rows ? std::to_string(*rows) : "off";
  if (name == kFitWidth) return on_or_off(shell.printer.fits_width);
  return shell.session.settings().show(name).text;
}

std::vector<std::string> setting_names() {
  std::vector<std::string> names = {std::string(kFitWidth), std::string(kMaxRows)};
  names.insert(names.end(), Settings::names().begin(), Settings::names().end());
  std::ranges::sort(names);
  return names;
}

/// Without a value, it goes back to the one that the shell started with.
void change(Interpreter& shell, const std::string& name, const std::optional<std::string>& value) {
  const Printer initial;
  const std::string text = value.value_or("");
  if (name == kMaxRows) {
    shell.printer.max_rows = !value          ? initial.max_rows
                             : text == "off" ? std::nullopt
                                             : std::optional(Setting(name, text).count(INT64_MAX));
  } else if (name == kFitWidth) {
    shell.printer.fits_width = value ? Setting(name, text).flag() : initial.fits_width;
  } else {
    shell.session.settings().override_with(name, value);
  }
}

std::string known_setting(std::string_view written) {
  const std::vector<std::string> names = setting_names();
  const std::string name = setting_named(written);
  if (std::ranges::count(names, name) > 0) return name;
  throw error(ErrorKind::Usage, "there is no setting \"{}\"", abbreviate(written)).hint(suggest(name, names));
}

void show_or_change(Interpreter& shell, const std::string& name, std::string_view value) {
  if (value.empty()) return shell.printer.write(value_of(shell, name) + '\n');
  change(shell, name, unquoted(value));
}

void set(Interpreter& shell, std::string_view operands) {
  if (!operands.empty()) {
    const std::string name = known_setting(take_word(operands));
    return show_or_change(shell, name, operands);
  }
  std::vector<std::vector<std::string>> rows;
  for (const std::string& name : setting_names()) rows.push_back({name, value_of(shell, name)});
  shell.printer.write_table("setting", {"setting", "value"}, rows);
}

void set_records(Interpreter& shell, std::string_view value) {
  Records& records = shell.printer.records;
  const bool is_on = value.empty() ? records == Records::Never : value == "auto" || Setting("\\x", value).flag();
  records = value == "auto" ? Records::IfTooWide : (is_on ? Records::Always : Records::Never);
  say(shell, "Expanded display", value == "auto" ? "auto" : on_or_off(is_on));
}

void set_timing(Interpreter& shell, std::string_view value) {
  bool& is_on = shell.options.shows_time;
  is_on = value.empty() ? !is_on : Setting("\\timing", value).flag();
  say(shell, "Timing", on_or_off(is_on));
}

void attach(Interpreter& shell, std::string_view operands) {
  const std::string_view name = take_word(operands);
  if (operands.empty() || name.find_first_of(":/") != std::string_view::npos)
    throw Error(ErrorKind::Usage, "\\attach takes a name and an address")
        .hint("as in \\attach shop postgresql://localhost/shop");
  Placeholders& placeholders = shell.session.placeholders();
  try {
    shell.engine.attach(name, placeholders.expand_address(from_home(unquoted(operands)), name));
  } catch (const Error& failure) {
    throw failure.reworded(std::bind_front(&Placeholders::hidden, &placeholders));
  }
}

/// As with `--output`, the file's ending chooses the format.
void redirect(Interpreter& shell, std::string_view operand) {
  const std::string path = from_home(unquoted(operand));
  const std::optional<std::string> format = format_of_file(path);
  if (path.starts_with('|')) throw Error(ErrorKind::Unsupported, "\\o writes to a file, and not to a program");
  if (format == "parquet") throw parquet_needs_copy();
  shell.printer.redirect(path.empty() ? std::nullopt : std::optional(path));
  if (const auto before = std::exchange(shell.format_before_redirect, std::nullopt))
    change(shell, "format", before->empty() ? std::nullopt : before);
  if (!format) return;
  shell.format_before_redirect = value_of(shell, "format");
  change(shell, "format", format);
}

std::string take_statement(Interpreter& shell) {
  const std::string unfinished = std::exchange(shell.unfinished, {});
  if (!trim(unfinished).empty()) shell.last_statement = trim(unfinished);
  return shell.last_statement;
}

void go(Interpreter& shell, std::string_view /*operands*/) {
  if (const std::string statement = take_statement(shell); !statement.empty()) shell.run_statement(statement, {});
}

void edit(Interpreter& shell, std::string_view /*operands*/) {
  constexpr auto kEndings = std::to_array<std::string_view>({".sql", ".rq", ".relix"});
  const std::string_view ending = kEndings[static_cast<size_t>(shell.language())];
  std::string path = std::filesystem::temp_directory_path() / fmt::format("weft-XXXXXX{}", ending);
  const Descriptor file(mkstemps(path.data(), static_cast<int>(ending.size())));
  if (file.number() < 0) throw error(ErrorKind::File, "cannot create {}: {}", printable(path), std::strerror(errno));
  const AtEnd removal([&] { unlink(path.c_str()); });
  write_all(file.number(), take_statement(shell) + '\n', path);
  // Whether it is saved, however soon, then shows in its time.
  const auto long_ago = std::filesystem::last_write_time(path) - std::chrono::minutes(1);
  std::filesystem::last_write_time(path, long_ago);
  if (!shell.terminal.run_program(R"(eval "exec ${VISUAL:-${EDITOR:-vi}}" '"$1"')", path))
    throw Error(ErrorKind::Usage, "the editor failed").hint("VISUAL or EDITOR names it");
  if (std::filesystem::last_write_time(path) <= long_ago) return;
  shell.unfinished = read_all(path);
  shell.history.add(trim(shell.unfinished));
}

void help(Interpreter& shell, std::string_view /*operands*/) {
  std::string text = "A statement ends with ; and in SPARQL also with an empty line.\n\n";
  for (const ShellCommand& command : shell_commands())
    text += fmt::format("  {:<28}{}\n", fmt::format("{} {}", command.name, command.operands), command.help);
  shell.terminal.write(text + "\nTab completes, Ctrl-R searches the history, and Ctrl-C cancels.\n");
}

constexpr auto kCommands = std::to_array<ShellCommand>({
    {"\\d", "[TABLE]", "Show its columns, or list all relations", describe_relations},
    {"\\dt", "[TABLES]", "List tables, as in \\dt shop.order*", list_tables},
    {"\\dv", "[TABLES]", "List views", list_views},
    {"\\dn", "[PATTERN]", "List sources", list_attached},
    {"\\df", "[FUNCTIONS]", "List the language's functions", list_functions},
    {"\\attach", "NAME URL", "Attach a source", attach},
    {"\\lang", "[sql|sparql|algebra]", "Choose the language",
     [](Interpreter& shell, std::string_view value) { show_or_change(shell, "lang", value); }},
    {"\\format", "[FORMAT]", "Choose table, csv, json or another",
     [](Interpreter& shell, std::string_view value) { show_or_change(shell, "format", value); }},
    {"\\x", "[on|off|auto]", "Show each row whole, as a record", set_records},
    {"\\timing", "[on|off]", "Show each statement's time", set_timing},
    {"\\set", "[SETTING [VALUE]]", "Show or change settings", set},
    {"\\unset", "SETTING", "Undo that change",
     [](Interpreter& shell, std::string_view name) { change(shell, known_setting(name), std::nullopt); }},
    {"\\i", "FILE", "Run a script",
     [](Interpreter& shell, std::string_view path) { shell.run_file(from_home(unquoted(path))); }},
    {"\\o", "[FILE]", "Write results there, or here again", redirect},
    {"\\echo", "[TEXT]", "Print it",
     [](Interpreter& shell, std::string_view text) { shell.printer.write(unquoted(text) + '\n'); }},
    {"\\e", "", "Open this statement, or the last, in an editor", edit},
    {"\\g", "", "Run this statement, or the last again", go},
    {"\\r", "", "Drop this statement", [](Interpreter& shell, std::string_view) { shell.unfinished.clear(); }},
    {"\\?", "", "Show this help", help},
    {"\\q", "", "Leave, as Ctrl-D does", [](Interpreter& shell, std::string_view) { shell.is_over = true; }},
});

}  // namespace

std::span<const ShellCommand> shell_commands() { return kCommands; }

const ShellCommand* find_command(std::string_view name) {
  static const std::map<std::string_view, std::string_view> kOtherNames = {
      {"\\edit", "\\e"}, {"\\h", "\\?"},   {"\\help", "\\?"}, {"\\include", "\\i"},
      {"\\l", "\\dn"},   {"\\out", "\\o"}, {"\\quit", "\\q"}, {"\\reset", "\\r"}};
  if (name.starts_with("\\d") && name.ends_with('+')) name.remove_suffix(1);
  const auto* found =
      std::ranges::find(kCommands, kOtherNames.contains(name) ? kOtherNames.at(name) : name, &ShellCommand::name);
  return found == kCommands.end() ? nullptr : found;
}

void run_command(Interpreter& interpreter, std::string_view line) {
  if (line.ends_with(';')) line = trim(line.substr(0, line.size() - 1));
  const std::string_view name = take_word(line);
  const ShellCommand* command = find_command(name);
  if (!command) throw error(ErrorKind::Usage, "there is no command {}", abbreviate(name)).hint("\\? lists them");
  const std::string_view wanted = command->operands;
  if (line.empty() ? !wanted.empty() && wanted[0] != '[' : wanted.empty() && command->run != help)
    throw error(ErrorKind::Usage, "{} takes {}", command->name, wanted.empty() ? "nothing more" : wanted);
  command->run(interpreter, line);
}

std::vector<std::string> choices_after(const ShellCommand& command, std::span<const std::string_view> words,
                                       Session& session) {
  const std::string_view operands = command.operands;
  if (command.run == set && words.size() == 1) return choices_for(setting_named(words[0]));
  if (!words.empty()) return {};
  if (operands.find("SETTING") != std::string_view::npos) return setting_names();
  std::vector<std::string> choices = choices_for(command.name.substr(1));
  if (choices.empty() && operands.find('|') != std::string_view::npos) {
    for (const std::string_view word : split(operands.substr(1, operands.size() - 2), "|")) choices.emplace_back(word);
  } else if (command.run == list_attached) {
    for (const Source* source : session.catalog().sources()) choices.push_back(source->name());
  } else if (command.run == list_functions) {
    for (const auto& [name, kind] : functions_of(session, session.settings().current().language))
      choices.push_back(name);
  }
  return choices;
}

std::string from_home(std::string_view path) {
  const char* home = std::getenv("HOME");
  return home && path.starts_with("~/") ? home + std::string(path.substr(1)) : std::string(path);
}

}  // namespace weft::shell
