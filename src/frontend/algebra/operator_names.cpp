#include <array>

#include "frontend/algebra/syntax.hpp"

namespace weft::algebra {
namespace {

/// In the order of `Expression::Kind`.
constexpr auto kNames = std::to_array<OperatorName>({
    {"Relation", "", "stream"},
    {"RelationFunctionCall", "", "stream"},
    {"Truth", "UNIT", "stream"},
    {"Truth", "EMPTY", "stream"},
    {"Selection", "σ", "stream"},
    {"Projection", "π", "stream"},
    {"Rename", "ρ", "stream"},
    {"Distinct", "δ", "set"},
    {"Sort", "τ", "sort"},
    {"Limit", "λ", "stream"},
    {"Aggregation", "γ", "bag"},
    {"Unnest", "μ", "stream"},
    {"NaturalJoin", "⋈", "stream"},
    {"Composition", "∘", "stream"},
    {"Product", "×", "stream"},
    {"ThetaJoin", "⨝", "stream"},
    {"LeftOuterJoin", "⟕", "stream"},
    {"RightOuterJoin", "⟖", "stream"},
    {"FullOuterJoin", "⟗", "bag"},
    {"SemiJoin", "⋉", "stream"},
    {"AntiJoin", "▷", "stream"},
    {"UniversalSemiJoin", "USEMI", "stream"},
    {"Division", "÷", "set"},
    {"Intersection", "∩", "set"},
    {"Union", "∪", "set"},
    {"UnionAll", "⊎", "stream"},
    {"OuterUnion", "⊔", "set"},
    {"Difference", "−", "set"},
    {"SymmetricDifference", "∆", "set"},
    {"AsOfJoin", "ASOF", "stream"},
    {"IntervalJoin", "IJOIN", "stream"},
    {"LateralJoin", "LATERAL", "stream"},
    {"LateralJoin", "OUTER LATERAL", "stream"},
    {"Fixpoint", "FIX", "set"},
    {"Iterate", "ITERATE", "set"},
    {"Window", "ROLLING", "bag"},
    {"Window", "WINDOW", "bag"},
    {"TopK", "TOP", "bag"},
    {"Universal", "∀", "set"},
    {"Sessionize", "SESSIONIZE", "bag"},
    {"Downsample", "DOWNSAMPLE", "bag"},
    {"Pivot", "PIVOT", "bag"},
    {"Unpivot", "UNPIVOT", "stream"},
    {"Tree", "TREE", "bag"},
    {"Closure", "CLOSURE", "set"},
    {"Closure", "RCLOSURE", "set"},
    {"Cluster", "CLUSTER", "set"},
    {"Path", "PATH", "set"},
    {"Trace", "TRACE", "set"},
    {"Sample", "SAMPLE", "stream"},
    {"Shuffle", "SHUFFLE", "bag"},
    {"Roll", "ROLL", "bag"},
    {"Why", "ω", "bag"},
    {"Solve", "SOLVE", "stream"},
    {"Optimize", "OPTIMIZE", "bag"},
    {"Cover", "COVER", "bag"},
});
static_assert(kNames.size() == static_cast<size_t>(Expression::Kind::Cover) + 1);

}  // namespace

const OperatorName& name_of(Expression::Kind kind) { return kNames[static_cast<size_t>(kind)]; }

}  // namespace weft::algebra
