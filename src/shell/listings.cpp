#include "shell/listings.hpp"

#include <fnmatch.h>

#include "shell/interpreter.hpp"
#include "shell/mentions.hpp"
#include "shell/secrets.hpp"
#include "shell/vocabulary.hpp"

namespace weft::shell {
namespace {

using Rows = std::vector<std::vector<std::string>>;

bool matches(std::string_view pattern, std::string_view name) {
  std::string plain = lower_case(pattern);
  std::erase(plain, '"');
  return plain.empty() || fnmatch(plain.c_str(), lower_case(name).c_str(), FNM_NOESCAPE) == 0;
}

/// A source's name stands for all its tables.
bool matches(std::string_view pattern, const Relation& relation) {
  const std::string& name = relation.name;
  if (pattern.find('.') != std::string_view::npos)
    return matches(pattern, relation.source + '.' + name) || matches(pattern, name);
  return matches(pattern, name.substr(name.rfind('.') + 1)) || equal_ignoring_case(pattern, relation.source);
}

Source* source_named(Session& session, std::string_view name) {
  const std::vector<Source*> sources = attached_sources(session);
  const auto found =
      std::ranges::find_if(sources, [&](const Source* each) { return equal_ignoring_case(each->name(), name); });
  return found == sources.end() ? nullptr : *found;
}

/// A source that fails is told of, and does not hide the others.
std::vector<Relation> find_relations(Interpreter& shell, std::string_view pattern) {
  Source* named = source_named(shell.session, pattern.substr(0, pattern.find('.')));
  const std::vector<Source*> sources = named ? std::vector{named} : attached_sources(shell.session);
  std::vector<SourceListing> listings;
  shell.terminal.run([&](CancelToken& cancel) {
    listings = list_sources(shell.session, sources, cancel);
    cancel.check();
  });
  std::vector<Relation> relations;
  for (SourceListing& listing : listings) {
    if (listing.failure && named) throw *listing.failure;
    if (listing.failure)
      shell.printer.tell(
          fmt::format("warning: the tables of {} are left out: {}", listing.source, listing.failure->message()));
    std::ranges::move(listing.relations, std::back_inserter(relations));
  }
  std::ranges::move(own_relations(shell.session), std::back_inserter(relations));
  std::erase_if(relations, [&](const Relation& each) { return !matches(pattern, each); });
  return relations;
}

void write_rows(Interpreter& shell, std::string_view what, std::string_view pattern,
                const std::vector<std::string>& headings, const Rows& rows) {
  if (!rows.empty()) return shell.printer.write_table(what, headings, rows);
  shell.printer.tell(pattern.empty() ? fmt::format("There are no {}s.", what)
                                     : fmt::format("No {}s match {}.", what, pattern));
}

void write_relations(Interpreter& shell, std::string_view what, std::string_view pattern,
                     std::span<const Relation> relations) {
  Rows rows;
  for (const Relation& each : relations) rows.push_back({each.source, each.name, std::string(each.kind)});
  write_rows(shell, what, pattern, {"source", "name", "kind"}, rows);
}

void write_description(Interpreter& shell, const Reference& reference) {
  Description found;
  shell.terminal.run([&](CancelToken& cancel) { found = describe(shell.session, reference, cancel); });
  Rows rows;
  for (const TableColumn& column : found.columns) {
    rows.push_back({column.name, column.type.name(), column.not_null ? "not null" : "",
                    column.in_primary_key ? "primary key" : (column.is_indexed ? "indexed" : "")});
  }
  const Relation& relation = found.relation;
  const std::string size =
      found.rows ? fmt::format(", about {:.0f} row{}", *found.rows, *found.rows == 1 ? "" : "s") : "";
  const std::string name = relation.source.empty() ? relation.name : relation.source + '.' + relation.name;
  shell.printer.write(fmt::format("{} {}{}\n", relation.kind, printable(name), size));
  shell.printer.write_table("column", {"column", "type", "nullable", "key"}, rows);
  if (found.is_open) shell.printer.write("It has no schema, so its records may have further keys.\n");
  if (!found.definition.empty()) shell.printer.write(fmt::format("{}\n", trim(found.definition)));
}

Reference reference_to(const Relation& relation) {
  Reference reference;
  if (!relation.source.empty()) reference.path.push_back({relation.source, true});
  for (const std::string_view part : split(relation.name, ".")) reference.path.push_back({std::string(part), true});
  return reference;
}

}  // namespace

void describe_relations(Interpreter& shell, std::string_view operand) {
  const std::vector<Lexeme> lexemes = lexemes_of(operand, Language::Sql);
  std::span<const Lexeme> rest = lexemes;
  const Reference reference = take_reference(rest);
  if (operand.empty()) return write_relations(shell, "relation", "", find_relations(shell, ""));
  if (rest.empty() && !lexemes.empty()) {
    try {
      return write_description(shell, reference);
    } catch (const Error& failure) {
      if (failure.kind() != ErrorKind::UnknownTable || !source_named(shell.session, operand)) throw;
      return write_relations(shell, "relation", operand, find_relations(shell, operand));
    }
  }
  const std::vector<Relation> relations = find_relations(shell, operand);
  if (relations.empty()) write_relations(shell, "relation", operand, {});
  for (const Relation& relation : relations) write_description(shell, reference_to(relation));
}

void list_tables(Interpreter& shell, std::string_view pattern) {
  std::vector<Relation> relations = find_relations(shell, pattern);
  std::erase_if(relations, [](const Relation& each) { return each.kind == "view"; });
  write_relations(shell, "table", pattern, relations);
}

void list_views(Interpreter& shell, std::string_view pattern) {
  std::vector<Relation> relations = own_relations(shell.session);
  std::erase_if(relations, [&](const Relation& each) { return each.kind != "view" || !matches(pattern, each); });
  write_relations(shell, "view", pattern, relations);
}

void list_attached(Interpreter& shell, std::string_view pattern) {
  Rows rows;
  for (const Source* source : shell.session.catalog().sources()) {
    const auto* files = dynamic_cast<const files::FileSource*>(source);
    const std::string address = source == &shell.session.catalog().local() ? "(what this session creates)"
                                : files                                    ? files->root()
                                                                           : source->attachment().address;
    if (matches(pattern, source->name()))
      rows.push_back({source->name(), without_secrets(shell.session.placeholders().hidden(address))});
  }
  write_rows(shell, "source", pattern, {"source", "address"}, rows);
}

void list_functions(Interpreter& shell, std::string_view pattern) {
  Rows rows;
  for (const auto& [name, kind] : functions_of(shell.session, shell.language())) {
    if (matches(pattern, name)) rows.push_back({name, std::string(kind)});
  }
  write_rows(shell, "function", pattern, {"function", "kind"}, rows);
}

}  // namespace weft::shell
