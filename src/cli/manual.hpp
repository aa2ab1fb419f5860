// The help, the manual page and the shells' completions, which are all made from the table of options.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

namespace weft::cli {

inline constexpr std::string_view kSummary =
    "Weft answers one query, in SQL, SPARQL or relational algebra, across databases, files, HTTP APIs and knowledge "
    "graphs.";

/// A way to call the program. A `word` stands for the option of its name.
struct Usage {
  std::string_view word;
  std::string_view operands;
  std::string_view help;
};

inline constexpr auto kUsages = std::to_array<Usage>({
    {"", "FILE", "Run a script: .sql, .rq or .sparql, or .relix"},
    {"", "-c QUERY", "Run this text"},
    {"", "", "Start the shell, or run standard input if that is no terminal"},
    {"serve", "[FILE]", "Serve the sources to PostgreSQL's clients and over HTTP"},
    {"check", "FILE", "Look for errors in a script"},
    {"explain", "FILE", "Show the plans of its queries"},
    {"check-layout", "", "List the rows of sharded tables that are out of place"},
    {"trino-catalogs", "DIR", "Write the sources' catalog files for a cluster"},
});

struct OptionEntry {
  std::string group;
  std::string short_name;  // with its dash, or empty
  std::string long_name;
  std::string value;  // its placeholder, or empty for a flag
  std::string help;
  std::vector<std::string> choices;

  bool takes_file() const { return value.ends_with("FILE") || value == "NAME=URL" || value == "NAME=PLACE"; }
  bool takes_folder() const { return value == "DIR"; }
};

/// Those of a group stand together.
using OptionTable = std::span<const OptionEntry>;

std::string help_text(OptionTable options);
/// In roff.
std::string manual_page(OptionTable options);

inline constexpr auto kShellNames = std::to_array<std::string_view>({"bash", "zsh", "fish"});
std::string completion_script(std::string_view shell, OptionTable options);

}  // namespace weft::cli
