#include "functions/registry.hpp"
#include "functions/vectorize.hpp"

// Making lists and structs, and reaching into them.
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

}  // namespace

void register_nested(FunctionRegistry& registry) {
  using enum TypeId;
  registry.add({"$list", {kAnyType}, kAnyType, {make_list}, fit_make_list, Nulls::Handle, true});
  registry.add({"$struct", {kAnyType}, kAnyType, {make_struct}, nullptr, Nulls::Handle, true});
  registry.add({"$field", {Struct, BigInt}, kAnyType, {get_field}, nullptr, Nulls::Handle});
  registry.add({"$element", {List, BigInt}, kAnyType, {get_element}, fit_element, Nulls::Handle});
}

}  // namespace weft
