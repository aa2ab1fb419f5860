#include "server/postgres/writers.hpp"

#include <algorithm>
#include <utility>

#include "formats/postgres/replies.hpp"

namespace weft::postgres {
namespace {

class RowWriter : public ResultWriter {
 public:
  RowWriter(Formats formats, ReplyType type, std::string start)
      : formats_(std::move(formats)), type_(type), start_(std::move(start)) {}

  std::string encode(const Batch& batch) const override {
    std::string out;
    put_rows(batch, formats_, type_, out);
    return out;
  }
  std::string append(std::string encoded) override { return std::move(encoded.insert(0, take_start())); }
  std::string finish() override { return take_start(); }

 protected:
  std::string take_start() { return std::exchange(start_, {}); }

 private:
  Formats formats_;
  ReplyType type_;
  std::string start_;
};

class BinaryCopyWriter final : public RowWriter {
 public:
  /// A signature, no flags and no extensions.
  static constexpr std::string_view kHeader{"PGCOPY\n\xFF\r\n\0\0\0\0\0\0\0\0\0", 19};

  BinaryCopyWriter() : RowWriter({{true}}, ReplyType::CopyData, std::string(kHeader)) {}

  /// The header goes into the first message, as PostgreSQL sends it.
  std::string append(std::string encoded) override {
    const std::string header = encoded.empty() ? "" : take_start();
    if (header.empty()) return encoded;
    const auto size = ByteReader(std::string_view(encoded).substr(1)).take<uint32_t>();
    put_at(static_cast<uint32_t>(size + header.size()), &encoded[1]);
    return std::move(encoded.insert(1 + sizeof size, header));
  }

  std::string finish() override {
    std::string out;
    Reply(ReplyType::CopyData, out).bytes(take_start()).number<int16_t>(-1);
    return out;
  }
};

}  // namespace

std::unique_ptr<ResultWriter> make_row_writer(const Schema& schema, Formats formats, bool describes) {
  std::string description;
  describes ? put_row_description(schema, formats, description) : check_sendable(schema, formats);
  return std::make_unique<RowWriter>(std::move(formats), ReplyType::DataRow, std::move(description));
}

std::unique_ptr<ResultWriter> CopyOut::make_writer() const {
  return format_ == ResultFormat::Binary ? std::make_unique<BinaryCopyWriter>() : nullptr;
}

size_t CopyOut::first_row_size(std::string_view bytes) const {
  if (format_ == ResultFormat::Parquet) return std::min<size_t>(bytes.size(), 1 << 20);
  const bool has_quotes = format_ == ResultFormat::Csv || format_ == ResultFormat::Tsv;
  size_t size = 0;
  for (bool is_quoted = false; size == 0 || (is_quoted && size < bytes.size());) {
    const std::string_view line = bytes.substr(size, std::min(bytes.find('\n', size), bytes.size() - 1) + 1 - size);
    is_quoted ^= has_quotes && std::ranges::count(line, '"') % 2 == 1;
    size += line.size();
  }
  return size;
}

void CopyOut::put(std::string_view bytes, std::string& out) {
  if (!std::exchange(has_started_, true)) {
    const bool is_binary = format_ == ResultFormat::Binary || format_ == ResultFormat::Parquet;
    Reply reply(ReplyType::CopyOutResponse, out);
    reply.number<int8_t>(is_binary ? 1 : 0).number(static_cast<int16_t>(columns_));
    for (size_t i = 0; i < columns_; ++i) reply.number<int16_t>(is_binary ? 1 : 0);
  }
  if (format_ == ResultFormat::Binary) out += std::exchange(bytes, {});
  while (!bytes.empty()) {
    const size_t size = first_row_size(bytes);
    Reply(ReplyType::CopyData, out).bytes(bytes.substr(0, size));
    bytes.remove_prefix(size);
  }
}

void CopyOut::finish(std::string& out) {
  put("", out);
  Reply(ReplyType::CopyDone, out).bytes("");
}

}  // namespace weft::postgres
