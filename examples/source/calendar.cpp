// A whole source, with pushdown. docs/extending.md walks through it.

#include "calendar.hpp"

#include "catalog/threaded_source.hpp"
#include "types/calendar_text.hpp"
#include "vector/value_text.hpp"

namespace weft::calendar {
namespace {

constexpr int64_t kFirstDay = -730'119;  // 0001-01-01, in days since 2000
constexpr int64_t kLastDay = 2'921'939;  // 9999-12-31
constexpr size_t kDayColumn = 0;

class Days final : public Table {
 public:
  explicit Days(Source& source) : Table(source, "days") {
    add_column({.name = "day", .type = TypeId::Date, .not_null = true});
    add_column({.name = "weekday", .type = TypeId::Text, .not_null = true});
    add_key({kDayColumn});
  }

  std::string identity() const override { return "calendar:days"; }
  std::optional<double> row_count() const override { return kLastDay - kFirstDay + 1; }
  ColumnStatistics statistics(size_t /*column*/) const override { return {}; }
};

struct DayRequest : Request {
  int64_t first = kFirstDay;
  int64_t last = kLastDay;
  std::vector<size_t> columns;  // of the table

  /// Whether the range now stands for the conjunct. Constants are on the right by the time a source sees them.
  bool narrow(const Expr& conjunct, const Scan& scan) {
    const bool is_lower = conjunct.calls(">=") || conjunct.calls("=");
    const bool is_upper = conjunct.calls("<=") || conjunct.calls("=");
    if (!is_lower && !is_upper) return false;
    const Expr& subject = *conjunct.args[0];
    const Expr& bound = *conjunct.args[1];
    const auto is_subject = [&](const Scan::Item& item) {
      return item.index == kDayColumn && item.id == subject.column;
    };
    if (!subject.is_column() || std::ranges::none_of(scan.columns, is_subject) || !bound.is_constant() ||
        bound.is_null())
      return false;
    if (is_lower) first = std::max(first, bound.value->at<int64_t>(0));
    if (is_upper) last = std::min(last, bound.value->at<int64_t>(0));
    return true;
  }

  Batch rows(int64_t from, size_t count) const {
    std::vector<Column> values;
    for (const size_t index : columns) {
      Column& column = values.emplace_back(index == kDayColumn ? TypeId::Date : TypeId::Text, count);
      for (size_t row = 0; row < count; ++row) {
        const int64_t day = from + static_cast<int64_t>(row);
        if (index == kDayColumn) {
          column.values<int64_t>()[row] = day;
        } else {
          column.set_text(row, kDayNames[static_cast<size_t>(floor_mod(day + 6, 7))]);
        }
      }
    }
    return Batch::of(std::move(values), count);
  }
};

class Calendar final : public NearbySource {
 public:
  explicit Calendar(std::string name) : NearbySource(std::move(name), {.request_cost = 1, .row_cost = 1}) {}

  std::vector<std::string> table_names(CancelToken& /*cancel*/) override { return {"days"}; }

  Translation translate(const Plan& fragment, const ColumnSet& needed, ExprFactory& make) override {
    const Filter* filter = fragment.as<Filter>();
    const Scan* scan = (filter ? filter->input() : &fragment)->as<Scan>();
    if (!scan) return {.refusals = {{nullptr, "a calendar only picks days"}}};

    DayRequest request{{.source = this}};
    Translation translation;
    for (const Expr* conjunct : filter ? filter->conjuncts : ExprList()) {
      if (!request.narrow(*conjunct, *scan)) translation.recheck.push_back(conjunct);
    }
    translation.columns = needed | columns_of(translation.recheck);
    for (const Scan::Item& item : scan->columns) {
      if (translation.columns.contains(item.id)) request.columns.push_back(item.index);
    }
    request.text = fmt::format("from {} to {}", value_text(*single_value(TypeId::Date, request.first)),
                               value_text(*single_value(TypeId::Date, request.last)));
    translation.request = make.arena().own(std::move(request));
    return translation;
  }

  std::unique_ptr<RowSource> open(const Request& request, const ReadContext& context) override {
    const auto produce = [&days = static_cast<const DayRequest&>(request),
                          step = static_cast<int64_t>(context.batch_rows)](const ThreadedSource::Deliver& deliver) {
      for (int64_t from = days.first; from <= days.last; from += step) {
        const auto count = static_cast<size_t>(std::min(step, days.last - from + 1));
        deliver([&days, from, count] { return days.rows(from, count); });
      }
    };
    return std::make_unique<ThreadedSource>(context, produce);
  }

 private:
  TablePtr look_up(TablePath path, CancelToken& cancel) override {
    const std::vector<std::string> names = table_names(cancel);
    return path.size() == 1 && path[0].find(names, std::identity()) ? std::make_shared<Days>(*this) : nullptr;
  }
};

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): every kind of source has this signature
std::unique_ptr<Source> make_source(std::string name, std::string address) {
  if (address != "calendar:") throw Error(ErrorKind::Usage, "the address of a calendar is calendar:");
  return std::make_unique<Calendar>(std::move(name));
}

}  // namespace weft::calendar
