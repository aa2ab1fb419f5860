#include "sources/sql/expression_writer.hpp"

#include "functions/casts.hpp"

namespace weft {
namespace {

constexpr size_t kLongText = 1000;  // bytes

bool compares(const Expr& expr) {
  return expr.is_comparison() || expr.calls("$not_distinct") || expr.calls("$in") || expr.calls("like");
}

bool orders(const Expr& comparison) {
  return comparison.is_comparison() && !comparison.calls("=") && !comparison.calls("<>");
}

bool may_be_long(const Expr& expr, const Terms& terms) {
  if (expr.type.physical() != Physical::String) return false;
  if (expr.is_column()) return !terms.contains(expr.column) || terms.at(expr.column).is_long;
  if (expr.is_constant()) return expr.value->text(0).size() > kLongText;
  const auto is_string = [](const Expr* arg) { return arg->type.physical() == Physical::String; };
  return (expr.function && std::ranges::count_if(expr.args, is_string) > 1) ||
         std::ranges::any_of(expr.args, [&](const Expr* arg) { return may_be_long(*arg, terms); });
}

bool has_only_ascii(const Expr& expr) {
  return expr.is_constant() ? expr.type != TypeId::Text || expr.is_null() || is_ascii(expr.value->text(0))
                            : std::ranges::all_of(expr.args, [](const Expr* arg) { return has_only_ascii(*arg); });
}

}  // namespace

std::nullopt_t ExpressionWriter::refuse(std::string reason) {
  reason_ = std::move(reason);
  return std::nullopt;
}

std::optional<SqlTerm> ExpressionWriter::value(const Expr& expr, const Terms& terms) { return whole(expr, {terms}); }

std::optional<SqlTerm> ExpressionWriter::cell(const Expr& expr) {
  constexpr size_t kPunctuation = 24;
  if (!expr.is_constant()) return refuse("only constants are sent as rows");
  std::optional<SqlTerm> term = constant(*expr.value, 0, false);
  if (term && (bytes_ += term->sql.size() + kPunctuation) > dialect_.features().most_bytes)
    return refuse("the request would be too long");
  return term;
}

Sql ExpressionWriter::condition(const Expr& predicate, const Terms& terms) {
  const std::optional<SqlTerm> term = whole(predicate, {terms, 0, true});
  return term ? spell(*term, Use::Value) : std::nullopt;
}

Sql ExpressionWriter::superset(const Expr& predicate, const Terms& terms) {
  const std::optional<Operands> found = compares(predicate) ? operands(predicate, {terms}) : std::nullopt;
  const Sql bare = found ? bare_comparison(predicate, *found) : std::nullopt;
  if (!bare) return exact_for_ascii(predicate, terms);
  return (bytes_ += bare->size()) <= dialect_.features().most_bytes ? bare : std::nullopt;
}

/// Databases differ on the case of other letters, so the rows that have any pass too.
Sql ExpressionWriter::exact_for_ascii(const Expr& predicate, const Terms& terms) {
  const std::optional<SqlTerm> test =
      dialect_.features().recases_ascii ? whole(predicate, {terms, 0, true, true}) : std::nullopt;
  if (!test) return std::nullopt;
  std::string any = '(' + test->sql;
  for (const ColumnId id : predicate.columns) {
    if (terms.at(id).type != TypeId::Text) continue;
    const Sql text = dialect_.spell(terms.at(id), Use::Order);
    if (!text) return std::nullopt;
    any += fmt::format(" OR octet_length({0}) <> char_length({0})", *text);
  }
  return any + ')';
}

Sql ExpressionWriter::column(ColumnId id, Use use, const Terms& terms) {
  if (Sql sql = dialect_.spell(terms.at(id), use)) return sql;
  return refuse(fmt::format("the source treats {} in its own way", names_.name_of(id)));
}

std::optional<std::pair<std::string, std::string>> ExpressionWriter::sides_of(const Expr& equality,
                                                                              const Terms& terms) {
  const std::optional<Operands> found = operands(equality, {terms});
  return found ? exact_sides(equality, *found) : std::nullopt;
}

std::optional<SqlTerm> ExpressionWriter::whole(const Expr& expr, const Place& place) {
  const Dialect::Features& features = dialect_.features();
  if (expr.is_column()) return place.terms.at(expr.column);
  if (expr.is_volatile) return refuse("it can give another value each time");
  if (expr.can_fail && !features.has_fence()) return refuse("it can fail, and the source would fail in other cases");
  if (terms_ + expr.size > features.most_terms) return refuse("the request would be too long");
  std::optional<SqlTerm> term = write(expr, place);
  if (!term) return std::nullopt;
  if (bytes_ + term->sql.size() > features.most_bytes) return refuse("the request would be too long");
  terms_ += expr.size;
  bytes_ += term->sql.size();
  return term;
}

std::optional<SqlTerm> ExpressionWriter::write(const Expr& expr, const Place& place) {
  if (expr.is_column()) return place.terms.at(expr.column);
  if (expr.kind == ExprKind::Recheck) return write(*expr.args[0], place);
  std::optional<SqlTerm> literal = expr.is_constant() ? constant(*expr.value, 0, false) : std::nullopt;
  if (literal) return literal;
  Sql sql = expr.is_constant() ? std::nullopt : compute(expr, place);
  if (!sql) sql = ask_weft(expr, place.terms);
  if (!sql) return std::nullopt;
  const bool reads_failing =
      std::ranges::any_of(expr.columns, [&](ColumnId id) { return place.terms.at(id).can_fail; });
  return SqlTerm{.sql = std::move(*sql),
                 .type = expr.type,
                 .is_computed = true,
                 .can_fail = expr.can_fail || reads_failing,
                 .is_long = may_be_long(expr, place.terms)};
}

std::optional<SqlTerm> ExpressionWriter::constant(const Column& values, size_t row, bool is_compared) {
  Sql sql = values.is_null(row) ? dialect_.null(values.type()) : dialect_.literal(values, row, is_compared);
  if (!sql) return refuse(fmt::format("the source has no exact spelling of this {}", values.type().name()));
  const bool is_long = sql->size() > kLongText;
  return SqlTerm{
      .sql = std::move(*sql), .type = values.type(), .constant = &values, .is_computed = true, .is_long = is_long};
}

Sql ExpressionWriter::compute(const Expr& expr, const Place& place) {
  if (place.level > dialect_.features().most_levels) return refuse("it is nested too deeply for the source");
  // A database computes what has only constants as it plans, even if no row would have come to it.
  if (expr.can_fail && std::ranges::all_of(expr.columns, [&](ColumnId id) { return place.terms.at(id).constant; }))
    return refuse("it could fail before any row is read");
  if (expr.kind == ExprKind::And || expr.kind == ExprKind::Or) return connective(expr, place);
  if (expr.kind == ExprKind::Case || expr.kind == ExprKind::Coalesce) return choice(expr, place);
  if (expr.kind == ExprKind::Prefilter) return refuse("it can fail");
  if (!expr.function) return refuse("it would be computed more than once");
  if (compares(expr)) return comparison(expr, place);

  if (expr.calls("$is_null") && !expr.args[0]->is_column() && !dialect_.features().composes)
    return refuse("the source is sent only plain tests");
  if (expr.calls("$not") || expr.calls("$is_null")) {
    const Sql arg = spelled(*expr.args[0], Use::Value, place.within());
    if (!arg) return std::nullopt;
    return expr.calls("$not") ? fmt::format("(NOT {})", *arg) : fmt::format("({} IS NULL)", *arg);
  }
  const std::optional<std::vector<std::string>> args = arguments(expr, place);
  if (!args) return std::nullopt;
  // A constant has no collation but the database's own, in which the small I may be the Turkish one.
  if (place.only_ascii_counts && (expr.calls("lower") || expr.calls("upper")) && !expr.args[0]->is_constant() &&
      has_only_ascii(expr))
    return fmt::format("{}({})", expr.function->name, args->front());
  if (Sql sql = dialect_.call(expr, *args)) {
    if (expr.can_fail && expr.span.length > 0) failing_calls_.push_back(&expr);
    return sql;
  }
  std::string_view name = expr.function->name;
  take_prefix(name, "$");
  return refuse(fmt::format("{} is not known to be exact in the source", name));
}

/// Keeps the reason for which the database cannot compute it by itself.
Sql ExpressionWriter::ask_weft(const Expr& expr, const Terms& terms) {
  std::vector<std::string> columns;
  for (const ColumnId id : expr.columns) {
    Sql sql = dialect_.spell(terms.at(id), Use::Value);
    if (!sql) return std::nullopt;
    columns.push_back(std::move(*sql));
  }
  return dialect_.callback(expr, columns);
}

Sql ExpressionWriter::spelled(const Expr& expr, Use use, const Place& place) {
  const std::optional<SqlTerm> term = write(expr, place);
  return term ? spell(*term, use) : std::nullopt;
}

Sql ExpressionWriter::spell(const SqlTerm& term, Use use) {
  if (Sql sql =
          dialect_.spell(term, term.constant && dialect_.agreement(term.type) != Agreement::None ? Use::Value : use))
    return sql;
  return refuse(fmt::format("the source treats {} in its own way",
                            term.table ? term.table->columns()[term.column].name : term.type.name()));
}

/// Texts of different collations do not mix, so each gets the one that is Weft's.
std::optional<std::vector<std::string>> ExpressionWriter::arguments(const Expr& expr, const Place& place) {
  std::vector<std::string> args;
  for (const Expr* arg : expr.args) {
    const bool is_collated = arg->type == TypeId::Text && !arg->is_constant();
    Sql sql = spelled(*arg, is_collated ? Use::Order : Use::Value, place.within());
    if (!sql) return std::nullopt;
    args.push_back(std::move(*sql));
  }
  return args;
}

Sql ExpressionWriter::connective(const Expr& expr, const Place& place) {
  if (expr.can_fail) return refuse("the source could test its terms in another order");
  std::vector<std::string> terms;
  for (const Expr* arg : expr.args) {
    Sql term =
        spelled(*arg, Use::Value, {place.terms, place.level + 1, place.only_truth_counts, place.only_ascii_counts});
    if (!term) return std::nullopt;
    terms.push_back(std::move(*term));
  }
  return '(' + join(terms, expr.kind == ExprKind::And ? " AND " : " OR ") + ')';
}

Sql ExpressionWriter::choice(const Expr& expr, const Place& place) {
  if (!dialect_.features().composes) return refuse("the source is sent only plain tests");
  const std::optional<std::vector<std::string>> args = arguments(expr, place);
  if (!args) return std::nullopt;
  if (args->size() == 1) return '(' + args->front() + ')';
  if (expr.kind == ExprKind::Coalesce) return fmt::format("coalesce({})", join(*args, ", "));
  std::string sql = "CASE";
  for (size_t i = 0; i + 1 < args->size(); i += 2) sql += fmt::format(" WHEN {} THEN {}", (*args)[i], (*args)[i + 1]);
  return fmt::format("{} ELSE {} END", sql, args->back());
}

std::optional<SqlTerm> ExpressionWriter::operand(const Expr& expr, const Place& place) {
  if (dialect_.features().compares_any_exact_numbers && expr.calls("$cast") && expr.type.is_exact() &&
      is_lossless_cast(expr.args[0]->type, expr.type))
    return operand(*expr.args[0], place);
  const std::optional<SqlTerm> literal = expr.is_constant() ? constant(*expr.value, 0, true) : std::nullopt;
  return literal ? literal : write(expr, place.within());
}

std::optional<ExpressionWriter::Operands> ExpressionWriter::operands(const Expr& comparison, const Place& place) {
  const std::optional<SqlTerm> left = operand(*comparison.args[0], place);
  if (!left) return std::nullopt;
  const Expr& other = *comparison.args[1];
  if (!comparison.calls("$in")) {
    const std::optional<SqlTerm> right = operand(other, place);
    return right ? std::optional(Operands{*left, {*right}}) : std::nullopt;
  }
  const ListRef list = other.is_constant() ? other.value->at<ListRef>(0) : ListRef();
  if (list.size == 0) return refuse("only a list of constants is sent");
  Operands found{*left};
  for (Row row = list.first; row < list.first + list.size; ++row) {
    std::optional<SqlTerm> item = constant(other.value->child(), row, true);
    if (!item) return std::nullopt;
    found.right.push_back(std::move(*item));
  }
  return found;
}

std::optional<std::pair<std::string, std::string>> ExpressionWriter::exact_sides(const Expr& comparison,
                                                                                 const Operands& operands) {
  const SqlTerm& left = operands.left;
  const SqlTerm& right = operands.right[0];
  const bool may_clash = left.type == TypeId::Text && !left.constant && !right.constant &&
                         !(left.table && right.table && left.stored()->collation == right.stored()->collation);
  const Use use = orders(comparison) || may_clash ? Use::Order : Use::Equality;
  // A literal takes on the collation of what it is compared with.
  const Sql first = spell(left, left.constant && !right.constant ? Use::Value : use);
  const Sql second = first ? spell(right, right.constant ? Use::Value : use) : std::nullopt;
  if (!second) return std::nullopt;
  return std::pair(*first, right.constant ? join(operands.right, ", ", std::mem_fn(&SqlTerm::sql)) : *second);
}

Sql ExpressionWriter::comparison(const Expr& expr, const Place& place) {
  if (expr.calls("$not_distinct") && dialect_.features().not_distinct.empty())
    return refuse("the source has no IS NOT DISTINCT FROM");
  const std::optional<Operands> found = operands(expr, place);
  if (Sql own = found ? own_comparison(expr, *found) : std::nullopt) return own;
  const auto sides = found ? exact_sides(expr, *found) : std::nullopt;
  if (!sides) return std::nullopt;
  if (expr.calls("like")) {
    const Sql like = expr.can_fail ? std::nullopt : dialect_.call(expr, std::array{sides->first, sides->second});
    return like ? like : refuse("the source's LIKE could match other rows");
  }
  const std::string exact = compare(expr, sides->first, sides->second);
  const Sql bare = place.only_truth_counts ? bare_comparison(expr, *found) : std::nullopt;
  return bare && bare != exact ? fmt::format("({} AND {})", *bare, exact) : exact;
}

Sql ExpressionWriter::own_comparison(const Expr& expr, const Operands& operands) const {
  const Sql left = dialect_.spell(operands.left, Use::Value);
  std::vector<std::string> right;
  for (const SqlTerm& term : operands.right) {
    Sql value = dialect_.spell(term, Use::Value);
    if (!value) return std::nullopt;
    right.push_back(std::move(*value));
  }
  return left ? dialect_.comparison(expr, *left, right) : std::nullopt;
}

/// The comparison of the columns as they are stored, if that finds all the rows that it should.
Sql ExpressionWriter::bare_comparison(const Expr& expr, const Operands& operands) const {
  if (!expr.calls("=") && !expr.calls("$in") && !orders(expr)) return std::nullopt;
  const Agreement needed = orders(expr) ? Agreement::Order : Agreement::Equality;
  const auto is_bare = [&](const SqlTerm& term) {
    const RemoteColumn* stored = term.stored();
    return stored && (stored->superset >= needed || (stored->exact >= needed && stored->value == "{}"));
  };
  if (!is_bare(operands.left)) return std::nullopt;
  const RemoteColumn& column = *operands.left.stored();
  for (const SqlTerm& other : operands.right) {
    const bool fits = other.constant ? !column.only_ascii || is_ascii(other.sql)
                                     : is_bare(other) && other.stored()->collation == column.collation;
    if (!fits) return std::nullopt;
  }
  return compare(expr, operands.left.sql, join(operands.right, ", ", std::mem_fn(&SqlTerm::sql)));
}

std::string ExpressionWriter::compare(const Expr& comparison, std::string_view left, std::string_view right) const {
  if (comparison.calls("$in")) return fmt::format("({} IN ({}))", left, right);
  if (comparison.is_comparison()) return fmt::format("({} {} {})", left, comparison.function->name, right);
  return '(' + fmt::format(fmt::runtime(dialect_.features().not_distinct), left, right) + ')';
}

}  // namespace weft
