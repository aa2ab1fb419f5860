#pragma once

#include "engine/statement.hpp"
#include "frontend/algebra/script.hpp"
#include "frontend/sql/script.hpp"

namespace weft {

/// What the algebra keeps from one script to the next, and how it and SQL see each other's views.
class AlgebraSession {
 public:
  /// What one try at binding a statement has, in either language.
  struct Occasion {
    const Attempt& attempt;
    CancelToken& cancel;
    int64_t now;
    /// Binds a query in SQL.
    std::function<Query(const std::string&, PlanFactory&)> bind_sql;
  };

  /// `origin` is that of the session from which this one is forked, or null.
  AlgebraSession(Catalog& catalog, const Placeholders& placeholders, AlgebraSession* origin);

  /// Changes the catalogs and inputs wholly or not at all.
  void change_library(FunctionRef<void(algebra::Library&)> change);
  const algebra::Library& library() const { return library_; }
  algebra::Connections& connections() { return connections_; }
  void set_parameter(std::string name, std::string value) { parameters_[std::move(name)] = std::move(value); }

  algebra::Context context(const algebra::Library& library, const Occasion& occasion, PlanFactory& make);
  /// Both must outlive it. The texts within the SQL go into the library, so that errors find their places.
  sql::AlgebraCatalog catalog_for_sql(algebra::Library& library, const Occasion& occasion);
  /// For the next script to read.
  void set_events(std::vector<algebra::Event> events) { events_ = std::move(events); }

 private:
  Catalog& catalog_;
  algebra::Library library_;
  algebra::Connections connections_;
  std::map<std::string, std::string> parameters_;
  std::vector<std::string> open_sql_views_;
  std::vector<algebra::Event> events_;
};

}  // namespace weft
