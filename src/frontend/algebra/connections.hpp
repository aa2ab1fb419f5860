#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "base/placeholders.hpp"
#include "catalog/access.hpp"
#include "catalog/catalog.hpp"
#include "frontend/algebra/syntax.hpp"

namespace weft::algebra {

/// The sources that declarations stand for. Each is made when a query first reaches it, and then kept.
class Connections {
 public:
  using MakeSource = std::unique_ptr<Source> (*)(std::string name, std::string address);

  /// `origin` has those of catalogs, for all sessions. It is null in the first.
  Connections(MakeSource make_source, const Placeholders& placeholders, const Access& access, Connections* origin)
      : make_source_(make_source), placeholders_(placeholders), access_(access), origin_(origin) {}

  /// Checks the fields of a connection, without reading a placeholder.
  static void check(const Definition& connection);

  /// Whether it is one to access logs or to a GEDCOM file.
  static bool is_of_files(const Definition& connection);

  struct FileAddress {
    std::string path;
    std::string format;
    FileOpener::Options options;
  };
  /// Where a table of such a connection is.
  FileAddress file_of(const Definition& connection, const std::string& table, Span span) const;
  /// For a connection, or a source that has its own URL.
  Source& database(const Definition& declaration);
  Source& api(const Definition& declaration);
  /// A text of a declaration, with the values of its placeholders.
  std::string expanded(std::string_view text, const Definition& declaration) const {
    return placeholders_for(declaration).expand(text, declaration.name.text);
  }
  /// The same for a path, which starts at the declaration's file.
  std::string path(std::string_view text, const Definition& declaration) const;

  /// As `Catalog::set_limits`.
  void set_limits(const SourceLimits& limits, bool all);
  /// Any thread may ask.
  std::vector<Source*> sources() const;

 private:
  std::string address_of(const Definition& declaration) const;
  const Access& access_for(const Definition& declaration) const;
  const Placeholders& placeholders_for(const Definition& declaration) const;
  Source& kept(const Definition& declaration, const std::string& key, FunctionRef<std::unique_ptr<Source>()> make);

  MakeSource make_source_;
  const Placeholders& placeholders_;
  const Access& access_;
  Connections* origin_;
  SourceLimits limits_;
  mutable std::mutex mutex_;
  std::map<std::string, std::unique_ptr<Source>> sources_;
};

}  // namespace weft::algebra
