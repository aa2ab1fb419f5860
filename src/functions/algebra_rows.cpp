// Functions that the algebra's operators are made of: seeded draws, and the lineage of a row.
#include <algorithm>
#include <cmath>
#include <map>

#include "base/hash.hpp"
#include "functions/algebra.hpp"
#include "functions/vectorize.hpp"
#include "types/any.hpp"
#include "vector/compare.hpp"

namespace weft {
namespace {

/// A fraction from 0 up to 1 that seems random, but depends only on the arguments.
Fault draw(Invocation& call) {
  constexpr unsigned kSpareBits = 11;
  return for_each_row(call, [&](size_t row) {
    uint64_t bits = 0;
    for (size_t i = 0; i < call.args.size(); ++i) {
      const Cell value(call, i);
      bits = mix(mix(bits, hash_row(value.column, value.row)), i);
    }
    call.out.values<double>()[row] = static_cast<double>(mix(bits, 0) >> kSpareBits) * 0x1p-53;
    return Fault::None;
  });
}

Fault weight(Invocation& call, double value, double& out) {
  out = value;
  return value >= 0 && std::isfinite(value) ? Fault::None : call.refuse("a weight must be finite, and not negative");
}

/// True for a value that a table function can be called with. The second argument names it.
Fault check_argument(Invocation& call) {
  return for_each_row(call, [&](size_t row) {
    const Cell value(call, 0);
    call.out.values<bool>()[row] = true;
    if (!value.is_null() && (value.column.type() != TypeId::Any || !Any(value.text()).is_nested())) return Fault::None;
    return call.refuse(
        fmt::format("LATERAL cannot pass {}", value.is_null() ? "NULL" : name_of(Any(value.text()).kind())));
  });
}

/// A row of a source. The bytes of a name and of an ordinal sort as they do.
struct Variable {
  explicit Variable(Any value)
      : relation(value.find(PathStep{"relation"}).value().bytes()),
        ordinal(value.find(PathStep{"ordinal"}).value().bytes()),
        whole(value.bytes()) {}
  auto operator<=>(const Variable&) const = default;

  std::string_view relation;
  std::string_view ordinal;
  std::string_view whole;
};

/// Takes an array of variables for each way in which a row came about. Equal ways are counted.
std::string derivations(Invocation& call, ListRef ways) {
  constexpr size_t kMostDerivations = 256;
  const Column& lists = call.args[0].column().child();
  std::map<std::vector<Variable>, int64_t> counts;
  bool is_truncated = false;
  for (Row way = ways.first; way < ways.first + ways.size; ++way) {
    std::vector<Variable> variables;
    for (const Any::Member member : Any(lists.text(way))) {
      if (member.value.kind() != AnyKind::Null) variables.emplace_back(member.value);
    }
    std::ranges::sort(variables);
    ++counts[std::move(variables)];
    if (counts.size() <= kMostDerivations) continue;
    counts.erase(std::prev(counts.end()));
    is_truncated = true;
  }

  std::string bytes;
  AnyWriter out(bytes);
  out.array();
  for (const auto& derivation : counts) {
    out.member({}, [&] {
      out.object();
      out.member("coefficient", [&] { out.number(Numeric{derivation.second}); });
      out.member("variables", [&] {
        out.array();
        for (const Variable& variable : derivation.first) out.member({}, [&] { out.copy(Any(variable.whole)); });
      });
      out.member("truncated", [&] { out.boolean(is_truncated); });
    });
  }
  return bytes;
}

}  // namespace

void register_algebra_rows(FunctionRegistry& registry) {
  using enum TypeId;
  registry.add({"$draw", {kAnyType}, Double, {draw}, nullptr, Nulls::Handle, true});
  registry.add({"$algebra:weight", {Double}, Double, vectorize<weight>()});
  registry.add({"$algebra:argument", {kAnyType, Text}, Boolean, {check_argument, true}, nullptr, Nulls::Handle});
  registry.add({"$derivations", {Type::list(Any)}, Any, vectorize<derivations>()});
}

}  // namespace weft
