#include "sources/mysql/address.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"
#include "types/scalar_text.hpp"

namespace weft::mysql {
namespace {

class UrlReader {
 public:
  explicit UrlReader(const std::string& source) : source_(source) {}

  Address read(std::string_view url) {
    url.remove_prefix(url.find("://") + 3);
    const std::string_view options = cut(url, '?');
    address_.database = text(cut(url, '/'));
    if (options.find('@') < options.find('=') || address_.database.value_or("").find('@') != std::string::npos)
      throw invalid("in a password, write @ as %40, / as %2F and ? as %3F");
    if (const size_t at = url.rfind('@'); at != std::string_view::npos) {
      std::string_view user = url.substr(0, at);
      if (user.find(':') != std::string_view::npos) address_.password = text(cut(user, ':')).value_or("");
      address_.user = text(user);
      url.remove_prefix(at + 1);
    }
    if (const size_t colon = url.rfind(':'); colon != std::string_view::npos && !url.ends_with(']')) {
      address_.port = number(url.substr(colon + 1), "the port");
      url = url.substr(0, colon);
    }
    address_.host = text(url.starts_with('[') && url.ends_with(']') ? url.substr(1, url.size() - 2) : url);
    for (std::string_view option : split(options, "&")) {
      const std::string value = text(cut(option, '=')).value_or("");
      if (!option.empty()) set(normalized(option), value);
    }
    return address_;
  }

 private:
  /// Takes what follows the first `mark` off the text.
  static std::string_view cut(std::string_view& text, char mark) {
    std::string_view rest;
    std::tie(text, rest) = cut_at(text, mark);
    return rest;
  }

  static std::string normalized(std::string_view word) {
    std::string name = lower_case(word);
    std::ranges::replace(name, '-', '_');
    return name;
  }

  std::optional<std::string> text(std::string_view encoded) const {
    std::string decoded;
    for (size_t i = 0; i < encoded.size(); ++i) {
      auto byte = static_cast<unsigned char>(encoded[i]);
      if (byte == '%') {
        const std::string_view digits = encoded.substr(i + 1, 2);
        if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr != digits.begin() + 2 || byte == 0)
          throw invalid("write a % as %25");
        i += 2;
      }
      decoded += static_cast<char>(byte);
    }
    return decoded.empty() ? std::nullopt : std::optional(decoded);
  }

  unsigned number(std::string_view digits, std::string_view what) const {
    int64_t value = 0;
    if (parse_integer(digits, value) != Fault::None || value < 1 || value > UINT16_MAX)
      throw invalid(fmt::format("{} is a number from 1 to {}", what, UINT16_MAX));
    return static_cast<unsigned>(value);
  }

  void set(const std::string& name, const std::string& value) {
    using Text = std::optional<std::string> Address::*;
    constexpr auto kTexts = std::to_array<std::pair<std::string_view, Text>>({{"user", &Address::user},
                                                                              {"password", &Address::password},
                                                                              {"socket", &Address::socket},
                                                                              {"ssl_ca", &Address::ssl_ca},
                                                                              {"ssl_cert", &Address::ssl_cert},
                                                                              {"ssl_key", &Address::ssl_key}});
    constexpr auto kModes = std::to_array<std::string_view>({"disabled", "preferred", "required", "verify_identity"});
    if (const auto* text = std::ranges::find(kTexts, name, &std::pair<std::string_view, Text>::first);
        text != kTexts.end()) {
      address_.*text->second = value;
    } else if (name == "connect_timeout") {
      address_.connect_timeout = number(value, name);
    } else if (name == "ssl_mode") {
      // The library cannot check a certificate without its name.
      const auto* mode =
          std::ranges::find(kModes, normalized(value) == "verify_ca" ? kModes.back() : normalized(value));
      if (mode == kModes.end()) throw invalid("ssl-mode is disabled, preferred, required or verify_identity");
      address_.tls = static_cast<Address::Tls>(mode - kModes.begin());
    } else {
      throw invalid("its options are socket, ssl-mode, ssl-ca, ssl-cert, ssl-key, connect_timeout, user and password");
    }
  }

  Error invalid(std::string hint) const {
    return error(ErrorKind::Usage, "the address of source \"{}\" is not a valid MySQL URL", source_)
        .hint(std::move(hint));
  }

  const std::string& source_;
  Address address_;
};

}  // namespace

Address Address::parse(const std::string& source, std::string_view url) { return UrlReader(source).read(url); }

}  // namespace weft::mysql
