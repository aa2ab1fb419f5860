#include "sources/system/snapshot.hpp"

#include <bit>
#include <list>

#include "base/hash.hpp"
#include "base/thread.hpp"

namespace weft::system {
namespace {

// The OIDs below this are for declared tables and for schemas. Those above are shared out among the schemas.
constexpr int64_t kFirstOid = 1 << 20;
constexpr auto kStretch = static_cast<int64_t>(Relation::kOids);

/// By a hash of its name, so that a relation keeps its OID from one run to the next, and when others come and go.
void number(std::vector<Relation>& relations, int64_t first_oid, int64_t oids) {
  const auto places = static_cast<uint64_t>(oids / kStretch);
  if (relations.size() > places) throw error(ErrorKind::LimitExceeded, "it has more than {} tables", places);
  std::set<uint64_t> taken;
  for (Relation& relation : relations) {
    uint64_t place = hash_bytes(relation.name) % places;
    while (!taken.insert(place).second) place = (place + 1) % places;
    relation.oid = first_oid + (static_cast<int64_t>(place) * kStretch);
  }
}

Details details_of(const Table& table) {
  Details details{table.columns(), {{}}, table.row_count()};
  for (size_t i = 0; i < details.columns.size(); ++i) {
    if (details.columns[i].in_primary_key) details.keys[0].push_back(i);
  }
  for (const std::vector<size_t>& key : table.keys()) {
    const auto is_same = [&](const std::vector<size_t>& other) { return std::ranges::is_permutation(key, other); };
    if (std::ranges::none_of(details.keys, is_same)) details.keys.push_back(key);
  }
  if (const std::optional<size_t> document = table.document_column()) {
    details.columns.erase(details.columns.begin() + static_cast<std::ptrdiff_t>(*document));
    details.keys.clear();
  }
  return details;
}

/// A large table is judged by its sample.
TablePtr with_all_columns(TablePtr table, CancelToken& cancel) {
  constexpr double kMostRowsRead = 1e6;
  const bool is_read = !table->lists_all_columns() && table->row_count().value_or(0) <= kMostRowsRead;
  return is_read ? table->with_all_columns(cancel) : table;
}

}  // namespace

std::string Object::name() const {
  if (key < 2) return key == 0 ? relation->name : relation->name + "_pkey";
  return relation->name + "_key" + (key > 2 ? std::to_string(key - 2) : "");
}

Snapshot::Snapshot(Origin origin) : origin_(std::move(origin)) {
  constexpr size_t kUsualSchemas = 64;
  constexpr int64_t kFirstSchemaOid = 16'384;
  constexpr int64_t kPublicOid = 2200;
  constexpr int64_t kPostgresOid = 11;
  constexpr int64_t kStandardOid = 13'000;
  const std::vector<Source*> sources = origin_.catalog.sources();
  const auto shares = static_cast<int64_t>(std::bit_ceil(std::max(sources.size(), kUsualSchemas)));
  oids_per_schema_ = (INT32_MAX - kFirstOid) / shares / kStretch * kStretch;

  Namespace own{"public", kPublicOid, nullptr, kFirstOid};
  for (int64_t place = 1; Source * source : std::span(sources).first(sources.size() - 1)) {
    if (source->name() == own.name) {
      own.source = source;
    } else if (source->name() != kPostgresSchema && source->name() != kStandardSchema) {
      schemas_.push_back({source->name(), kFirstSchemaOid + place, source, kFirstOid + (place * oids_per_schema_)});
    }
    ++place;
  }
  schemas_.push_back(own);
  schemas_.push_back({std::string(kPostgresSchema), kPostgresOid});
  schemas_.push_back({std::string(kStandardSchema), kStandardOid});
}

const Namespace* Snapshot::find_schema(std::string_view name) const {
  const auto found = std::ranges::find(schemas_, name, &Namespace::name);
  return found == schemas_.end() ? nullptr : &*found;
}

const Namespace* Snapshot::schema_holding(int64_t oid) const {
  if (oid < kFirstOid) {
    const auto declared = std::ranges::find(declarations(), oid, &Declaration::oid);
    return declared == declarations().end() ? nullptr : find_schema(declared->schema);
  }
  const auto found = std::ranges::find(schemas_, oid - ((oid - kFirstOid) % oids_per_schema_), &Namespace::first_oid);
  return found == schemas_.end() ? nullptr : &*found;
}

bool Snapshot::attempt(std::string_view what, FunctionRef<void()> action) const {
  try {
    action();
    return true;
  } catch (const Error& failure) {
    origin_.cancel.check();
    if (failure.kind() == ErrorKind::OutOfMemory) throw;
    origin_.warn(fmt::format("{} are left out: {}", printable(what), failure.message()));
    return false;
  }
}

std::vector<Relation> Snapshot::relations_in(const Namespace& schema) const {
  std::map<std::string, Relation> named;
  const auto add = [&](Relation relation) { named.try_emplace(relation.name, relation); };
  for (const Declaration& declared : declarations()) {
    if (declared.schema == schema.name) add({&schema, std::string(declared.name), declared.oid, nullptr, &declared});
  }
  if (schema.is_public()) {
    for (const auto& [name, object] : origin_.catalog.local().objects()) {
      if (object.kind != LocalObject::Kind::Index) add({&schema, name, 0, &object});
    }
    for (const Layout& layout : origin_.catalog.layouts()) add({&schema, layout.name});
  }
  if (schema.source) {
    for (const std::string& name : schema.source->table_names(origin_.cancel)) add({&schema, name});
  }
  std::vector<Relation> relations;
  for (auto& [name, relation] : named) relations.push_back(std::move(relation));
  if (!schema.is_system()) number(relations, schema.first_oid, oids_per_schema_);
  return relations;
}

void Snapshot::list(std::span<const Namespace* const> schemas) {
  const std::lock_guard lock(mutex_);
  std::vector<const Namespace*> unlisted;
  std::ranges::copy_if(schemas, std::back_inserter(unlisted), [](const Namespace* each) { return !each->relations; });
  std::vector<std::vector<Relation>> found(unlisted.size());
  std::vector<std::exception_ptr> failures(unlisted.size());
  std::list<Thread> threads;
  for (size_t i = 0; i < unlisted.size(); ++i) {
    const auto ask = [&, i] {
      try {
        attempt("the tables of " + unlisted[i]->name, [&] { found[i] = relations_in(*unlisted[i]); });
      } catch (...) {
        failures[i] = std::current_exception();
      }
    };
    unlisted[i]->source&& unlisted.size() > 1 ? (void)threads.emplace_back(Stack::ForData, ask) : ask();
  }
  threads.clear();
  for (size_t i = 0; i < unlisted.size(); ++i) {
    if (failures[i]) std::rethrow_exception(failures[i]);
    for (const Relation& relation : unlisted[i]->relations.emplace(std::move(found[i])))
      by_oid_[relation.oid] = &relation;
  }
}

const std::vector<Relation>& Snapshot::relations(const Namespace& schema) {
  list(std::array{&schema});
  return schema.relations.value();
}

const Relation* Snapshot::find_relation(const Namespace& schema, const std::string& name) {
  const std::vector<Relation>& all = relations(schema);
  const auto found = std::ranges::lower_bound(all, name, {}, &Relation::name);
  return found != all.end() && found->name == name ? &*found : nullptr;
}

Object Snapshot::object_at(int64_t oid) {
  const Namespace* schema = schema_holding(oid);
  if (!schema) return {};
  relations(*schema);
  const int64_t key = schema->is_system() ? 0 : oid % kStretch;
  const std::lock_guard lock(mutex_);
  const auto found = by_oid_.find(oid - key);
  return found == by_oid_.end() ? Object() : Object{found->second, static_cast<size_t>(key)};
}

void Snapshot::look_up_together(std::span<const Relation* const> relations, Look look) {
  std::vector<std::array<Identifier, 2>> names;
  for (const Relation* each : relations) names.push_back({{{each->schema->name, true}, {each->name, true}}});
  const std::vector<TablePtr> tables =
      origin_.catalog.find_tables(std::vector<TablePath>(names.begin(), names.end()), origin_.cancel);
  for (size_t i = 0; i < tables.size(); ++i) {
    const TablePtr table = tables[i] && look == Look::Whole ? with_all_columns(tables[i], origin_.cancel) : tables[i];
    relations[i]->details[static_cast<size_t>(look)] = table ? details_of(*table) : Details();
  }
}

void Snapshot::look_up(std::span<const Relation* const> relations, Look look) {
  constexpr size_t kTogether = 100;
  const std::lock_guard lock(mutex_);
  const auto known = [&](const Relation* each) -> auto& { return each->details[static_cast<size_t>(look)]; };
  const auto subject = [](const Relation* each) {
    return fmt::format("the columns of {}.{}", each->schema->name, each->name);
  };
  std::vector<const Relation*> asked;
  for (const Relation* each : relations) {
    if (known(each) || (!asked.empty() && asked.back() == each)) continue;
    if (each->declared) {
      Details& details = known(each).emplace();
      for (const DeclaredColumn& column : each->declared->columns)
        details.columns.push_back({std::string(column.name),
                                   result_type(column.type, column.guise, session().identity().is_postgres_client)});
    } else if (each->is_view()) {
      Details& details = known(each).emplace();
      attempt(subject(each), [&] {
        for (const auto& [name, type] : origin_.columns_of_view(each->name)) details.columns.push_back({name, type});
      });
    } else if (each->local) {
      known(each) = details_of(*each->local->table);
    } else {
      asked.push_back(each);
    }
  }
  for (std::span<const Relation*> rest = asked; !rest.empty();) {
    const std::span<const Relation*> some = rest.first(std::min(rest.size(), kTogether));
    rest = rest.subspan(some.size());
    try {
      if (some.size() > 1) look_up_together(some, look);
    } catch (const Error&) {
      origin_.cancel.check();  // else one at a time shows which is at fault
    }
    for (const Relation* each : some) {
      if (!known(each) && !attempt(subject(each), [&] { look_up_together({&each, 1}, look); })) known(each).emplace();
    }
  }
}

const Details& Snapshot::details(const Relation& relation, Look look) {
  look_up(std::array{&relation}, look);
  return relation.details[static_cast<size_t>(look)].value();
}

std::span<const size_t> Snapshot::key_columns(Object key) {
  if (key.key == 0 || !key.relation->may_have_keys()) return {};
  const std::vector<std::vector<size_t>>& keys = details(*key.relation).keys;
  return key.key <= keys.size() ? keys[key.key - 1] : std::span<const size_t>();
}

}  // namespace weft::system
