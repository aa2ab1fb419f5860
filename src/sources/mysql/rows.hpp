#pragma once

#include "sources/mysql/connection.hpp"
#include "sources/sql/batch_builder.hpp"

namespace weft::mysql {

/// Decodes the rows of a request into batches.
class RowDecoder final : public Session::Receiver {
 public:
  RowDecoder(const SqlRequest& request, const ReadContext& context, BatchBuilder& batches)
      : request_(request), context_(context), batches_(batches) {}

  MYSQL_BIND* bind(std::span<const MYSQL_FIELD> fields) override;
  void take_row(MYSQL_STMT* statement) override;
  void pause() override { batches_.flush_if_stale(); }

 private:
  /// Where the library puts one field of a row.
  struct Slot {
    int64_t integer = 0;
    double real = 0;
    float single = 0;
    MYSQL_TIME time{};
    std::vector<char> bytes;
    unsigned long length = 0;
    my_bool is_null = 0;
    bool is_bits = false;
    bool has_warned = false;
  };

  bool store(MYSQL_STMT* statement, const SqlRequest::Output& output, Column& column, size_t row);
  bool store_instant(const SqlRequest::Output& output, Column& column, size_t row);
  std::string_view bytes_of(MYSQL_STMT* statement, size_t field);

  const SqlRequest& request_;
  const ReadContext& context_;
  BatchBuilder& batches_;
  std::vector<Slot> slots_;
  std::vector<MYSQL_BIND> binds_;
  std::vector<char> long_value_;
};

}  // namespace weft::mysql
