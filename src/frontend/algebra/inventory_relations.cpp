// What a script's relations are, and how its views are written. A source is opened only if it declares no heading.

#include <algorithm>
#include <cmath>

#include "catalog/file_table.hpp"
#include "frontend/algebra/binder.hpp"
#include "frontend/algebra/introspection.hpp"
#include "frontend/algebra/inventory.hpp"
#include "logical/properties.hpp"
#include "vector/key_table.hpp"

namespace weft::algebra {
namespace {

using Kind = Expression::Kind;
using Cell = Listing::Cell;

std::string kind_code(const Definition* definition) {
  if (!definition) return "DB";
  if (definition->kind == Definition::Kind::View) return "QR";
  return definition->kind == Definition::Kind::Table ? "INL" : "SRC";
}

void add_subqueries(const Operand* node, std::vector<const Expression*>& found) {
  if (!node) return;
  if (node->relation) found.push_back(node->relation);
  for (const Operand* arg : node->args) add_subqueries(arg, found);
}

std::vector<const Expression*> children_of(const Expression& node) {
  std::vector<const Expression*> children = node.inputs;
  add_subqueries(node.condition, children);
  for (const Item& item : node.items) add_subqueries(item.value, children);
  return children;
}

/// A relation of the script, or a table of a connection that one of its views reads.
struct Entry {
  std::string name;
  const Definition* definition;
  std::optional<Relation> bound;  // unless that failed

  const InlineTable* rows() const {
    return definition && definition->kind == Definition::Kind::Table ? &definition->table : nullptr;
  }
  const Table* table() const {
    const Scan* scan =
        bound && (!definition || definition->kind == Definition::Kind::Source) ? bound->plan->as<Scan>() : nullptr;
    return scan && !dynamic_cast<const FileTable*>(scan->table) ? scan->table : nullptr;
  }
};

/// Binds each relation by itself.
class Survey {
 public:
  explicit Survey(const Subject& subject) : subject_(subject), context_(subject.context) {
    context_.reach = Reach::Undeclared;
    context_.warn = [](const std::string&) {};
    for (const Definition* each : subject.definitions(Library::Sort::Relation))
      entries_.push_back({each->name.text, each});
    for (size_t i = 0, count = entries_.size(); i < count; ++i) bind(i);
  }

  const std::vector<Entry>& entries() const { return entries_; }
  Cell heading_of(const Expression& node) const {
    return headings_.contains(&node) ? Cell(headings_.at(&node)) : Cell();
  }

 private:
  void bind(size_t entry) {
    const Definition& definition = *entries_[entry].definition;
    Binder binder(context_, subject_.script);
    binder.observe([&](const Expression& node, const Relation& relation) {
      headings_[&node] = heading_code(relation, context_.make);
      const bool is_remote = node.kind == Kind::Name && node.name.size() > 1 && !is_reserved(node.name) &&
                             context_.library.find(Library::Sort::Relation, node.name, definition.file).empty();
      if (is_remote && std::ranges::count(entries_, spelled(node.name), &Entry::name) == 0)
        entries_.push_back({spelled(node.name), nullptr, relation});
    });
    try {
      Relation relation = binder.named({&definition.name, 1});
      entries_[entry].bound = std::move(relation);
    } catch (const Error& failure) {
      context_.cancel.check();
      subject_.context.warn(fmt::format("the heading of {} is not known: {}", definition.name.text, failure.message()));
    }
  }

  const Subject& subject_;
  Context context_;
  std::vector<Entry> entries_;
  std::map<const Expression*, std::string> headings_;
};

std::optional<double> row_count(const Entry& entry) {
  if (entry.rows()) return entry.rows()->columns[0]->size();
  if (entry.table()) return entry.table()->row_count();
  const bool is_range = entry.bound && entry.definition && entry.definition->connector.text == "generator" &&
                        !endless_series(*entry.bound->plan);
  if (!is_range) return std::nullopt;
  const auto& ends = entry.bound->plan->input()->to<Project>().items;
  const auto end = [&](size_t i) { return static_cast<double>(ends[i].value->value->at<int64_t>(0)); };
  return std::max(0.0, std::floor((end(1) - end(0)) / end(2)) + 1);
}

/// The distinct values of an inline column, and its NULLs.
std::pair<size_t, size_t> census(const ColumnPtr& cells) {
  KeyTable values(std::array{cells->type()});
  values.insert({&cells, 1}, cells->size());
  const auto nulls =
      cells->nulls() ? static_cast<size_t>(std::count(cells->nulls(), cells->nulls() + cells->size(), true)) : 0;
  return {values.size() - (nulls > 0 ? 1 : 0), nulls};
}

class PlanLister {
 public:
  PlanLister(const Definition& view, const Survey& survey, const Library& library, Listing& rows)
      : view_(view), survey_(survey), library_(library), rows_(rows) {}

