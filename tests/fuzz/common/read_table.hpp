#pragma once

#include <cstdlib>

#include "catalog/file_table.hpp"
#include "catalog/row_filter.hpp"
#include "vector/value_text.hpp"

namespace weft::fuzz {

using Opener = std::shared_ptr<const FileTable> (*)(const FileSpec&);

/// Passes some of the rows and some of the pages, so that a scan skips the others.
class Thinning final : public RowFilter {
 public:
  Thinning() : RowFilter({ColumnId{}}) {}

  bool may_pass(std::span<const Bounds> bounds) const override {
    return !bounds[0].least || describe_value(*bounds[0].least).size() % 3 != 0;
  }
  SelectionPtr passing(Batch batch) const override {
    Selection rows;
    for (Row row = 0; row < batch.size; row += 3) rows.push_back(row);
    return share(std::move(rows));
  }
};

/// Prints each value, so that the sanitizers see every byte that a query could read.
inline void read_rows(const FileTable& table, const RowFilters& filters, CancelToken& cancel) {
  constexpr size_t kMostValues = 1 << 18;  // a few bytes can rightly stand for billions
  std::vector<Scan::Item> items;
  for (size_t i = 0; i < table.columns().size(); ++i) items.push_back({static_cast<ColumnId>(i), i});
  const ReadContext context{.stop = cancel, .warn = [](const std::string&) {}, .filters = filters};
  const std::unique_ptr<RowSource> rows = table.scan(items, context);
  const std::unique_ptr<Reader> reader = rows->reader();
  std::string text;
  size_t values = 0;
  for (Batch batch; values < kMostValues && reader->poll(batch) == Poll::Rows; batch = {}) {
    values += (batch.size + 1) * (items.size() + 1);
    for (const Vector& column : batch.columns) {
      if (column.size() != batch.size) std::abort();
      for (size_t i = 0; i < batch.size; ++i) {
        if (!column.is_null(i)) format_value(column.column(), column.row(i), text.erase());
      }
    }
  }
}

/// Reads the bytes as a query would read a file of them. Returns the error that refused them.
inline std::optional<Error> read_table(Opener open, std::string_view bytes, const FileOpener::Options& options = {}) {
  LocalSource source;
  CancelToken cancel;
  const auto fill = [&](int descriptor) { write_all(descriptor, bytes, "input"); };
  const FileSpec spec{.source = source,
                      .name = "input",
                      .file = std::make_shared<const InputFile>("input", fill),
                      .options = options,
                      .guessed_wrong = std::make_shared<std::atomic<bool>>(false),
                      .cancel = cancel,
                      .threads = 1};
  try {
    const std::shared_ptr<const FileTable> table = open(spec);
    table->row_count();
    if (!table->columns().empty()) {
      table->statistics(0);
      read_rows(*table, {std::make_shared<Thinning>()}, cancel);
    }
    read_rows(*table, {}, cancel);
    return std::nullopt;
  } catch (const Error& failure) {
    return failure;
  }
}

}  // namespace weft::fuzz
