#include <algorithm>
#include <unordered_map>

#include "base/long_text.hpp"
#include "base/text.hpp"
#include "functions/registry.hpp"
#include "functions/remembered.hpp"
#include "functions/vectorize.hpp"
#include "vector/value_text.hpp"

// Positions and lengths count characters, from 1.
namespace weft {
namespace {

using View = std::string_view;
constexpr size_t kNone = View::npos;

size_t offset_of(View text, Int128 characters) {
  return character_offset(text,
                          static_cast<size_t>(std::clamp<Int128>(characters, 0, static_cast<Int128>(text.size()))));
}

int64_t length(View text) { return static_cast<int64_t>(count_characters(text)); }
int64_t octet_length(View text) { return static_cast<int64_t>(text.size()); }
std::string concatenate(View a, View b) { return std::string(a).append(b); }
bool starts_with(View text, View prefix) { return text.starts_with(prefix); }

View substring_from(View text, int64_t start) { return text.substr(offset_of(text, Int128{start} - 1)); }

Fault substring(View text, int64_t start, int64_t count, View& out) {
  if (count < 0) return Fault::InvalidArgument;
  const View rest = substring_from(text, start);
  out = rest.substr(0, offset_of(rest, Int128{count} + std::min<int64_t>(start, 1) - 1));
  return Fault::None;
}

Fault bit_length(View text, int64_t& out) { return overflow_if(!fits(out = 8 * octet_length(text), TypeId::Integer)); }

Fault subbytes(View bytes, int64_t start, int64_t count, View& out) {
  if (count < 0) return Fault::InvalidArgument;
  const auto offset = [&](Int128 position) {
    return static_cast<size_t>(std::clamp<Int128>(position - 1, 0, octet_length(bytes)));
  };
  out = bytes.substr(offset(start), offset(Int128{start} + count) - offset(start));
  return Fault::None;
}

View subbytes_from(View bytes, int64_t start) {
  return bytes.substr(static_cast<size_t>(std::clamp<int64_t>(start, 1, octet_length(bytes) + 1) - 1));
}

int64_t byte_position(View bytes, View part) { return static_cast<int64_t>(find_part(bytes, part) + 1); }

Fault overlay(View text, View part, int64_t start, int64_t count, std::string& out) {
  if (start < 1) return Fault::InvalidArgument;
  out.append(text.substr(0, offset_of(text, start - 1)))
      .append(part)
      .append(text.substr(offset_of(text, Int128{start} + count - 1)));
  return Fault::None;
}

Fault overlay_own_length(View text, View part, int64_t start, std::string& out) {
  return overlay(text, part, start, length(part), out);
}

/// What each character becomes. One that `to` is too short for is dropped.
std::unordered_map<int32_t, std::string> translation(View from, View to) {
  std::unordered_map<int32_t, std::string> replacements;
  while (!from.empty()) replacements.emplace(take_code_point(from), take_character(to));
  return replacements;
}

std::string translate(View text, View from, View to) {
  const auto& replacements = remembered<translation>(from, to);
  std::string translated;
  while (!text.empty()) {
    const int32_t c = take_code_point(text);
    const auto found = replacements.find(c);
    found == replacements.end() ? append_code_point(c, translated) : void(translated += found->second);
  }
  return translated;
}

bool fit_substring(Signature& signature) {
  signature.can_fail = !signature.constant(2) || signature.constant(2)->at<int64_t>(0) < 0;
  return true;
}

View left(View text, int64_t count) {
  return text.substr(0, offset_of(text, count < 0 ? length(text) + count : count));
}
View right(View text, int64_t count) {
  return text.substr(offset_of(text, count < 0 ? -Int128{count} : length(text) - count));
}

int64_t position(View text, View part) {
  const size_t offset = find_part(text, part);
  return offset == kNone ? 0 : length(text.substr(0, offset)) + 1;
}

View first_character(View text) { return text.substr(0, character_offset(text, 1)); }

View last_character(View text) {
  size_t start = text.size() - 1;
  while (start > 0 && is_continuation_byte(text[start])) --start;
  return text.substr(start);
}

template <bool Front, bool Back>
View trim_any(View text, View characters) {
  while (Front && !text.empty() && characters.find(first_character(text)) != kNone)
    text.remove_prefix(first_character(text).size());
  while (Back && !text.empty() && characters.find(last_character(text)) != kNone)
    text.remove_suffix(last_character(text).size());
  return text;
}

template <bool Front, bool Back>
View trim_spaces(View text) {
  return trim_any<Front, Back>(text, " ");
}

Fault replace(View text, View from, View to, std::string& out) {
  for (size_t found = 0; !from.empty() && (found = find_part(text, from)) != kNone;
       text.remove_prefix(found + from.size())) {
    out.append(text.substr(0, found)).append(to);
    if (out.size() > StringRef::kMaxSize) return Fault::Overflow;
    check_room_for(out.size());
  }
  out += text;
  return Fault::None;
}

Fault repeat(View text, int64_t times, std::string& out) {
  if (Int128{times} * static_cast<Int128>(text.size()) > static_cast<Int128>(StringRef::kMaxSize))
    return Fault::Overflow;
  check_room_for(static_cast<size_t>(std::max<int64_t>(times, 0)) * text.size());
  for (int64_t i = 0; i < times && !text.empty(); ++i) out += text;
  return Fault::None;
}

std::string reverse(View text) {
  std::string reversed;
  for (; !text.empty(); text.remove_suffix(last_character(text).size())) reversed += last_character(text);
  return reversed;
}

template <bool Front>
Fault pad_with(View text, int64_t width, View filler, std::string& out) {
  text = left(text, std::max<int64_t>(width, 0));
  if (const int64_t missing = std::max<int64_t>(width, 0) - length(text); missing > 0 && !filler.empty()) {
    if (const Fault fault = repeat(filler, missing / length(filler), out); fault != Fault::None) return fault;
    out += left(filler, missing % length(filler));
  }
  out.insert(Front ? out.size() : 0, text);
  return Fault::None;
}

template <bool Front>
Fault pad(View text, int64_t width, std::string& out) {
  return pad_with<Front>(text, width, " ", out);
}

Fault split_part(View text, View separator, int64_t number, View& out) {
  if (number == 0) return Fault::InvalidArgument;
  const std::vector<View> parts = split(text, separator);
  const int64_t index = number > 0 ? number - 1 : std::ssize(parts) + number;
  out = index >= 0 && index < std::ssize(parts) ? parts[static_cast<size_t>(index)] : View();
  return Fault::None;
}

/// `concat` and `concat_ws` print values of any type, and skip NULLs.
template <bool Separated>
Fault concat(Invocation& call) {
  for (size_t row = 0; row < call.out.size(); ++row) {
    std::string text;
    bool first = true;
    for (const Vector& arg : call.args.subspan(Separated ? 1 : 0)) {
      if (arg.is_null(row)) continue;
      if (Separated && !std::exchange(first, false)) text += call.args[0].column().text(call.args[0].row(row));
      format_value(arg.column(), arg.row(row), text);
    }
    call.out.set_text(row, text);
    if (Separated && call.args[0].is_null(row)) call.out.set_null(row);
  }
  return Fault::None;
}

/// Text joins with any value that is not a list.
bool fit_concatenation(Signature& signature) {
  const bool has_list = std::ranges::any_of(signature.args, [](const Type& type) { return type.id() == TypeId::List; });
  signature.args = {TypeId::Text, TypeId::Text};
  return !has_list;
}

template <bool Front, bool Back>
void register_trim(FunctionRegistry& registry, View name) {
  registry.add({name, {TypeId::Text}, TypeId::Text, vectorize<trim_spaces<Front, Back>>()});
  registry.add({name, {TypeId::Text, TypeId::Text}, TypeId::Text, vectorize<trim_any<Front, Back>>()});
}

}  // namespace

void register_strings(FunctionRegistry& registry) {
  using enum TypeId;
  registry.add({"||", {Text, Text}, Text, vectorize<concatenate>()});
  registry.add({"||", {Bytes, Bytes}, Bytes, vectorize<concatenate>()});
  registry.add({"||", {Text, kAnyType}, Text, vectorize<concatenate>(), fit_concatenation});
  registry.add({"||", {kAnyType, Text}, Text, vectorize<concatenate>(), fit_concatenation});
  registry.add({"concat", {kAnyType}, Text, {concat<false>}, nullptr, Nulls::Handle, true});
  registry.add({"concat_ws", {Text, kAnyType}, Text, {concat<true>}, nullptr, Nulls::Handle, true});

  for (const View name : {"length", "char_length", "character_length"})
    registry.add({name, {Text}, Integer, vectorize<length>()});
  registry.add({"length", {Bytes}, Integer, vectorize<octet_length>()});
  for (const TypeId type : {Text, Bytes}) {
    registry.add({"octet_length", {type}, Integer, vectorize<octet_length>()});
    registry.add({"bit_length", {type}, Integer, vectorize<bit_length>()});
  }
  for (const View name : {"substring", "substr"}) {
    registry.add({name, {Text, BigInt}, Text, vectorize<substring_from>()});
    registry.add({name, {Text, BigInt, BigInt}, Text, vectorize<substring>(), fit_substring});
    registry.add({name, {Bytes, BigInt}, Bytes, vectorize<subbytes_from>()});
    registry.add({name, {Bytes, BigInt, BigInt}, Bytes, vectorize<subbytes>(), fit_substring});
  }
  registry.add({"position", {Bytes, Bytes}, Integer, vectorize<byte_position>()});
  for (const View name : {"position", "strpos"}) registry.add({name, {Text, Text}, Integer, vectorize<position>()});
  registry.add({"lower", {Text}, Text, vectorize<lower_case>()});
  registry.add({"upper", {Text}, Text, vectorize<upper_case>()});
  registry.add({"left", {Text, BigInt}, Text, vectorize<left>()});
  registry.add({"right", {Text, BigInt}, Text, vectorize<right>()});
  for (const View name : {"starts_with", "^@"}) registry.add({name, {Text, Text}, Boolean, vectorize<starts_with>()});
  registry.add({"initcap", {Text}, Text, vectorize<title_case>()});
  registry.add({"translate", {Text, Text, Text}, Text, vectorize<translate>()});
  registry.add({"overlay", {Text, Text, BigInt}, Text, vectorize<overlay_own_length>()});
  registry.add({"overlay", {Text, Text, BigInt, BigInt}, Text, vectorize<overlay>()});
  registry.add({"replace", {Text, Text, Text}, Text, vectorize<replace>()});
  registry.add({"repeat", {Text, BigInt}, Text, vectorize<repeat>()});
  registry.add({"reverse", {Text}, Text, vectorize<reverse>()});
  registry.add({"split_part", {Text, Text, BigInt}, Text, vectorize<split_part>()});
  registry.add({"lpad", {Text, BigInt}, Text, vectorize<pad<true>>()});
  registry.add({"rpad", {Text, BigInt}, Text, vectorize<pad<false>>()});
  registry.add({"lpad", {Text, BigInt, Text}, Text, vectorize<pad_with<true>>()});
  registry.add({"rpad", {Text, BigInt, Text}, Text, vectorize<pad_with<false>>()});
  register_trim<true, true>(registry, "btrim");
  register_trim<true, false>(registry, "ltrim");
  register_trim<false, true>(registry, "rtrim");
}

}  // namespace weft
