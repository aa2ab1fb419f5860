#include "engine/sources.hpp"

#include <filesystem>

#include "base/passwords.hpp"
#include "engine/members.hpp"
#include "sources/files/file_source.hpp"
#include "sources/mongodb/mongodb_source.hpp"
#include "sources/mysql/mysql_source.hpp"
#include "sources/odbc/odbc_source.hpp"
#include "sources/postgres/postgres_source.hpp"
#include "sources/rdf/memory_graph.hpp"
#include "sources/sqlite/sqlite_source.hpp"
#include "sources/trino/trino_source.hpp"
#include "types/iri.hpp"

namespace weft {
namespace {

struct Kind {
  std::string_view prefix;
  std::unique_ptr<Source> (*make)(std::string name, std::string address);
};

std::unique_ptr<Source> make_file_source(std::string name, std::string address) {
  return std::make_unique<files::FileSource>(std::move(name), std::move(address));
}

constexpr auto kKinds = std::to_array<Kind>({
    {"postgresql://", postgres::make_source},
    {"postgres://", postgres::make_source},
    {"mysql://", mysql::make_source},
    {"mariadb://", mysql::make_source},
    {"mongodb://", mongodb::make_source},
    {"mongodb+srv://", mongodb::make_source},
    {"sqlite:", sqlite::make_source},
    {"trino://", trino::make_source},
    {"odbc:", odbc::make_source},
    {"s3://", make_file_source},
    {"sparql+http", make_web_member},
    {"tpf+http", make_web_member},
    {"brtpf+http", make_web_member},
});

/// Takes out the option that is meant for Weft alone.
Attachment attachment_of(std::string_view address) {
  std::optional<std::string> catalog;
  const auto is_catalog = [&](std::string_view parameter) {
    if (!take_prefix(parameter, "trino_catalog=")) return false;
    catalog = percent_decoded(parameter);
    return true;
  };
  const std::string rest = without_parameters(address, is_catalog);
  return {catalog ? rest : std::string(address), catalog};
}

}  // namespace

std::unique_ptr<Source> make_source(std::string name, std::string address) {
  if (name.empty() || address.empty()) throw error(ErrorKind::Usage, "a source needs a name and an address");
  for (const Kind& kind : kKinds) {
    if (!address.starts_with(kind.prefix)) continue;
    Attachment attachment = attachment_of(address);
    std::unique_ptr<Source> source = kind.make(std::move(name), attachment.address);
    source->set_attachment(std::move(attachment));
    return source;
  }
  if (Url::parse(address) && files::format_of(shown_address(address)))
    return make_file_source(std::move(name), std::move(address));
  // The rest of an address that is not a path may hold a password.
  const size_t scheme_end = address.find("://");
  const bool has_user = address.find('@', address.find(':')) != std::string::npos;
  std::error_code ignored;
  if (std::filesystem::exists(address, ignored) ||
      (scheme_end == std::string::npos && !has_user && without_passwords(address) == address)) {
    if (!rdf::syntax_of_file(address)) return make_file_source(std::move(name), std::move(address));
    auto member =
        std::make_unique<graph::MemoryGraph>(std::move(name), graph::MemberOptions{.service = file_iri(address)});
    member->add_file(std::move(address));
    return member;
  }
  throw error(ErrorKind::Unsupported, "source \"{}\" has an unknown kind of address{}", printable(name),
              scheme_end == std::string::npos ? "" : ", " + abbreviate(address.substr(0, scheme_end + 3)))
      .hint(
          "a source is postgresql://..., mysql://..., mongodb://..., trino://..., sqlite:PATH, odbc:..., "
          "sparql+https://..., tpf+https://..., s3://..., a data file or a folder");
}

}  // namespace weft
