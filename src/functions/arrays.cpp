#include "base/text.hpp"
#include "functions/list_builder.hpp"
#include "functions/registry.hpp"
#include "vector/compare.hpp"
#include "vector/key_table.hpp"
#include "vector/value_text.hpp"

// PostgreSQL's functions of arrays. An array of several dimensions is a list of lists, and each starts at 1.
namespace weft {
namespace {

using View = std::string_view;

bool is_list(const Column& column) { return column.type().id() == TypeId::List; }
const Column& elements_of(const Invocation& call, size_t arg) { return call.args[arg].column().child(); }

// Shape.

/// An empty array has no dimensions.
std::vector<Row> dimensions(const Column* elements, ListRef list) {
  std::vector<Row> lengths;
  for (; list.size > 0; elements = &elements->child()) {
    lengths.push_back(list.size);
    if (!is_list(*elements)) break;
    list = elements->at<ListRef>(list.first);
  }
  return lengths;
}

std::optional<int64_t> array_length(Invocation& call, ListRef list, int64_t dimension) {
  const std::vector<Row> lengths = dimensions(&elements_of(call, 0), list);
  if (dimension < 1 || dimension > std::ssize(lengths)) return std::nullopt;
  return lengths[static_cast<size_t>(dimension - 1)];
}

std::optional<int64_t> array_lower(Invocation& call, ListRef list, int64_t dimension) {
  return array_length(call, list, dimension) ? std::optional<int64_t>(1) : std::nullopt;
}

std::optional<int64_t> array_ndims(Invocation& call, ListRef list) {
  return list.size == 0 ? std::nullopt : std::optional<int64_t>(std::ssize(dimensions(&elements_of(call, 0), list)));
}

std::optional<std::string> array_dims(Invocation& call, ListRef list) {
  if (list.size == 0) return std::nullopt;
  return join(dimensions(&elements_of(call, 0), list), "", [](Row length) { return fmt::format("[1:{}]", length); });
}

ListRef generate_subscripts(Invocation& call, ListRef list, int64_t dimension, bool backwards) {
  ListBuilder subscripts(call.out);
  const int64_t length = array_length(call, list, dimension).value_or(0);
  for (int64_t i = 1; i <= length; ++i) subscripts.elements().push(backwards ? length + 1 - i : i);
  return subscripts.finish();
}

// The values of all dimensions.

struct Leaves {
  const Column* column;
  Selection rows;

  Leaves(const Column& elements, ListRef list) : column(&elements), rows(consecutive_rows(list.first, list.size)) {
    for (; is_list(*column); column = &column->child()) {
      Selection inner;
      for (const Row row : rows)
        inner.append(consecutive_rows(column->at<ListRef>(row).first, column->at<ListRef>(row).size));
      rows = std::move(inner);
    }
  }

