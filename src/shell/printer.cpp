#include "shell/printer.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>

#include "base/passwords.hpp"
#include "formats/results/notation.hpp"
#include "shell/screen.hpp"
#include "shell/terminal.hpp"

namespace weft::shell {

std::unique_ptr<ResultWriter> make_fitted_writer(const Command& command, const Schema& schema, const Settings& settings,
                                                 const TableFit& fit) {
  if (command.explain || command.copy || settings.format != ResultFormat::Table) return nullptr;
  return command.notation == Notation::Algebra ? make_algebra_writer(fit, schema) : make_table_writer(schema, fit);
}

Error parquet_needs_copy() {
  return Error(ErrorKind::Usage, "a Parquet file holds one result").hint("write it with COPY (...) TO 'FILE.parquet'");
}

void Printer::redirect(const std::optional<std::string>& path) {
  constexpr mode_t kAsUmaskAllows = 0666;
  if (!path) return file_.reset();
  // Opening a pipe that nobody reads would wait, and Ctrl-C could not end that.
  const int number = open(path->c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NONBLOCK, kAsUmaskAllows);
  if (number < 0) throw error(ErrorKind::File, "cannot write {}: {}", printable(*path), std::strerror(errno));
  fcntl(number, F_SETFL, 0);
  file_ = std::make_unique<Descriptor>(number);
  path_ = *path;
}

bool Printer::is_on_terminal() const { return !file_ && isatty(STDOUT_FILENO) == 1; }

TableFit Printer::fit() const {
  if (!is_on_terminal()) return {.records = records};
  return {.width = fits_width ? std::optional(columns_of(STDOUT_FILENO)) : std::nullopt,
          .rows = max_rows,
          .records = records,
          .for_all_rows = "\\set max-rows off",
          .for_whole_rows = "\\x"};
}

void Printer::write(std::string_view text) {
  if (file_) return write_all(file_->number(), text, path_);
  if (!is_on_terminal()) return write_all(STDOUT_FILENO, text, "standard output");
  write_all(STDOUT_FILENO, without_controls(text), "standard output");
  if (!text.empty()) is_within_line_ = !text.ends_with('\n');
}

void Printer::write_table(std::string_view unit, const std::vector<std::string>& headings,
                          const std::vector<std::vector<std::string>>& rows) {
  Schema schema;
  std::vector<Column> columns;
  for (size_t i = 0; i < headings.size(); ++i) {
    schema.push_back({headings[i], TypeId::Text});
    Column& column = columns.emplace_back(TypeId::Text);
    for (const std::vector<std::string>& row : rows) column.push(column.store(row[i]));
  }
  TableFit room = fit();
  room.rows.reset();
  room.unit = unit;
  const std::unique_ptr<ResultWriter> writer = make_table_writer(std::move(schema), room);
  write(writer->append(writer->encode(Batch::of(std::move(columns), rows.size()))));
  write(writer->finish());
}

void Printer::tell(std::string_view message) {
  const char* lead = std::exchange(is_within_line_, false) ? "\n" : "";
  std::fputs(fmt::format("{}{}\n", lead, without_controls(without_passwords(message))).c_str(), stderr);
}

}  // namespace weft::shell
