// Databases state their types, and those must agree but for their width. A file's types are often inferred from its own
// few rows, so they yield to those of a database, and count for nothing where it has no value.

#include "catalog/shard_columns.hpp"

#include "functions/casts.hpp"

namespace weft {
namespace {

std::optional<Type> widened(const Type& a, const Type& b) {
  if (a == b) return a;
  return (a.is_exact() && b.is_exact()) || (a.is_float() && b.is_float()) ? common_type(a, b) : std::nullopt;
}

/// A file drops the zeros that end a fraction, and the time of a midnight.
std::optional<Type> widened_for_file(const Type& type, const Type& inferred, bool is_stated) {
  if (type.is_fixed_point() && inferred.is_fixed_point()) return comparison_type(type, inferred);
  if (type.is_float() && inferred.is_exact()) return type;
  if (type.is_instant() && inferred == TypeId::Date) return type;
  if (!is_stated && type.is_exact() && inferred.is_float()) return TypeId::Double;
  if (type == TypeId::TimestampTz && inferred == TypeId::Timestamp) return type;
  if (!is_stated && type.is_instant() && inferred.is_instant()) return inferred;
  if (type.id() == TypeId::List && inferred.id() == TypeId::List) {
    const std::optional<Type> element = widened_for_file(type.element(), inferred.element(), is_stated);
    return element ? std::optional(Type::list(*element)) : std::nullopt;
  }
  return widened(type, inferred);
}

class Reconciler {
 public:
  Reconciler(const std::string& table, std::span<Shard> shards, CancelToken& cancel)
      : table_(table), shards_(shards), cancel_(cancel), clashes_(shards.size()) {}

  std::vector<TableColumn> run() && {
    for (Shard& shard : shards_) {
      if (!shard.table->lists_all_columns()) shard.table = shard.table->with_all_columns(cancel_);
    }
    list_columns();
    for (Shard& shard : shards_) locate_columns(shard);
    for (size_t column = 0; column < columns_.size(); ++column) settle_column(column);
    for (size_t i = 0; i < shards_.size(); ++i) read_as_text(shards_[i], clashes_[i]);
    return std::move(columns_);
  }

 private:
  static bool has_schema(const Shard& shard) { return !shard.table->is_open() && !shard.table->columns().empty(); }

  static std::optional<size_t> find(const std::vector<TableColumn>& columns, const std::string& name) {
    const auto found = Identifier{name}.matches(columns, &TableColumn::name);
    return found.empty() ? std::nullopt : std::optional(static_cast<size_t>(found[0] - columns.data()));
  }

  /// A table without a schema and without rows has only a placeholder.
  static bool is_named(const Table& table, size_t column) {
    return column != table.document_column() && !(table.is_open() && table.row_count() == 0);
  }

  /// Those of the first shard that has a schema, or else those of all.
  void list_columns() {
    const auto first = std::ranges::find_if(shards_, has_schema);
    model_ = first == shards_.end() ? shards_.data() : &*first;
    for (const Shard& shard : first == shards_.end() ? shards_ : std::span(first, 1)) {
      for (size_t own = 0; const TableColumn& column : shard.table->columns()) {
        if (is_named(*shard.table, own++) && (&shard == model_ || !find(columns_, column.name)))
          columns_.push_back({column.name, TypeId::Unknown});
      }
    }
  }

  void locate_columns(Shard& shard) const {
    for (const TableColumn& column : columns_) {
      if (!shard.columns.emplace_back(find(shard.table->columns(), column.name)) && has_schema(shard))
        throw disagreement(shard, fmt::format("has no column \"{}\", which {} has", column.name, model_->name));
    }
    for (size_t own = 0; own < shard.table->columns().size(); ++own) {
      if (!is_named(*shard.table, own) || std::ranges::count(shard.columns, own) == 1) continue;
      throw disagreement(
          shard, fmt::format("has a column \"{}\", which {} lacks", shard.table->columns()[own].name, model_->name));
    }
  }

  static const TableColumn* column_of(const Shard& shard, size_t column) {
    return shard.columns[column] ? &shard.table->columns()[*shard.columns[column]] : nullptr;
  }

  /// A sample can tell only if it is the whole file.
  static bool has_no_value(const Shard& file, size_t column) {
    if (file.table->row_count() == 0) return true;
    const ColumnPtr sample = file.table->statistics(*file.columns[column]).sample;
    return sample && static_cast<double>(sample->size()) == file.table->row_count() && sample->nulls() &&
           std::all_of(sample->nulls(), sample->nulls() + sample->size(), std::identity());
  }

