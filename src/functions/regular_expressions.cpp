#include "base/long_text.hpp"
#include "base/text.hpp"
#include "functions/list_builder.hpp"
#include "functions/regex.hpp"
#include "functions/registry.hpp"

// The functions and operators that take a regular expression, which is always their second argument.
namespace weft {
namespace {

using View = std::string_view;
constexpr size_t kAllGroups = View::npos;

enum class Global : uint8_t { Refused, Allowed };

/// Calls `body` with the compiled expression, if there is one.
template <class Body>
Fault with_regex(Invocation& call, View pattern, View flags, Global global, Body body) {
  const Regex& regex = Regex::compiled(pattern, flags);
  if (regex.fault() != Fault::None) return call.refuse(regex.reason(), regex.fault());
  if (regex.is_global() && global == Global::Refused) return call.refuse("this function does not take the flag g");
  if constexpr (std::is_void_v<decltype(body(regex))>) {
    body(regex);
    return Fault::None;
  } else {
    return body(regex);
  }
}

/// The byte of character number `start`. Past the end, it is one at which not even an empty match is found.
size_t start_offset(View text, int64_t start) {
  const auto index = static_cast<size_t>(start - 1);
  return index > 0 && index > count_characters(text) ? text.size() + 1 : character_offset(text, index);
}

Fault regexp_like(Invocation& call, View text, View pattern, View flags, bool& out) {
  return with_regex(call, pattern, flags, Global::Refused, [&](const Regex& regex) { out = regex.occurs_in(text); });
}

template <bool IgnoresCase, bool Negated>
Fault match_operator(Invocation& call, View text, View pattern, bool& out) {
  const Fault fault = regexp_like(call, text, pattern, IgnoresCase ? "i" : "", out);
  out = out != Negated;
  return fault;
}

/// The first group, or else the whole match.
Fault substring(Invocation& call, View text, View pattern, std::optional<View>& out) {
  return with_regex(call, pattern, "", Global::Refused, [&](const Regex& regex) {
    if (RegexSearch search(regex, text, 1); search.next()) out = search.group(regex.groups() > 0 ? 1 : 0);
  });
}

Fault similar_substring(Invocation& call, View text, View pattern, View escape, std::optional<View>& out) {
  std::string regex;
  const Fault fault = translate_similar(pattern, escape, regex);
  return fault == Fault::None ? substring(call, text, regex, out) : fault;
}

Fault regexp_count(Invocation& call, View text, View pattern, int64_t start, View flags, int64_t& out) {
  if (start < 1) return Fault::InvalidArgument;
  return with_regex(call, pattern, flags, Global::Refused, [&](const Regex& regex) {
    for (RegexSearch search(regex, text, 0, start_offset(text, start)); search.next();) ++out;
  });
}

Fault regexp_substr(Invocation& call, View text, View pattern, int64_t start, int64_t nth, View flags, int64_t group,
                    std::optional<View>& out) {
  if (start < 1 || nth < 1 || group < 0) return Fault::InvalidArgument;
  return with_regex(call, pattern, flags, Global::Refused, [&](const Regex& regex) {
    // Without groups, the whole match counts as the first.
    const size_t index = group == 1 && regex.groups() == 0 ? 0 : static_cast<size_t>(group);
    RegexSearch search(regex, text, index, start_offset(text, start));
    while (nth > 0 && search.next()) --nth;
    if (nth == 0) out = search.group(index);
  });
}

Fault regexp_instr(Invocation& call, View text, View pattern, int64_t start, int64_t nth, int64_t after, View flags,
                   int64_t group, int64_t& out) {
  if (after != 0 && after != 1) return Fault::InvalidArgument;
  std::optional<View> part;
  const Fault fault = regexp_substr(call, text, pattern, start, nth, flags, group, part);
  if (part) out = static_cast<int64_t>(count_characters({text.begin(), after == 1 ? part->end() : part->begin()})) + 1;
  return fault;
}

/// `\1` to `\9` are the groups, `\&` is the whole match, and `\\` a backslash.
Fault append_replacement(View replacement, const RegexSearch& search, std::string& out) {
  while (!replacement.empty() && check_length(out) == Fault::None) {
    check_room_for(out.size());
    const char next = replacement.size() > 1 && replacement[0] == '\\' ? replacement[1] : '\0';
    if (next == '&' || (next >= '1' && next <= '9')) {
      out += search.group(next == '&' ? 0 : static_cast<size_t>(next - '0')).value_or("");
      replacement.remove_prefix(2);
    } else {
      const View plain = replacement.substr(0, replacement.find('\\', 1));
      out += plain;
      replacement.remove_prefix(next == '\\' ? 2 : plain.size());
    }
  }
  return check_length(out);
}

/// Replaces match number `nth`, or all if that is 0.
Fault replace_nth(Invocation& call, View text, View pattern, View replacement, int64_t start, int64_t nth, View flags,
                  std::string& out) {
  if (start < 1 || nth < 0) return Fault::InvalidArgument;
  return with_regex(call, pattern, flags, Global::Allowed, [&](const Regex& regex) {
    RegexSearch search(regex, text, replacement.find('\\') == View::npos ? 0 : 9, start_offset(text, start));
    size_t copied = 0;
    for (int64_t number = 1; (nth == 0 || number <= nth) && search.next(); ++number) {
      if (number < nth) continue;
      out += text.substr(copied, search.offset_of(search.match()) - copied);
      copied = search.offset_of(search.match()) + search.match().size();
      if (const Fault fault = append_replacement(replacement, search, out); fault != Fault::None) return fault;
    }
    out += text.substr(copied);
    return Fault::None;
  });
}

Fault regexp_replace(Invocation& call, View text, View pattern, View replacement, View flags, std::string& out) {
  return replace_nth(call, text, pattern, replacement, 1, flags.find('g') == View::npos ? 1 : 0, flags, out);
}

/// The groups, or else the whole match.
ListRef list_groups(const Regex& regex, const RegexSearch& search, Column& lists) {
  ListBuilder list(lists);
  for (size_t i = regex.groups() > 0 ? 1 : 0; i <= regex.groups(); ++i) list.add_text(search.group(i));
  return list.finish();
}

Fault regexp_match(Invocation& call, View text, View pattern, View flags, std::optional<ListRef>& out) {
  return with_regex(call, pattern, flags, Global::Refused, [&](const Regex& regex) {
    if (RegexSearch search(regex, text, kAllGroups); search.next()) out = list_groups(regex, search, call.out);
  });
}

Fault regexp_matches(Invocation& call, View text, View pattern, View flags, ListRef& out) {
  return with_regex(call, pattern, flags, Global::Allowed, [&](const Regex& regex) {
    ListBuilder matches(call.out);
    for (RegexSearch search(regex, text, kAllGroups); (regex.is_global() || matches.size() == 0) && search.next();)
      matches.elements().push(list_groups(regex, search, matches.elements()));
    out = matches.finish();
  });
}

/// An empty match does not split at the ends of the text, nor right after another match.
Fault regexp_split(Invocation& call, View text, View pattern, View flags, ListRef& out) {
  return with_regex(call, pattern, flags, Global::Refused, [&](const Regex& regex) {
    ListBuilder parts(call.out);
    size_t copied = 0;
    for (RegexSearch search(regex, text); search.next();) {
      const size_t start = search.offset_of(search.match());
      if (search.match().empty() && (start == copied || start == text.size())) continue;
      parts.add_text(text.substr(copied, start - copied));
      copied = start + search.match().size();
    }
    parts.add_text(text.substr(copied));
    out = parts.finish();
  });
}

/// With a constant pattern that compiles, and constant flags if it takes any, a search cannot fail.
bool fit_search(Signature& signature) {
  const bool has_flags = signature.args.size() > 2;
  if (!signature.constant(1) || (has_flags && !signature.constant(2))) return true;
  const Regex& regex = Regex::compiled(signature.constant(1)->text(0), has_flags ? signature.constant(2)->text(0) : "");
  signature.can_fail = regex.fault() != Fault::None || regex.is_global();
  return true;
}

}  // namespace

void register_regular_expressions(FunctionRegistry& registry) {
  using enum TypeId;
  registry.add({"~", {Text, Text}, Boolean, vectorize<match_operator<false, false>>(), fit_search});
  registry.add({"~*", {Text, Text}, Boolean, vectorize<match_operator<true, false>>(), fit_search});
  registry.add({"!~", {Text, Text}, Boolean, vectorize<match_operator<false, true>>(), fit_search});
  registry.add({"!~*", {Text, Text}, Boolean, vectorize<match_operator<true, true>>(), fit_search});
  registry.add({"substring", {Text, Text}, Text, vectorize<substring>(), fit_search});
  registry.add({"substring", {Text, Text, Text}, Text, vectorize<similar_substring>()});
  registry.add({"similar_to_escape", {Text, Text}, Text, vectorize<translate_similar>()}, {{"escape", "\\"}});

  constexpr OptionalParam kFlags{"flags", ""};
  constexpr OptionalParam kStart{"start", "1"};
  constexpr OptionalParam kNth{"n", "1"};
  constexpr OptionalParam kGroup{"subexpr", "0"};
  const Type texts = Type::list(Text);
  const auto add_search = [&](View name, const Type& result, KernelInfo code, bool (*fit)(Signature&)) {
    registry.add({name, {Text, Text, Text}, result, code, fit}, {kFlags});
  };
  add_search("regexp_like", Boolean, vectorize<regexp_like>(), fit_search);
  add_search("regexp_match", texts, vectorize<regexp_match>(), fit_search);
  add_search("$rows:regexp_matches", Type::list(texts), vectorize<regexp_matches>(), fit_search);
  add_search("regexp_split_to_array", texts, vectorize<regexp_split>(), fit_search);
  add_search("$rows:regexp_split_to_table", texts, vectorize<regexp_split>(), fit_search);
  registry.add({"regexp_count", {Text, Text, BigInt, Text}, Integer, vectorize<regexp_count>()}, {kStart, kFlags});
  registry.add({"regexp_substr", {Text, Text, BigInt, BigInt, Text, BigInt}, Text, vectorize<regexp_substr>()},
               {kStart, kNth, kFlags, kGroup});
  registry.add({"regexp_instr", {Text, Text, BigInt, BigInt, BigInt, Text, BigInt}, Integer, vectorize<regexp_instr>()},
               {kStart, kNth, {"endoption", "0"}, kFlags, kGroup});
  registry.add({"regexp_replace", {Text, Text, Text, Text}, Text, vectorize<regexp_replace>()}, {kFlags});
  registry.add({"regexp_replace", {Text, Text, Text, BigInt, BigInt, Text}, Text, vectorize<replace_nth>()},
               {kNth, kFlags});
}

}  // namespace weft
