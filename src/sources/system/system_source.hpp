#pragma once

#include "functions/hosted.hpp"
#include "logical/plan_factory.hpp"
#include "sources/system/functions.hpp"

namespace weft::system {

/// `pg_catalog` and `information_schema`, for one statement. It takes filters and join keys, as a database does, so
/// that a question about one table is not put to every source.
class SystemSource final : public Source {
 public:
  explicit SystemSource(Origin origin);

  /// Its rows. A column that is the same in all of them is a constant of the plan.
  Query read(const Declaration& table, const std::string& alias, PlanFactory& make);
  /// The arguments have the function's types.
  const Expr* call(const CatalogFunction& function, ExprList args, Span span, ExprFactory& make);

  std::vector<TablePtr> find_tables(std::span<const TablePath> paths, CancelToken& /*cancel*/) override {
    return std::vector<TablePtr>(paths.size());
  }
  std::vector<std::string> table_names(CancelToken& /*cancel*/) override { return {}; }
  Translation translate(const Plan& fragment, const ColumnSet& needed, ExprFactory& make) override;
  std::unique_ptr<RowSource> open(const Request& request, const ReadContext& context) override;

 private:
  Snapshot snapshot_;
  std::map<std::string_view, HostedFunction> functions_;
};

}  // namespace weft::system