  void settle_column(size_t column) {
    TableColumn& whole = columns_[column];
    const auto all_shards = [&](bool TableColumn::* flag) {
      return std::ranges::all_of(
          shards_, [&](const Shard& shard) { return column_of(shard, column) && column_of(shard, column)->*flag; });
    };
    whole.not_null = all_shards(&TableColumn::not_null);
    whole.in_primary_key = all_shards(&TableColumn::in_primary_key);
    whole.is_indexed = all_shards(&TableColumn::is_indexed);

    const std::optional<Type> stated = stated_type(column);
    whole.type = stated.value_or(TypeId::Unknown);
    std::vector<size_t> files;
    for (size_t i = 0; i < shards_.size(); ++i) {
      const TableColumn* own = shards_[i].is_in_database() ? nullptr : column_of(shards_[i], column);
      if (!own || (own->type == TypeId::Text && has_no_value(shards_[i], column))) continue;
      files.push_back(i);
      whole.type = whole.type == TypeId::Unknown ? own->type
                                                 : widened_for_file(whole.type, own->type, stated.has_value())
                                                       .value_or(stated ? whole.type : TypeId::Text);
    }
    whole.type = settle(whole.type);
    for (const size_t i : files) {
      const Type& own = column_of(shards_[i], column)->type;
      if (widened_for_file(whole.type, own, true)) continue;
      // Read from its text, such a value would be rounded or cut.
      if ((own.is_number() && whole.type.is_number()) || (own.is_instant() && whole.type.is_instant()))
        throw other_type(shards_[i], column);
      clashes_[i].push_back(column);
    }
  }

  std::optional<Type> stated_type(size_t column) const {
    std::optional<Type> type;
    for (const Shard& shard : shards_) {
      const TableColumn* own = shard.is_in_database() ? column_of(shard, column) : nullptr;
      if (!own) continue;
      const std::optional<Type> wider = widened(type.value_or(own->type), own->type);
      if (!wider) throw other_type(shard, column);
      type = wider;
    }
    return type;
  }

  /// From its text, a value can be read as any type.
  void read_as_text(Shard& file, const std::vector<size_t>& columns) const {
    std::vector<size_t> own;
    for (const size_t column : columns) own.push_back(*file.columns[column]);
    const TablePtr reread = own.empty() ? nullptr : file.source().with_text_columns(*file.table, own, cancel_);
    const TablePtr table =
        !reread ? file.table : (reread->lists_all_columns() ? reread : reread->with_all_columns(cancel_));
    for (const size_t column : columns) {
      const ColumnPtr sample = table->statistics(*file.columns[column]).sample;
      Column converted(columns_[column].type);
      if (table->columns()[*file.columns[column]].type != TypeId::Text ||
          !find_cast(TypeId::Text, converted.type()).kernel ||
          (sample && cast_column(sample, converted) != Fault::None))
        throw other_type(file, column);
    }
    file.table = table;
  }

  /// It names a shard that has another type, and one in a database if it can.
  Error other_type(const Shard& shard, size_t column) const {
    const Type& type = column_of(shard, column)->type;
    const Shard& other = *std::ranges::max_element(shards_, {}, [&](const Shard& each) {
      const TableColumn* own = column_of(each, column);
      return std::tuple(own && !widened(own->type, type), own && own->type != type, each.is_in_database());
    });
    return disagreement(shard, fmt::format("has \"{}\" as {}, and {} as {}", columns_[column].name, type.name(),
                                           other.name, column_of(other, column)->type.name()));
  }

  Error disagreement(const Shard& shard, const std::string& what) const {
    return error(ErrorKind::TypeMismatch, "the shards of table \"{}\" disagree: {} {}", printable(table_),
                 printable(shard.name), printable(what));
  }

  const std::string& table_;
  std::span<Shard> shards_;
  CancelToken& cancel_;
  const Shard* model_ = nullptr;
  std::vector<TableColumn> columns_;
  std::vector<std::vector<size_t>> clashes_;  // for each file, the columns whose inferred types do not fit
};

}  // namespace

std::vector<TableColumn> common_columns(const std::string& table, std::span<Shard> shards, CancelToken& cancel) {
  return Reconciler(table, shards, cancel).run();
}

}  // namespace weft