  void list(const Expression& node, Cell parent, size_t ordinal, size_t depth) {
    const Cell id = Listing::count(count_++);
    const auto& [name, sign, holds] = name_of(node.kind);
    const bool is_recursive =
        node.kind == Kind::Name && node.name.size() == 1 && node.name[0].find(recursions_, std::identity());
    const auto [label, relation] =
        node.kind == Kind::Name && !is_recursive ? reference(node) : std::pair(label_of(node), Cell());
    rows_.add({view_.name.text, id, std::move(parent), Listing::count(ordinal),
               std::string(is_recursive ? "RecursiveRef" : name), label, relation, survey_.heading_of(node),
               std::string(holds), Listing::count(depth)});
    for (size_t place = 0; const Expression* child : children_of(node)) {
      const bool is_step = (node.kind == Kind::Fix || node.kind == Kind::Iterate) && place == 1;
      if (is_step) recursions_.push_back(node.name[0].text);
      list(*child, id, place++, depth + 1);
      if (is_step) recursions_.pop_back();
    }
  }

 private:
  std::pair<std::string, Cell> reference(const Expression& node) const {
    const std::vector<const Definition*> found = library_.find(Library::Sort::Relation, node.name, view_.file);
    const std::string name = found.empty() ? spelled(node.name) : found[0]->name.text;
    return {
        fmt::format("{} [{}]", name, is_reserved(node.name) ? "SYS" : kind_code(found.empty() ? nullptr : found[0])),
        name};
  }

  std::string label_of(const Expression& node) const {
    if (node.kind <= Kind::Call) return spelled(node.name);
    const Span written = node.inputs.size() == 2 && node.condition ? node.condition->span : node.parameters;
    const std::string_view sign = name_of(node.kind).sign;
    return written.length == 0 ? std::string(sign) : fmt::format("{} {}", sign, library_.text_at(written));
  }

  const Definition& view_;
  const Survey& survey_;
  const Library& library_;
  Listing& rows_;
  size_t count_ = 0;
  std::vector<std::string> recursions_;
};

}  // namespace

void list_relations(const Subject& subject, Listing& rows) {
  const Survey survey(subject);
  for (const Entry& entry : survey.entries()) {
    const Definition* definition = entry.definition;
    const bool is_view = definition && definition->relation;
    std::string boundedness = entry.bound && endless_series(*entry.bound->plan) ? "unbounded" : "bounded";
    if (!entry.bound && is_view) boundedness = "unknown";
    rows.add({entry.name, kind_code(definition),
              definition && !definition->file->name_space.empty() ? definition->file->name_space : "default",
              std::string(is_view ? name_of(definition->relation->kind).holds : "stream"),
              Listing::count(row_count(entry)), boundedness});
  }
}

void list_columns(const Subject& subject, Listing& rows) {
  const Survey survey(subject);
  for (const Entry& entry : survey.entries()) {
    if (!entry.bound) continue;
    if (entry.bound->is_open()) {
      rows.add({entry.name, "*", "?", Listing::count(0), {}, {}});
      continue;
    }
    for (size_t i = 0; const ResultColumn& column : entry.bound->heading().columns) {
      std::pair<Cell, Cell> counts;
      if (entry.rows()) {
        const auto [distinct, nulls] = census(entry.rows()->columns[i]);
        counts = {Listing::count(distinct), Listing::count(nulls)};
      } else if (const Table* table = entry.table()) {
        const ColumnStatistics known = table->statistics(i);
        counts.first = Listing::count(known.distinct);
        if (known.null_fraction && table->row_count())
          counts.second = int64_t{std::lround(*known.null_fraction * *table->row_count())};
      }
      rows.add({entry.name, column.name, type_code(subject.context.make.type_of(column.id)), Listing::count(i++),
                counts.first, counts.second});
    }
  }
}

void list_keys(const Subject& subject, Listing& rows) {
  const Survey survey(subject);
  for (const Entry& entry : survey.entries()) {
    std::vector<std::vector<size_t>> keys = entry.table() ? entry.table()->keys() : std::vector<std::vector<size_t>>();
    for (size_t i = 0; entry.rows() && i < entry.rows()->columns.size(); ++i) {
      const ColumnPtr& cells = entry.rows()->columns[i];
      if (cells->size() > 0 && census(cells).first == cells->size()) keys.push_back({i});
    }
    for (size_t key = 0; key < keys.size(); ++key) {
      for (size_t place = 0; const size_t column : keys[key]) {
        rows.add({entry.name, Listing::count(key), Listing::count(place++),
                  entry.rows() ? entry.rows()->names[column] : entry.table()->columns()[column].name});
      }
    }
  }
}

void list_plans(const Subject& subject, Listing& rows) {
  const Survey survey(subject);
  for (const Entry& entry : survey.entries()) {
    if (entry.definition && entry.definition->relation)
      PlanLister(*entry.definition, survey, subject.context.library, rows).list(*entry.definition->relation, {}, 0, 0);
  }
}

}  // namespace weft::algebra
