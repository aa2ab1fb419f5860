#include "frontend/algebra/inventory.hpp"

#include <algorithm>

#include "algorithms/solver.hpp"
#include "frontend/algebra/functions.hpp"
#include "functions/algebra.hpp"
#include "vector/any_values.hpp"

namespace weft::algebra {
namespace {

Type type_of_parameter(Param param) {
  switch (param) {
    case Param::Truth: return TypeId::Boolean;
    case Param::String:
    case Param::Regex: return TypeId::Text;
    case Param::Duration: return TypeId::Interval;
    default: return TypeId::Any;
  }
}

/// Binds a call with as few arguments as it takes, of which as little as can be is known. Null if that is too little.
const Expr* typical_call(const Builtin& builtin, const std::string& name, size_t count, const Context& context) {
  ExprList args;
  for (const Param param : std::span(builtin.params).first(count))
    args.push_back(context.make.column(context.make.new_column("argument", type_of_parameter(param))));
  try {
    return Operations(context.make, context.now).call(name, std::move(args), {});
  } catch (const Error&) {
    return nullptr;
  }
}

void list_builtin(const Builtin& builtin, std::string_view category, const Context& context, Listing& rows) {
  constexpr auto kIdempotent =
      std::to_array<std::string_view>({"Abs", "Sgn", "Int", "Fix", "TRUNC", "Ceil", "Round", "UCase", "LCase", "Trim",
                                       "LTrim", "RTrim", "INITCAP", "CStr", "CInt", "CDbl", "CBool"});
  const bool repeats = builtin.optional == Builtin::kRepeats;
  const size_t fewest = builtin.params.size() - (repeats ? 0 : builtin.optional);
  const std::vector<std::string_view> names = split(builtin.names, " ");
  for (const std::string_view name : names) {
    const Expr* call = typical_call(builtin, lower_case(name), fewest, context);
    const bool reads_clock = category == "datetime" && builtin.params.empty();
    const bool is_fixed = !reads_clock && !(call && call->is_volatile);
    rows.add({std::string(name), std::string(category), Listing::count(fewest),
              repeats ? int64_t{-1} : Listing::count(builtin.params.size()), type_code(call ? call->type : TypeId::Any),
              is_fixed, is_fixed, std::ranges::count(kIdempotent, names[0]) > 0, true});
  }
}

}  // namespace

Listing::Listing(std::string_view heading) {
  for (const std::string_view column : split(heading, ",")) {
    const std::vector<std::string_view> parts = split(column, ":");
    names_.emplace_back(parts[0]);
    for (const TypeId type : {TypeId::Text, TypeId::BigInt, TypeId::Boolean, TypeId::Interval}) {
      if (type_code(type) == parts[1]) columns_.emplace_back(type);
    }
  }
}

void Listing::add(std::initializer_list<Cell> row) {
  for (auto column = columns_.begin(); const Cell& cell : row) {
    if (const auto* text = std::get_if<std::string>(&cell)) column->push(column->store(*text));
    if (const auto* number = std::get_if<int64_t>(&cell)) column->push(*number);
    if (const auto* truth = std::get_if<bool>(&cell)) column->push(*truth);
    if (const auto* duration = std::get_if<Interval>(&cell)) column->push(*duration);
    if (cell.index() == 0) column->push_null();
    ++column;
  }
}

InlineTable Listing::finish() && {
  InlineTable table{std::move(names_)};
  for (Column& column : columns_) table.columns.push_back(share(std::move(column)));
  return table;
}

std::string type_code(const Type& type) {
  if (type.id() == TypeId::List) return fmt::format("[{}]", type_code(type.element()));
  if (type.id() == TypeId::Struct)
    return fmt::format("{{{}}}", join(type.fields(), ",",
                                      [](const Field& field) { return field.name + ':' + type_code(field.type); }));
  constexpr auto kCodes = std::to_array({"?", "B", "N", "S", "D", "T", "TS", "DUR"});
  return type == TypeId::OffsetTimestamp ? "TSZ" : kCodes[static_cast<size_t>(kind_of(type).value_or(AnyKind::Null))];
}

std::string heading_code(const Relation& relation, const ExprFactory& columns) {
  Schema fields;
  for (const ResultColumn& column : relation.heading().columns)
    fields.push_back({column.name, columns.type_of(column.id)});
  return relation.is_open() ? "?" : type_code(Type::structure(std::move(fields)));
}

std::vector<const Definition*> Subject::definitions(Library::Sort sort) const {
  std::vector<const Definition*> all;
  for (const std::string& name : context.library.names(sort, script))
    std::ranges::copy(context.library.find(sort, std::array{Identifier{name}}, script), std::back_inserter(all));
  std::ranges::sort(all, {}, [](const Definition* each) { return std::pair(each->file->start, each->span.offset); });
  all.erase(std::ranges::unique(all).begin(), all.end());
  return all;
}

void list_functions(const Subject& subject, Listing& rows) {
  for (const auto& [category, table] : {std::pair("string", text_functions()),
                                        {"math", number_functions()},
                                        {"datetime", time_functions()},
                                        {"value", value_functions()}}) {
    for (const Builtin& builtin : table) list_builtin(builtin, category, subject.context, rows);
  }
  for (const Definition* each : subject.definitions(Library::Sort::Function)) {
    const Listing::Cell arity = Listing::count(each->parameters.size());
    rows.add({each->name.text, "user", arity, arity, each->value ? type_code(each->result) : "RELATION", false, false,
              false, false});
  }
}

void list_connections(const Subject& subject, Listing& rows) {
  for (const Definition* each : subject.definitions(Library::Sort::Connection)) {
    const Declared* dialect = each->fields.find("dialect");
    rows.add({each->name.text, dialect ? dialect->text : "generic"});
  }
}

void list_events(const Subject& subject, Listing& rows) {
  for (int64_t number = 0; const Event& event : subject.context.events) {
    rows.add({++number, std::string(event.stage), std::string(event.code), std::string(event.description),
              event.target.empty() ? Listing::Cell() : event.target, Listing::count(event.rows),
              event.micros ? Listing::Cell(Interval{.micros = *event.micros}) : Listing::Cell()});
  }
}

void list_components(const Subject& /*subject*/, Listing& rows) {
  const std::string version(weft_version());
  rows.add({"weft", "engine", version});
  rows.add({"builtin", "function-library", version});
  for (const char* connector : {"csv", "json", "http", "jdbc", "mongodb", "generator", "log", "gedcom"})
    rows.add({connector, "connector", version});
  for (const Solver* solver : SolverCatalog::installed().loadable())
    rows.add({solver->name(), "solver", solver->version()});
}

}  // namespace weft::algebra
