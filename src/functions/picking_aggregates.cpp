#include "functions/registry.hpp"
#include "vector/compare.hpp"

// Aggregates that pick one of their values, or gather them all.
namespace weft {
namespace {

enum class Pick : uint8_t { Least, Greatest, Any };

/// For values that fit their slot.
template <class T>
class PickInPlace final : public Accumulator {
 public:
  PickInPlace(Type type, Pick pick) : best_(std::move(type)), pick_(pick) {}

  void resize(size_t groups) override {
    best_.resize(groups);
    seen_.resize(groups, false);
  }

  void update(Rows groups, std::span<const ColumnPtr> args) override {
    const Column& values = *args[0];
    for (size_t i = 0; i < groups.size(); ++i) {
      if (!values.is_null(i)) offer(groups[i], values.at<T>(i));
    }
  }

  void merge(const Accumulator& other, Rows from, Rows to) override {
    const auto& theirs = static_cast<const PickInPlace&>(other);
    for (size_t i = 0; i < from.size(); ++i) {
      if (theirs.seen_[from[i]]) offer(to[i], theirs.best_.template at<T>(from[i]));
    }
  }

  Column finish() override {
    for (size_t group = 0; group < seen_.size(); ++group) {
      if (!seen_[group]) best_.set_null(group);
    }
    return std::move(best_);
  }

 private:
  void offer(Row group, const T& value) {
    T& best = best_.values<T>()[group];
    if (!seen_[group] || (pick_ == Pick::Least ? value_less(value, best) : value_less(best, value))) best = value;
    seen_[group] = true;
  }

  Column best_;
  Array<bool> seen_;
  Pick pick_;
};

/// For strings and nested values. Each new best is appended, and those it replaced are dropped now and then.
class PickByCopy final : public Accumulator {
 public:
  PickByCopy(Type type, Pick pick) : candidates_(std::move(type)), pick_(pick) { candidates_.push_null(); }

  void resize(size_t groups) override { best_.resize(groups, kNone); }

  void update(Rows groups, std::span<const ColumnPtr> args) override {
    for (size_t i = 0; i < groups.size(); ++i) offer(groups[i], *args[0], static_cast<Row>(i));
    if (candidates_.size() > (2 * best_.size()) + kBatchRows) compact();
  }

  void merge(const Accumulator& other, Rows from, Rows to) override {
    const auto& theirs = static_cast<const PickByCopy&>(other);
    for (size_t i = 0; i < from.size(); ++i) offer(to[i], theirs.candidates_, theirs.best_[from[i]]);
  }

  Column finish() override { return Column::gather(share(std::move(candidates_)), best_); }

 private:
  static constexpr Row kNone = 0;  // the row of the NULL

  void offer(Row group, const Column& values, Row row) {
    if (values.is_null(row)) return;
    if (best_[group] != kNone) {
      if (pick_ == Pick::Any) return;
      const int order = compare_rows(values, row, candidates_, best_[group]);
      if (pick_ == Pick::Least ? order >= 0 : order <= 0) return;
    }
    best_[group] = static_cast<Row>(candidates_.size());
    candidates_.append(values, row);
  }

  void compact() {
    Column kept(candidates_.type());
    kept.push_null();
    kept.append(candidates_, best_);
    candidates_ = std::move(kept);
    for (size_t group = 0; group < best_.size(); ++group) {
      if (best_[group] != kNone) best_[group] = static_cast<Row>(group + 1);
    }
  }

  Column candidates_;
  Selection best_;
  Pick pick_;
};

template <Pick Which>
bool fit_pick(AggregateSignature& signature) {
  if (signature.args.size() != 1) return false;
  signature.result = signature.args[0];
  signature.create = [](const AggregateSignature& fitted) {
    return visit_physical(fitted.result.physical(), [&]<class T>() -> std::unique_ptr<Accumulator> {
      if constexpr (kIsNested<T> || std::is_same_v<T, StringRef>) {
        return std::make_unique<PickByCopy>(fitted.result, Which);
      } else {
        return std::make_unique<PickInPlace<T>>(fitted.result, Which);
      }
    });
  };
  return true;
}

template <Pick Which>
bool fit_boolean_pick(AggregateSignature& signature) {
  return fit_pick<Which>(signature) && signature.result.id() == TypeId::Boolean;
}

/// Keeps every row, and at the end hands each group's rows, in the order they came, to `Combine`.
template <void (*Combine)(std::span<const Column> args, Rows rows, Column& out)>
class Gather final : public Accumulator {
 public:
  explicit Gather(const AggregateSignature& signature) : result_(signature.result) {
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
    for (size_t group = 0; group < chains_.size(); ++group) Combine(args_, rows_of(group), result);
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
  std::vector<Column> args_;
  Selection previous_;
  Array<Chain> chains_;
};

void combine_list(std::span<const Column> args, Rows rows, Column& out) {
  if (rows.empty()) return out.push_null();
  out.push(ListRef{static_cast<Row>(out.child().size()), static_cast<Row>(rows.size())});
  out.child().append(args[0], rows);
}

void combine_text(std::span<const Column> args, Rows rows, Column& out) {
  std::string text;
  bool any = false;
  for (const Row row : rows) {
    if (args[0].is_null(row)) continue;
    if (std::exchange(any, true)) text += args[1].text(row);
    text += args[0].text(row);
  }
  return any ? out.push(out.store(text)) : out.push_null();
}

template <class Kind>
std::unique_ptr<Accumulator> create(const AggregateSignature& signature) {
  return std::make_unique<Kind>(signature);
}

bool fit_array_agg(AggregateSignature& signature) {
  if (signature.args.size() != 1) return false;
  signature.result = Type::list(signature.args[0]);
  signature.create = create<Gather<combine_list>>;
  return true;
}

bool fit_string_agg(AggregateSignature& signature) {
  signature.result = TypeId::Text;
  signature.create = create<Gather<combine_text>>;
  return signature.args == std::vector<Type>{TypeId::Text, TypeId::Text};
}

}  // namespace

void register_picking_aggregates(FunctionRegistry& registry) {
  const auto add_pick = [&](std::string_view name, bool (*fit)(AggregateSignature&)) {
    registry.add(AggregateFunction{.name = name, .fit = fit, .ignores_duplicates = true});
  };
  add_pick("min", fit_pick<Pick::Least>);
  add_pick("max", fit_pick<Pick::Greatest>);
  add_pick("any_value", fit_pick<Pick::Any>);
  add_pick("bool_and", fit_boolean_pick<Pick::Least>);
  add_pick("every", fit_boolean_pick<Pick::Least>);
  add_pick("bool_or", fit_boolean_pick<Pick::Greatest>);
  registry.add(AggregateFunction{.name = "array_agg", .fit = fit_array_agg, .depends_on_order = true});
  registry.add(AggregateFunction{.name = "string_agg", .fit = fit_string_agg, .depends_on_order = true});
}

}  // namespace weft
