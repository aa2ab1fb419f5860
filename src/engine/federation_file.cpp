#include "engine/federation_file.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/error.hpp"
#include "base/passwords.hpp"
#include "base/text.hpp"
#include "engine/members.hpp"
#include "engine/web_api_description.hpp"
#include "types/iri.hpp"

namespace weft {
namespace {

using Protocol = MemberEntry::Protocol;

constexpr std::string_view kNamespace = "http://w3id.org/hefquin/feddesc#";
constexpr std::string_view kFirstNamespace = "http://www.example.org/se/liu/ida/hefquin/fd#";

/// A protocol, or the class of interface that stood for one before there were protocols.
constexpr auto kProtocols =
    std::to_array<std::pair<std::string_view, Protocol>>({{"SPARQLProtocol", Protocol::Sparql},
                                                          {"SPARQLEndpointInterface", Protocol::Sparql},
                                                          {"brTPFProtocol", Protocol::BrTpf},
                                                          {"brTPFInterface", Protocol::BrTpf},
                                                          {"TPFProtocol", Protocol::Tpf},
                                                          {"TPFInterface", Protocol::Tpf},
                                                          {"GenericWebAPIProtocol", Protocol::WebApi},
                                                          {"RESTInterface", Protocol::WebApi}});

class FederationReader {
 public:
  explicit FederationReader(std::span<const std::string> paths) {
    for (const std::string& path : paths) {
      rdf::read_file(path, [&](rdf::Quad quad) {
        for (std::string* term : {&quad.predicate, &quad.object}) {
          if (std::string_view iri = Term(*term).text(); Term(*term).is_iri() && take_prefix(iri, kFirstNamespace))
            *term = iri_term(fd(iri));
        }
        files_.emplace(quad.subject, path);
        graph_.add(std::move(quad));
      });
    }
  }

  std::vector<std::unique_ptr<Source>> members() const {
    std::vector<std::string> nodes = graph_.subjects(fd("serviceURI"));
    for (const std::string& node : graph_.subjects(fd("interface"))) {
      if (graph_.object(node, fd("serviceURI")).empty()) nodes.push_back(node);
    }
    std::vector<std::unique_ptr<Source>> all;
    for (const std::string& node : nodes) {
      try {
        all.push_back(source_for(node));
      } catch (const Error& failure) {
        throw failure.showing("  " + printable(files_.at(node)));
      }
    }
    return all;
  }

 private:
  std::string title_of(const std::string& member) const {
    const std::string service = graph_.text(member, fd("serviceURI"));
    return service.empty() ? spelled(member) : '<' + printable(without_passwords(service)) + '>';
  }
  Error invalid(const std::string& member, std::string_view problem) const {
    return error(ErrorKind::Usage, "the member {} {}", title_of(member), problem);
  }

  std::unique_ptr<Source> source_for(const std::string& member) const {
    const std::vector<std::string> interfaces = graph_.objects(member, fd("interface"));
    if (interfaces.size() != 1) throw invalid(member, "needs exactly one fd:interface");
    const std::string& interface = interfaces[0];
    const std::optional<Protocol> protocol = protocol_of(interface);
    if (!protocol) {
      const std::string named = graph_.text(interface, fd("supportedProtocol"));
      throw invalid(member, fmt::format("has an interface that Weft does not support: <{}>",
                                        printable(named.empty() ? graph_.text(interface, rdf::kType) : named)))
          .hint("Weft reads SPARQL endpoints, TPF servers, brTPF servers and Web APIs");
    }
    if (protocol == Protocol::WebApi) return web_api_for(member, interface);
    const std::string address =
        graph_.text(interface, fd(protocol == Protocol::Sparql ? "endpointAddress" : "exampleFragmentAddress"));
    if (address.empty())
      throw invalid(
          member, protocol == Protocol::Sparql ? "needs an fd:endpointAddress" : "needs an fd:exampleFragmentAddress");

    return entry_for(member, *protocol, address).make();
  }

