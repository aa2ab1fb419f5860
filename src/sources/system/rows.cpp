#include "sources/system/rows.hpp"

#include "logical/evaluate.hpp"
#include "sources/system/fields.hpp"
#include "sources/system/routines.hpp"
#include "types/postgres_type.hpp"
#include "types/scalar_text.hpp"

namespace weft::system {
namespace {

using Items = std::vector<Item>;

/// A column that must have one of these values.
struct Choice {
  const Field* field;
  std::set<std::optional<std::string>> values;
};

class Lister {
 public:
  Lister(const Wanted& wanted, Snapshot& snapshot) : wanted_(wanted), table_(wanted.table), snapshot_(snapshot) {
    for (const KeyFilter& filter : wanted.keys) {
      for (size_t i = 0; i < filter.columns.size() && !filter.is_range; ++i)
        add_choice(filter.columns[i], *filter.values[i]);
    }
    for (const Expr* test : wanted.conjuncts) {
      if ((!test->calls("=") && !test->calls("$in")) || !test->args[0]->is_column() || !test->args[1]->is_constant())
        continue;
      add_choice(test->args[0]->column, test->calls("=") ? *test->args[1]->value : test->args[1]->value->child());
    }
  }

  Batch rows() {
    if (table_.has("schemas")) return batch_of(schemas(), Stage::Row);
    return batch_of(table_.lists_relations() ? relations() : fixed_list(), Stage::Row);
  }

 private:
  const DeclaredColumn& declared(const Scan::Item& column) const { return table_.columns[column.index]; }
  Stage stage_of(const Scan::Item& column) const {
    return declared(column).field ? declared(column).field->stage : Stage::Row;
  }

  /// Only values of the column's own type are spelled as its cells are.
  void add_choice(ColumnId id, const Column& values) {
    const DeclaredColumn& column = declared(*std::ranges::find(wanted_.columns, id, &Scan::Item::id));
    if (!column.field || (values.type() != column.type && !(values.type().is_integer() && column.type.is_integer())))
      return;
    Choice& choice = choices_.emplace_back(Choice{column.field});
    for (size_t row = 0; row < values.size(); ++row) choice.values.insert(Cell::at(values, row).text);
  }

  /// With the columns that are known at this stage.
  Batch batch_of(const Items& items, Stage stage) const {
    std::vector<Column> columns;
    for (const Scan::Item& each : wanted_.columns) {
      if (stage_of(each) > stage) continue;
      const DeclaredColumn& column = declared(each);
      Column& values = columns.emplace_back(column.type, items.size());
      for (size_t row = 0; row < items.size(); ++row)
        (column.field ? column.field->read(items[row]) : Cell(column.constants[row])).store(values, row);
    }
    return Batch::of(std::move(columns), items.size());
  }

  void keep_wanted(Items& items, Stage stage) const {
    for (const Choice& choice : choices_) {
      if (choice.field->stage != stage) continue;
      std::erase_if(items, [&](const Item& item) { return !choice.values.contains(choice.field->read(item).text); });
    }
    ColumnSet known;
    for (const Scan::Item& column : wanted_.columns) {
      if (stage_of(column) <= stage) known.insert(column.id);
    }
    ExprList tests;
    std::ranges::copy_if(wanted_.conjuncts, std::back_inserter(tests),
                         [&](const Expr* test) { return test->movable() && test->columns.subset_of(known); });
    if (tests.empty() || items.empty()) return;
    Batch batch = batch_of(items, stage);
    if (const SelectionPtr passing = passing_rows(tests, batch, known)) {
      Items kept;
      for (const Row row : *passing) kept.push_back(items[row]);
      items = std::move(kept);
    }
  }

  Items schemas() const {
    Items items;
    for (const Namespace& schema : snapshot_.schemas()) {
      if (!schema.is_system() || table_.has("system")) items.push_back({&snapshot_, &schema});
    }
    for (const Choice& choice : choices_) {
      if (!choice.field->is_relation_oid()) continue;
      std::set<const Namespace*> holders;
      for (const std::optional<std::string>& text : choice.values) {
        if (int64_t oid = 0; text && parse_integer(*text, oid) == Fault::None)
          holders.insert(snapshot_.schema_holding(oid));
      }
      std::erase_if(items, [&](const Item& item) { return !holders.contains(item.schema); });
    }
    keep_wanted(items, Stage::Schema);
    return items;
  }

