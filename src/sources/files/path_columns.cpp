#include "sources/files/path_columns.hpp"

#include "types/number_guess.hpp"
#include "vector/value_text.hpp"

namespace weft::files {
namespace {

using Texts = std::vector<std::optional<std::string>>;

std::optional<std::string> take_option(FileOpener::Options& options, const std::string& name) {
  auto found = options.extract(name);
  return found ? std::optional(std::move(found.mapped())) : std::nullopt;
}

std::optional<bool> take_flag(FileOpener::Options& options, const std::string& name) {
  const std::optional<std::string> value = take_option(options, name);
  if (!value) return std::nullopt;
  if (equal_ignoring_case(*value, "true") || equal_ignoring_case(*value, "false")) return to_lower((*value)[0]) == 't';
  throw error(ErrorKind::InvalidValue, "the option {} takes true or false, not '{}'", name, abbreviate(*value));
}

std::string as_text(std::string text) { return is_text(text) ? text : printable(text); }

/// The names of the folders below where the search began, and of the partitions that it began in.
std::vector<std::string> folders_of(const FoundFile& file, bool takes_all) {
  const std::string path = shown_path(file.path);
  std::vector<std::string> names;
  for (std::string_view folder = folder_of(path); !folder.empty(); folder = folder_of(folder)) {
    if (!takes_all && folder.size() <= file.base && !is_partition(name_of(folder))) break;
    names.emplace_back(name_of(folder));
  }
  std::ranges::reverse(names);
  return names;
}

/// These are written with a leading zero so that they sort. For any other key, `007` is a text.
bool is_part_of_a_date(const std::string& key) {
  constexpr auto kKeys = std::to_array<std::string_view>({"month", "week", "day", "hour", "minute", "mm", "dd", "hh"});
  return std::ranges::count(kKeys, lower_case(key)) > 0;
}

/// Whether the text starts as the model does, in which a 0 stands for any digit.
bool starts_like(std::string_view text, std::string_view model) {
  return std::ranges::equal(text.substr(0, model.size()), model,
                            [](char c, char wanted) { return wanted == '0' ? is_digit(c) : c == wanted; });
}

Type type_of(const std::string& key, const Texts& texts) {
  NumberGuess numbers;
  bool are_booleans = true;
  bool are_instants = true;
  bool has_time = false;
  bool has_value = false;
  for (const std::optional<std::string>& each : texts) {
    if (!each || each->empty()) continue;
    const std::string_view text = *each;
    has_value = true;
    numbers.add(text.substr(text.size() == 2 && text[0] == '0' && is_part_of_a_date(key) ? 1 : 0));
    are_booleans &= equal_ignoring_case(text, "true") || equal_ignoring_case(text, "false");
    const bool is_timestamp = (starts_like(text, "0000-00-00 00:00:00") || starts_like(text, "0000-00-00T00:00:00")) &&
                              text.find_first_not_of(".0123456789", 19) == std::string_view::npos;
    are_instants &= is_timestamp || (starts_like(text, "0000-00-00") && text.size() == 10);
    has_time |= is_timestamp;
  }
  if (const std::optional<Type> number = numbers.type(); number && number->is_exact()) return *number;
  if (has_value && are_booleans) return TypeId::Boolean;
  if (has_value && are_instants) return has_time ? TypeId::Timestamp : TypeId::Date;
  return TypeId::Text;
}

/// As text, if any value does not fit the type.
ColumnPtr column_of(const Texts& texts, const Type& type) {
  Column column(type, texts.size());
  for (size_t row = 0; row < texts.size(); ++row) {
    if (!texts[row] || (texts[row]->empty() && type != TypeId::Text)) {
      column.set_null(row);
    } else if (type == TypeId::Text) {
      column.set_text(row, *texts[row]);
    } else if (parse_value(*texts[row], column, row) != Fault::None) {
      return column_of(texts, TypeId::Text);
    }
  }
  return share(std::move(column));
}

std::vector<PathColumn> partitions(std::span<const FoundFile> files, bool takes_all, bool is_typed) {
  std::vector<PathColumn> columns;
  std::vector<Texts> texts;
  for (size_t file = 0; file < files.size(); ++file) {
    for (const std::string& folder : folders_of(files[file], takes_all)) {
      if (!is_partition(folder)) continue;
      const std::string key = as_text(percent_decoded(folder.substr(0, folder.find('='))));
      const std::string value = folder.substr(folder.find('=') + 1);
      const auto has_key = [&](const PathColumn& column) { return equal_ignoring_case(column.name, key); };
      const auto index = static_cast<size_t>(std::ranges::find_if(columns, has_key) - columns.begin());
      if (index == columns.size()) {
        columns.push_back({key, nullptr, std::vector<bool>(files.size())});
        texts.emplace_back(files.size());
      }
      columns[index].is_told[file] = true;
      const bool is_null = value == "__HIVE_DEFAULT_PARTITION__" || value == "NULL";
      texts[index][file] = is_null ? std::nullopt : std::optional(as_text(percent_decoded(value)));
    }
  }
  for (size_t i = 0; i < columns.size(); ++i)
    columns[i].values = column_of(texts[i], is_typed ? type_of(columns[i].name, texts[i]) : TypeId::Text);
  return columns;
}

}  // namespace

ColumnPtr PathColumn::value_for(size_t file) const { return share(Column::gather(values, consecutive_rows(file, 1))); }

bool is_partition(std::string_view name) { return name.find('=') != std::string_view::npos && !name.starts_with('='); }

std::vector<PathColumn> path_columns(std::span<const FoundFile> files, bool is_named_alone,
                                     FileOpener::Options& options) {
  if (take_flag(options, "union_by_name") == false)
    throw Error(ErrorKind::Unsupported, "the columns of several files are always matched by name");
  const std::optional<bool> is_hive = take_flag(options, "hive_partitioning");
  const bool is_typed = take_flag(options, "hive_types_autocast").value_or(true);
  std::vector<PathColumn> columns;
  if (is_hive.value_or(!is_named_alone)) columns = partitions(files, is_hive.has_value(), is_typed);

  const std::string name = take_option(options, "filename").value_or("false");
  if (name.empty() || equal_ignoring_case(name, "false")) return columns;
  Texts paths;
  for (const FoundFile& file : files) paths.emplace_back(as_text(shown_path(file.path)));
  columns.push_back({equal_ignoring_case(name, "true") ? "filename" : name, column_of(paths, TypeId::Text),
                     std::vector<bool>(files.size(), true), false});
  return columns;
}

}  // namespace weft::files
