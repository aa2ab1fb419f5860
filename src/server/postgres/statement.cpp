#include "server/postgres/statement.hpp"

#include "formats/postgres/parameters.hpp"
#include "types/postgres_type.hpp"

namespace weft::postgres {

Statement::Statement(std::shared_ptr<const Parsed> parsed, size_t index) : parsed(std::move(parsed)), index(index) {
  control = is_empty() ? sql::Control{sql::Control::Kind::Nothing} : script().control(index);
  if (control.parameters > UINT16_MAX)
    throw error(ErrorKind::LimitExceeded, "a statement can have at most {} parameters", UINT16_MAX);
  declared_types.resize(control.parameters);
}

std::shared_ptr<Statement> Statement::of(std::string_view text) {
  auto parsed = std::make_shared<const Parsed>(text);
  if (parsed->script().size() > 1)
    throw Error(ErrorKind::Syntax, "a prepared statement cannot hold several statements");
  return std::make_shared<Statement>(std::move(parsed), 0);
}

std::optional<Schema> Statement::describe(Client& client, const Parameters* values, CancelToken& cancel) {
  Parameters& parameters = client.session.parameters();
  parameters = values ? *values : Parameters();
  for (size_t i = 0; !values && i < declared_types.size(); ++i)
    parameters.push_back(single_null(parameter_type(declared_types[i])));
  Session::Description description{.parameters = std::vector<Type>(parameters.size())};
  if (is_for_engine())
    client.service.in_turn(
        cancel, [&](server::Turns::Turn&) { description = client.session.describe(script(), index, cancel); });
  if (values) return description.columns;
  inferred_types = declared_types;
  for (size_t i = 0; i < inferred_types.size(); ++i) {
    if (inferred_types[i] == 0) inferred_types[i] = postgres_type_of(description.parameters[i]).oid;
  }
  return description.columns;
}

bool Statement::is_as_described(const Schema& columns) const {
  const auto seen = [](const Field& field) { return std::pair(field.name, postgres_type_of(field.type).oid); };
  return !described || std::ranges::equal(*described, columns, {}, seen, seen);
}

}  // namespace weft::postgres
