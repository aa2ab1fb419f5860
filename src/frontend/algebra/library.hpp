#pragma once

#include <map>
#include <memory>
#include <set>

#include "catalog/access.hpp"
#include "frontend/algebra/syntax.hpp"

namespace weft::algebra {

/// With one kind of line end, and no byte order mark. Spans count in this.
std::string normalized(std::string_view text);

/// Scripts that have been read, and which of their names each can see. A copy shares what was read before.
///
/// Each file has a stretch of offsets of its own, beyond those of any query in another language. So a span tells its
/// file too, wherever an error is raised.
class Library {
 public:
  enum class Sort : uint8_t { Relation, Function, Connection };

  /// Reads a script and all that it imports. `path` is its name, and where its relative paths start.
  const File& add_script(std::string path, std::string_view text, const Access& access);
  /// A file, or the `.relix` files of a folder by name. Their names hide those of earlier catalogs.
  void add_catalog(const std::string& path);
  /// Keeps what a script defines and imports, as one more catalog. Its imports are read anew by whoever names them
  /// next.
  void add_definitions(std::string path, std::string_view text);
  /// A closed relation of a file, which hides a catalog's name. `format` and `heading` may be empty.
  void add_input(const std::string& name, std::string location, std::string format, std::string heading);

  /// What a name means within a file, or outside any if that is null. Functions that differ in arity share a name.
  std::vector<const Definition*> find(Sort sort, std::span<const Identifier> name, const File* within) const;
  /// An error if the name is one that the file cannot see.
  void refuse_hidden(Sort sort, const Identifier& name) const;
  std::vector<std::string> names(Sort sort, const File* within) const;
  /// The file and those that it imports, itself first.
  std::vector<const File*> files_of(const File& file) const;

  /// The offset at which the next file will start.
  uint32_t next_start() const { return next_start_; }
  /// Shows the error's place, if that is in one of these files.
  Error locate(const Error& failure) const;
  /// `file:line:column`.
  std::string place_of(Span span) const;
  /// Empty for a span in another language.
  std::string_view text_at(Span span) const;

 private:
  /// By their names in small letters.
  using Names = std::multimap<std::string, const Definition*>;

  struct Entry {
    std::shared_ptr<File> file;
    Names visible;
    Names exported;
    std::vector<const File*> imported;
    bool is_complete = false;
  };

  Entry& add_file(std::string path, std::string_view text);
  const Entry& load(const std::string& path, bool is_catalog, size_t depth);
  void link(Entry& entry, size_t depth, const Access& access = {});
  void declare(const Definition& definition, Names& names) const;
  const Entry* entry_at(uint32_t offset) const;

  std::map<uint32_t, Entry> entries_;       // by their starts
  std::map<std::string, uint32_t> starts_;  // by canonical paths
  Names inputs_;
  std::vector<const File*> catalogs_;
  uint32_t next_start_ = uint32_t{1} << 31U;
};

}  // namespace weft::algebra
