#include <cmath>

#include "functions/json_values.hpp"
#include "functions/list_builder.hpp"
#include "functions/registry.hpp"
#include "vector/compare.hpp"

// Aggregates that need all of a group's rows at once.
namespace weft {
namespace {

using Args = std::span<const Column>;
/// Appends the value of a group that has rows.
using Combine = void (*)(Args args, Rows rows, Column& out);

/// Keeps every row, and at the end hands each group's rows, in the order they came, to a `Combine`.
class Gather final : public Accumulator {
 public:
  Gather(const AggregateSignature& signature, Combine combine) : result_(signature.result), combine_(combine) {
    for (const Type& type : signature.args) args_.emplace_back(type);
  }

  void resize(size_t groups) override { chains_.resize(groups, Chain{}); }

  void update(Rows groups, std::span<const ColumnPtr> args) override {
    for (size_t i = 0; i < args.size(); ++i) Vector(args[i]).append_to(args_[i]);
    for (const Row group : groups) link(group);
  }

  void merge(const Accumulator& other, Rows from, Rows to) override {
    const auto& theirs = static_cast<const Gather&>(other);
    for (size_t i = 0; i < from.size(); ++i) {
      const Selection rows = theirs.rows_of(from[i]);
      for (size_t arg = 0; arg < args_.size(); ++arg) args_[arg].append(theirs.args_[arg], rows);
      for (size_t added = 0; added < rows.size(); ++added) link(to[i]);
    }
  }

  Column finish() override {
    Column result(result_);
    for (size_t group = 0; group < chains_.size(); ++group)
      chains_[group].length == 0 ? result.push_null() : combine_(args_, rows_of(group), result);
    return result;
  }

 private:
  struct Chain {
    Row last = 0;
    Row length = 0;
  };

  void link(Row group) {
    Chain& chain = chains_[group];
    previous_.push_back(chain.last);
    chain = {static_cast<Row>(previous_.size() - 1), chain.length + 1};
  }

  Selection rows_of(size_t group) const {
    Selection rows(chains_[group].length);
    Row row = chains_[group].last;
    for (size_t i = rows.size(); i-- > 0; row = previous_[row]) rows[i] = row;
    return rows;
  }

