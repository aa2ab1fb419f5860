#pragma once

#include "formats/postgres/bytes.hpp"
#include "formats/postgres/messages.hpp"
#include "vector/batch.hpp"

// What a server of PostgreSQL's protocol sends. Each function appends whole messages.
namespace weft::postgres {

enum class ReplyType : char {
  Authentication = 'R',
  BackendKeyData = 'K',
  BindComplete = '2',
  CloseComplete = '3',
  CommandComplete = 'C',
  CopyData = 'd',
  CopyDone = 'c',
  CopyOutResponse = 'H',
  DataRow = 'D',
  EmptyQueryResponse = 'I',
  ErrorResponse = 'E',
  NegotiateProtocolVersion = 'v',
  NoData = 'n',
  NoticeResponse = 'N',
  ParameterDescription = 't',
  ParameterStatus = 'S',
  ParseComplete = '1',
  PortalSuspended = 's',
  ReadyForQuery = 'Z',
  RowDescription = 'T',
};

/// One message, which is whole once this is destroyed.
class Reply {
 public:
  Reply(ReplyType type, std::string& out) : out_(out), place_(begin_sized(out += static_cast<char>(type))) {}
  Reply(const Reply&) = delete;
  Reply& operator=(const Reply&) = delete;
  ~Reply() { end_sized(place_, true, out_); }

  template <class Integer>
  Reply& number(Integer value) {
    put(value, out_);
    return *this;
  }
  Reply& bytes(std::string_view bytes) {
    out_ += bytes;
    return *this;
  }
  /// It ends at a zero byte, so one within it is spelled out.
  Reply& string(std::string_view text);

 private:
  std::string& out_;
  size_t place_;
};

/// An error or a warning.
struct Report {
  std::string_view severity;
  std::string_view state;
  std::string_view message;
  std::string_view detail;
  std::string_view hint;
  size_t position = 0;  // of a character in the query, from 1
  std::string_view routine;
};

void put_report(const Report& report, std::string& out);

/// Throws unless such rows can be sent in these formats.
void check_sendable(const Schema& schema, const Formats& formats);
void put_row_description(const Schema& schema, const Formats& formats, std::string& out);
/// A row in the binary format of COPY is the same as in a `DataRow`.
void put_rows(const Batch& rows, const Formats& formats, ReplyType type, std::string& out);

}  // namespace weft::postgres
