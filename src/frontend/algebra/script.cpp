#include "frontend/algebra/script.hpp"

#include <algorithm>

#include "frontend/algebra/binder.hpp"

namespace weft::algebra {

void analyze(const File& script, Context context) {
  const std::vector<const File*> files = context.library.files_of(script);
  for (const File* file : files) {
    for (const Error& warning : file->warnings)
      context.warn(context.library.place_of(warning.span()) + ": " + warning.message());
  }
  context.reach = Reach::Nothing;
  context.warn = [](const std::string&) {};
  std::set<const Definition*> reached;
  const auto attempt = [&](const File& file, FunctionRef<void(Binder&)> bind) {
    try {
      Binder binder(context, &file, &reached);
      bind(binder);
    } catch (const Binder::HeadingUnknown&) {
      context.cancel.check();
    }
  };
  for (const NamedQuery& query : script.queries)
    attempt(script, [&](Binder& binder) { binder.relation(*query.relation); });
  for (const File* file : files) {
    // The last one is the likeliest to reach the others.
    for (auto definition = file->definitions.rbegin(); definition != file->definitions.rend(); ++definition) {
      if (!reached.contains(&*definition)) attempt(*file, [&](Binder& binder) { binder.check(*definition); });
    }
    for (const auto& [from, to] : file->relationships) {
      if (from.columns.size() != to.columns.size()) {
        throw error(ErrorKind::InvalidQuery, "this relationship pairs {} columns with {}", from.columns.size(),
                    to.columns.size())
            .at(span_of(to.relation));
      }
      for (const Endpoint* end : {&from, &to}) attempt(*file, [&](Binder& binder) { binder.check(*end); });
    }
  }
}

std::vector<NamedQuery> chosen_queries(const File& script, const std::string& choice) {
  if (choice.empty()) return script.queries;
  for (size_t number = 0; const NamedQuery& query : script.queries) {
    if (std::to_string(++number) == choice || equal_ignoring_case(query.name, choice)) return {query};
  }
  throw error(ErrorKind::Usage, "the script has no query \"{}\"", abbreviate(choice))
      .hint(suggest(choice, script.queries, &NamedQuery::name));
}

Command bind_query(const File& script, const NamedQuery& query, bool is_tagged, const Context& context) {
  PlanFactory& make = context.make;
  Relation result = Binder(context, &script).relation(*query.relation);
  if (is_tagged) {
    const ColumnId tag = make.new_column("_query", TypeId::Text);
    result.plan = make.extend(result.plan, {{tag, make.text(query.name)}});
    result.attributes.insert(result.attributes.begin(), {"_query", tag});
  }
  Command command{.span = query.relation->span, .query = result.heading(), .notation = Notation::Algebra};
  if (result.is_open()) {
    const ColumnId row = make.new_column("row", TypeId::Any);
    command.query = {make.project(result.plan, {{row, result.as_document(make)}}), {{"row", row}}};
    command.spreads_documents = true;
  }
  return command;
}

bool declares(const Library& library, TablePath path) {
  return !library.find(Library::Sort::Relation, path, nullptr).empty() ||
         (path.size() > 1 && !library.find(Library::Sort::Connection, path.first(1), nullptr).empty());
}

BoundTable bind_declared(TablePath path, const Context& context) {
  const Relation relation = Binder(context, nullptr).named(path);
  if (!relation.is_open()) return {relation.heading()};
  const Expr* whole = relation.as_document(context.make);
  if (whole->is_column()) return {{relation.plan}, whole->column};
  const ColumnId row = context.make.new_column(path.back().text, TypeId::Any);
  return {{context.make.project(relation.plan, {{row, whole}})}, row};
}

BoundTable bind_as_table(const File& script, const Context& context) {
  if (script.queries.size() != 1)
    throw error(ErrorKind::InvalidQuery, "algebra takes one expression, or a script with one query, but this has {}",
                script.queries.size());
  analyze(script, context);
  Relation relation = Binder(context, &script).relation(*script.queries[0].relation);
  BoundTable table{relation.heading()};
  if (!relation.is_open()) return table;
  std::erase_if(relation.attributes, std::mem_fn(&Attribute::is_in_heading));
  table.document = context.make.new_column("row", TypeId::Any);
  table.query.plan = context.make.extend(relation.plan, {{*table.document, relation.as_document(context.make)}});
  return table;
}

}  // namespace weft::algebra
