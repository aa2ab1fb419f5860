#include "sources/sql/select.hpp"

namespace weft {

std::string SelectWriter::text(const Select& select, std::span<const std::string> items, bool is_outermost) {
  const std::string list = items.empty() ? (select.is_total ? "count(*)" : "1") : join(items, ", ");
  std::string sql = fmt::format("SELECT {} FROM {}{}", list, select.from, conditions(select, true));
  if (!select.group_by.empty()) sql += " GROUP BY " + join(select.group_by, ", ");

  const bool is_limited = select.stage == Select::Stage::Limit;
  const std::string order = is_limited || is_outermost ? sort_keys(select.order, select).value() : "";
  if (!order.empty()) sql += " ORDER BY " + order;
  const std::string limit = is_limited ? fmt::format(" LIMIT {}", select.range.count) : "";
  const std::string offset = select.range.offset > 0 ? fmt::format(" OFFSET {}", select.range.offset) : "";
  if (!dialect_.features().offset_comes_first) return sql + limit + offset;
  return sql + offset + (select.range.count < RowRange::kAll ? limit : "");
}

std::string SelectWriter::conditions(const Select& select, bool starts_where) {
  std::string sql;
  for (const std::string& condition : select.where)
    sql += (starts_where && sql.empty() ? " WHERE " : " AND ") + unbracketed(condition);
  request_.gaps.push_back({select.testable, starts_where && sql.empty()});
  return fmt::format("{0}{1}{2}{1}", sql, SqlRequest::kGapMark, request_.gaps.size() - 1);
}

std::string SelectWriter::subquery(const Select& select, const ColumnSet& columns) {
  const Dialect::Features& features = dialect_.features();
  // A limit is a fence by itself.
  const bool is_fenced =
      select.stage != Select::Stage::Limit &&
      (select.needs_fence || std::ranges::any_of(columns, [&](ColumnId id) { return select.terms.at(id).can_fail; }));
  const std::string_view pattern = is_fenced && !features.column_fence.empty() ? features.column_fence : "{}";
  std::vector<std::string> items;
  for (const ColumnId id : columns)
    items.push_back(named(fmt::format(fmt::runtime(pattern), select.terms.at(id).sql), id));
  const std::string_view fence = is_fenced ? features.fence : "";
  return fmt::format("({}{}{})", text(select, items), fence.empty() ? "" : " ", fence);
}

std::string SelectWriter::named(const std::string& value, ColumnId id) {
  return fmt::format("{} AS _{}", value, static_cast<uint32_t>(id));
}

SqlTerm SelectWriter::outside(SqlTerm term, const std::string& alias, ColumnId id) {
  return {fmt::format("{}._{}", alias, static_cast<uint32_t>(id)),
          std::move(term.type),
          term.table,
          term.column,
          nullptr,
          false,
          false,
          term.is_long};
}

Select SelectWriter::wrapped(const Select& inner, const ColumnSet& needed) {
  const ColumnSet columns = needed | ColumnSet::of(inner.order, &SortKey::column);
  const std::string alias = new_alias();
  Select outer{.from = subquery(inner, columns) + ' ' + alias,
               .order = inner.order,
               .not_null = inner.not_null,
               .tables = inner.stage == Select::Stage::Rows ? inner.tables : 1,
               .levels = inner.levels + 1};
  for (const ColumnId id : columns) outer.terms.emplace(id, outside(inner.terms.at(id), alias, id));
  return outer;
}

Sql SelectWriter::key(ColumnId id, Use use, const Select& select) {
  if (select.terms.at(id).is_long && dialect_.features().sorts_by_prefix)
    return expressions_.refuse("the source would look at only the start of a long text");
  return expressions_.column(id, use, select.terms);
}

Sql SelectWriter::rank(ColumnId id, Use use, const Select& select) const {
  const SqlTerm& term = select.terms.at(id);
  const Sql value = dialect_.spell(term, Use::Value);
  return value ? dialect_.rank(*value, term.type, use) : std::nullopt;
}

Sql SelectWriter::key_or_rank(ColumnId id, Use use, const Select& select) {
  const Sql value = key(id, use, select);
  return value ? value : rank(id, use, select);
}

Sql SelectWriter::sort_keys(std::span<const SortKey> keys, const Select& select) {
  std::vector<std::string> parts;
  for (const auto& [id, order] : keys) {
    const Sql value = key_or_rank(id, Use::Order, select);
    if (!value) return std::nullopt;
    if (!select.terms.at(id).constant) parts.push_back(dialect_.sort_key(*value, order, !select.not_null.contains(id)));
  }
  return join(parts, ", ");
}

}  // namespace weft