  std::unique_ptr<Source> web_api_for(const std::string& member, const std::string& interface) const {
    const auto in_its_name = [&](const auto& action) {
      try {
        return action();
      } catch (const Error& failure) {
        throw failure.reworded([&](std::string_view text) {
          return text == failure.message() ? fmt::format("the member {}: {}", title_of(member), text)
                                           : std::string(text);
        });
      }
    };
    const WebApiDescription api = in_its_name([&] { return WebApiDescription(graph_, member, interface); });
    const MemberEntry entry = entry_for(member, Protocol::WebApi, api.host());
    return in_its_name([&] { return api.make(entry); });
  }

  MemberEntry entry_for(const std::string& member, Protocol protocol, const std::string& address) const {
    const std::string service = graph_.text(member, fd("serviceURI"));
    MemberEntry entry = MemberEntry::of(
        without_passwords(service.empty() ? address.substr(0, address.find('#')) : service), protocol, address);
    if (!service.empty()) entry.options.service = service;
    const std::vector<std::string> around = nodes_around(member);
    entry.options.published = graph::Summary::of(graph_, around);
    if (const std::string mappings = graph_.text(member, fd("vocabularyMappingsFile")); !mappings.empty())
      entry.mappings = path_beside(files_.at(member), mappings);
    Credentials& credentials = entry.address.credentials;
    for (const auto& [property, secret] :
         {std::pair("usernameEnv", &credentials.user), std::pair("passwordEnv", &credentials.password),
          std::pair("tokenEnv", &credentials.token)}) {
      for (const std::string& node : around) {
        const std::string variable = graph_.text(node, fd(property));
        const char* value = std::getenv(variable.c_str());
        if (!value && !variable.empty())
          throw invalid(member,
                        fmt::format("needs the environment variable {}, which is not set", abbreviate(variable)));
        if (value) *secret = value;
      }
    }
    return entry;
  }

  std::optional<Protocol> protocol_of(const std::string& interface) const {
    for (const std::string& property : {fd("supportedProtocol"), std::string(rdf::kType)}) {
      for (const auto& [name, protocol] : kProtocols) {
        if (std::ranges::count(graph_.objects(interface, property), iri_term(fd(name))) > 0) return protocol;
      }
    }
    return std::nullopt;
  }

  /// The member and all that its description leads to, short of another member.
  std::vector<std::string> nodes_around(const std::string& member) const {
    std::vector<std::string> nodes = {member};
    std::set<std::string> seen = {member};
    for (size_t i = 0; i < nodes.size(); ++i) {
      for (std::string& next : graph_.neighbours(nodes[i])) {
        if (files_.contains(next) && graph_.object(next, fd("interface")).empty() && seen.insert(next).second)
          nodes.push_back(std::move(next));
      }
    }
    return nodes;
  }

  /// HeFQUIN starts a relative path at the working folder, so that comes second.
  static std::string path_beside(const std::string& description, const std::string& name) {
    if (const std::optional<std::string> path = path_of_file_iri(name)) return *path;
    const std::filesystem::path beside = std::filesystem::path(description).parent_path() / name;
    std::error_code ignored;
    return !std::filesystem::exists(beside, ignored) && std::filesystem::exists(name, ignored) ? name : beside.string();
  }

  rdf::Description graph_;
  std::map<std::string, std::string> files_;  // the first that describes each node
};

}  // namespace

std::string fd(std::string_view name) { return fmt::format("{}{}", kNamespace, name); }

void load_federation_files(std::span<const std::string> paths, Catalog& catalog) {
  std::vector<std::unique_ptr<Source>> members = FederationReader(paths).members();
  if (members.empty()) {
    throw error(ErrorKind::Usage, "{} describes no member", printable(join(paths, " with ")))
        .hint("a member has an fd:serviceURI and an fd:interface");
  }
  std::set<std::string> names;
  for (const std::unique_ptr<Source>& member : members) {
    catalog.check_unused(member->name());
    if (!names.insert(member->name()).second)
      throw error(ErrorKind::Usage, "two members have the name <{}>", printable(member->name()));
  }
  for (std::unique_ptr<Source>& member : members) catalog.attach(std::move(member));
}

}  // namespace weft
