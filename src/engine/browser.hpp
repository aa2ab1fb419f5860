// What the shell and the console show of a session's sources.
#pragma once

#include "engine/session.hpp"

namespace weft {

/// Something that a query can read by name.
struct Relation {
  std::string source;  // empty for one that the algebra declares
  std::string name;    // it may have a schema before it
  std::string_view kind;
};

/// What one source has, or why it did not tell.
struct SourceListing {
  std::string source;
  std::vector<Relation> relations;
  std::optional<Error> failure;
};

/// How a query names a relation: by a path, or as a file.
struct Reference {
  std::vector<Identifier> path;
  std::string file;

  /// In SQL.
  std::string spelled() const;
};

struct Description {
  Relation relation;
  std::vector<TableColumn> columns;
  std::optional<double> rows;
  bool is_open = false;    // its records may have further keys
  std::string definition;  // of a view
};

/// The attached sources, without the session's own.
std::vector<Source*> attached_sources(Session& session);

/// Asks them all at once.
std::vector<SourceListing> list_sources(Session& session, std::span<Source* const> sources, CancelToken& cancel);

/// What scripts and catalogs have defined. This asks no source.
std::vector<Relation> own_relations(Session& session);

Description describe(Session& session, const Reference& reference, CancelToken& cancel);

}  // namespace weft
