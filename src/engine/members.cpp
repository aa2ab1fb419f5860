#include "engine/members.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "sources/fragments/fragment_server.hpp"
#include "sources/graph/mapped_member.hpp"
#include "sources/sparql/endpoint.hpp"
#include "types/iri.hpp"
#include "types/scalar_text.hpp"

namespace weft {
namespace {

/// No error shows a value, since it may be a secret.
void set_option(MemberEntry& entry, std::string_view option, const std::string& value) {
  const auto invalid = [&](std::string_view expected) {
    return error(ErrorKind::Usage, "the option {} of source \"{}\" takes {}", abbreviate(option), printable(entry.name),
                 expected);
  };
  const auto flag = [&] {
    bool is_set = true;
    if (!value.empty() && parse_boolean(value, is_set) != Fault::None) throw invalid("true or false");
    return is_set;
  };
  if (option == "static") {
    entry.options.is_static = flag();
  } else if (option == "needs-bindings") {
    entry.options.needs_bindings = flag();
  } else if (option == "token") {
    entry.address.credentials.token = value;
  } else if (option == "mappings") {
    entry.mappings = value;
  } else if (option == "max-rows") {
    int64_t rows = 0;
    if (parse_integer(value, rows) != Fault::None || rows < 1) throw invalid("a number of rows");
    entry.options.most_rows = rows;
  } else if (option == "service" || option.starts_with("prefix.")) {
    if (!is_absolute_iri(value)) throw invalid("an IRI");
    (option == "service" ? entry.options.service
                         : entry.options.prefixes[std::string(option.substr(option.find('.') + 1))]) = value;
  } else {
    throw error(ErrorKind::Usage, "source \"{}\" has an unknown option after its #", printable(entry.name))
        .hint("there are static, needs-bindings, token, max-rows, service, mappings and prefix.NAME");
  }
}

}  // namespace

MemberEntry MemberEntry::of(std::string name, Protocol protocol, std::string_view url) {
  const std::optional<Url> parts = Url::parse(url);
  if (!parts)
    throw error(ErrorKind::Usage, "the address of source \"{}\" is no http:// or https:// URL", printable(name));
  MemberEntry entry{std::move(name),
                    protocol,
                    {parts->text, {parts->origin, parts->user, parts->password}},
                    {.service = parts->text}};
  for (const std::string_view option : split(parts->fragment, "&")) {
    const auto [key, value] = cut_at(option, '=');
    if (!option.empty()) set_option(entry, key, percent_decoded(value));
  }
  return entry;
}

void MemberEntry::check() const {
  if (address.credentials.token.find_first_of("\r\n") != std::string::npos)
    throw error(ErrorKind::Usage, "the token of source \"{}\" has a line break", printable(name));
}

std::unique_ptr<Source> MemberEntry::make() && {
  check();
  std::unique_ptr<graph::Member> member =
      protocol == Protocol::Sparql
          ? std::make_unique<graph::Endpoint>(std::move(name), std::move(address), std::move(options))
          : graph::make_fragment_server(std::move(name), std::move(address), std::move(options),
                                        protocol == Protocol::BrTpf);
  return mappings.empty() ? std::move(member) : graph::with_vocabulary_mappings(std::move(member), mappings);
}

std::unique_ptr<Source> make_web_member(std::string name, std::string address) {
  using enum MemberEntry::Protocol;
  const MemberEntry::Protocol protocol =
      address.starts_with("sparql") ? Sparql : (address.starts_with("tpf") ? Tpf : BrTpf);
  address.erase(0, address.find('+') + 1);
  return MemberEntry::of(std::move(name), protocol, address).make();
}

}  // namespace weft
