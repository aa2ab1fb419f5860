#pragma once

#include <memory>

#include "base/function_ref.hpp"
#include "io/block_reader.hpp"
#include "types/json.hpp"

namespace weft::json {

/// The records of a JSON file: the elements of one array, or else values one after another, as in NDJSON.
class RecordFile {
 public:
  explicit RecordFile(std::shared_ptr<const InputFile> file);

  const InputFile& file() const { return *file_; }
  std::unique_ptr<BlockReader> blocks() const;
  /// Parses each record of a block. A record lives only during its call.
  void for_each(const Block& block, FunctionRef<void(const JsonNode&)> visit) const;

 private:
  size_t whole_records(std::string_view text) const;
  Error invalid(const Block& block, size_t offset, std::string_view reason) const;

  std::shared_ptr<const InputFile> file_;
  uint64_t start_;  // in an array, just after its bracket
  bool in_array_ = false;
};

}  // namespace weft::json
