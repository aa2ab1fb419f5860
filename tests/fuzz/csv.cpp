// Any bytes are a table or get an error. The first byte picks the options.

#include "common/fuzzing.hpp"
#include "common/read_table.hpp"
#include "formats/csv/csv_table.hpp"

void weft::fuzz::run(std::string_view input) {
  static const std::vector<FileOpener::Options> kOptions = {
      {},
      {{"header", "false"}},
      {{"delimiter", ";"}, {"decimal_mark", ","}},
      {{"skip", "1"}, {"date_order", "dmy"}},
      {{"null_word", "NA"}, {"types", "all"}},
  };
  const FileOpener::Options& options = take_choice(input, kOptions);
  const std::optional<Error> failure = read_table(csv::open_table, input, options);
  // A value that does not fit the type that was found for it shows that guessing and decoding disagree.
  if (failure && failure->message().find(" was taken to be ") != std::string::npos) std::abort();
}
