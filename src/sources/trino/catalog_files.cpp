#include "sources/trino/catalog_files.hpp"

#include <filesystem>
#include <map>

#include "io/file.hpp"
#include "io/url.hpp"
#include "sources/sql/translate.hpp"
#include "sources/trino/connectors.hpp"

namespace weft::trino {
namespace {

constexpr std::string_view kFirstLine = "# Written by Weft, which replaces this file as long as it has this line.\n";

struct CatalogFile {
  std::string name;
  std::string text;
  std::vector<std::string> notes;  // for whoever installs it
};

bool is_plain(char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '-'; }

/// A properties file is in Latin-1, with the escapes of Java.
std::string escaped(std::string_view value) {
  std::string text;
  while (!value.empty()) {
    const int32_t code = take_code_point(value);
    if (code > ' ' && code < 0x7F && code != '\\') {
      text += static_cast<char>(code);
    } else if (code > 0xFFFF) {
      text += fmt::format("\\u{:04x}\\u{:04x}", 0xD7C0 + (code >> 10), 0xDC00 + (code & 0x3FF));
    } else {
      text += fmt::format("\\u{:04x}", code < 0 ? 0xFFFD : code);
    }
  }
  return text;
}

class FileWriter {
 public:
  FileWriter(Source& source, Connector connector, const Placeholders& placeholders)
      : source_(source), connector_(connector), placeholders_(placeholders) {}

  CatalogFile write() {
    const std::string catalog = catalog_for(source_);
    if (!std::ranges::all_of(catalog, is_plain))
      throw refusal("a catalog's name has only letters, digits, _ and -")
          .hint("give it one with trino_catalog=NAME in its URL");
    const std::string& address = source_.attachment().address;
    const std::optional<Url> url = Url::parse("http" + address.substr(address.find("://")));
    if (!url) throw refusal("its address has no host");
    std::tie(user_, password_) = std::tie(url->user, url->password);

    file_ = {catalog + ".properties", std::string(kFirstLine)};
    const std::string driver = connector_ == Connector::Postgres ? "postgresql" : mysql_driver();
    add("connector.name", driver);
    add("connection-url", with_references(jdbc_url(driver, url->text)));
    if (!user_.empty()) add("connection-user", with_references(user_));
    if (!password_.empty()) add("connection-password", password_reference(catalog));
    return file_;
  }

 private:
  void add(std::string_view name, std::string_view value) {
    file_.text += fmt::format("{}={}\n", name, escaped(value));
  }

  /// Each has a connector of its own, though Weft reads both as `mysql://`.
  std::string mysql_driver() {
    if (source_.attachment().address.starts_with("mariadb")) return "mariadb";
    try {
      CancelToken never;
      return static_cast<SqlSource&>(source_).product(never);
    } catch (const Error& failure) {
      file_.notes.push_back(fmt::format("{} is for MySQL, and not MariaDB, as Weft could not ask: {}", file_.name,
                                        placeholders_.hidden(failure.message())));
      return "mysql";
    }
  }

  /// To Trino, each database of a MySQL server is a schema of one catalog.
  std::string jdbc_url(std::string_view driver, std::string_view url) {
    url.remove_prefix(url.find("://"));
    const auto [place, query] = cut_at(url, '?');
    const std::string_view server = place.substr(0, place.find('/', 3));
    std::vector<HttpField> options;
    for (const std::string_view option : split(query, "&")) {
      const auto [name, value] = cut_at(option, '=');
      if (name.size() < option.size()) take(lower_case(name), percent_decoded(value), driver, options);
    }
    const std::string_view path = place.size() > server.size() ? place.substr(server.size()) : "/";
    return with_parameters(fmt::format("jdbc:{}{}{}", driver, server, connector_ == Connector::Postgres ? path : ""),
                           form_encoded(options));
  }

  void take(const std::string& name, const std::string& value, std::string_view driver,
            std::vector<HttpField>& options) {
    if (name == "user") {
      user_ = value;
    } else if (name == "password") {
      password_ = value;
    } else if (connector_ == Connector::Postgres && (name == "sslmode" || name == "sslrootcert" || name == "options")) {
      options.push_back({name, value});
    } else if (name == "ssl-mode" || name == "ssl_mode") {
      options.push_back({"sslMode", tls_mode(lower_case(value), driver)});
    } else {
      file_.notes.push_back(fmt::format("{} lacks the option {}", file_.name, abbreviate(name)));
    }
  }

  static std::string tls_mode(std::string mode, std::string_view driver) {
    std::ranges::replace(mode, '-', '_');
    if (driver == "mysql") return upper_case(mode);
    return mode.starts_with("verify") ? "verify-full" : (mode == "required" ? "trust" : "disable");
  }

  /// Trino has no way to write the start of a reference as text.
  std::string with_references(const std::string& value) {
    if (value.find("${") != std::string::npos) throw refusal("Trino would take the ${ in its address for a reference");
    std::string text = placeholders_.hidden(value);
    for (size_t at = text.find("${"); at != std::string::npos; at = text.find("${", at + 1)) {
      need_variable(text.substr(at + 2, text.find('}', at) - at - 2), "");
      text.insert(at + 2, "ENV:");
    }
    return text;
  }

  std::string password_reference(const std::string& catalog) {
    const std::string hidden = placeholders_.hidden(password_);
    const bool is_placeholder =
        password_.find('$') != 0 && hidden.starts_with("${") && hidden.find('}') == hidden.size() - 1;
    std::string name =
        is_placeholder ? hidden.substr(2, hidden.size() - 3) : "WEFT_" + upper_case(catalog) + "_PASSWORD";
    if (!is_placeholder) std::ranges::replace(name, '-', '_');
    need_variable(name, ", with the password");
    return fmt::format("${{ENV:{}}}", name);
  }

  void need_variable(const std::string& name, std::string_view content) {
    file_.notes.push_back(
        fmt::format("{} needs the environment variable {} on each node{}", file_.name, printable(name), content));
  }

  Error refusal(std::string_view reason) const {
    return error(ErrorKind::Usage, "no Trino catalog can be written for source \"{}\": {}", printable(source_.name()),
                 reason);
  }

  Source& source_;
  Connector connector_;
  const Placeholders& placeholders_;
  std::string user_;
  std::string password_;
  CatalogFile file_;
};

}  // namespace

void write_catalog_files(std::span<Source* const> sources, const Placeholders& placeholders, const std::string& folder,
                         const Tell& list, const Tell& warn) {
  std::error_code ignored;  // the writing tells what is wrong
  std::map<std::string, CatalogFile> files;
  for (Source* source : sources) {
    const std::optional<Connector> connector = connector_for(*source);
    if (!connector) continue;
    const CatalogFile file = FileWriter(*source, *connector, placeholders).write();
    const std::string path = std::filesystem::path(folder) / file.name;
    if (files.try_emplace(path, file).first->second.text != file.text)
      throw error(ErrorKind::Usage, "source \"{}\" has the Trino catalog of another database",
                  printable(source->name()));
    if (std::filesystem::exists(path, ignored) && !read_all(path).starts_with(kFirstLine))
      throw error(ErrorKind::File, "{} exists, and Weft has not written it", printable(path));
  }
  if (files.empty()) throw Error(ErrorKind::Usage, "no source is a PostgreSQL or MySQL database for a cluster to read");

  std::filesystem::create_directories(folder, ignored);
  for (const auto& [path, file] : files) {
    OutputFile output(path);
    output.write(file.text);
    output.commit();
    if (list) list(path + '\n');
    if (warn) std::ranges::for_each(file.notes, warn);
  }
}

}  // namespace weft::trino
