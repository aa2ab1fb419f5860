// Functions of strings. A result keeps the language of the first argument.
#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "base/digest.hpp"
#include "base/long_text.hpp"
#include "base/text.hpp"
#include "functions/rdf_kernels.hpp"
#include "functions/remembered.hpp"

namespace weft {
namespace {

using View = std::string_view;

bool is_plain(Term term) { return term.kind() == TermKind::String; }

bool are_compatible(Term a, Term b) {
  return a.is_string() && b.is_string() && (is_plain(b) || a.language() == b.language());
}

MaybeTerm length(TermBytes bytes) {
  const Term term(bytes);
  if (!term.is_string()) return std::nullopt;
  return number_term(XsdNumber::integer(static_cast<int64_t>(count_characters(term.text()))));
}

template <std::string (*Change)(View)>
MaybeTerm changed(TermBytes bytes) {
  const Term term(bytes);
  return term.is_string() ? MaybeTerm(string_term(Change(term.text()), term.language())) : std::nullopt;
}

MaybeTerm encode_for_uri(TermBytes bytes) {
  return Term(bytes).is_string() ? MaybeTerm(string_term(percent_encoded(Term(bytes).text()))) : std::nullopt;
}

template <Digest Kind>
MaybeTerm hashed(TermBytes bytes) {
  return is_plain(Term(bytes)) ? MaybeTerm(string_term(hexadecimal(digest(Kind, Term(bytes).text())))) : std::nullopt;
}

MaybeTerm stretch(Term term, Term start, std::optional<Term> count) {
  if (!term.is_string() || !start.is_number() || (count && !count->is_number())) return std::nullopt;
  const auto rounded = [](Term number) { return std::floor(number.approximate() + 0.5); };
  const View text = term.text();
  const auto size = static_cast<double>(text.size());
  const double first = rounded(start) - 1;
  const double end = count ? first + rounded(*count) : size;
  const auto offset = [&](double index) {
    return character_offset(text, static_cast<size_t>(std::clamp(index, 0.0, size)));
  };
  return string_term(end > first ? text.substr(0, offset(end)).substr(offset(first)) : "", term.language());
}

MaybeTerm rest_from(TermBytes text, TermBytes start) { return stretch(Term(text), Term(start), std::nullopt); }
MaybeTerm part_from(TermBytes text, TermBytes start, TermBytes count) {
  return stretch(Term(text), Term(start), Term(count));
}

enum class Place : uint8_t { Start, End, Anywhere };

template <Place Where>
std::optional<bool> occurs(TermBytes whole, TermBytes part) {
  if (!are_compatible(Term(whole), Term(part))) return std::nullopt;
  const View text = Term(whole).text();
  const View wanted = Term(part).text();
  if (Where == Place::Anywhere) return find_part(text, wanted) != View::npos;
  return Where == Place::Start ? text.starts_with(wanted) : text.ends_with(wanted);
}

template <bool After>
MaybeTerm beside(TermBytes whole, TermBytes part) {
  const Term term(whole);
  if (!are_compatible(term, Term(part))) return std::nullopt;
  const size_t found = find_part(term.text(), Term(part).text());
  if (found == View::npos) return string_term("");
  return string_term(After ? term.text().substr(found + Term(part).text().size()) : term.text().substr(0, found),
                     term.language());
}

MaybeTerm concatenate(TermBytes first, TermBytes second) {
  const Term a(first);
  const Term b(second);
  if (!a.is_string() || !b.is_string()) return std::nullopt;
  return string_term(std::string(a.text()) += b.text(), a.language() == b.language() ? a.language() : "");
}

std::optional<bool> language_matches(TermBytes tag_term, TermBytes range_term) {
  if (!is_plain(Term(tag_term)) || !is_plain(Term(range_term))) return std::nullopt;
  const View tag = Term(tag_term).text();
  const View range = Term(range_term).text();
  if (range == "*") return !tag.empty();
  return equal_ignoring_case(tag.substr(0, range.size()), range) &&
         (tag.size() == range.size() || tag[range.size()] == '-');
}

/// XPath's `\d` and `\w` are those of every script, and its flag `x` drops spaces outside brackets.
std::string for_re2(View pattern, bool drops_spaces) {
  std::string out;
  bool in_class = false;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const char c = pattern[i];
    if (c != '\\') {
      // RE2 would read the subtraction of a class as more of its members. This it refuses.
      if (in_class && c == '[' && pattern[i - 1] == '-') return "[[:subtraction:]]";
      in_class = c == '[' || (in_class && c != ']');
      if (in_class || !drops_spaces || !is_space(c)) out += c;
      continue;
    }
    const View escape = pattern.substr(i++, 2);
    if (escape == "\\d" || escape == "\\D") {
      out += escape == "\\d" ? "\\p{Nd}" : "\\P{Nd}";
    } else if (escape == "\\w" || (escape == "\\W" && !in_class)) {
      out += fmt::format(R"({}\pL\pM\pN_{})", in_class ? "" : (escape == "\\w" ? "[" : "[^"), in_class ? "" : "]");
    } else {
      out += escape;
    }
  }
  return out;
}

/// Null for a flag that does not exist.
std::shared_ptr<const RE2> compile(View pattern, View flags) {
  if (flags.find_first_not_of("smixq") != View::npos) return nullptr;
  const auto has = [&](char flag) { return flags.find(flag) != View::npos; };
  RE2::Options options(RE2::Quiet);
  options.set_case_sensitive(!has('i'));
  options.set_dot_nl(has('s'));
  options.set_literal(has('q'));
  return std::make_shared<const RE2>(
      has('q') ? std::string(pattern) : (has('m') ? "(?m)" : "") + for_re2(pattern, has('x')), options);
}

const RE2* regex_for(Term text, Term pattern, Term flags) {
  if (!text.is_string() || !is_plain(pattern) || !is_plain(flags)) return nullptr;
  const RE2* regex = remembered<compile>(pattern.text(), flags.text()).get();
  return regex && regex->ok() ? regex : nullptr;
}

std::optional<bool> matches(TermBytes text, TermBytes pattern, TermBytes flags) {
  const RE2* regex = regex_for(Term(text), Term(pattern), Term(flags));
  return regex ? std::optional(RE2::PartialMatch(Term(text).text(), *regex)) : std::nullopt;
}

/// A group that the pattern lacks stands for nothing.
std::optional<std::string> rewrite_for_re2(View replacement, int groups, bool is_literal) {
  std::string out;
  for (size_t i = 0; i < replacement.size(); ++i) {
    char c = replacement[i];
    if (!is_literal && (c == '$' || c == '\\')) {
      const char next = ++i < replacement.size() ? replacement[i] : '\0';
      if (c == '$' ? !is_digit(next) : next != '$' && next != '\\') return std::nullopt;
      if (c == '$' && next - '0' <= groups) (out += '\\') += next;
      if (c == '$') continue;
      c = next;
    }
    out.append(c == '\\' ? 2 : 1, c);
  }
  return out;
}

MaybeTerm with_matches_replaced(TermBytes bytes, TermBytes pattern, TermBytes replacement, TermBytes flags) {
  const Term term(bytes);
  const RE2* regex = regex_for(term, Term(pattern), Term(flags));
  if (!regex || !is_plain(Term(replacement)) || RE2::FullMatch("", *regex)) return std::nullopt;
  const std::optional<std::string> rewrite = rewrite_for_re2(Term(replacement).text(), regex->NumberOfCapturingGroups(),
                                                             Term(flags).text().find('q') != View::npos);
  if (!rewrite || term.text().size() * rewrite->size() > 64 * StringRef::kMaxSize) return std::nullopt;
  std::string text(term.text());
  RE2::GlobalReplace(&text, *regex, *rewrite);
  return string_term(text, term.language());
}

}  // namespace

