#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "catalog/local_table.hpp"

namespace weft {

/// Something that a script has created.
struct LocalObject {
  enum class Kind : uint8_t { Table, View, Index };

  Kind kind;
  std::string name;
  std::shared_ptr<LocalTable> table;  // itself, or that of an index
  std::string definition;             // the statement that made a view, which is bound anew for each use
  std::set<std::string> reads;        // the other objects that it cannot be without
  bool is_trusted = false;            // a view that may read what its reader may not
  /// Of a view, when it was made. One from a catalog file has none.
  std::optional<std::vector<std::string>> search_path;

  bool is_sessions_own() const { return kind != Kind::View || search_path; }
  static std::string_view name_of(Kind kind);
};

/// The tables, views and indexes that last as long as the session does. They share one set of names.
class LocalSource final : public NearbySource {
 public:
  LocalSource() : NearbySource("public") {}

  /// Starts with the objects of another session, which must outlive this one. Neither sees the other's changes.
  void inherit(const LocalSource& origin);
  void trust_views();

  const std::map<std::string, LocalObject>& objects() const { return objects_; }
  /// `path` is `name` or `public.name`. Null if there is no such object.
  const LocalObject* find(std::span<const Identifier> path) const;
  /// Takes the place of an object of the same name.
  void put(LocalObject object);
  /// The table of this name, to add rows to. One that another session reads is copied first.
  const std::shared_ptr<LocalTable>& own(const std::string& name);
  /// Puts a copy of its first rows in the place of a table, which can then be changed in any way.
  std::shared_ptr<LocalTable> renew(std::shared_ptr<LocalTable> table, size_t rows = SIZE_MAX);

  /// The objects at one time. No row is copied for it, since a table only grows until it is renewed.
  struct Mark {
    std::map<std::string, LocalObject> objects;
    std::map<std::string, size_t> sizes;
  };
  Mark mark() const;
  void restore(const Mark& mark);

  /// Drops them all or none. Their indexes go too, and the views that read them if `cascades`.
  void drop(std::set<std::string> names, bool cascades);

  TablePtr look_up(TablePath path, CancelToken& cancel) override;
  std::vector<std::string> table_names(CancelToken& cancel) override;
  Translation translate(const Plan& fragment, const ColumnSet& needed, ExprFactory& make) override;
  std::unique_ptr<RowSource> open(const Request& request, const ReadContext& context) override;

 private:
  std::map<std::string, LocalObject> objects_;
  std::vector<std::shared_ptr<const void>> loans_;
};

}  // namespace weft
