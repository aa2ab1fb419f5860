#include "cli/arguments.hpp"

#include <unistd.h>

#include <CLI/CLI.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "catalog/access.hpp"
#include "cli/manual.hpp"
#include "cli/server_options.hpp"
#include "engine/setting_values.hpp"
#include "types/iri.hpp"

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

/// What the place of the output, and the endings of the files, say where no option does.
std::vector<std::pair<std::string, std::string>> implied_settings(const Arguments& arguments) {
  std::vector<std::pair<std::string, std::string>> settings;
  if (arguments.server) settings.emplace_back("timeout", "15min");
  if (!arguments.output && !arguments.server && isatty(STDOUT_FILENO) != 0) settings.emplace_back("format", "table");
  if (const auto format = format_of_file(arguments.output.value_or(""))) settings.emplace_back("format", *format);
  if (const auto language = language_of_file(arguments.file.value_or(""))) settings.emplace_back("lang", *language);
  settings.emplace_back("base", file_iri(arguments.file.value_or("query")));
  return settings;
}

/// An IRI may hold `=`, and a file's name seldom does.
std::pair<std::string, std::string> split_graph(const std::string& graph) {
  const size_t equals = graph.rfind('=');
  if (equals == std::string::npos || equals == 0)
    throw error(ErrorKind::Usage, "--graph takes IRI=FILE").hint("as in --graph http://example.org/people=people.ttl");
  return {graph.substr(0, equals), graph.substr(equals + 1)};
}

using Setting = std::pair<std::string, std::string>;

bool is_algebra(const Arguments& arguments) {
  const auto language = std::ranges::find(arguments.settings, "lang", &Setting::first);
  if (language == arguments.settings.end()) return language_of_file(arguments.file.value_or("")) == "algebra";
  return lower_case(language->second) == "algebra" || lower_case(language->second) == "relix";
}

/// Last first, as CLI11 takes them. A first word such as `check` stands for its option, unless a file has that name.
std::vector<std::string> words_of(int argc, const char* const* argv) {
  std::vector<std::string> words(std::make_reverse_iterator(argv + argc), std::make_reverse_iterator(argv + 1));
  if (words.empty() || access(words.back().c_str(), F_OK) == 0) return words;
  if (!words.back().empty() && std::ranges::count(kUsages, words.back(), &Usage::word) > 0)
    words.back().insert(0, "--");
  if (words.back() == "run") words.pop_back();
  return words;
}

std::vector<std::string> choices_of(const std::string& option) {
  if (option == "allow") return {kPermissionNames.begin(), kPermissionNames.end()};
  if (option == "completions") return {kShellNames.begin(), kShellNames.end()};
  return choices_for(option);
}

std::vector<OptionEntry> options_of(const CLI::App& app) {
  std::vector<OptionEntry> options;
  for (const std::string& group : app.get_groups()) {
    for (const CLI::Option* option : app.get_options()) {
      if (group.empty() || option->get_group() != group || option->get_lnames().empty()) continue;
      const std::string& name = option->get_lnames()[0];
      options.push_back({group, option->get_snames().empty() ? "" : '-' + option->get_snames()[0], "--" + name,
                         option->get_items_expected_max() == 0 ? "" : option->get_type_name(),
                         option->get_description(), choices_of(name)});
    }
  }
  return options;
}

/// The options that are spelled as Relix spells them.
class AlgebraOptions {
 public:
  AlgebraOptions(CLI::App& app, Arguments& arguments) : arguments_(arguments) {
    const auto repeatable = [&](const char* name, std::vector<std::string>& values, const char* type,
                                const char* help) {
      return app.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
    };
    repeatable("-e,--expression", texts_, "TEXT", "Statements or an expression in the algebra")
        ->excludes("FILE")
        ->excludes("--command");
    repeatable("-i,--input", inputs_, "NAME=PLACE", "A file, csv:- or a URL as a relation");
    repeatable("--schema", schemas_, "NAME={...}", "The heading of an input");
    repeatable("-a,--arg", parameters_, "NAME=VALUE", "The value of $NAME");
    repeatable("-D,--define", placeholders_, "NAME=VALUE",
               "The value of ${NAME}, ahead of the profile's and the environment's");
    app.add_option("-P,--profile", arguments.profile, "Take values of ${NAME} from .relix/profiles.json")
        ->type_name("NAME");
    app.add_flag("--remote", allows_urls_, "Let -i fetch a URL");
    // What these ask for always holds.
    app.add_flag("-N,--no-catalog")->group("");
    app.add_option("--infer-rows")->check(CLI::PositiveNumber)->group("");
  }

