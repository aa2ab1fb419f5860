#include <functional>

#include "functions/registry.hpp"
#include "vector/compare.hpp"

// Aggregates that pick one of their values, or each bit from one.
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

template <class Operation>
class Bitwise final : public Accumulator {
 public:
  explicit Bitwise(const AggregateSignature& signature) : type_(signature.result) {}

  void resize(size_t groups) override { bits_.resize(groups, std::nullopt); }

  void update(Rows groups, std::span<const ColumnPtr> args) override {
    for (size_t i = 0; i < groups.size(); ++i) {
      if (!args[0]->is_null(i)) add(groups[i], args[0]->at<int64_t>(i));
    }
  }

  void merge(const Accumulator& other, Rows from, Rows to) override {
    const auto& theirs = static_cast<const Bitwise&>(other).bits_;
    for (size_t i = 0; i < from.size(); ++i) {
      if (theirs[from[i]]) add(to[i], *theirs[from[i]]);
    }
  }

  Column finish() override {
    Column result(type_);
    for (const std::optional<int64_t>& bits : bits_) bits ? result.push(*bits) : result.push_null();
    return result;
  }

 private:
  void add(Row group, int64_t value) { bits_[group] = bits_[group] ? Operation()(*bits_[group], value) : value; }

  Type type_;
  Array<std::optional<int64_t>> bits_;
};

template <class Operation>
bool fit_bitwise(AggregateSignature& signature) {
  return signature.args.size() == 1 && signature.args[0].is_integer() &&
         use_accumulator<Bitwise<Operation>>(signature, signature.args[0]);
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
  add_pick("bit_and", fit_bitwise<std::bit_and<>>);
  add_pick("bit_or", fit_bitwise<std::bit_or<>>);
  registry.add(AggregateFunction{.name = "bit_xor", .fit = fit_bitwise<std::bit_xor<>>});
}

}  // namespace weft
