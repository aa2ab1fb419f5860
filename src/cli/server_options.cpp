#include "cli/server_options.hpp"

#include <CLI/CLI.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "engine/setting.hpp"
#include "io/file.hpp"

namespace weft::cli {
namespace {

constexpr uint16_t kPostgresPort = 5454;
constexpr uint16_t kHttpPort = 8484;

void grant(std::string_view names, Permissions& granted) {
  for (const std::string_view name : split(names, ",")) {
    const auto* found = std::ranges::find(kPermissionNames, trim(name));
    if (found == kPermissionNames.end())
      throw Setting("--allow", name).invalid(join(kPermissionNames, " or ", std::identity()));
    granted.set(static_cast<size_t>(found - kPermissionNames.begin()));
  }
}

}  // namespace

ServerOptions::ServerOptions(CLI::App& app) : app_(app) {
  constexpr const char* kGroup = "For weft serve";
  CLI::Option* serve = app.add_flag("--serve", serves_, "Serve the sources, after running FILE or -c")->group(kGroup);
  const auto option = [&](const char* name, const char* type, const char* help, std::function<void(Setting)> take) {
    const auto take_all = [name, take = std::move(take)](const std::vector<std::string>& values) {
      for (const std::string& value : values) take({name, value});
    };
    app.add_option_function<std::vector<std::string>>(name, take_all, help)
        ->type_name(type)
        ->allow_extra_args(false)
        ->needs(serve)
        ->group(kGroup);
  };
  const auto port = [](Setting value) { return static_cast<uint16_t>(value.text() == "0" ? 0 : value.count(65535)); };
  server::Options& to = options_;
  option("--pg-port", "N", "For PostgreSQL's protocol; without either port, 5454",
         [&to, port](Setting value) { to.postgres_port = port(value); });
  option("--http-port", "N", "For the console, SPARQL and HTTP; without either port, 8484",
         [&to, port](Setting value) { to.http_port = port(value); });
  option("--host", "ADDRESS", "To listen on; by default 127.0.0.1, and any beyond loopback needs a password",
         [&](Setting value) { to.host = value.text(); });
  option("--password-file", "FILE", "Has the password, which is also the token; by default that of WEFT_PASSWORD",
         [&](Setting value) { password_file_ = value.text(); });
  option("--tls-cert", "FILE", "The certificate chain, in PEM; then only TLS is spoken",
         [&](Setting value) { to.certificate_file = value.text(); });
  option("--tls-key", "FILE", "Its private key; by default in the same file",
         [&](Setting value) { to.key_file = value.text(); });
  option("--allow", "WHAT", "Let clients use files, urls, native-queries, environment or write-files",
         [&](Setting value) { grant(value.text(), to.granted); });
  option("--allow-host", "NAME", "A further name under which HTTP clients reach the server",
         [&](Setting value) { to.host_names.push_back(lower_case(value.text())); });
  option("--allow-origin", "URL", "Let the pages of this origin call the server",
         [&](Setting value) { to.origins.push_back(lower_case(value.text())); });
  option("--max-clients", "N", "For each protocol; by default 256",
         [&](Setting value) { to.max_clients = value.count(10'000); });
  option("--max-queries", "N", "That run at once, while others wait; by default 16",
         [&](Setting value) { to.max_queries = value.count(10'000); });
  option("--max-message", "SIZE", "From a client; by default 32MiB",
         [&](Setting value) { to.max_message = value.bytes(); });
  option("--total-memory", "SIZE", "For all clients, of which --memory-limit is by default a quarter",
         [&](Setting value) { to.total_memory = value.bytes(); });
  option("--client-timeout", "TIME", "How long a client may keep the server waiting; by default 1min",
         [&](Setting value) { to.client_timeout = value.duration(); });
  option("--drain-time", "TIME", "How long queries may go on after SIGTERM; by default 30s",
         [&](Setting value) { to.drain_time = value.duration(); });
}

std::optional<server::Options> ServerOptions::finish() {
  if (!serves_) return std::nullopt;
  if (!options_.postgres_port && !options_.http_port) {
    options_.postgres_port = kPostgresPort;
    options_.http_port = kHttpPort;
  }
  if (!options_.key_file.empty() && !options_.uses_tls()) throw Error(ErrorKind::Usage, "--tls-key needs --tls-cert");
  if (options_.key_file.empty()) options_.key_file = options_.certificate_file;
  if (!password_file_.empty()) {
    const std::string text = read_all(password_file_);
    options_.password = text.substr(0, text.find_first_of("\r\n"));
    if (options_.password.empty()) throw error(ErrorKind::Usage, "{} has no password", printable(password_file_));
  } else if (const char* password = std::getenv("WEFT_PASSWORD")) {
    options_.password = password;
  }
  options_.logs_queries = app_.count("--quiet") == 0;
  return options_;
}

}  // namespace weft::cli