  void finish() {
    if (!texts_.empty()) {
      arguments_.query = join(texts_, "\n;");
      arguments_.settings.emplace_back("lang", "algebra");
    }
    arguments_.inputs = parse_inputs(inputs_, schemas_, allows_urls_);
    for (const std::string& text : parameters_) arguments_.named_parameters.push_back(split_binding(text, "-a"));
    for (const std::string& text : placeholders_) arguments_.placeholders.push_back(split_binding(text, "-D"));
    if (!arguments_.query && arguments_.file.value_or("-") == "-" &&
        std::ranges::count(arguments_.inputs, "-", &Input::location) > 0)
      throw Error(ErrorKind::Usage, "standard input cannot be both the script and an input")
          .hint("give the script with -e, or as a file");
    constexpr auto kFormats = std::to_array<std::string_view>({"table", "csv", "tsv", "json", "ndjson", "markdown"});
    if (is_algebra(arguments_) && std::ranges::count(kFormats, arguments_.output.value_or("")) > 0)
      arguments_.settings.emplace_back("format", std::exchange(arguments_.output, std::nullopt).value());
  }

 private:
  Arguments& arguments_;
  std::vector<std::string> texts_;
  std::vector<std::string> inputs_;
  std::vector<std::string> schemas_;
  std::vector<std::string> parameters_;
  std::vector<std::string> placeholders_;
  bool allows_urls_ = false;
};

}  // namespace

