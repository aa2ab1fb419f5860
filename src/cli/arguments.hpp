#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cli/inputs.hpp"
#include "server/core/options.hpp"

namespace weft::cli {

struct Arguments {
  std::optional<std::string> query;
  std::optional<std::string> file;
  std::optional<std::string> output;
  std::vector<std::pair<std::string, std::string>> sources;
  std::vector<std::pair<std::string, std::string>> settings;
  std::vector<std::string> catalogs;
  std::vector<std::string> federations;
  std::vector<std::pair<std::string, std::string>> graphs;  // an IRI, or nothing for the default graph, and a file
  std::vector<std::string> parameters;
  std::vector<Input> inputs;
  std::vector<std::pair<std::string, std::string>> named_parameters;
  std::vector<std::pair<std::string, std::string>> placeholders;
  std::optional<std::string> profile;
  std::optional<std::string> folder;
  std::optional<std::string> trino_catalogs;  // the folder to write them into, in place of running a script
  std::optional<server::Options> server;      // which starts after the script
  bool tells_failures_apart = false;          // by their exit statuses
  bool checks_layout = false;                 // in place of running a script
  bool starts_shell = false;
  bool quiet = false;
  bool timing = false;
  std::string reply;  // to --help or --version, in place of running anything
};

Arguments parse_arguments(int argc, const char* const* argv);

}  // namespace weft::cli
