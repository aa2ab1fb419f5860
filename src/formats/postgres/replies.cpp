#include "formats/postgres/replies.hpp"

#include "formats/postgres/binary_values.hpp"
#include "types/postgres_type.hpp"
#include "vector/value_text.hpp"

namespace weft::postgres {
namespace {

void put_text_field(const Column& column, size_t row, std::string& out) {
  if (column.is_null(row)) return put<int32_t>(-1, out);
  const size_t place = begin_sized(out);
  format_value(column, row, out);
  end_sized(place, false, out);
}

}  // namespace

Reply& Reply::string(std::string_view text) {
  for (const char c : text) c == '\0' ? out_ += "\\0" : out_ += c;
  out_ += '\0';
  return *this;
}

void put_report(const Report& report, std::string& out) {
  Reply reply(report.severity == "WARNING" ? ReplyType::NoticeResponse : ReplyType::ErrorResponse, out);
  const std::string position = report.position > 0 ? std::to_string(report.position) : "";
  for (const auto& [code, text] : {std::pair('S', report.severity),
                                   {'V', report.severity},
                                   {'C', report.state},
                                   {'M', report.message},
                                   {'D', report.detail},
                                   {'H', report.hint},
                                   {'P', position},
                                   {'R', report.routine}}) {
    if (!text.empty()) reply.number(code).string(text);
  }
  reply.number('\0');
}

void check_sendable(const Schema& schema, const Formats& formats) {
  if (schema.size() > INT16_MAX)
    throw error(ErrorKind::LimitExceeded, "a result can have at most {} columns, not {}", INT16_MAX, schema.size());
  if (!formats.fits(schema.size())) {
    throw error(ErrorKind::InvalidQuery, "{} formats are given for a result of {} columns", formats.given.size(),
                schema.size());
  }
}

void put_row_description(const Schema& schema, const Formats& formats, std::string& out) {
  check_sendable(schema, formats);
  Reply reply(ReplyType::RowDescription, out);
  reply.number(static_cast<int16_t>(schema.size()));
  for (size_t i = 0; i < schema.size(); ++i) {
    const PostgresColumnType type = postgres_type_of(schema[i].type);
    reply.string(schema[i].name).number<int32_t>(0).number<int16_t>(0);  // no table's column
    reply.number(type.oid).number(type.length).number(type.modifier).number<int16_t>(formats.is_binary(i) ? 1 : 0);
  }
}

void put_rows(const Batch& rows, const Formats& formats, ReplyType type, std::string& out) {
  const size_t start = out.size();
  for (size_t row = 0; row < rows.size; ++row) {
    const size_t before = out.size();
    Reply reply(type, out);
    reply.number(static_cast<int16_t>(rows.columns.size()));
    for (size_t i = 0; const Vector& values : rows.columns)
      (formats.is_binary(i++) ? put_binary_field : put_text_field)(values.column(), values.row(row), out);
    if (out.size() - before > INT32_MAX) throw Error(ErrorKind::LimitExceeded, "a row is longer than 2 GiB");
    if (row == 0) out.reserve(start + (std::min<size_t>(out.size() - start, 1024) * rows.size * 5 / 4));
  }
}

}  // namespace weft::postgres