Arguments parse_arguments(int argc, const char* const* argv) {
  Arguments arguments;
  std::vector<std::string> sources;
  std::vector<std::string> disabled;
  std::vector<std::string> data;
  std::vector<std::string> graphs;
  std::optional<std::string> completed_shell;
  bool wants_manual = false;
  CLI::App app;
  app.set_help_flag();
  const auto group = [&](const char* title) { app.option_defaults()->group(title); };
  const auto setting = [&](const std::string& name, const char* type, const char* help) {
    const auto add = [&arguments, name](const std::string& value) { arguments.settings.emplace_back(name, value); };
    app.add_option_function<std::string>("--" + name, add, help)
        ->type_name(type)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  };
  const auto toggle = [&](const char* flag, const char* name, const char* value, const char* help) {
    app.add_flag_callback(flag, [&arguments, name, value] { arguments.settings.emplace_back(name, value); }, help);
  };
  const auto repeatable = [&](const char* name, std::vector<std::string>& values, const char* type, const char* help) {
    app.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
  };

  group("The script");
  CLI::Option* file =
      app.add_option("FILE", arguments.file, "A script to run; without it or -c, standard input")->type_name("");
  app.add_option("-c,--command", arguments.query, "The query to run")->type_name("QUERY")->excludes(file);
  setting("lang", "LANG", "The language of the query: sql, sparql or algebra");
  repeatable("--param", arguments.parameters, "VALUE", "The value of $1, and when repeated of $2 and so on");
  setting("base", "IRI", "For a SPARQL query's relative IRIs; by default that of its file");
  setting("timezone", "ZONE", "Such as Europe/Oslo; by default UTC");
  setting("now", "INSTANT", "What the clock shows throughout the run");
  app.add_option("-C,--directory", arguments.folder, "Work in this folder")->type_name("DIR");

  group("Sources");
  repeatable("--attach", sources, "NAME=URL",
             "A source: postgresql://..., mysql://..., trino://..., sqlite:PATH, odbc:..., sparql+https://..., "
             "tpf+https://..., brtpf+https://..., a file or a folder");
  repeatable("--catalog", arguments.catalogs, "FILE",
             "Sources, sharded tables and views: a TOML file, a .relix file, or a folder of those");
  repeatable("--federation", arguments.federations, "FILE", "RDF members, in HeFQUIN's vocabulary");
  repeatable("--data", data, "FILE", "RDF for the default graph");
  repeatable("--graph", graphs, "IRI=FILE", "RDF for a named graph");
  setting("cache", "TIME", "Use each complete HTTP reply again for so long; by default off");
  setting("user-agent", "TEXT", "What Weft calls itself in HTTP requests");
  setting("cluster", "URL", "Run plans on this Trino cluster, trino://HOST:PORT");
  app.add_option("--trino-catalogs", arguments.trino_catalogs, "Write the sources' catalog files for a cluster there")
      ->type_name("DIR")
      ->excludes(file)
      ->excludes("--command");

  group("Results");
  setting("format", "FORMAT",
          "table, csv, tsv, json, ndjson, markdown, parquet, sparql-json, sparql-xml, turtle or ntriples; for a plan, "
          "json or dot");
  app.add_option("-o,--output", arguments.output, "Write there, whole or not at all")->type_name("FILE");
  setting("null", "TEXT", "What stands for NULL in CSV and TSV");
  toggle("--no-header", "header", "false", "Leave out the header of CSV and TSV");
  app.add_flag("--timing", arguments.timing, "Print each statement's time on standard error");
  app.add_flag("-q,--quiet", arguments.quiet, "Print no warning and no progress");

  group("Checks");
  toggle("--check", "check", "true", "Look for errors in the script, and run no query");
  app.add_flag("--check-layout", arguments.checks_layout, "List the rows of sharded tables that are out of place")
      ->excludes(file)
      ->excludes("--command")
      ->excludes("--trino-catalogs");
  toggle("--fail-empty", "fail-empty", "true", "Exit with 1 if no row is printed");
  toggle("--fail-rows", "fail-rows", "true", "Exit with 1 if a row is printed");

  group("Plans");
  toggle("--explain", "explain", "true", "Show each query's plan, and do not run it");
  toggle("--analyze", "analyze", "true", "Run each query, and show its plan with what was measured");
  toggle("--offline", "offline", "true", "With --explain: contact no RDF member");
  setting("stats", "FILE", "Keep the row counts that runs observe there, and plan with them");
  toggle("--no-pushdown", "pushdown", "false", "Ask sources only for plain scans");
  toggle("--no-optimize", "optimize", "false", "Apply no optional rewrite");
  app.add_option("--disable-rule", disabled, "Do not apply this rewrite")->type_name("CODE")->allow_extra_args(false);
  setting("join-method", "METHOD", "hash, merge, nested-loop or sweep, for every join that can use it");
  setting("batch-rows", "N", "Rows that move through an operator at a time");

  group("Limits");
  setting("threads", "N", "Threads to compute on; by default one for each processor");
  setting("memory-limit", "SIZE", "Such as 1GB; by default four fifths of the machine's memory");
  setting("spill-limit", "SIZE", "For temporary files; by default nine tenths of the space that is free in TMPDIR");
  setting("timeout", "TIME", "For each statement, such as 30s");
  setting("source-timeout", "TIME", "How long a server may stay silent; by default 15min");
  setting("max-connections", "N", "To each database; by default 4");
  setting("max-requests", "N", "At once to each web host; by default 8");
  setting("max-reply", "SIZE", "The longest HTTP reply that is read whole; by default 256MiB");
  setting("max-processed-rows", "N", "Fail a query that reads and joins more rows in all");
  setting("max-materialized-rows", "N", "Fail a query if a join, sort or grouping holds more rows");
  setting("max-fixpoint-rounds", "N", "Fail a recursion that takes more rounds");

  group("For the algebra");
  AlgebraOptions algebra(app, arguments);
  setting("query", "NAME", "Run only the algebra's query of this name or number");
  toggle("--all", "all", "true", "With ndjson: start each row with its query's name, as _query");

  ServerOptions server(app);

  group("About the program");
  app.set_help_flag("-h,--help", "Print the options");
  app.set_version_flag("--version", "weft " WEFT_VERSION, "Print the version");
  app.add_flag("--man-page", wants_manual, "Print the manual page, as roff");
  app.add_option("--completions", completed_shell, "Print the completions for bash, zsh or fish")->type_name("SHELL");

  try {
    app.parse(words_of(argc, argv));
  } catch (const CLI::CallForHelp&) {
    return {.reply = help_text(options_of(app))};
  } catch (const CLI::CallForVersion&) {
    return {.reply = app.version() + '\n'};
  } catch (const CLI::ParseError& failure) {
    throw Error(ErrorKind::Usage, printable(failure.what())).hint("weft --help lists the options");
  }
  if (wants_manual) return {.reply = manual_page(options_of(app))};
  if (completed_shell) return {.reply = completion_script(*completed_shell, options_of(app))};
  algebra.finish();
  arguments.server = server.finish();
  if (arguments.checks_layout || arguments.trino_catalogs) arguments.query = "";
  if (arguments.server && !arguments.file && !arguments.query) arguments.query = "";
  arguments.starts_shell = !arguments.query && !arguments.file && isatty(STDIN_FILENO) != 0;

  for (const std::string& source : sources) arguments.sources.push_back(split_source(source));
  for (const std::string& path : data) arguments.graphs.emplace_back("", path);
  for (const std::string& graph : graphs) arguments.graphs.push_back(split_graph(graph));
  for (const std::string& code : disabled) arguments.settings.emplace_back("disable-rule", code);
  std::vector<Setting> implied_ones;
  for (const auto& implied : implied_settings(arguments)) {
    if (std::ranges::count(arguments.settings, implied.first, &Setting::first) == 0) implied_ones.push_back(implied);
  }
  arguments.settings.insert(arguments.settings.end(), implied_ones.begin(), implied_ones.end());
  arguments.tells_failures_apart = is_algebra(arguments) || arguments.checks_layout ||
                                   app.count("--check") + app.count("--fail-empty") + app.count("--fail-rows") > 0;
  return arguments;
}

}  // namespace weft::cli
