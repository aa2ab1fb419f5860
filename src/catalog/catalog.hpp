#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "catalog/access.hpp"
#include "catalog/local_source.hpp"
#include "catalog/sharded_table.hpp"

namespace weft {

/// Opens the files that a query names by path.
class FileOpener {
 public:
  using Options = std::map<std::string, std::string>;

  virtual ~FileOpener() = default;
  /// One table of all that the paths name: files, folders or patterns. An empty `format` follows the files' endings.
  virtual std::shared_ptr<const Table> open_files(const std::vector<std::string>& paths, std::string_view format,
                                                  const Options& options, CancelToken& cancel) = 0;
  std::shared_ptr<const Table> open_file(const std::string& path, std::string_view format, const Options& options,
                                         CancelToken& cancel) {
    return open_files({path}, format, options, cancel);
  }
};

/// The attached sources, by name.
class Catalog {
 public:
  explicit Catalog(FileOpener& files) : files_(files) {}

  /// Starts with all that another session has, which must outlive this one.
  void inherit(const Catalog& origin);
  void attach(std::unique_ptr<Source> source);
  /// Throws if a source has this name.
  void check_unused(const std::string& name) const;
  /// Its name then hides those of the sources' tables.
  void declare(Layout layout);
  const std::vector<Layout>& layouts() const { return layouts_; }
  FileOpener& files() const { return files_; }

  Access& access() { return access_; }

  LocalSource& local() { return local_; }
  /// The attached ones, and then the local one.
  std::vector<Source*> sources();

  /// Those that are only its own, or with `all` also those that other sessions may use at once.
  void set_limits(const SourceLimits& limits, bool all);

  /// An attached one.
  Source& source_named(const Identifier& name) const;

  /// A path is `source.table`, `source.schema.table`, or either without the source where just one has such a table.
  /// A sharded table is `name` or `public.name`. Each source is asked once, and all at the same time. Null where there
  /// is no such table. It does not look among the local tables.
  std::vector<TablePtr> find_tables(std::span<const TablePath> paths, CancelToken& cancel);
  Error unknown_table(TablePath path, CancelToken& cancel);

 private:
  /// The one that the path starts with, or null.
  Source* source_of(TablePath path) const;
  const Layout* layout_of(TablePath path) const;
  /// A table to look for. An empty path stands for none.
  struct Wanted {
    std::vector<Identifier> path;
    bool with_statistics = true;
  };
  std::vector<TablePtr> ask_sources(std::span<const Wanted> wanted, CancelToken& cancel);
  /// Empty for a shard that is a file.
  std::vector<Identifier> path_of(const Layout::Shard& shard, Span span) const;

  FileOpener& files_;
  LocalSource local_;
  Access access_;
  std::vector<Source*> sources_;
  std::vector<std::unique_ptr<Source>> attached_;  // here, and not inherited
  std::vector<std::unique_ptr<Source>> twins_;
  std::vector<Layout> layouts_;
};

}  // namespace weft
