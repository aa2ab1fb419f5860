#pragma once

#include "shell/mentions.hpp"
#include "shell/offer.hpp"
#include "shell/prefixes.hpp"

namespace weft::shell {

/// Finds completions, and keeps what sources have told it for a while. That goes for their silence too.
class Completer {
 public:
  Completer(Session& session, const Prefixes& prefixes) : session_(session), prefixes_(prefixes) {}

  /// If it is cancelled, it makes do with the sources that have answered.
  Completions complete(std::string_view text, size_t cursor, CancelToken& cancel);
  /// After anything that may have changed what a name means.
  void forget_columns() { columns_.clear(); }

 private:
  using Clock = std::chrono::steady_clock;
  using Lexemes = std::span<const Lexeme>;

  Language language() const { return session_.settings().current().language; }

  Completions in_command(std::string_view line, CancelToken& cancel);
  Completions of_relation(std::string_view text, CancelToken& cancel);
  // `before` is the statement up to the word, and `all` is the whole of it without the word.
  void offer_in_sql(Lexemes before, Lexemes all, Offer& offer, CancelToken& cancel);
  void offer_in_algebra(Lexemes before, Lexemes all, Offer& offer, CancelToken& cancel);
  void offer_in_sparql(Lexemes before, Lexemes all, Offer& offer);

  /// Those within what the word's qualifier names: a source, a schema, or both.
  void offer_relations(Offer& offer, CancelToken& cancel);
  void offer_operands(std::span<const Mention> tables, std::span<const std::string> labels, Offer& offer,
                      CancelToken& cancel);
  void offer_columns(const Reference& table, Offer& offer, CancelToken& cancel);
  void offer_functions(Offer& offer, std::string_view only_kind = "");
  /// With the session's own.
  std::vector<Relation> relations_of(const std::vector<Source*>& sources, CancelToken& cancel);

  Session& session_;
  const Prefixes& prefixes_;
  std::map<std::string, std::vector<Relation>> relations_;   // by source
  std::map<std::string, std::vector<TableColumn>> columns_;  // by reference
  Clock::time_point kept_since_;
};

}  // namespace weft::shell
