#include "frontend/sql/control.hpp"

#include <algorithm>

#include "frontend/sql/script.hpp"
#include "frontend/sql/syntax.hpp"

namespace weft::sql {
namespace {

using enum Control::Kind;

class ControlReader {
 public:
  ControlReader(const Syntax& syntax, const PgQuery__RawStmt& raw)
      : syntax_(syntax), raw_(raw), tokens_(syntax.tokens_of(raw)) {}

  Control read() const {
    Control control = of(*raw_.stmt);
    control.text = syntax_.text_of(raw_);
    if (control.tag.empty()) control.tag = syntax_.keywords_of(raw_);
    for (const Token& token : control.kind == Prepare ? std::span<const Token>() : tokens_) {
      const std::string_view text = syntax_.text_of(token.span);
      if (token.kind == PG_QUERY__TOKEN__IDENT) control.calls_set_config |= equal_ignoring_case(text, "set_config");
      if (token.kind == PG_QUERY__TOKEN__PARAM)
        control.parameters =
            std::max<size_t>(control.parameters, std::strtoul(std::string(text.substr(1)).c_str(), nullptr, 10));
    }
    return control;
  }

 private:
  Control of(const Node& node) const {
    switch (node.node_case) {
      case PG_QUERY__NODE__NODE_SELECT_STMT: return {Query, "SELECT", true};
      case PG_QUERY__NODE__NODE_VARIABLE_SHOW_STMT: return {Query, "SHOW"};
      case PG_QUERY__NODE__NODE_EXPLAIN_STMT:
        return {of(*node.explain_stmt->query).kind == Query ? Query : Other, "EXPLAIN"};
      case PG_QUERY__NODE__NODE_COPY_STMT: return {Other, "COPY", true, node.copy_stmt->is_from != 0};
      case PG_QUERY__NODE__NODE_INSERT_STMT: return {Other, "INSERT 0", true, true};
      case PG_QUERY__NODE__NODE_CREATE_TABLE_AS_STMT: return {Other, "SELECT", true, true};
      case PG_QUERY__NODE__NODE_CREATE_STMT: return {Other, "CREATE TABLE", false, true};
      case PG_QUERY__NODE__NODE_VIEW_STMT: return {Other, "CREATE VIEW", false, true};
      case PG_QUERY__NODE__NODE_INDEX_STMT: return {Other, "CREATE INDEX", false, true};
      case PG_QUERY__NODE__NODE_VARIABLE_SET_STMT: return of(*node.variable_set_stmt);
      case PG_QUERY__NODE__NODE_TRANSACTION_STMT: return of(*node.transaction_stmt);
      case PG_QUERY__NODE__NODE_DECLARE_CURSOR_STMT: return of(*node.declare_cursor_stmt);
      case PG_QUERY__NODE__NODE_FETCH_STMT: return of(*node.fetch_stmt);
      case PG_QUERY__NODE__NODE_DISCARD_STMT: return of(*node.discard_stmt);
      case PG_QUERY__NODE__NODE_CLOSE_PORTAL_STMT:
        return named(Close, "CLOSE CURSOR", node.close_portal_stmt->portalname);
      case PG_QUERY__NODE__NODE_DEALLOCATE_STMT: return named(Deallocate, "DEALLOCATE", node.deallocate_stmt->name);
      case PG_QUERY__NODE__NODE_PREPARE_STMT:
        return {.kind = Prepare,
                .name = syntax_.name(node.prepare_stmt->name),
                .inner = text_after(PG_QUERY__TOKEN__AS),
                .items = items_after_name()};
      case PG_QUERY__NODE__NODE_EXECUTE_STMT:
        return {.kind = Execute, .name = syntax_.name(node.execute_stmt->name), .items = items_after_name()};
      case PG_QUERY__NODE__NODE_UNLISTEN_STMT:
      case PG_QUERY__NODE__NODE_CONSTRAINTS_SET_STMT: return {Nothing};
      case PG_QUERY__NODE__NODE_LISTEN_STMT:
      case PG_QUERY__NODE__NODE_LOCK_STMT: return {Other};
      default: return {.writes = true};
    }
  }

  Control named(Control::Kind kind, const std::string& tag, std::string_view name) const {
    return {.kind = kind, .tag = name.empty() ? tag + " ALL" : tag, .name = syntax_.name(name)};
  }

  Control of(const PgQuery__VariableSetStmt& set) const {
    const std::string_view name = set.name;
    if (set.kind != PG_QUERY__VARIABLE_SET_KIND__VAR_SET_MULTI || name == "TRANSACTION SNAPSHOT") return {Other};
    return {.kind = name == "TRANSACTION" ? SetTransaction : SetDefaults, .modes = modes_of({set.args, set.n_args})};
  }

