#pragma once

// What a member of a federation is asked for, and what is known of the answer before it is read.

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/function_ref.hpp"
#include "formats/rdf/reader.hpp"
#include "logical/expr.hpp"
#include "types/term.hpp"

namespace weft::graph {

/// A term, or a variable by its number. The slot of the default graph is neither.
struct Slot {
  std::string term;
  std::optional<size_t> variable;

  bool is_set() const { return variable || !term.empty(); }
};

/// Its variables are numbered in the order of their first use.
struct QuadPattern {
  enum Position : uint8_t { Subject, Predicate, Object, Graph };

  std::array<Slot, 4> slots;

  size_t variable_count() const;
  /// Whether the variable stands where no literal can.
  bool is_resource(size_t variable) const;
  /// Whether a request could spell it, and any triple match it.
  bool can_match() const;
  /// If the terms of a quad match, sets those of the variables.
  bool match(const std::array<std::string_view, 4>& quad, std::span<std::string_view> row) const;
  /// In SPARQL.
  std::string text(FunctionRef<std::string(size_t variable)> name) const;
  /// The same, with the variables `?v0`, `?v1` and so on.
  std::string text() const;
  /// Whether it picks subjects by the value of a predicate. A class is no such value: it foretells other predicates.
  bool picks_by_value() const;
  /// For where nobody has counted.
  double guessed_count() const;
};

std::string numbered_variable(size_t number);

/// A bound on the terms that a variable takes at one member. Blank nodes are left out, as no other member has them.
struct Extent {
  bool has_iris = true;
  bool has_literals = true;
  std::string prefix;  // of every IRI, once its ASCII letters are made small

  static Extent nothing() { return {false, false}; }
  void add(Term term);
  void add_iri(std::string_view iri);
  bool may_hold(Term term) const;
  bool overlaps(const Extent& other) const;
};

struct PatternFacts {
  bool is_empty = false;  // proven, unlike the count
  std::optional<double> count;
  std::array<Extent, 4> extents;         // by variable
  std::optional<double> with_predicate;  // if the object is a constant: the triples that have any
  /// As in `ColumnStatistics`, for the object.
  std::function<std::optional<double>(const Expr& test)> share_passing;
  std::shared_ptr<const void> memo;  // what the member has already fetched
};

}  // namespace weft::graph
