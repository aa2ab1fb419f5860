#include "sources/files/file_formats.hpp"

#include "formats/access_log/log_table.hpp"
#include "formats/csv/csv_table.hpp"
#include "formats/gedcom/gedcom_table.hpp"
#include "formats/json/json_table.hpp"
#include "formats/parquet/parquet_table.hpp"
#include "formats/xlsx/xlsx_table.hpp"
#include "io/compression.hpp"
#include "sources/files/folders.hpp"

namespace weft::files {
namespace {

using enum Format::Access;

constexpr auto kFormats = std::to_array<Format>({
    {"csv", csv::open_table, Text},
    {"tsv", csv::open_table, Text},
    {"json", json::open_table, Text},
    {"ndjson", json::open_table, Text},
    {"jsonl", json::open_table, Text},
    {"parquet", parquet::open_table, InParts},
    {"xlsx", xlsx::open_table, Whole, xlsx::sheet_names},
    {"xlsm", xlsx::open_table, Whole, xlsx::sheet_names},
});

/// No ending stands for these: a folder of data often has logs of other kinds in it.
constexpr auto kFormatsByName = std::to_array<Format>({
    {"log", access_log::open_table, Text},
    {"gedcom", gedcom::open_table, Text},
});

const Format* find_in(std::span<const Format> formats, std::string_view ending) {
  const auto found = std::ranges::find(formats, ending, &Format::ending);
  return found == formats.end() ? nullptr : &*found;
}

/// Takes the endings off a name, and gives the one before that of any compression, in small letters.
std::string take_endings(std::string_view& name) {
  name = without_compression_ending(name);
  const size_t dot = name.rfind('.');
  if (dot == std::string_view::npos || dot == 0) return "";
  return lower_case(std::exchange(name, name.substr(0, dot)).substr(dot + 1));
}

}  // namespace

bool Format::is_csv() const { return open == csv::open_table; }
bool Format::is_json() const { return open == json::open_table; }

const Format* format_named(std::string_view ending) {
  const Format* found = find_in(kFormats, ending);
  return found ? found : find_in(kFormatsByName, ending);
}

const Format* format_of(std::string_view path) {
  std::string_view name = name_of(path);
  return find_in(kFormats, take_endings(name));
}

bool has_compressed_ending(std::string_view path) { return without_compression_ending(path) != path; }

std::string stem_of(std::string_view path) {
  std::string_view name = name_of(path);
  if (!path.ends_with('/') || format_of(path)) take_endings(name);
  return std::string(name);
}

Error unknown_format(std::string_view path) {
  return error(ErrorKind::File, "the ending of {} does not tell its format", printable(path))
      .hint(fmt::format("known endings are {}; read_csv('...'), read_json('...') and the like read any other",
                        join(kFormats, ", ", [](const Format& format) { return fmt::format(".{}", format.ending); })));
}

}  // namespace weft::files