  static std::vector<std::pair<std::string, std::string>> modes_of(Nodes options) {
    std::vector<std::pair<std::string, std::string>> modes;
    for (const Node* option : options) {
      const PgQuery__AConst& value = *option->def_elem->arg->a_const;
      const bool is_text = value.val_case == PG_QUERY__A__CONST__VAL_SVAL;
      modes.emplace_back(option->def_elem->defname, is_text ? value.sval->sval : value.ival->ival != 0 ? "on" : "off");
    }
    return modes;
  }

  Control of(const PgQuery__TransactionStmt& statement) const {
    Control control{.name = syntax_.name(statement.savepoint_name),
                    .modes = modes_of({statement.options, statement.n_options}),
                    .chains = statement.chain != 0};
    const auto as = [&](Control::Kind kind, const char* tag) {
      std::tie(control.kind, control.tag) = std::pair(kind, tag);
      return control;
    };
    switch (statement.kind) {
      case PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_BEGIN: return as(Begin, "BEGIN");
      case PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_START: return as(Begin, "START TRANSACTION");
      case PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_COMMIT: return as(Commit, "COMMIT");
      case PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_ROLLBACK: return as(Rollback, "ROLLBACK");
      case PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_SAVEPOINT: return as(Savepoint, "SAVEPOINT");
      case PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_RELEASE: return as(Release, "RELEASE");
      case PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_ROLLBACK_TO: return as(RollbackTo, "ROLLBACK");
      default: throw unsupported("a commit in two phases", tokens_[0].span);
    }
  }

  Control of(const PgQuery__DeclareCursorStmt& statement) const {
    constexpr unsigned kBinary = 1;
    constexpr unsigned kScroll = 2;
    constexpr unsigned kHold = 32;
    const auto options = static_cast<unsigned>(statement.options);
    if ((options & kScroll) != 0) throw unsupported("a cursor that scrolls", tokens_[0].span);
    return {.kind = Declare,
            .tag = "DECLARE CURSOR",
            .name = syntax_.name(statement.portalname),
            .inner = text_after(PG_QUERY__TOKEN__FOR),
            .is_binary = (options & kBinary) != 0,
            .is_held = (options & kHold) != 0};
  }

  Control of(const PgQuery__FetchStmt& statement) const {
    const bool is_forward = statement.direction == PG_QUERY__FETCH_DIRECTION__FETCH_FORWARD;
    if (!is_forward || statement.how_many < 1)
      throw unsupported("moving a cursor other than forward by a count of rows", tokens_[0].span);
    return {.kind = statement.ismove ? Move : Fetch,
            .is_counted = true,
            .name = syntax_.name(statement.portalname),
            .count = statement.how_many == INT64_MAX ? std::nullopt : std::optional<uint64_t>(statement.how_many)};
  }

  static Control of(const PgQuery__DiscardStmt& statement) {
    switch (statement.target) {
      case PG_QUERY__DISCARD_MODE__DISCARD_ALL: return {DiscardAll, "DISCARD ALL"};
      case PG_QUERY__DISCARD_MODE__DISCARD_TEMP: return {DiscardTemporary, "DISCARD TEMP"};
      case PG_QUERY__DISCARD_MODE__DISCARD_PLANS: return {Nothing, "DISCARD PLANS"};
      default: return {Nothing, "DISCARD SEQUENCES"};
    }
  }

  std::string_view text_of(const Token& first, const Token& last) const {
    return syntax_.text_of({first.span.offset, last.span.offset + last.span.length - first.span.offset});
  }

  std::string_view text_after(int keyword) const {
    return text_of(*std::next(std::ranges::find(tokens_, keyword, &Token::kind)), tokens_.back());
  }

  /// What stands between the commas, in the brackets after the second word.
  std::vector<std::string_view> items_after_name() const {
    std::vector<std::string_view> items;
    if (tokens_.size() < 3 || tokens_[2].kind != '(') return items;
    for (size_t depth = 1, first = 3, i = first; depth > 0; ++i) {
      const int kind = tokens_[i].kind;
      if (kind == '(' || kind == '[') ++depth;
      if (kind == ')' || kind == ']') --depth;
      if (depth == 0 || (depth == 1 && kind == ','))
        items.push_back(text_of(tokens_[std::exchange(first, i + 1)], tokens_[i - 1]));
    }
    return items;
  }

  const Syntax& syntax_;
  const PgQuery__RawStmt& raw_;
  std::span<const Token> tokens_;
};

}  // namespace

Control Script::control(size_t statement) const {
  return ControlReader(*syntax_, *syntax_->statements()[statement]).read();
}

}  // namespace weft::sql
