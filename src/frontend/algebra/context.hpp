#pragma once

#include <functional>
#include <map>

#include "catalog/catalog.hpp"
#include "frontend/algebra/connections.hpp"
#include "frontend/algebra/library.hpp"
#include "logical/plan_factory.hpp"

namespace weft::algebra {

/// How far binding goes to learn a heading.
enum class Reach : uint8_t {
  Nothing,     // it gives up at a relation whose heading is not declared
  Undeclared,  // it opens only those
  Everything,  // so that the plan can be run
};

/// Something that happened when a query ran.
struct Event {
  std::string_view stage;
  std::string_view code;
  std::string_view description;
  std::string target;
  std::optional<uint64_t> rows;
  std::optional<int64_t> micros;
};

/// What a query is bound with.
struct Context {
  const Library& library;
  Connections& connections;
  Catalog& catalog;
  PlanFactory& make;
  CancelToken& cancel;
  const std::map<std::string, std::string>& parameters;
  int64_t now;
  /// A view that was made in SQL.
  std::function<Query(const std::string& name, PlanFactory&)> bind_sql_view;
  std::function<void(const std::string&)> warn;
  const std::vector<Event>& events;  // of the session's last script
  Reach reach = Reach::Everything;
};

}  // namespace weft::algebra