  bool allows_kind(const char* kind) const {
    return std::ranges::all_of(
        choices_, [&](const Choice& each) { return each.field->name != "kind" || each.values.contains(kind); });
  }

  /// With every key that a table may have.
  Items candidates() const {
    const bool has_tables = table_.has("tables") && allows_kind("r");
    const bool has_views = table_.has("views");
    const bool has_keys = table_.has("keys") && allows_kind("i");
    std::vector<const Namespace*> listed;
    for (const Item& item : schemas()) {
      if (has_tables || has_keys || item.schema->is_public()) listed.push_back(item.schema);
    }
    snapshot_.list(listed);
    Items items;
    for (const Namespace* schema : listed) {
      for (const Relation& relation : snapshot_.relations(*schema)) {
        if (relation.is_view() ? has_views : has_tables) items.push_back({&snapshot_, schema, {&relation}});
        for (size_t key = 1; key < Relation::kOids && has_keys && relation.may_have_keys(); ++key)
          items.push_back({&snapshot_, schema, {&relation, key}});
      }
    }
    keep_wanted(items, Stage::Listing);
    return items;
  }

  Items relations() const {
    Items items = candidates();
    const bool has_columns = table_.has("columns");
    const bool reads_details =
        std::ranges::any_of(wanted_.columns, [&](const Scan::Item& each) { return stage_of(each) == Stage::LookUp; });
    std::vector<const Relation*> whole;
    std::vector<const Relation*> brief;
    for (const Item& item : items) {
      const auto [relation, key] = item.object;
      if (has_columns && key == 0) whole.push_back(relation);
      if (key > 0 || (reads_details && !relation->is_view())) brief.push_back(relation);
    }
    snapshot_.look_up(whole, Look::Whole);
    snapshot_.look_up(brief, Look::Brief);
    std::erase_if(items,
                  [&](const Item& item) { return item.object.key > 0 && snapshot_.key_columns(item.object).empty(); });
    return has_columns ? columns_of(items) : items;
  }

  Items columns_of(const Items& objects) const {
    Items items;
    for (Item item : objects) {
      const bool is_key = item.object.key > 0;
      const std::vector<TableColumn>& all =
          snapshot_.details(*item.object.relation, is_key ? Look::Brief : Look::Whole).columns;
      const std::span<const size_t> key = snapshot_.key_columns(item.object);
      while (item.position < (is_key ? key.size() : all.size())) {
        item.column = &all[is_key ? key[item.position] : item.position];
        item.type = postgres_type_of(item.column->type).oid;
        ++item.position;
        items.push_back(item);
      }
    }
    return items;
  }

  Items fixed_list() {
    Items items;
    const auto add = [&]() -> Item& {
      return items.emplace_back(Item{.snapshot = &snapshot_, .position = items.size()});
    };
    if (table_.has("types")) {
      for (const SystemType& type : system_types()) {
        add().type = type.oid;
        if (type.array_oid != 0) add().type = type.array_oid;
      }
    } else if (table_.has("settings")) {
      settings_ = snapshot_.session().settings();
      for (const ShownSetting& setting : settings_) add().setting = &setting;
    } else {
      size_t count = table_.has("routines") ? routines().size() : 1;
      for (const DeclaredColumn& column : table_.columns) count = std::max(count, column.constants.size());
      while (items.size() < count) add();
    }
    return items;
  }

  const Wanted& wanted_;
  const Declaration& table_;
  Snapshot& snapshot_;
  std::vector<Choice> choices_;
  std::vector<ShownSetting> settings_;
};

}  // namespace

Batch rows_of(const Wanted& wanted, Snapshot& snapshot) { return Lister(wanted, snapshot).rows(); }

}  // namespace weft::system
