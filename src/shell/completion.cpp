#include "shell/completion.hpp"

#include "shell/commands.hpp"
#include "shell/vocabulary.hpp"

namespace weft::shell {
namespace {

using Kind = Lexeme::Kind;

constexpr size_t kNone = std::string_view::npos;

bool is_within_comment(std::string_view before, Language language) {
  std::optional<Lexeme> last;
  for (Lexer lexer(before, language); const std::optional<Lexeme> next = lexer.next();) last = next;
  return last && last->kind == Kind::Comment && last->end() == before.size();
}

Completions complete_quoted_file(const Lexeme& string) {
  return complete_file(string.text.substr(1), string.start + 1, string.text.substr(0, 1));
}

Completions moved(Completions found, size_t by) { return {found.start + by, std::move(found.choices)}; }

}  // namespace

Completions Completer::complete(std::string_view text, size_t cursor, CancelToken& cancel) {
  constexpr std::chrono::seconds kKept(60);
  if (Clock::now() - kept_since_ > kKept) {
    relations_.clear();
    columns_.clear();
    kept_since_ = Clock::now();
  }
  if (is_within_comment(text.substr(0, cursor), language())) return {};
  std::vector<Lexeme> before = lexemes_of(text.substr(0, cursor), language());
  if (!before.empty() && before.back().end() == cursor) {
    const Lexeme& last = before.back();
    if (last.kind == Kind::Command) return moved(in_command(last.text, cancel), last.start);
    const bool may_name_file =
        before.size() > 1 && before[before.size() - 2].is_among("from join , ( to describe import");
    if (last.kind == Kind::String && !last.is_closed && may_name_file) return complete_quoted_file(last);
    if (last.kind != Kind::Symbol && !last.is_name()) return {};
  }

  const auto ends_statement = [&](const Lexeme& lexeme) {
    return lexeme.kind == Kind::Command || (lexeme.is(";") && language() != Language::Sparql);
  };
  before.erase(before.begin(), std::find_if(before.rbegin(), before.rend(), ends_statement).base());
  Offer offer(take_last_word(before, cursor), language());
  const std::vector<Lexeme> after = lexemes_of(text.substr(cursor), language());
  std::vector<Lexeme> all = before;
  all.insert(all.end(), after.begin(), std::ranges::find_if(after, ends_statement));
  switch (language()) {
    case Language::Sql: offer_in_sql(before, all, offer, cancel); break;
    case Language::Sparql: offer_in_sparql(before, all, offer); break;
    case Language::Algebra: offer_in_algebra(before, all, offer, cancel); break;
  }
  return offer.finish();
}

Completions Completer::in_command(std::string_view line, CancelToken& cancel) {
  const size_t start = line.find_last_of(" \t=") + 1;
  const std::string_view typed = line.substr(start);
  std::vector<std::string_view> words = split(line.substr(0, start), " ");
  std::erase(words, "");
  Offer offer({.typed = std::string(typed), .start = start}, Language::Sql);
  if (words.empty()) {
    for (const ShellCommand& command : shell_commands()) offer.add(command.name);
    return offer.finish();
  }
  const ShellCommand* command = find_command(words[0]);
  if (!command) return {};
  if (command->operands.find("TABLE") != kNone)
    return moved(of_relation(line.substr(words[0].size()), cancel), words[0].size());
  if (command->operands.find("FILE") != kNone) {
    const size_t path = std::min(line.find_first_not_of(" '", words[0].size()), line.size());
    return complete_file(line.substr(path), path, line[path - 1] == '\'' ? "'" : "");
  }
  if (command->operands.ends_with("URL") && words.size() > 1) {
    const size_t path = start + typed.find(':') + 1;
    return complete_file(line.substr(path), path, "");
  }
  for (const std::string& choice : choices_after(*command, std::span(words).subspan(1), session_)) offer.add(choice);
  return offer.finish();
}

Completions Completer::of_relation(std::string_view text, CancelToken& cancel) {
  std::vector<Lexeme> lexemes = lexemes_of(text, Language::Sql);
  if (lexemes.size() == 1 && lexemes[0].kind == Kind::String) return complete_quoted_file(lexemes[0]);
  Offer offer(take_last_word(lexemes, text.size()), Language::Sql);
  if (lexemes.empty()) offer_relations(offer, cancel);
  return offer.finish();
}

void Completer::offer_in_sql(Lexemes before, Lexemes all, Offer& offer, CancelToken& cancel) {
  const Keywords& keywords = keywords_of(Language::Sql);
  const bool is_bare = offer.word().qualifier.empty();
  if (before.empty()) return offer.add_keywords(keywords.at_start);
  if (before.size() == 1 && before[0].is_among("set reset show")) {
    for (const std::string_view name : Settings::names()) offer.add(replaced(name, "-", "_"));
  }
  offer.add_keywords(is_bare ? sql_keywords_after(before.back()) : "");
  if (!offer.is_empty()) return;

  SqlOutline outline = outline_of_sql(all);
  if (outline_of_sql(before).wants_table) {
    offer_relations(offer, cancel);
    if (!is_bare) return;
    for (const std::string& name : outline.queries) offer.add_name(name);
    if (offer.is_empty()) offer_functions(offer, "table");
  } else if (is_bare && follows_operand(before, Language::Sql)) {
    const auto count = [&](std::string_view word) {
      return std::ranges::count_if(before, [&](const Lexeme& each) { return each.is(word); });
    };
    offer.add_keywords(count("case") > count("end") ? "WHEN THEN ELSE END" : "");
    if (offer.is_empty()) offer.add_keywords(fmt::format("{} {}", keywords.after_operand, keywords.at_end));
  } else {
    std::erase_if(outline.tables, [&](const Mention& each) {
      const TablePath path = each.reference.path;
      return path.size() == 1 && !path[0].matches(outline.queries, std::identity()).empty();
    });
    offer_operands(outline.tables, outline.labels, offer, cancel);
  }
}

void Completer::offer_in_algebra(Lexemes before, Lexemes all, Offer& offer, CancelToken& cancel) {
  const Keywords& keywords = keywords_of(Language::Algebra);
  if (offer.word().qualifier.empty() && !before.empty() && follows_operand(before, Language::Algebra)) {
    offer.add_keywords(fmt::format("{} {}", keywords.after_operand, keywords.at_end));
    // A relation follows the condition of a join.
    if (offer.is_empty()) offer_relations(offer, cancel);
    return;
  }
  std::set<std::string> known;
  for (const Relation& each : relations_of(attached_sources(session_), cancel))
    known.insert(lower_case(each.name.substr(each.name.rfind('.') + 1)));
  std::vector<Mention> tables = names_in(all);
  std::erase_if(tables, [&](const Mention& each) {
    return !known.contains(lower_case(each.alias)) &&
           !algebra::declares(session_.algebra().library(), each.reference.path);
  });
  offer_relations(offer, cancel);
  if (before.empty()) offer.add_keywords(fmt::format("{} {}", keywords.at_start, keywords.for_operand));
  offer_operands(tables, {}, offer, cancel);
}

void Completer::offer_in_sparql(Lexemes before, Lexemes all, Offer& offer) {
  const Keywords& keywords = keywords_of(Language::Sparql);
  if (before.empty()) return offer.add_keywords(keywords.at_start);
  const bool has_prefix = offer.word().typed.find(':') != kNone;
  for (const Lexeme& lexeme : all) {
    const std::string_view prefix = lexeme.text.substr(0, lexeme.text.find(':') + 1);
    if (lexeme.kind != Kind::Word || offer.word().typed.empty()) continue;
    if (lexeme.text.find_first_of("?$") == 0 || (has_prefix && prefix != lexeme.text)) offer.add(lexeme.text);
    if (!has_prefix) offer.add(prefix, "");
  }
  if (has_prefix) return;
  for (const std::string& prefix : prefixes_.names()) offer.add(prefix, "");
  if (!offer.is_empty()) return;
  offer.add_keywords(keywords.for_operand);
  offer_functions(offer);
}

void Completer::offer_relations(Offer& offer, CancelToken& cancel) {
  const std::span<const std::string> qualifier = offer.word().qualifier;
  const auto is_meant = [&](const std::string& source) {
    return !qualifier.empty() && equal_ignoring_case(source, qualifier[0]);
  };
  std::vector<Source*> sources = attached_sources(session_);
  if (const auto meant = std::ranges::find_if(sources, is_meant, &Source::name); meant != sources.end())
    sources = {*meant};
  for (const Source* source : sources) {
    if (qualifier.empty()) offer.add_name(source->name(), ".");
  }
  for (const Relation& relation : relations_of(sources, cancel)) {
    const std::span<const std::string> schema = qualifier.subspan(is_meant(relation.source) ? 1 : 0);
    const size_t dot = relation.name.find('.');
    if (schema.empty()) {
      offer.add_name(relation.name.substr(0, dot), dot == kNone ? " " : ".");
    } else if (dot != kNone && equal_ignoring_case(relation.name.substr(0, dot), schema[0])) {
      offer.add_name(relation.name.substr(dot + 1));
    }
  }
}

/// The statement's own names come first: functions and keywords are offered only if none of those fits.
void Completer::offer_operands(std::span<const Mention> tables, std::span<const std::string> labels, Offer& offer,
                               CancelToken& cancel) {
  const std::vector<std::string>& qualifier = offer.word().qualifier;
  const auto table_named = [&](const std::string& name) {
    return std::ranges::find_if(tables, [&](const Mention& each) { return equal_ignoring_case(each.alias, name); });
  };
  if (!qualifier.empty()) {
    if (const auto named = table_named(qualifier.back()); named != tables.end())
      return offer_columns(named->reference, offer, cancel);
    // Unless it names a source, it may be a subquery, whose columns come of any table or label.
    if (!offer.is_empty()) return;
  }
  for (const Mention& table : tables) offer_columns(table.reference, offer, cancel);
  for (const std::string& label : labels) {
    if (table_named(label) == tables.end()) offer.add_name(label);
  }
  if (!qualifier.empty() || !offer.is_empty()) return;
  for (const Mention& table : tables) offer.add_name(table.alias, ".");
  if (!offer.is_empty()) return;
  offer.add_keywords(keywords_of(language()).for_operand);
  offer_functions(offer);
  if (offer.is_empty()) offer.add_keywords(keywords_of(language()).after_operand);
}

void Completer::offer_columns(const Reference& table, Offer& offer, CancelToken& cancel) {
  const std::string key = table.spelled();
  if (!columns_.contains(key)) {
    // Looking into a stream would use it up.
    if (cancel.cancelled() || table.file.starts_with("/dev/") || table.file.starts_with("/proc/")) return;
    try {
      columns_[key] = describe(session_, table, cancel).columns;
    } catch (const Error& failure) {
      if (failure.kind() == ErrorKind::Cancelled) return;
    }
  }
  for (const TableColumn& column : columns_[key]) offer.add_name(column.name);
}

void Completer::offer_functions(Offer& offer, std::string_view only_kind) {
  // There are too many to list.
  if (offer.word().typed.empty()) return;
  for (const auto& [name, kind] : functions_of(session_, language())) {
    if (only_kind.empty() || kind == only_kind)
      kind == "defined" ? offer.add(name, "(") : offer.add_keywords(name, "(");
  }
}

std::vector<Relation> Completer::relations_of(const std::vector<Source*>& sources, CancelToken& cancel) {
  std::vector<Source*> unknown = sources;
  std::erase_if(unknown,
                [&](const Source* source) { return relations_.contains(source->name()) || cancel.cancelled(); });
  for (SourceListing& listing : list_sources(session_, unknown, cancel)) {
    if (!listing.failure || listing.failure->kind() != ErrorKind::Cancelled)
      relations_[listing.source] = std::move(listing.relations);
  }
  std::vector<Relation> all = own_relations(session_);
  for (const Source* source : sources) {
    if (const auto known = relations_.find(source->name()); known != relations_.end())
      all.insert(all.end(), known->second.begin(), known->second.end());
  }
  return all;
}

}  // namespace weft::shell
