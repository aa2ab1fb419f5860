#include "sources/sql/request.hpp"

#include <utility>

namespace weft {
namespace {

class KeyWriter {
 public:
  KeyWriter(const SqlRequest& request, const KeyFilter& filter) : dialect_(*request.dialect), filter_(filter) {
    for (const ColumnId id : filter.columns) terms_.push_back(&request.stored.at(id));
  }

  Sql write(size_t number) const {
    const Sql test = filter_.values.empty() ? placeholder(number) : (filter_.is_range ? range() : list());
    if (!test || !filter_.keeps_nulls) return test;
    std::string any = '(' + *test;
    for (const SqlTerm* term : terms_)
      any += fmt::format(" OR {} IS NULL", dialect_.spell(*term, Use::Value).value_or(term->sql));
    return any + ')';
  }

 private:
  /// The bare column where that will do, since it may have an index.
  Sql column(size_t i, Agreement needed) const {
    const RemoteColumn& stored = *terms_[i]->stored();
    bool is_bare = stored.superset >= needed;
    for (size_t row = 0; is_bare && stored.only_ascii && !filter_.values.empty() && row < filter_.values[i]->size();
         ++row)
      is_bare = is_ascii(filter_.values[i]->text(row));
    return is_bare ? terms_[i]->sql
                   : dialect_.spell(*terms_[i], needed == Agreement::Order ? Use::Order : Use::Equality);
  }

  std::optional<std::vector<std::string>> columns() const {
    std::vector<std::string> all;
    for (size_t i = 0; i < terms_.size(); ++i) {
      Sql sql = column(i, Agreement::Equality);
      if (!sql) return std::nullopt;
      all.push_back(std::move(*sql));
    }
    return all;
  }

  Sql placeholder(size_t number) const {
    const std::vector<std::string> all = columns().value_or(std::vector<std::string>());
    return fmt::format(fmt::runtime(all.size() == 1 ? "{} IN (${})" : "({}) IN (${})"), join(all, ", "), number);
  }

  Sql list() const {
    if (filter_.values[0]->size() == 0) return "1 = 0";
    const std::optional<std::vector<std::string>> all = columns();
    return all ? dialect_.key_test(*all, filter_.values) : std::nullopt;
  }

  /// Only of numbers and times: texts between two others are rarely few.
  Sql range() const {
    std::vector<std::string> tests;
    for (size_t i = 0; i < terms_.size(); ++i) {
      const Sql value = terms_[i]->type.physical() == Physical::String ? std::nullopt : column(i, Agreement::Order);
      const Sql least = dialect_.literal(*filter_.values[i], 0, true);
      const Sql greatest = dialect_.literal(*filter_.values[i], 1, true);
      if (value && least && greatest) tests.push_back(fmt::format("{} BETWEEN {} AND {}", *value, *least, *greatest));
    }
    return tests.empty() ? std::nullopt : Sql(join(tests, " AND "));
  }

  const Dialect& dialect_;
  const KeyFilter& filter_;
  std::vector<const SqlTerm*> terms_;
};

}  // namespace

std::string SqlRequest::text_with(std::span<const KeyFilter> keys, const std::string& condition) const {
  std::vector<std::vector<std::string>> conditions(gaps.size());
  if (!condition.empty()) conditions[0].push_back(condition);
  size_t bytes = 0;
  for (size_t number = 0; const KeyFilter& filter : keys) {
    Sql test = KeyWriter(*this, filter).write(++number);
    if (!test || bytes + test->size() > dialect->features().most_bytes) continue;
    bytes += test->size();
    const auto gap =
        std::ranges::find_if(gaps, [&](const Gap& each) { return each.columns.contains(filter.columns[0]); });
    if (gap != gaps.end()) conditions[static_cast<size_t>(gap - gaps.begin())].push_back(std::move(*test));
  }

  std::string sql;
  for (bool is_gap = false; const std::string_view piece : split(form, {&kGapMark, 1})) {
    if (!std::exchange(is_gap, !is_gap)) {
      sql += piece;
    } else if (const size_t gap = std::stoul(std::string(piece)); !conditions[gap].empty()) {
      sql += (gaps[gap].starts_where ? " WHERE " : " AND ") + join(conditions[gap], " AND ");
    }
  }
  return sql;
}

std::string SqlRequest::text_selecting(std::span<const std::string> items) const {
  SqlRequest other = *this;
  other.form.replace(list_start, list_size, join(items, ", ") + (list_size == 0 && !items.empty() ? ", " : ""));
  return other.text_with({});
}

std::string SqlRequest::describe(const Output& output) const {
  const RemoteTable* table = output.term.table;
  if (!table) return fmt::format("a value from source \"{}\"", source->name());
  return describe_column(*source, table->name(), table->columns()[output.term.column].name);
}

Error SqlRequest::placed(const Error& failure) const {
  const bool divides = failure.kind() == ErrorKind::DivisionByZero;
  if (!is_fault(failure.kind())) return failure;
  uint32_t start = UINT32_MAX;
  uint32_t end = 0;
  for (const Expr* call : failing_calls) {
    if (divides && !call->calls("/") && !call->calls("%")) continue;
    start = std::min(start, call->span.offset);
    end = std::max(end, call->span.offset + call->span.length);
  }
  return start < end ? failure.at({start, end - start}) : failure;
}

Error SqlRequest::too_few_fields() const {
  return error(ErrorKind::Source, "source \"{}\" gave fewer columns than it had announced", source->name());
}

std::string describe_column(const Source& source, std::string_view table, std::string_view column) {
  return fmt::format("column \"{}\" of {}.{}", printable(column), source.name(), printable(table));
}

std::string unbracketed(std::string condition) {
  // Quotes could hide brackets, but each kind ends with the mark that began it.
  int depth = 0;
  char quote = 0;
  for (size_t i = 0; i < condition.size(); ++i) {
    const char c = condition[i];
    if (quote != 0 || c == '\'' || c == '"' || c == '`') {
      quote = quote == 0 ? c : (c == quote ? '\0' : quote);
      if (i == 0) return condition;
      continue;
    }
    depth += c == '(' ? 1 : (c == ')' ? -1 : 0);
    if (depth == 0) return i > 0 && i + 1 == condition.size() ? condition.substr(1, i - 1) : condition;
    if (depth == 1 && std::string_view(condition).substr(i).starts_with(" OR ")) return condition;
  }
  return condition;
}

}  // namespace weft
