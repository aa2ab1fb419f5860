#include "cli/manual.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/text.hpp"
#include "shell/commands.hpp"

namespace weft::cli {
namespace {

using Item = std::pair<std::string_view, std::string_view>;

constexpr auto kDescription = std::to_array<std::string_view>(
    {"A script's statements run in order, and each prints its result. The first error ends the script. Results go to "
     "standard output; errors, warnings, progress and timings go to standard error. Weft only reads its sources.",
     "In SQL, a table is source.table, source.schema.table, or its bare name where just one source has it. A file is a "
     "string, as in FROM 'orders.csv'."});

constexpr auto kStatuses = std::to_array<Item>({
    {"0", "Every statement gave its whole answer"},
    {"1", "A statement failed, or --check-layout, --fail-empty or --fail-rows found what it looks for"},
    {"2", "An option is wrong"},
    {"3, 4, 5",
     "For the algebra and the checking options: an error in the script, one in running it, and a missing ${NAME}"},
    {"130, 143", "Interrupted, or terminated"},
    {"141", "Standard output was closed"},
});

constexpr auto kVariables = std::to_array<Item>({
    {"WEFT_PASSWORD", "The password of weft serve"},
    {"WEFT_HISTORY",
     "The shell's history file, or empty for none. By default weft/history in XDG_STATE_HOME or ~/.local/state"},
    {"VISUAL, EDITOR", "The editor for the shell's \\e"},
    {"TMPDIR", "Where rows go that do not fit into memory"},
});

constexpr auto kExamples = std::to_array<Item>({
    {"weft -c \"SELECT count(*) FROM 'orders.csv'\"", "Query a file"},
    {"weft --attach pg=postgresql://localhost/shop --attach files=data", "Start the shell on a database and a folder"},
    {"weft --catalog shop.toml report.sql -o report.parquet", "Write a result to a file"},
    {"weft serve --catalog shop.toml", "Serve a catalog's sources"},
});

/// The folder of `trino-catalogs` is the value of its option, so it comes first.
std::string operands_of(const Usage& usage) {
  return std::string(trim(usage.operands == "DIR" ? "DIR [OPTIONS]" : fmt::format("[OPTIONS] {}", usage.operands)));
}

std::string names_of(const OptionEntry& option) {
  return option.short_name.empty() ? option.long_name : fmt::format("{}, {}", option.short_name, option.long_name);
}

/// The words go on from the end of `lead`, and below it start at the margin.
std::string wrapped(std::string lead, size_t margin, std::string_view words) {
  constexpr size_t kWidth = 100;
  std::string text;
  std::string line = std::move(lead);
  for (bool is_first = true; const std::string_view word : split(words, " ")) {
    const bool is_full = is_first ? margin > 0 && line.size() + 2 > margin : line.size() + 1 + word.size() > kWidth;
    if (is_full) text += std::exchange(line, {}) + '\n';
    if (std::exchange(is_first, false) || is_full) {
      line.resize(margin, ' ');
    } else {
      line += ' ';
    }
    line += word;
  }
  return text + line + '\n';
}

std::string roff(std::string_view text) {
  constexpr std::string_view kSpecials = "\\-'\"~^`";
  constexpr auto kSpellings =
      std::to_array<std::string_view>({"\\e", "\\-", "\\(aq", "\\(dq", "\\(ti", "\\(ha", "\\(ga"});
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char c : text) {
    const size_t special = kSpecials.find(c);
    special == std::string_view::npos ? escaped += c : escaped += kSpellings[special];
  }
  return escaped;
}

std::string roff_item(std::string_view name, std::string_view operands, std::string_view help) {
  return fmt::format(".TP\n\\fB{}\\fR{}\n{}.\n", roff(name),
                     operands.empty() ? "" : fmt::format(" \\fI{}\\fR", roff(operands)), roff(help));
}

std::string roff_section(std::string_view title, std::span<const Item> items) {
  return fmt::format(".SH {}\n", title) +
         join(items, "", [](const Item& item) { return roff_item(item.first, "", item.second); });
}

}  // namespace

std::string help_text(OptionTable options) {
  std::string text = wrapped("", 0, kSummary) + "\nUsage:\n";
  for (const Usage& usage : kUsages)
    text +=
        wrapped(fmt::format("  {} {}", trim(fmt::format("weft {}", usage.word)), operands_of(usage)), 37, usage.help);
  for (std::string_view group; const OptionEntry& option : options) {
    if (std::exchange(group, option.group) != option.group) text += fmt::format("\n{}:\n", group);
    text += wrapped(fmt::format("  {}", trim(fmt::format("{} {}", names_of(option), option.value))), 30, option.help);
  }
  return text;
}

std::string manual_page(OptionTable options) {
  std::string page = ".TH WEFT 1 \"\" \"Weft " WEFT_VERSION
                     "\" \"User Commands\"\n.nh\n.ad l\n"
                     ".SH NAME\nweft \\- query databases, files, APIs and knowledge graphs together\n.SH SYNOPSIS\n";
  for (const Usage& usage : kUsages)
    page += roff_item(trim(fmt::format("weft {}", usage.word)), operands_of(usage), usage.help);
  page +=
      fmt::format(".SH DESCRIPTION\n{}\n.PP\n{}\n.SH OPTIONS\n", roff(kSummary), join(kDescription, "\n.PP\n", roff));
  for (std::string_view group; const OptionEntry& option : options) {
    if (std::exchange(group, option.group) != option.group) page += fmt::format(".SS {}\n", roff(group));
    page += roff_item(names_of(option), option.value, option.help);
  }
  page +=
      ".SH THE SHELL\nA statement ends with a semicolon, and in SPARQL also with an empty line. Tab completes names,\n"
      "Ctrl\\-R searches the history, and Ctrl\\-C cancels the statement. A command ends with its line.\n";
  for (const shell::ShellCommand& command : shell::shell_commands())
    page += roff_item(command.name, command.operands, command.help);
  return page + roff_section("EXIT STATUS", kStatuses) + roff_section("ENVIRONMENT", kVariables) +
         roff_section("EXAMPLES", kExamples) +
         ".SH SEE ALSO\n.BR psql (1),\nand the whole manual in\n.IR share/doc/weft/docs .\n";
}

}  // namespace weft::cli
