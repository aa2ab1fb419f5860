#include "sources/trino/connectors.hpp"

#include "logical/properties.hpp"
#include "sources/trino/dialect.hpp"

namespace weft::trino {
namespace {

using enum TypeId;

constexpr std::string_view kNoSuchValue = "Trino has no such value:";

bool has_zone(const Expr* value) { return value->type == TimestampTz; }

/// Comparing two instants takes no zone.
bool computes_in_zone(const Expr* expr) {
  const bool takes_zone = expr->type != Boolean && (has_zone(expr) || std::ranges::any_of(expr->args, has_zone));
  return (expr->function && takes_zone) || std::ranges::any_of(expr->args, computes_in_zone);
}

bool reads(const SqlRequest& request, TypeId type) {
  return std::ranges::any_of(request.stored, [&](const auto& column) { return column.second.type == type; });
}

/// The casts give each column a type that the connector knows. Most change nothing, and so spare no index.
std::optional<Passage> from_postgres(const std::string& value, const Type& type) {
  if (type.is_nested()) return std::nullopt;
  if (type == Numeric) return Passage{fmt::format("({})::text", value)};
  if (type == TypeId::Interval) {
    // How an interval prints depends on the session.
    const auto part = [&](std::string_view unit) {
      return fmt::format("extract({0} FROM {1}) || ' {0} '", unit, value);
    };
    return Passage{join(std::array{"year", "month", "day", "hour", "minute", "microsecond"}, " || ", part), ""};
  }
  // Trino has no 24:00.
  if (type == Time || type.is_json()) return Passage{fmt::format("({})::text", value), ""};
  if (!type.is_instant()) return Passage{fmt::format("({})::{}", value, type.name())};
  // The connector would read -infinity as some year, and its instants end in 73,000. The cast of that text fails.
  return Passage{
      fmt::format("(CASE WHEN {0} > '-infinity' AND {0} < '70000-01-01' THEN {0} "
                  "ELSE ('{1} ' || {0})::{2} END)::{2}",
                  '(' + value + ')', kNoSuchValue, type.name())};
}

/// The driver has its own ideas of small integers, booleans, dates and binary collations.
std::optional<Passage> from_mysql(const std::string& value, const SqlTerm& term) {
  const Type& type = term.type;
  const std::string as_own_type = fmt::format("CAST({{}} AS {})", type_name(type).value_or(""));
  const std::string whole = fmt::format("CAST({} AS SIGNED)", value);
  const std::string text = fmt::format("CAST({} AS CHAR)", value);
  switch (type.id()) {
    case Boolean: return Passage{whole, "({} <> 0)"};
    case SmallInt: return Passage{whole, as_own_type};
    case Integer:
    case BigInt: return Passage{term.stored() ? value : whole, as_own_type};
    case Decimal: return Passage{fmt::format("CAST({} AS DECIMAL({}, {}))", value, type.precision(), type.scale())};
    case Real:
    case Double: return Passage{fmt::format("({} + 0e0)", value), as_own_type};
    case Text: return Passage{text};
    case Bytes: return Passage{fmt::format("hex({})", value), "from_hex({})"};
    case Date:
    case Timestamp: return Passage{text, as_own_type};
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<Connector> connector_for(const Source& source) {
  const std::string& address = source.attachment().address;
  if (catalog_for(source).empty()) return std::nullopt;
  if (address.starts_with("postgresql://") || address.starts_with("postgres://")) return Connector::Postgres;
  if (address.starts_with("mysql://") || address.starts_with("mariadb://")) return Connector::Mysql;
  return std::nullopt;
}

bool is_named(Connector connector, std::string_view name) {
  return connector == Connector::Postgres ? name == "postgresql" : name == "mysql" || name == "mariadb";
}

std::string catalog_for(const Source& source) {
  return lower_case(source.attachment().catalog.value_or(source.name()));
}

std::optional<std::string> needs_own_session(Connector connector, const Fetch& fetch) {
  const auto& request = static_cast<const SqlRequest&>(*fetch.request);
  if (request.is_native()) return "a native query is sent as it is written";
  const bool uses_zone =
      connector == Connector::Mysql ? reads(request, TimestampTz) : any_node(*fetch.replaced, [](const Plan& node) {
        return std::ranges::any_of(expressions_of(node), computes_in_zone);
      });
  if (uses_zone) return "its sessions may be in another time zone";
  if (request.text.find('\\') != std::string::npos) return "its sessions may read a backslash in another way";
  if (connector == Connector::Postgres) return std::nullopt;
  // MariaDB would reuse a subquery's result for an outer text that only its collation calls equal.
  const bool has_subquery = any_node(*fetch.replaced, [&](const Plan& node) {
    const auto is_text = [&](ColumnId id) {
      return !request.stored.contains(id) || request.stored.at(id).type == Text;
    };
    return node.kind == PlanKind::Join && !node.to<Join>().outputs_right() &&
           std::ranges::any_of(columns_read(node), is_text);
  });
  return has_subquery ? std::optional("its sessions may compare texts in another way in a subquery") : std::nullopt;
}

bool is_of_missing_value(std::string_view message) {
  return message.find(kNoSuchValue) != std::string::npos || message.find("BigDecimal : NaN") != std::string::npos;
}

std::optional<Passage> passage_of(Connector connector, const Dialect& dialect, const SqlTerm& term) {
  const Sql value = dialect.spell(term, Use::Value);
  if (!value) return std::nullopt;
  return connector == Connector::Postgres ? from_postgres(*value, term.type) : from_mysql(*value, term);
}

}  // namespace weft::trino
