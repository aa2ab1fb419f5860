#pragma once

#include "engine/receiver.hpp"
#include "engine/settings.hpp"
#include "formats/results/table_writer.hpp"
#include "io/file.hpp"

namespace weft::shell {

/// For `Receiver::make_writer`. Null unless the result is to be a table.
std::unique_ptr<ResultWriter> make_fitted_writer(const Command& command, const Schema& schema, const Settings& settings,
                                                 const TableFit& fit);

/// The shell's output takes any number of results.
Error parquet_needs_copy();

/// Where the shell's results go, and how its tables look.
class Printer {
 public:
  /// These two limit only what goes to a terminal.
  std::optional<size_t> max_rows = 100;
  bool fits_width = true;
  TableFit::Records records = TableFit::Records::Never;

  /// To a file, which is emptied, or without one back to standard output.
  void redirect(const std::optional<std::string>& path);
  bool is_on_terminal() const;
  /// For the terminal as it is now.
  TableFit fit() const;

  void write(std::string_view text);
  /// All its rows, each of which is one `unit`.
  void write_table(std::string_view unit, const std::vector<std::string>& headings,
                   const std::vector<std::vector<std::string>>& rows);
  /// A line on standard error. One that a result has left unfinished is ended first.
  void tell(std::string_view message);

 private:
  std::string path_;
  std::unique_ptr<Descriptor> file_;
  bool is_within_line_ = false;
};

}  // namespace weft::shell
