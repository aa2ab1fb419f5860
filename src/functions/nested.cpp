#include "functions/registry.hpp"
#include "functions/vectorize.hpp"

// Lists and structs.
namespace weft {
namespace {

Fault make_list(Invocation& call) {
  Column& elements = call.out.child();
  for (size_t row = 0; row < call.out.size(); ++row) {
    call.out.values<ListRef>()[row] = {static_cast<Row>(elements.size()), static_cast<Row>(call.args.size())};
    for (const Vector& arg : call.args) elements.append(arg.column(), arg.row(row));
  }
  return Fault::None;
}

/// The binder has given the elements one type.
bool fit_make_list(Signature& signature) {
  signature.result = Type::list(signature.args[0]);
  return true;
}

Fault make_struct(Invocation& call) {
  for (size_t i = 0; i < call.args.size(); ++i) {
    call.out.child(i).resize(0);
    call.args[i].append_to(call.out.child(i));
  }
  return Fault::None;
}

/// The fields of a NULL struct are NULL already.
Fault get_field(Invocation& call) {
  const auto index = static_cast<size_t>(call.args[1].column().at<int64_t>(0));
  call.out = Column::gather(call.args[0].flat()->shared_child(index), consecutive_rows(0, call.out.size()));
  return Fault::None;
}

Fault get_element(Invocation& call) {
  const Vector& lists = call.args[0];
  const Vector& indexes = call.args[1];
  const size_t size = call.out.size();
  call.out.resize(0);
  for (size_t row = 0; row < size; ++row) {
    const ListRef list = lists.column().at<ListRef>(lists.row(row));
    const int64_t index = indexes.column().at<int64_t>(indexes.row(row));
    if (index >= 1 && index <= list.size) {
      call.out.append(lists.column().child(), list.first + static_cast<Row>(index) - 1);
    } else {
      call.out.push_null();
    }
  }
  return Fault::None;
}

bool fit_element(Signature& signature) {
  signature.result = settle(signature.args[0].element());
  return true;
}

int64_t cardinality(ListRef list) { return list.size; }

/// As in PostgreSQL, an empty list has no dimensions, and so no length.
Fault array_length(Invocation& call) {
  return for_each_present_row(call, [&](size_t row) {
    const Column* lists = &call.args[0].column();
    ListRef list = lists->at<ListRef>(call.args[0].row(row));
    int64_t dimension = call.args[1].column().at<int64_t>(call.args[1].row(row));
    for (; dimension > 1 && list.size > 0 && lists->child().type().id() == TypeId::List; --dimension) {
      lists = &lists->child();
      list = lists->at<ListRef>(list.first);
    }
    call.out.values<int64_t>()[row] = list.size;
    if (dimension != 1 || list.size == 0) call.out.set_null(row);
    return Fault::None;
  });
}

Fault concatenate_lists(Invocation& call) {
  Column& elements = call.out.child();
  for (size_t row = 0; row < call.out.size(); ++row) {
    const auto first = static_cast<Row>(elements.size());
    for (const Vector& arg : call.args) {
      const ListRef list = arg.column().at<ListRef>(arg.row(row));
      elements.append(arg.column().child(), consecutive_rows(list.first, list.size));
    }
    call.out.values<ListRef>()[row] = {first, static_cast<Row>(elements.size()) - first};
    if (call.args[0].is_null(row) && call.args[1].is_null(row)) call.out.set_null(row);
  }
  return Fault::None;
}

bool fit_list_concatenation(Signature& signature) {
  const std::optional<Type> type = common_type(signature.args[0], signature.args[1]);
  if (type) signature.args[0] = signature.args[1] = signature.result = settle(*type);
  return type.has_value();
}

}  // namespace

void register_nested(FunctionRegistry& registry) {
  using enum TypeId;
  registry.add({"$list", {kAnyType}, kAnyType, {make_list}, fit_make_list, Nulls::Handle, true});
  registry.add({"$struct", {kAnyType}, kAnyType, {make_struct}, nullptr, Nulls::Handle, true});
  registry.add({"$field", {Struct, BigInt}, kAnyType, {get_field}, nullptr, Nulls::Handle});
  registry.add({"$element", {List, BigInt}, kAnyType, {get_element}, fit_element, Nulls::Handle});
  registry.add({"cardinality", {List}, Integer, vectorize<cardinality>()});
  registry.add({"array_length", {List, BigInt}, Integer, {array_length}, nullptr, Nulls::Handle});
  registry.add({"||", {List, List}, kAnyType, {concatenate_lists}, fit_list_concatenation, Nulls::Handle});
}

}  // namespace weft
