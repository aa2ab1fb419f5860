#pragma once

#include <map>
#include <tuple>

#include "sources/files/file_set.hpp"

namespace weft::files {

/// Data files, here or on a server: one, a folder of them, or those that a query names by path.
class FileSource final : public NearbySource, public FileOpener {
 public:
  /// `root` is a file, a folder or a pattern. If it is empty, the source has no tables by name.
  FileSource(std::string name, std::string root);

  const std::string& root() const { return root_; }

  std::unique_ptr<Source> twin() override;
  /// Until it is called again, a folder is searched and a file fetched only once, however often a statement starts
  /// over.
  void set_limits(const SourceLimits& limits) override;
  TablePtr look_up(TablePath path, CancelToken& cancel) override;
  std::vector<std::string> table_names(CancelToken& cancel) override;
  TablePtr with_text_columns(const Table& table, std::span<const size_t> columns, CancelToken& cancel) override;
  Translation translate(const Plan& fragment, const ColumnSet& needed, ExprFactory& make) override;
  std::unique_ptr<RowSource> open(const Request& request, const ReadContext& context) override;

  TablePtr open_files(const std::vector<std::string>& paths, std::string_view format, const Options& options,
                      CancelToken& cancel) override;

 private:
  using Opening = std::tuple<std::vector<std::string>, std::string, Options>;  // paths, a format, and options

  struct Opened {
    std::shared_ptr<const FileSet> set;
    std::weak_ptr<const Table> table;  // so a query that names a file twice opens it once
    std::shared_ptr<std::atomic<bool>> guessed_wrong = std::make_shared<std::atomic<bool>>(false);
  };

  std::unique_ptr<Folders> folders_of(const std::string& path, CancelToken& cancel);
  /// Adds the files that a path names. Returns whether it is just the one file.
  bool find(const std::string& path, const Format* format, FoundFiles& found, CancelToken& cancel);
  std::shared_ptr<const FileSet> set_of(const Opening& opening, const Opened& opened, CancelToken& cancel);
  /// The root as a folder of tables, if it is one.
  std::optional<std::string> root_folder(Folders& folders) const;
  std::vector<std::string> names_of_root() const;

  std::string root_;
  SourceLimits limits_;
  std::shared_ptr<const S3> s3_;  // once a path needs it
  Streams streams_;
  std::map<Opening, Opened> opened_;
};

}  // namespace weft::files
