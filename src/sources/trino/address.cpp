#include "sources/trino/address.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "types/scalar_text.hpp"

namespace weft::trino {
namespace {

constexpr std::string_view kOptions = "its options are tls, ca-file, token and session.NAME";

class UrlReader {
 public:
  explicit UrlReader(const std::string& source) : source_(source) {}

  Address read(std::string_view text) {
    if (!take_prefix(text, "trino://")) throw invalid("it is written as trino://HOST:PORT");
    const std::optional<Url> url = Url::parse("http://" + std::string(text));
    const std::string_view rest = url ? std::string_view(url->text).substr(std::string_view("http://").size()) : "";
    const auto [place, options] = cut_at(rest, '?');
    if (!url || !url->fragment.empty() || place.find('@') != std::string::npos || options.find('@') < options.find('='))
      throw invalid("it needs a host; in a password, write / as %2F, ? as %3F and # as %23");

    std::vector<std::string_view> parts = split(place, "/");
    if (parts.back().empty()) parts.pop_back();
    if (parts.size() > 3) throw invalid("its path is /CATALOG/SCHEMA");
    parts.resize(3);
    address_.catalog = lower_case(percent_decoded(parts[1]));
    address_.schema = lower_case(percent_decoded(parts[2]));
    address_.user = url->user.empty() ? "weft" : url->user;
    for (const std::string_view option : split(options, "&")) {
      const auto [name, value] = cut_at(option, '=');
      if (!option.empty()) set(name, percent_decoded(value));
    }
    secure(parts[0], *url);
    return address_;
  }

 private:
  void set(std::string_view name, const std::string& value) {
    if (name == "tls") {
      if (parse_boolean(value, has_tls_.emplace()) != Fault::None) throw invalid("tls is true or false");
    } else if (name == "ca-file") {
      address_.credentials.authorities = value;
    } else if (name == "token") {
      address_.credentials.token = value;
    } else if (take_prefix(name, "session.") && is_header_name(name)) {
      address_.session.push_back(fmt::format("{}={}", name, percent_encoded(value)));
    } else {
      throw invalid(std::string(kOptions));
    }
  }

  /// Whatever only makes sense with TLS turns it on.
  void secure(std::string_view host, const Url& url) {
    Credentials& credentials = address_.credentials;
    const bool has_secret = !url.password.empty() || !credentials.token.empty();
    const bool has_tls = has_tls_.value_or(has_secret || !credentials.authorities.empty() || host.ends_with(":443"));
    if (has_secret && !has_tls) throw invalid("a password or a token is sent only over TLS");
    if (!url.password.empty()) std::tie(credentials.user, credentials.password) = std::tie(address_.user, url.password);
    const bool has_port = !host.ends_with(']') && host.find(':') != std::string_view::npos;
    credentials.origin = fmt::format("{}://{}{}", has_tls ? "https" : "http", lower_case(host),
                                     has_port ? "" : (has_tls ? ":443" : ":8080"));
  }

  Error invalid(std::string hint) const {
    return error(ErrorKind::Usage, "the address of source \"{}\" is not a valid Trino URL", printable(source_))
        .hint(std::move(hint));
  }

  const std::string& source_;
  Address address_;
  std::optional<bool> has_tls_;
};

}  // namespace

Address Address::parse(const std::string& source, std::string_view url) { return UrlReader(source).read(url); }

}  // namespace weft::trino
