#include "sources/files/folders.hpp"

#include <algorithm>
#include <filesystem>

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/url.hpp"

namespace weft::files {
namespace {

namespace fs = std::filesystem;

/// Whether following the link would go round in a circle.
bool leads_back(const fs::path& link) {
  std::error_code ignored;
  for (fs::path folder = fs::absolute(link, ignored); folder.has_relative_path();) {
    folder = folder.parent_path();
    if (fs::equivalent(folder, link, ignored)) return true;
  }
  return false;
}

}  // namespace

std::string_view name_of(std::string_view path) {
  const std::string_view name = path.substr(folder_of(path).size());
  return name.substr(0, name.find('/'));
}

std::string_view folder_of(std::string_view path) {
  if (path.ends_with('/')) path.remove_suffix(1);
  return path.substr(0, path.rfind('/') + 1);
}

std::string shown_path(const std::string& path) { return Url::parse(path) ? shown_address(path) : path; }

std::vector<Entry> Folders::list(const std::string& folder, std::string_view start, Depth depth) {
  const auto known = known_.find(folder);
  std::vector<Entry> entries = known == known_.end() ? read(folder, start, depth) : known->second;
  std::erase_if(entries, [&](const Entry& entry) { return !name_of(entry.path).starts_with(start); });
  std::ranges::sort(entries, {}, &Entry::path);
  return entries;
}

Entry LocalFolders::find(const std::string& path) {
  std::error_code ignored;
  return {!path.ends_with('/') && fs::is_directory(path, ignored) ? path + '/' : path};
}

std::string LocalFolders::absolute(const std::string& folder) const {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(folder + '.', ignored), ignored) / "";
}

std::vector<Entry> LocalFolders::read(const std::string& folder, std::string_view /*start*/, Depth /*depth*/) {
  std::vector<Entry> entries;
  std::error_code failure;
  for (fs::directory_iterator each(folder + '.', failure); !failure && each != fs::directory_iterator();
       each.increment(failure)) {
    std::error_code ignored;
    const std::string path = folder + each->path().filename().string();
    const bool is_folder = each->is_directory(ignored);
    if (!is_folder || !each->is_symlink(ignored) || !leads_back(path))
      entries.push_back({is_folder ? path + '/' : path});
  }
  if (failure && failure != std::errc::no_such_file_or_directory)
    throw error(ErrorKind::File, "cannot read the folder {}: {}", printable(folder), failure.message());
  remember(folder, entries);
  return entries;
}

}  // namespace weft::files
