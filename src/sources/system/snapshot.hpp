#pragma once

#include <mutex>

#include "catalog/catalog.hpp"
#include "catalog/session_view.hpp"
#include "sources/system/declarations.hpp"

namespace weft::system {

inline constexpr int64_t kUserOid = 10;

/// What a look-up tells of a table.
struct Details {
  std::vector<TableColumn> columns;
  /// The first is the primary key, which may be empty.
  std::vector<std::vector<size_t>> keys;
  std::optional<double> rows;
};

/// How closely a table is looked at. Only `Whole` may read more of it than a sample.
enum class Look : uint8_t { Brief, Whole };

struct Namespace;

/// A table or a view.
struct Relation {
  /// Each has a stretch of OIDs: its own, and then one for each key that it may have.
  static constexpr size_t kOids = 16;

  const Namespace* schema;
  std::string name;
  int64_t oid = 0;
  const LocalObject* local = nullptr;
  const Declaration* declared = nullptr;
  mutable std::array<std::optional<Details>, 2> details;  // for each `Look`

  bool is_view() const { return local && local->kind == LocalObject::Kind::View; }
  bool may_have_keys() const { return !declared && !is_view(); }
};

/// A relation, or one of its keys. The name and the OID of a key follow from its table's, so they are known before the
/// table is looked up, and a query that wants no key by such a name needs no look-up.
struct Object {
  const Relation* relation = nullptr;
  size_t key = 0;  // from 1, which is the primary key

  int64_t oid() const { return relation->oid + static_cast<int64_t>(key); }
  std::string name() const;
};

struct Namespace {
  std::string name;
  int64_t oid;
  Source* source = nullptr;
  int64_t first_oid = 0;                                   // of its relations, unless those are declared
  mutable std::optional<std::vector<Relation>> relations;  // by name

  bool is_system() const { return first_oid == 0; }
  bool is_public() const { return name == "public"; }
};

/// What the catalog is read from.
struct Origin {
  Catalog& catalog;
  SessionView& session;
  CancelToken& cancel;
  std::function<void(const std::string&)> warn;
  std::function<Schema(const std::string& view)> columns_of_view;
};

/// All that one statement learns about the sources. Each thing is asked for when it is first needed, and only once.
/// What cannot be read is left out, with a warning. Any thread may use it.
class Snapshot {
 public:
  explicit Snapshot(Origin origin);

  SessionView& session() const { return origin_.session; }
  CancelToken& cancel() const { return origin_.cancel; }
  std::span<const Namespace> schemas() const { return schemas_; }
  /// Null if there is none, as in all that follow.
  const Namespace* find_schema(std::string_view name) const;
  /// Tells from the number alone where such a relation would be.
  const Namespace* schema_holding(int64_t oid) const;

  /// Asks all their sources at the same time.
  void list(std::span<const Namespace* const> schemas);
  const std::vector<Relation>& relations(const Namespace& schema);
  const Relation* find_relation(const Namespace& schema, const std::string& name);
  /// A key may yet turn out not to exist.
  Object object_at(int64_t oid);

  /// Asks for many in one request.
  void look_up(std::span<const Relation* const> relations, Look look);
  const Details& details(const Relation& relation, Look look = Look::Brief);
  /// Empty if there is no such key.
  std::span<const size_t> key_columns(Object key);

 private:
  std::vector<Relation> relations_in(const Namespace& schema) const;
  void look_up_together(std::span<const Relation* const> relations, Look look);
  /// Returns false, with a warning, if the action fails for a cause that lies in a source.
  bool attempt(std::string_view what, FunctionRef<void()> action) const;

  Origin origin_;
  std::vector<Namespace> schemas_;
  int64_t oids_per_schema_;
  std::mutex mutex_;  // no source takes two questions at once
  std::unordered_map<int64_t, const Relation*> by_oid_;
};

}  // namespace weft::system
