#pragma once

#include "catalog/catalog.hpp"
#include "frontend/sparql/syntax.hpp"
#include "sources/rdf/memory_graph.hpp"

namespace weft::sparql {

/// The RDF that queries can reach: the catalog's members, the files given as data, and endpoints by their addresses.
class Federation {
 public:
  explicit Federation(Catalog& catalog) : catalog_(catalog) {}

  /// Reads the data of another session too, which must outlive this one.
  void inherit(const Federation& origin) { data_ = origin.data_; }
  void add_file(std::string path, std::string graph);
  void set_limits(const SourceLimits& limits);
  /// Clauses of FROM and FROM NAMED that take the place of each query's own, unless there are none.
  void impose_dataset(std::string clauses) { imposed_dataset_ = std::move(clauses); }
  const std::string& imposed_dataset() const { return imposed_dataset_; }
  const Access& access() const { return catalog_.access(); }
  bool is_offline() const { return limits_.is_offline; }

  /// Those over which a pattern outside SERVICE runs.
  std::vector<graph::Member*> members() const;
  /// The prefixes that members declare, but for those on which two disagree.
  Prefixes prefixes() const;
  /// Null unless one of `members` has this name.
  graph::Member* find_service(std::string_view name) const;
  /// Takes any other name for the address of an endpoint.
  graph::Member& service(const std::string& name);
  /// The endpoints that were only named by queries. Any thread may ask.
  std::vector<Source*> guests() const;

 private:
  Catalog& catalog_;
  SourceLimits limits_;
  std::string imposed_dataset_;
  std::shared_ptr<graph::MemoryGraph> data_;
  mutable std::mutex mutex_;
  std::map<std::string, std::unique_ptr<graph::Member>> guests_;
};

}  // namespace weft::sparql