std::string fault_of_xpath_regex(std::string_view pattern, std::string_view flags) {
  const std::shared_ptr<const RE2> regex = compile(pattern, flags);
  return regex ? regex->error() : "its flags may be s, m, i, x and q";
}

void register_rdf_strings(FunctionRegistry& registry) {
  constexpr TypeId kTruth = TypeId::Boolean;
  add_rdf_function<length>(registry, "$rdf:strlen", 1);
  add_rdf_function<changed<upper_case>>(registry, "$rdf:ucase", 1);
  add_rdf_function<changed<lower_case>>(registry, "$rdf:lcase", 1);
  add_rdf_function<encode_for_uri>(registry, "$rdf:encode_for_uri", 1);
  add_rdf_function<hashed<Digest::Md5>>(registry, "$rdf:md5", 1);
  add_rdf_function<hashed<Digest::Sha1>>(registry, "$rdf:sha1", 1);
  add_rdf_function<hashed<Digest::Sha256>>(registry, "$rdf:sha256", 1);
  add_rdf_function<hashed<Digest::Sha384>>(registry, "$rdf:sha384", 1);
  add_rdf_function<hashed<Digest::Sha512>>(registry, "$rdf:sha512", 1);
  add_rdf_function<rest_from>(registry, "$rdf:substr", 2);
  add_rdf_function<part_from>(registry, "$rdf:substr", 3);
  add_rdf_function<occurs<Place::Start>>(registry, "$rdf:strstarts", 2, kTruth);
  add_rdf_function<occurs<Place::End>>(registry, "$rdf:strends", 2, kTruth);
  add_rdf_function<occurs<Place::Anywhere>>(registry, "$rdf:contains", 2, kTruth);
  add_rdf_function<beside<false>>(registry, "$rdf:strbefore", 2);
  add_rdf_function<beside<true>>(registry, "$rdf:strafter", 2);
  add_rdf_function<concatenate>(registry, "$rdf:concat", 2);
  add_rdf_function<language_matches>(registry, "$rdf:langmatches", 2, kTruth);
  add_rdf_function<matches>(registry, "$rdf:regex", 3, kTruth);
  add_rdf_function<with_matches_replaced>(registry, "$rdf:replace", 4);
}

}  // namespace weft
