#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "weft/arrow.hpp"
#include "weft/error.hpp"
#include "weft/progress.hpp"

namespace weft {

class Provider;
class Session;

/// Where a script's results go. The calls come one at a time, on a thread of the engine's. One that throws ends
/// the script. Any may be left empty.
struct Output {
  /// The next piece of a result, in the chosen format.
  std::function<void(std::string_view text)> write;
  std::function<void(std::string_view message)> warn;
  std::function<void(double seconds)> statement_done;
};

/// What `Engine::store` does where a table has the name already, and where none has.
enum class StoreMode : uint8_t {
  Create,          // fails, or creates it
  Append,          // adds to it, or fails
  Replace,         // takes its place, or creates it
  CreateOrAppend,  // adds to it, or creates it
};

/// Attached sources and settings, and the threads that run queries on them. Every failure is an `Error`.
/// Only `cancel` and `progress` may be called while another call is under way.
class Engine {
 public:
  Engine();
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  /// A further engine that starts with all that this one has, and can run queries at the same time. From then on its
  /// settings and temporary objects are its own, while connections and what is known of the sources stay shared.
  /// Either may be destroyed first. Several threads may call this at once.
  std::unique_ptr<Engine> session();

  /// `address` is a URL, a data file or a folder. This connects to nothing.
  void attach(std::string_view name, std::string_view address);
  /// A source that the program implements. It is kept for as long as the engine, its sessions and their streams.
  void attach(std::string_view name, std::shared_ptr<Provider> provider);
  /// Attaches the sources of a catalog file, and defines its tables and views. This too connects to nothing.
  /// It is in TOML, or else a `.relix` file or a folder of them.
  void load_catalog(std::string_view path);
  /// Attaches the members that HeFQUIN federation descriptions list. The files are read as one graph.
  void load_federation(const std::vector<std::string>& paths);
  /// Adds an RDF file to the default graph of SPARQL queries, or to the graph with this IRI. It is read on first use.
  void add_rdf(std::string_view path, std::string_view graph = "");
  /// Makes a file a relation that hides one of a catalog. `location` is `-` for standard input. `format` is `csv`,
  /// `tsv`, `json` or `ndjson`. `heading` is as in a script's `schema`, and is inferred if it is empty.
  void bind_input(std::string_view name, std::string_view location, std::string_view format,
                  std::string_view heading = "");

  /// Gives `${name}` in declarations a value, ahead of the environment's.
  void define(std::string_view name, std::string_view value);

  /// `docs/command-line.md` lists the settings.
  void set(std::string_view setting, std::string_view value);

  /// The values of `$1`, `$2` and so on, as text. Each takes its type from where it is used. An empty one is NULL.
  void set_parameters(std::vector<std::optional<std::string>> values);

  /// The value of `$name` in the algebra.
  void set_parameter(std::string_view name, std::string_view value);

  /// Runs each statement in turn. If this throws, what was written for the last statement is not its whole answer.
  /// `name` stands before the line and column in an error.
  void run(std::string_view script, const Output& output, std::string_view name = "query");
  /// Runs each statement in turn, and gives the rows of the last while they are computed. The caller releases the
  /// stream. It and its arrays may outlive the engine, which is free for other calls meanwhile. A failure before the
  /// first rows is thrown, and a later one is the stream's. `warn` is called within this call and the stream's.
  [[nodiscard]] ArrowArrayStream query(std::string_view script, std::function<void(std::string_view)> warn = nullptr);
  /// Copies all the rows, or none, into a table in memory, and returns their number. It reads the stream on the
  /// calling thread, and releases it even if it throws.
  uint64_t store(std::string_view table, ArrowArrayStream* rows, StoreMode mode = StoreMode::Create);
  /// Reads the shards of the catalogs' tables, and writes a row for each way in which they differ from their layouts.
  /// It then throws, if there was any.
  void check_layout(const Output& output);
  /// Writes a catalog file for each source that a Trino cluster can read, and outputs their paths. No file has a
  /// secret.
  void write_trino_catalogs(std::string_view folder, const Output& output);
  /// Makes the call that is under way, if there is one, and each stream that is open fail soon.
  void cancel();
  /// Of the statement that is under way, if there is one.
  std::optional<Progress> progress() const;

 private:
  struct Impl;
  friend Session& session_of(Engine& engine);
  explicit Engine(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace weft
