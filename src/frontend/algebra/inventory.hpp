#pragma once

#include <variant>

#include "frontend/algebra/context.hpp"
#include "frontend/algebra/relation.hpp"

// The rows of the relations under `relix.`.
namespace weft::algebra {

class Listing {
 public:
  using Cell = std::variant<std::monostate, std::string, int64_t, bool, Interval>;

  /// The heading is written in type codes, as in `name:S,rows:N`.
  explicit Listing(std::string_view heading);

  void add(std::initializer_list<Cell> row);
  InlineTable finish() &&;

  template <class Number>
  static Cell count(const std::optional<Number>& number) {
    return number ? Cell(static_cast<int64_t>(*number)) : Cell();
  }
  static Cell count(size_t number) { return static_cast<int64_t>(number); }

 private:
  std::vector<std::string> names_;
  std::vector<Column> columns_;
};

/// Such as `N`, or `{name:S}`.
std::string type_code(const Type& type);
std::string heading_code(const Relation& relation, const ExprFactory& columns);

struct Subject {
  const Context& context;
  const File* script;

  /// Those that the script can name, in the order of their declaration.
  std::vector<const Definition*> definitions(Library::Sort sort) const;
};

// inventory_relations.cpp
void list_relations(const Subject& subject, Listing& rows);
void list_columns(const Subject& subject, Listing& rows);
void list_keys(const Subject& subject, Listing& rows);
void list_plans(const Subject& subject, Listing& rows);

// inventory.cpp
void list_functions(const Subject& subject, Listing& rows);
void list_connections(const Subject& subject, Listing& rows);
void list_events(const Subject& subject, Listing& rows);
void list_components(const Subject& subject, Listing& rows);

}  // namespace weft::algebra
