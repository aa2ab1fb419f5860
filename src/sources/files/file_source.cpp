#include "sources/files/file_source.hpp"

#include <filesystem>

#include "sources/files/folder_tables.hpp"
#include "sources/files/set_table.hpp"

namespace weft::files {
namespace {

namespace fs = std::filesystem;

struct FileRequest : Request {
  const Scan* scan;
};

bool exists(const std::string& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

/// A local file may well be called `report[1].csv`.
bool is_search(const std::string& path) {
  return is_pattern(path) && !Url::parse(path) && (S3::is_path(path) || !exists(path));
}

/// What the table is called unless a query gives it a name.
std::string table_name(const std::string& path) {
  if (path == "-") return "standard input";
  std::error_code ignored;
  if (!is_search(path))
    return stem_of(fs::is_directory(path, ignored) ? path + (path.ends_with('/') ? "" : "/") : shown_path(path));
  const std::string base = base_of(path);
  return base.empty() ? "files" : stem_of(base);
}

}  // namespace

FileSource::FileSource(std::string name, std::string root) : NearbySource(std::move(name)), root_(std::move(root)) {
  if (root_.empty() || is_search(root_)) return;
  if (S3::is_path(root_)) {
    S3::check_path(root_);
    return;
  }
  std::error_code failure;
  const bool is_folder = !Url::parse(root_) && fs::is_directory(root_, failure);
  if (failure) throw error(ErrorKind::File, "cannot open {}: {}", printable(root_), failure.message());
  if (!is_folder && !format_of(shown_path(root_))) {
    throw unknown_format(shown_path(root_))
        .hint("attach a SQLite database as sqlite:PATH, or a .csv, .tsv, .json, .ndjson, .parquet or .xlsx file");
  }
}

/// The root is not checked again, so that a folder which has gone fails only the queries that read it.
std::unique_ptr<Source> FileSource::twin() {
  auto twin = std::make_unique<FileSource>(name(), "");
  twin->root_ = root_;
  return twin;
}

void FileSource::set_limits(const SourceLimits& limits) {
  limits_ = limits;
  s3_.reset();
  for (auto& [opening, opened] : opened_) opened.set.reset();
}

std::unique_ptr<Folders> FileSource::folders_of(const std::string& path, CancelToken& cancel) {
  if (!S3::is_path(path)) return std::make_unique<LocalFolders>();
  S3::check_path(path);
  if (!s3_) s3_ = std::make_shared<S3>(limits_.s3, limits_);
  return std::make_unique<S3Folders>(s3_, cancel);
}

std::optional<std::string> FileSource::root_folder(Folders& folders) const {
  if (is_search(root_) || Url::parse(root_)) return std::nullopt;
  const Entry root = folders.find(root_);
  return root.is_folder() ? std::optional(root.path) : std::nullopt;
}

/// A source that is one table answers to its own name too.
std::vector<std::string> FileSource::names_of_root() const { return {name(), table_name(root_)}; }

TablePtr FileSource::look_up(TablePath path, CancelToken& cancel) {
  if (root_.empty()) return nullptr;
  const std::unique_ptr<Folders> folders = folders_of(root_, cancel);
  const std::optional<std::string> folder = root_folder(*folders);
  // The last part of the path may name a sheet of the workbook that the rest names.
  const auto sheet_of = [&](const std::string& file) -> TablePtr {
    if (const Format* format = format_of(shown_path(file)); !format || !format->parts) return nullptr;
    const Opening opening{{file}, "", {}};
    const auto sheets = set_of(opening, opened_[opening], cancel)->parts(cancel);
    const std::string* sheet = path.back().find(sheets, std::identity());
    return sheet ? open_file(file, "", {{"sheet", *sheet}}, cancel) : nullptr;
  };
  if (folder) {
    if (const auto found = find_table_in(*folders, *folder, path, cancel)) return open_file(*found, "", {}, cancel);
    if (path.size() > 1) {
      const auto file = find_table_in(*folders, *folder, path.first(path.size() - 1), cancel);
      return file ? sheet_of(*file) : nullptr;
    }
    if (!is_one_table(*folders, *folder)) return nullptr;
  }
  if (path.size() > 1) return nullptr;
  if (TablePtr sheet = folder ? nullptr : sheet_of(root_)) return sheet;
  return path[0].matches(names_of_root(), std::identity()).empty() ? nullptr : open_file(root_, "", {}, cancel);
}

std::vector<std::string> FileSource::table_names(CancelToken& cancel) {
  if (root_.empty()) return {};
  const std::unique_ptr<Folders> folders = folders_of(root_, cancel);
  if (const std::optional<std::string> folder = root_folder(*folders)) {
    std::vector<std::string> names = tables_in(*folders, *folder);
    if (is_one_table(*folders, *folder)) names.insert(names.begin(), name());
    return names;
  }
  if (const Format* format = format_of(shown_path(root_)); !format || !format->parts) return names_of_root();
  const Opening opening{{root_}, "", {}};
  return set_of(opening, opened_[opening], cancel)->parts(cancel);
}

bool FileSource::find(const std::string& path, const Format* format, FoundFiles& found, CancelToken& cancel) {
  const std::unique_ptr<Folders> folders = folders_of(path, cancel);
  const bool is_stream = streams_.take_in(path);
  const Entry entry = is_stream || is_search(path) || Url::parse(path) ? Entry{path} : folders->find(path);
  const bool is_alone = !is_search(path) && (!entry.is_folder() || path.empty());
  FoundFiles more;
  if (is_alone) {
    more = {{{entry, folder_of(shown_path(path)).size()}}, format ? format : format_of(shown_path(path))};
    if (!more.format && !is_stream && !is_on_server(path)) InputFile{path};  // which tells if it is missing
    if (!more.format) throw unknown_format(is_stream ? "standard input" : shown_path(path));
  } else {
    more = is_search(path) ? find_by_pattern(*folders, path, format, cancel)
                           : find_in_folder(*folders, entry.path, format, cancel);
  }
  if (more.files.empty()) {
    throw(is_search(path) ? error(ErrorKind::File, "no file matches {}", printable(path))
                          : error(ErrorKind::File, "the folder {} has no data files", printable(path)))
        .hint(more.warning);
  }
  found.add(std::move(more));
  return is_alone;
}

std::shared_ptr<const FileSet> FileSource::set_of(const Opening& opening, const Opened& opened, CancelToken& cancel) {
  if (opened.set) return opened.set;
  const auto& [paths, format, options] = opening;
  FoundFiles found;
  bool is_named_alone = paths.size() == 1;
  for (const std::string& path : paths) is_named_alone &= find(path, format_named(format), found, cancel);
  const auto whole = [](const std::string& path) {
    return is_on_server(path) ? shown_path(path) : fs::absolute(path).lexically_normal().string();
  };
  return std::make_shared<FileSet>(FileSet::Spec{*this, table_name(paths[0]), join(paths, "\n", whole), options,
                                                 limits_, opened.guessed_wrong, cancel, s3_, streams_, is_named_alone},
                                   std::move(found));
}

TablePtr FileSource::open_files(const std::vector<std::string>& paths, std::string_view format, const Options& options,
                                CancelToken& cancel) {
  const Opening opening{paths, format, options};
  Opened& opened = opened_[opening];
  if (TablePtr table = opened.set ? opened.table.lock() : nullptr) return table;
  opened.set = set_of(opening, opened, cancel);
  const FileSet& set = *opened.set;
  TablePtr table;
  if (set.spec().is_named_alone && set.path_columns().empty() && !set.content(0, cancel)->is_remote()) {
    table = set.open(0, cancel);
  } else {
    const bool looks_at_all = *opened.guessed_wrong || set.is_quick_to_open();
    table = std::make_shared<SetTable>(opened.set,
                                       looks_at_all ? SetTable::Survey::AllFiles : SetTable::Survey::OneFile, cancel);
  }
  opened.table = table;
  return table;
}

TablePtr FileSource::with_text_columns(const Table& table, std::span<const size_t> columns, CancelToken& cancel) {
  for (const auto& [opening, opened] : opened_) {
    const TablePtr same = opened.set ? opened.table.lock() : nullptr;
    if (!same || same->identity() != table.identity() || !opened.set->format().is_csv()) continue;
    auto [paths, format, options] = opening;
    options["text_columns"] = join(columns, ",", [](size_t column) { return std::to_string(column + 1); });
    return open_files(paths, format, options, cancel);
  }
  return nullptr;
}

Translation FileSource::translate(const Plan& fragment, const ColumnSet& /*needed*/, ExprFactory& make) {
  const Scan* scan = fragment.as<Scan>();
  if (!scan) return {};
  return {make.arena().own(FileRequest{{this, scan->table->name(), false}, scan}), scan->props.outputs};
}

std::unique_ptr<RowSource> FileSource::open(const Request& request, const ReadContext& context) {
  const Scan& scan = *static_cast<const FileRequest&>(request).scan;
  return static_cast<const FileTable*>(scan.table)->scan(scan.columns, context);
}

}  // namespace weft::files
