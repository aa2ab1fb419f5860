#include "frontend/sparql/federation.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/passwords.hpp"
#include "base/text.hpp"
#include "sources/sparql/endpoint.hpp"

namespace weft::sparql {

void Federation::add_file(std::string path, std::string graph) {
  if (data_.use_count() > 1) throw Error(ErrorKind::Usage, "RDF cannot be added while sessions share it");
  if (!data_) data_ = std::make_shared<graph::MemoryGraph>("data");
  data_->add_file(std::move(path), std::move(graph));
}

void Federation::set_limits(const SourceLimits& limits) {
  limits_ = limits;
  for (Source* guest : guests()) guest->set_limits(limits);
}

std::vector<graph::Member*> Federation::members() const {
  std::vector<graph::Member*> all;
  if (data_) all.push_back(data_.get());
  for (Source* source : catalog_.sources()) {
    if (auto* member = dynamic_cast<graph::Member*>(source)) all.push_back(member);
  }
  return all;
}

Prefixes Federation::prefixes() const {
  Prefixes all;
  std::set<std::string> disputed;
  for (const graph::Member* member : members()) {
    for (const auto& [prefix, iri] : member->options().prefixes) {
      if (all.emplace(prefix, iri).first->second != iri) disputed.insert(prefix);
    }
  }
  std::erase_if(all, [&](const auto& entry) { return disputed.contains(entry.first); });
  return all;
}

graph::Member* Federation::find_service(std::string_view name) const {
  const std::vector<graph::Member*> all = members();
  const auto found = std::ranges::find(
      all, name, [](const graph::Member* member) -> std::string_view { return member->options().service; });
  return found == all.end() ? nullptr : *found;
}

graph::Member& Federation::service(const std::string& name) {
  if (graph::Member* member = find_service(name)) return *member;
  access().require(Permission::Urls);
  if (name.find('#') != std::string::npos && !is_offline()) {
    throw error(ErrorKind::UnknownTable, "the service <{}> is no member, and with its # no address",
                abbreviate(without_passwords(name), 200))
        .hint("a service that an endpoint has built in goes within that endpoint's SERVICE");
  }
  // A plan that is only shown needs no address.
  const std::optional<Url> url =
      is_offline() ? Url::parse(name).value_or(Url{without_passwords(name)}) : Url::parse(name);
  if (!url) {
    std::vector<std::string> known;
    for (const graph::Member* member : members()) {
      if (!member->options().service.empty()) known.push_back(member->options().service);
    }
    throw error(ErrorKind::UnknownTable, "the service <{}> is neither a member nor an HTTP address",
                abbreviate(without_passwords(name), 200))
        .hint(suggest(name, known));
  }
  const std::lock_guard lock(mutex_);
  std::unique_ptr<graph::Member>& guest = guests_[name];
  if (!guest) {
    guest = std::make_unique<graph::Endpoint>(
        url->text, graph::WebAddress{url->text, {url->origin, url->user, url->password}}, graph::MemberOptions());
    guest->set_limits(limits_);
  }
  return *guest;
}

std::vector<Source*> Federation::guests() const {
  const std::lock_guard lock(mutex_);
  std::vector<Source*> all;
  for (const auto& [name, guest] : guests_) all.push_back(guest.get());
  return all;
}

}  // namespace weft::sparql