  Type result_;
  Combine combine_;
  std::vector<Column> args_;
  Selection previous_;
  Array<Chain> chains_;
};

void combine_list(Args args, Rows rows, Column& out) {
  ListBuilder list(out);
  list.elements().append(args[0], rows);
  out.push(list.finish());
}

void combine_text(Args args, Rows rows, Column& out) {
  std::string text;
  bool any = false;
  for (const Row row : rows) {
    if (args[0].is_null(row)) continue;
    if (std::exchange(any, true)) text += args[1].text(row);
    text += args[0].text(row);
  }
  return any ? out.push(out.store(text)) : out.push_null();
}

void push_json(std::string json, Column& out) {
  if (normalize_for(out.type(), json) != Fault::None)
    throw error(ErrorKind::LimitExceeded, "an aggregate of JSON is too large, or nested too deeply");
  out.push(out.store(json));
}

void combine_json_array(Args args, Rows rows, Column& out) {
  std::string json;
  for (const Row row : rows) {
    const bool starts_line = args[0].type().is_nested() && !args[0].is_null(row);
    append_json({args[0], row}, json += json.empty() ? "[" : starts_line ? ", \n " : ", ");
  }
  push_json(std::move(json += ']'), out);
}

void combine_json_object(Args args, Rows rows, Column& out) {
  std::string json;
  for (const Row row : rows) {
    if (append_json_key({args[0], row}, json += json.empty() ? "{ " : ", ") != Fault::None)
      throw error(ErrorKind::InvalidValue, "a key of a JSON object cannot be NULL, a list, a struct or JSON");
    append_json({args[1], row}, json += " : ");
  }
  push_json(std::move(json += " }"), out);
}

bool fit_array_agg(AggregateSignature& signature) {
  return signature.args.size() == 1 && use_accumulator<Gather, combine_list>(signature, Type::list(signature.args[0]));
}

bool fit_string_agg(AggregateSignature& signature) {
  if (signature.args.size() != 2) return false;
  const Type type = signature.args[0];
  if (signature.args[1] == TypeId::Text) signature.args[1] = type;
  return (type == TypeId::Text || type == TypeId::Bytes) && signature.args[1] == type &&
         use_accumulator<Gather, combine_text>(signature, type);
}

template <Combine Write, size_t Count, TypeId Json>
bool fit_json(AggregateSignature& signature) {
  return signature.args.size() == Count && use_accumulator<Gather, Write>(signature, Json);
}

// Ordered-set aggregates. Their rows come sorted, and their direct argument is the same in each.

/// NULLs sort to one end or the other.
Rows without_nulls(const Column& values, Rows rows) {
  while (!rows.empty() && values.is_null(rows.front())) rows = rows.subspan(1);
  while (!rows.empty() && values.is_null(rows.back())) rows = rows.first(rows.size() - 1);
  return rows;
}

void combine_mode(Args args, Rows rows, Column& out) {
  const Column& values = args[0];
  Rows longest;
  for (rows = without_nulls(values, rows); !rows.empty();) {
    const Rows run(rows.begin(), std::ranges::find_if(
                                     rows, [&](Row row) { return compare_rows(values, row, values, rows[0]) != 0; }));
    if (run.size() > longest.size()) longest = run;
    rows = rows.subspan(run.size());
  }
  longest.empty() ? out.push_null() : out.append(values, longest[0]);
}

using Percentile = void (*)(const Column& values, Rows rows, double fraction, Column& out);

void pick_percentile(const Column& values, Rows rows, double fraction, Column& out) {
  const auto number = static_cast<size_t>(std::ceil(fraction * static_cast<double>(rows.size())));
  out.append(values, rows[std::max<size_t>(number, 1) - 1]);
}

Interval interpolate(const Interval& low, const Interval& high, double share) {
  Interval step;
  Fault fault = negate(low, step);
  if (fault == Fault::None) fault = add(high, Interval(step), step);
  if (fault == Fault::None) fault = scale(Interval(step), share, 1, step);
  if (fault == Fault::None) fault = add(low, Interval(step), step);
  if (fault != Fault::None) throw error(ErrorKind::Overflow, "the percentile is out of range for interval");
  return step;
}

double interpolate(double low, double high, double share) { return low + (share * (high - low)); }

template <class T>
void interpolate_percentile(const Column& values, Rows rows, double fraction, Column& out) {
  const double place = fraction * static_cast<double>(rows.size() - 1);
  const auto below = static_cast<size_t>(place);
  const double share = place - std::floor(place);
  const T& low = values.at<T>(rows[below]);
  out.push(share == 0 ? low : interpolate(low, values.at<T>(rows[below + 1]), share));
}

/// One value for a fraction, and a list for a list of them.
template <Percentile Compute>
void push_percentiles(const Column& values, Rows rows, const Cell& fraction, Column& out) {
  if (fraction.is_null() || rows.empty()) return out.push_null();
  if (fraction.column.type().id() == TypeId::List) {
    const ListRef fractions = fraction.as<ListRef>();
    ListBuilder list(out);
    for (Row i = fractions.first; i < fractions.first + fractions.size; ++i)
      push_percentiles<Compute>(values, rows, {fraction.column.child(), i}, list.elements());
    return out.push(list.finish());
  }
  const double value = fraction.as<double>();
  if (!(value >= 0 && value <= 1))
    throw error(ErrorKind::InvalidValue, "the percentile {} is not between 0 and 1", value);
  Compute(values, rows, value, out);
}

template <Percentile Compute>
void combine_percentiles(Args args, Rows rows, Column& out) {
  push_percentiles<Compute>(args[0], without_nulls(args[0], rows), {args[1], rows[0]}, out);
}

template <Percentile Compute>
bool fit_percentile(AggregateSignature& signature) {
  if (signature.args.size() != 2) return false;
  const bool is_list = signature.args[1].id() == TypeId::List;
  const Type given = is_list ? signature.args[1].element() : signature.args[1];
  const auto shaped = [&](const Type& type) { return is_list ? Type::list(type) : type; };
  signature.args[1] = shaped(TypeId::Double);
  // A literal has been taken for text by now.
  return (given.is_number() || given == TypeId::Text) &&
         use_accumulator<Gather, combine_percentiles<Compute>>(signature, shaped(signature.args[0]));
}

bool fit_continuous_percentile(AggregateSignature& signature) {
  if (signature.args.empty()) return false;
  Type& value = signature.args[0];
  value = value.is_number() ? TypeId::Double : value == TypeId::Time ? TypeId::Interval : value;
  if (value == TypeId::Interval) return fit_percentile<interpolate_percentile<Interval>>(signature);
  return value == TypeId::Double && fit_percentile<interpolate_percentile<double>>(signature);
}

bool fit_mode(AggregateSignature& signature) {
  return signature.args.size() == 1 && use_accumulator<Gather, combine_mode>(signature, signature.args[0]);
}

}  // namespace

void register_gathering_aggregates(FunctionRegistry& registry) {
  const auto add = [&](std::string_view name, bool (*fit)(AggregateSignature&), bool within_group = false) {
    registry.add(AggregateFunction{.name = name, .fit = fit, .depends_on_order = true, .within_group = within_group});
  };
  add("array_agg", fit_array_agg);
  add("string_agg", fit_string_agg);
  add("json_agg", fit_json<combine_json_array, 1, TypeId::Json>);
  add("jsonb_agg", fit_json<combine_json_array, 1, TypeId::Jsonb>);
  add("json_object_agg", fit_json<combine_json_object, 2, TypeId::Json>);
  add("jsonb_object_agg", fit_json<combine_json_object, 2, TypeId::Jsonb>);
  add("mode", fit_mode, true);
  add("percentile_cont", fit_continuous_percentile, true);
  add("percentile_disc", fit_percentile<pick_percentile>, true);
}

}  // namespace weft
