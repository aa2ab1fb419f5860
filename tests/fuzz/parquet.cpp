// Any bytes are a table or get an error.

#include "common/fuzzing.hpp"
#include "common/read_table.hpp"
#include "formats/parquet/parquet_table.hpp"

void weft::fuzz::run(std::string_view input) { read_table(parquet::open_table, input); }