  ColumnPtr copy() const {
    Column values(column->type());
    values.append(*column, rows);
    return share(std::move(values));
  }
};

int64_t cardinality(Invocation& call, ListRef list) {
  const Column& elements = elements_of(call, 0);
  return is_list(elements) ? std::ssize(Leaves(elements, list).rows) : list.size;
}

ListRef flatten(Invocation& call, ListRef list) {
  const Leaves leaves(elements_of(call, 0), list);
  ListBuilder flat(call.out);
  flat.elements().append(*leaves.column, leaves.rows);
  return flat.finish();
}

/// How many of the wanted values are among the others. NULL is never found.
size_t count_found(const Leaves& wanted, const Leaves& among) {
  constexpr size_t kMostPairs = 1024;  // past which hashing is faster
  if (wanted.rows.size() * among.rows.size() <= kMostPairs) {
    return static_cast<size_t>(std::ranges::count_if(wanted.rows, [&](Row a) {
      return !wanted.column->is_null(a) && std::ranges::any_of(among.rows, [&](Row b) {
        return compare_rows(*wanted.column, a, *among.column, b) == 0;
      });
    }));
  }
  const std::array<ColumnPtr, 2> values = {among.copy(), wanted.copy()};
  KeyTable table({&among.column->type(), 1});
  table.insert({&values[0], 1}, among.rows.size());
  const Selection keys = table.find({&values[1], 1}, wanted.rows.size());
  size_t found = 0;
  for (size_t i = 0; i < keys.size(); ++i) found += keys[i] != KeyTable::kAbsent && !values[1]->is_null(i) ? 1 : 0;
  return found;
}

bool contains(Invocation& call, ListRef whole, ListRef part) {
  const Leaves wanted(elements_of(call, 1), part);
  return count_found(wanted, {elements_of(call, 0), whole}) == wanted.rows.size();
}

bool is_contained(Invocation& call, ListRef part, ListRef whole) {
  const Leaves wanted(elements_of(call, 0), part);
  return count_found(wanted, {elements_of(call, 1), whole}) == wanted.rows.size();
}

bool overlap(Invocation& call, ListRef a, ListRef b) {
  return count_found({elements_of(call, 0), a}, {elements_of(call, 1), b}) > 0;
}

const Type& leaf_type(const Type& type) { return type.id() == TypeId::List ? leaf_type(type.element()) : type; }

Type with_leaf_type(const Type& type, const Type& leaf) {
  return type.id() == TypeId::List ? Type::list(with_leaf_type(type.element(), leaf)) : leaf;
}

bool fit_flatten(Signature& signature) {
  signature.result = Type::list(settle(leaf_type(signature.args[0])));
  return true;
}

/// Gives the values of the first `Count` arguments one type, whether they are arrays or not.
template <size_t Count>
bool fit_values(Signature& signature) {
  std::optional<Type> leaf = TypeId::Unknown;
  for (size_t i = 0; i < Count && leaf; ++i) leaf = common_type(*leaf, leaf_type(signature.args[i]));
  for (size_t i = 0; i < Count && leaf; ++i) signature.args[i] = with_leaf_type(signature.args[i], settle(*leaf));
  return leaf.has_value();
}

/// For an array of one dimension at position `List`, and values like its elements. A result left open has its type.
template <size_t Count, size_t List = 0>
bool fit_elements(Signature& signature) {
  if (!fit_values<Count>(signature)) return false;
  if (signature.result == kAnyType) signature.result = signature.args[List];
  for (size_t i = 0; i < Count; ++i) {
    if (i != List && signature.args[i] != signature.args[List].element()) return false;
  }
  return true;
}

// Searching and changing. These take NULL as a value like any other.

/// The kernel of a function that builds a list for each row where the first argument is not NULL.
template <void (*Build)(Invocation&, ListBuilder&)>
Fault build_list(Invocation& call) {
  return for_each_row(call, [&](size_t row) {
    ListBuilder list(call.out);
    Build(call, list);
    call.out.values<ListRef>()[row] = list.finish();
    if (call.args[0].is_null(row)) call.out.set_null(row);
    return Fault::None;
  });
}

bool is_sought(const Invocation& call, Row element) {
  const Cell sought(call, 1);
  return compare_rows(elements_of(call, 0), element, sought.column, sought.row) == 0;
}

void array_positions(Invocation& call, ListBuilder& out) {
  const ListRef list = Cell(call, 0).as<ListRef>();
  for (Row i = 0; i < list.size; ++i) {
    if (is_sought(call, list.first + i)) out.elements().push(int64_t{i} + 1);
  }
}

void array_remove(Invocation& call, ListBuilder& out) {
  const ListRef list = Cell(call, 0).as<ListRef>();
  for (Row i = list.first; i < list.first + list.size; ++i) {
    if (!is_sought(call, i)) out.add({elements_of(call, 0), i});
  }
}

void array_replace(Invocation& call, ListBuilder& out) {
  const ListRef list = Cell(call, 0).as<ListRef>();
  for (Row i = list.first; i < list.first + list.size; ++i)
    out.add(is_sought(call, i) ? Cell(call, 2) : Cell(elements_of(call, 0), i));
}

Fault array_position(Invocation& call) {
  return for_each_row(call, [&](size_t row) {
    const ListRef list = Cell(call, 0).as<ListRef>();
    if (call.args[2].is_null(row) && !call.args[0].is_null(row)) return Fault::InvalidArgument;
    int64_t& position = call.out.values<int64_t>()[row] = std::max<int64_t>(Cell(call, 2).as<int64_t>(), 1);
    while (position <= list.size && !is_sought(call, list.first + static_cast<Row>(position) - 1)) ++position;
    if (position > list.size) call.out.set_null(row);
    return Fault::None;
  });
}

bool fit_position(Signature& signature) {
  signature.can_fail = !signature.constant(2);
  return fit_elements<2>(signature);
}

/// Joins arrays, and values that are as deep as the result's elements. A NULL array counts as empty.
Fault concatenate(Invocation& call) {
  const auto is_array = [&](const Vector& arg) { return arg.type() == call.out.type(); };
  return for_each_row(call, [&](size_t row) {
    ListBuilder list(call.out);
    for (size_t i = 0; i < call.args.size(); ++i) {
      const Cell part(call, i);
      if (is_array(call.args[i])) {
        list.add(part.column.child(), part.as<ListRef>());
      } else if (!is_list(part.column) || part.as<ListRef>().size > 0) {
        list.add(part);
      }
    }
    call.out.values<ListRef>()[row] = list.finish();
    if (std::ranges::all_of(call.args, [&](const Vector& arg) { return is_list(arg.column()) && arg.is_null(row); }))
      call.out.set_null(row);
    return Fault::None;
  });
}

bool fit_concatenation(Signature& signature) {
  // A literal is as deep as the other array.
  for (size_t i = 0; i < 2; ++i) {
    if (signature.args[i].element() == TypeId::Unknown) signature.args[i] = with_leaf_type(signature.args[1 - i], {});
  }
  if (!fit_values<2>(signature)) return false;
  const Type& a = signature.args[0];
  const Type& b = signature.args[1];
  signature.result = b.element() == a ? b : a;
  return a == b || a.element() == b || b.element() == a;
}

// Parts of arrays.

/// The arguments from `bound` on are the first and the last subscript in each dimension.
ListRef slice_of(const Invocation& call, size_t bound, const Column& elements, ListRef list, Column& out) {
  const int64_t first = std::max<int64_t>(Cell(call, bound).as<int64_t>(), 1);
  const int64_t last = std::min<int64_t>(Cell(call, bound + 1).as<int64_t>(), list.size);
  if (first > last) return {};
  const ListRef part{list.first + static_cast<Row>(first - 1), static_cast<Row>(last - first + 1)};
  ListBuilder slice(out);
  if (bound + 2 == call.args.size()) {
    slice.add(elements, part);
  } else if (is_list(elements)) {
    for (Row i = part.first; i < part.first + part.size; ++i) {
      const ListRef inner = slice_of(call, bound + 2, elements.child(), elements.at<ListRef>(i), slice.elements());
      if (inner.size > 0) slice.elements().push(inner);
    }
  }
  return slice.finish();
}

Fault slice(Invocation& call) {
  return for_each_present_row(call, [&](size_t row) {
    call.out.values<ListRef>()[row] = slice_of(call, 1, elements_of(call, 0), Cell(call, 0).as<ListRef>(), call.out);
    return Fault::None;
  });
}

Fault trim_array(Invocation& call, ListRef list, int64_t count, ListRef& out) {
  if (count < 0 || count > list.size) return Fault::InvalidArgument;
  ListBuilder kept(call.out);
  kept.add(elements_of(call, 0), {list.first, list.size - static_cast<Row>(count)});
  out = kept.finish();
  return Fault::None;
}

bool fit_like_first(Signature& signature) {
  signature.result = settle(signature.args[0]);
  return true;
}

Fault array_fill(Invocation& call) {
  return for_each_row(call, [&](size_t row) {
    const ListRef lengths = Cell(call, 1).as<ListRef>();
    if (lengths.size > 1) return call.refuse("only one dimension can be filled", Fault::Unsupported);
    if (call.args[1].is_null(row) || (lengths.size > 0 && elements_of(call, 1).is_null(lengths.first)))
      return Fault::InvalidArgument;
    const int64_t length = lengths.size > 0 ? elements_of(call, 1).at<int64_t>(lengths.first) : 0;
    if (length < 0 || static_cast<size_t>(length) > ListBuilder::kMaxSize) return Fault::TooLarge;
    ListBuilder list(call.out);
    list.elements().append(call.args[0].column(), Selection(static_cast<size_t>(length), call.args[0].row(row)));
    call.out.values<ListRef>()[row] = list.finish();
    return Fault::None;
  });
}

bool fit_fill(Signature& signature) {
  signature.result = Type::list(settle(signature.args[0]));
  return true;
}

// To and from text. The third argument, if there is one, is the text that stands for NULL.

std::optional<View> null_word(const Invocation& call) {
  return call.args.size() > 2 && !Cell(call, 2).is_null() ? std::optional(Cell(call, 2).text()) : std::nullopt;
}

Fault array_to_string(Invocation& call) {
  return for_each_row(call, [&](size_t row) {
    const Leaves values(elements_of(call, 0), Cell(call, 0).as<ListRef>());
    std::string text;
    bool is_first = true;
    for (const Row value : values.rows) {
      if (values.column->is_null(value) && !null_word(call)) continue;
      if (!std::exchange(is_first, false)) text += Cell(call, 1).text();
      values.column->is_null(value) ? void(text += *null_word(call)) : format_value(*values.column, value, text);
      if (check_length(text) != Fault::None) return Fault::TooLarge;
    }
    call.args[0].is_null(row) || call.args[1].is_null(row) ? call.out.set_null(row) : call.out.set_text(row, text);
    return Fault::None;
  });
}

/// Without a separator, each character is an element.
void string_to_array(Invocation& call, ListBuilder& out) {
  const auto add = [&](View part) { out.add_text(part == null_word(call) ? std::nullopt : std::optional(part)); };
  View text = Cell(call, 0).text();
  if (Cell(call, 1).is_null()) {
    while (!text.empty()) add(take_character(text));
  } else if (!text.empty()) {
    for (const View part : split(text, Cell(call, 1).text())) add(part);
  }
}

/// Each element with its position.
ListRef expand_array(Invocation& call, ListRef list) {
  ListBuilder rows(call.out);
  for (Row i = 0; i < list.size; ++i) {
    const size_t row = rows.elements().add_row();
    Column& values = rows.elements().child(0);
    values.resize(row);
    values.append(call.args[0].column().child(), list.first + i);
    rows.elements().child(1).values<int64_t>()[row] = i + 1;
  }
  return rows.finish();
}

bool fit_expansion(Signature& signature) {
  signature.result = Type::list(Type::structure({{"x", settle(signature.args[0].element())}, {"n", TypeId::Integer}}));
  return true;
}

void register_shapes(FunctionRegistry& registry) {
  using enum TypeId;
  for (const View name : {"array_length", "array_upper"})
    registry.add({name, {List, BigInt}, Integer, vectorize<array_length>()});
  registry.add({"array_lower", {List, BigInt}, Integer, vectorize<array_lower>()});
  registry.add({"array_ndims", {List}, Integer, vectorize<array_ndims>()});
  registry.add({"array_dims", {List}, Text, vectorize<array_dims>()});
  registry.add({"cardinality", {List}, Integer, vectorize<cardinality>()});
  registry.add(
      {"$rows:generate_subscripts", {List, BigInt, Boolean}, Type::list(Integer), vectorize<generate_subscripts>()},
      {{"reverse", "false"}});
  registry.add(
      {"$rows:information_schema._pg_expandarray", {List}, kAnyType, vectorize<expand_array>(), fit_expansion});
}

}  // namespace

void register_arrays(FunctionRegistry& registry) {
  using enum TypeId;
  register_shapes(registry);
  registry.add({"@>", {List, List}, Boolean, vectorize<contains>(), fit_values<2>});
  registry.add({"<@", {List, List}, Boolean, vectorize<is_contained>(), fit_values<2>});
  registry.add({"&&", {List, List}, Boolean, vectorize<overlap>(), fit_values<2>});
  registry.add({"$flatten", {List}, kAnyType, vectorize<flatten>(), fit_flatten});
  registry.add({"$slice", {List, BigInt}, kAnyType, {slice}, fit_like_first, Nulls::Propagate, true});
  registry.add({"trim_array", {List, BigInt}, kAnyType, vectorize<trim_array>(), fit_like_first});

  const auto add = [&](View name, std::vector<Type> params, Type result, KernelInfo code,
                       bool (*fit)(Signature&) = nullptr) {
    registry.add({name, std::move(params), std::move(result), code, fit, Nulls::Handle});
  };
  for (const View name : {"||", "array_cat"}) add(name, {List, List}, kAnyType, {concatenate}, fit_concatenation);
  add("array_append", {List, kAnyType}, kAnyType, {concatenate}, fit_elements<2>);
  add("array_prepend", {kAnyType, List}, kAnyType, {concatenate}, fit_elements<2, 1>);
  add("array_remove", {List, kAnyType}, kAnyType, {build_list<array_remove>}, fit_elements<2>);
  add("array_replace", {List, kAnyType, kAnyType}, kAnyType, {build_list<array_replace>}, fit_elements<3>);
  add("array_positions", {List, kAnyType}, Type::list(Integer), {build_list<array_positions>}, fit_elements<2>);
  add("array_fill", {kAnyType, Type::list(Integer)}, kAnyType, {array_fill, true}, fit_fill);
  registry.add({"array_position", {List, kAnyType, BigInt}, Integer, {array_position}, fit_position, Nulls::Handle},
               {{"start", "1"}});
  add("array_to_string", {List, Text}, Text, {array_to_string, true});
  add("array_to_string", {List, Text, Text}, Text, {array_to_string, true});
  for (const View name : {"string_to_array", "$rows:string_to_table"}) {
    add(name, {Text, Text}, Type::list(Text), {build_list<string_to_array>});
    add(name, {Text, Text, Text}, Type::list(Text), {build_list<string_to_array>});
  }
}

}  // namespace weft
