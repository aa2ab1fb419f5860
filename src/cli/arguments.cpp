#include "cli/arguments.hpp"

#include <unistd.h>

#include <CLI/CLI.hpp>

#include "base/error.hpp"
#include "base/text.hpp"

namespace weft::cli {
namespace {

std::pair<std::string, std::string> split_source(const std::string& source) {
  const size_t equals = source.find_first_of("=:/");
  if (equals == std::string::npos || source[equals] != '=') {
    throw error(ErrorKind::Usage, "--attach takes NAME=ADDRESS")
        .hint("as in --attach shop=postgresql://localhost/shop");
  }
  return {source.substr(0, equals), source.substr(equals + 1)};
}

bool has_ending(const std::optional<std::string>& path, std::string_view ending) {
  return path && lower_case(*path).ends_with(ending);
}

/// What the place of the output, and the endings of the files, say where no option does.
std::vector<std::pair<std::string, std::string>> implied_settings(const Arguments& arguments) {
  std::string format = !arguments.output && isatty(STDOUT_FILENO) != 0 ? "table" : "csv";
  for (const std::string_view ending : {".tsv", ".json", ".ndjson", ".dot"}) {
    if (has_ending(arguments.output, ending)) format = ending.substr(1);
  }
  std::string language = has_ending(arguments.file, ".relix") ? "algebra" : "sql";
  if (has_ending(arguments.file, ".rq") || has_ending(arguments.file, ".sparql")) language = "sparql";
  return {{"format", format}, {"lang", language}};
}

}  // namespace

Arguments parse_arguments(int argc, const char* const* argv) {
  Arguments arguments;
  std::vector<std::string> sources;
  std::vector<std::string> disabled;
  CLI::App app("Weft answers one SQL query across databases and files.", "weft");
  app.get_formatter()->column_width(30);
  const auto setting = [&](const std::string& name, const char* type, const char* help) {
    const auto add = [&arguments, name](const std::string& value) { arguments.settings.emplace_back(name, value); };
    app.add_option_function<std::string>("--" + name, add, help)
        ->type_name(type)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  };
  const auto toggle = [&](const char* flag, const char* name, const char* value, const char* help) {
    app.add_flag_callback(flag, [&arguments, name, value] { arguments.settings.emplace_back(name, value); }, help);
  };

  CLI::Option* file =
      app.add_option("FILE", arguments.file, "A script to run; without it or -c, standard input")->type_name("");
  app.add_option("-c,--command", arguments.query, "The query to run")->type_name("QUERY")->excludes(file);
  app.add_option("--attach", sources,
                 "A source: postgresql://..., mysql://..., sqlite:PATH, odbc:..., a file or a folder")
      ->type_name("NAME=URL")
      ->allow_extra_args(false);
  app.add_option("--catalog", arguments.catalogs, "Sources and views, in TOML")
      ->type_name("FILE")
      ->allow_extra_args(false);
  app.add_option("--param", arguments.parameters, "The value of $1, and when repeated of $2 and so on")
      ->type_name("VALUE")
      ->allow_extra_args(false);
  setting("format", "FORMAT", "table, csv, tsv, json, ndjson or markdown; for a plan, json or dot");
  app.add_option("-o,--output", arguments.output, "Write there, whole or not at all")->type_name("FILE");
  toggle("--explain", "explain", "true", "Show each query's plan, and do not run it");
  toggle("--analyze", "analyze", "true", "Run each query, and show its plan with what was measured");
  setting("stats", "FILE", "Keep the row counts that runs observe there, and plan with them");
  toggle("--no-pushdown", "pushdown", "false", "Ask sources only for plain scans");
  toggle("--no-optimize", "optimize", "false", "Apply no optional rewrite");
  app.add_option("--disable-rule", disabled, "Do not apply this rewrite")->type_name("CODE")->allow_extra_args(false);
  setting("join-method", "METHOD", "hash, merge or nested-loop, for every join that can use it");
  setting("threads", "N", "Threads to compute on; by default one for each processor");
  setting("memory-limit", "SIZE", "Such as 1GB; by default four fifths of the machine's memory");
  setting("timeout", "TIME", "For each statement, such as 30s");
  setting("source-timeout", "TIME", "How long a database may stay silent; by default 15min");
  setting("max-connections", "N", "To each database; by default 4");
  setting("timezone", "ZONE", "Such as Europe/Oslo; by default UTC");
  setting("batch-rows", "N", "Rows that move through an operator at a time");
  setting("lang", "LANG", "The language of the query: sql");
  app.add_flag("--timing", arguments.timing, "Print each statement's time on standard error");
  app.set_version_flag("--version", "weft " WEFT_VERSION);

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    return {.reply = app.help()};
  } catch (const CLI::CallForVersion&) {
    return {.reply = app.version() + '\n'};
  } catch (const CLI::ParseError& failure) {
    throw Error(ErrorKind::Usage, printable(failure.what())).hint("weft --help lists the options");
  }
  if (!arguments.query && !arguments.file && isatty(STDIN_FILENO) != 0) return {.reply = app.help()};

  for (const std::string& source : sources) arguments.sources.push_back(split_source(source));
  for (const std::string& code : disabled) arguments.settings.emplace_back("disable-rule", code);
  for (const auto& implied : implied_settings(arguments)) {
    if (app.count("--" + implied.first) == 0) arguments.settings.push_back(implied);
  }
  return arguments;
}

}  // namespace weft::cli
