#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "catalog/local_source.hpp"

namespace weft {

/// Opens the files that a query names by path.
class FileOpener {
 public:
  using Options = std::map<std::string, std::string>;

  virtual ~FileOpener() = default;
  /// An empty `format` follows the file's ending.
  virtual std::shared_ptr<const Table> open_file(const std::string& path, std::string_view format,
                                                 const Options& options, CancelToken& cancel) = 0;
};

/// The attached sources, by name.
class Catalog {
 public:
  explicit Catalog(FileOpener& files) : files_(files) {}

  void attach(std::unique_ptr<Source> source);
  FileOpener& files() const { return files_; }

  LocalSource& local() { return local_; }
  /// The attached ones, and then the local one.
  std::vector<Source*> sources();

  /// `source.table`, `source.schema.table`, or either without the source where just one has such a table.
  /// It does not look among the local tables.
  std::shared_ptr<const Table> find_table(std::span<const Identifier> path, CancelToken& cancel);

 private:
  Error unknown_table(std::span<const Identifier> path, Source* named, CancelToken& cancel);

  FileOpener& files_;
  LocalSource local_;
  std::vector<std::unique_ptr<Source>> sources_;
};

}  // namespace weft
