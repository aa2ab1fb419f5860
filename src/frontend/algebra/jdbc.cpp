#include "frontend/algebra/jdbc.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace weft::algebra {
namespace {

using Options = std::map<std::string, std::string>;  // by names in small letters

Options options_in(std::string_view query) {
  Options options;
  for (const std::string_view option : split(query, "&")) {
    const auto [name, value] = cut_at(option, '=');
    if (!option.empty()) options[lower_case(name)] = percent_decoded(value);
  }
  return options;
}

// Only those that say where to connect, and how safely, carry over. The others tune the Java driver.

Options for_postgres(const Options& given) {
  Options options;
  for (const auto& [name, value] : given) {
    if (name == "ssl" && value != "false") options.emplace("sslmode", "verify-full");
    if (name.starts_with("ssl") && name != "ssl" && name != "sslfactory") options[name] = value;
    if (name == "connecttimeout") options["connect_timeout"] = value;
    if (name == "applicationname") options["application_name"] = value;
    if (name == "options") options["options"] += ' ' + value;
    if (name == "currentschema") options["options"] += " -csearch_path=" + value;
  }
  return options;
}

Options for_mysql(const Options& given) {
  const std::map<std::string, std::string> modes = {
      {"disable", "disabled"}, {"trust", "required"}, {"verify-ca", "verify_ca"}, {"verify-full", "verify_identity"}};
  Options options;
  for (const auto& [name, value] : given) {
    const std::string word = lower_case(value);
    if (name == "usessl") options.emplace("ssl-mode", word == "false" ? "disabled" : "required");
    if (name == "sslmode") options["ssl-mode"] = modes.contains(word) ? modes.at(word) : word;
    if (name == "verifyservercertificate" && word == "true") options["ssl-mode"] = "verify_ca";
    if (name == "serversslcert") options["ssl-ca"] = value;
    if (name == "localsocket") options["socket"] = value;
  }
  return options;
}

}  // namespace

std::string address_for_jdbc(std::string_view url, const std::string& user, const std::string& password) {
  const bool is_jdbc = take_prefix(url, "jdbc:");
  if (!is_jdbc && user.empty() && password.empty()) return std::string(url);
  const std::string driver = lower_case(url.substr(0, url.find(':')));
  url.remove_prefix(std::min(driver.size() + 1, url.size()));
  std::string_view place = url.substr(0, url.find('?'));
  if (driver == "sqlite") return (take_prefix(place, "file:"), "sqlite:" + std::string(place));
  if (driver != "postgresql" && driver != "mysql" && driver != "mariadb") {
    throw error(ErrorKind::Unsupported, "Weft has no driver for jdbc:{}", abbreviate(driver, 20))
        .hint("it has postgresql, mysql, mariadb and sqlite, and reaches others by url: \"odbc:...\"");
  }

  Options given = options_in(url.substr(std::min(place.size() + 1, url.size())));
  const std::string name = user.empty() ? given["user"] : user;
  const std::string secret = password.empty() ? given["password"] : password;
  std::string address = driver + "://";
  if (!name.empty() || !secret.empty())
    address += percent_encoded(name) + (secret.empty() ? "" : ':' + percent_encoded(secret)) + '@';
  address += take_prefix(place, "//") ? "" : "localhost/";
  if (const size_t at = place.substr(0, place.find('/')).rfind('@');
      at != std::string_view::npos && address.ends_with('@'))
    place.remove_prefix(at + 1);
  address += place;

  given.erase("user");
  given.erase("password");
  const Options options = !is_jdbc ? given : (driver == "postgresql" ? for_postgres(given) : for_mysql(given));
  return address + (options.empty() ? "" : "?") +
         join(options, "&", [](const auto& option) { return option.first + '=' + percent_encoded(option.second); });
}

}  // namespace weft::algebra
