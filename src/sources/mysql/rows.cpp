#include "sources/mysql/rows.hpp"

#include <cmath>
#include <utility>

#include "vector/value_text.hpp"

namespace weft::mysql {
namespace {

bool store_whole(Int128 value, Column& column, size_t row) {
  const Type& type = column.type();
  if (type == TypeId::Boolean) {
    column.values<bool>()[row] = value != 0;
  } else if (type.is_integer()) {
    column.values<int64_t>()[row] = static_cast<int64_t>(value);
    return value <= INT64_MAX && fits(static_cast<int64_t>(value), type.id());
  } else if (type.is_float()) {
    column.values<double>()[row] = static_cast<double>(value);
  } else {
    return type.is_exact() && store_number({value}, column, row) == Fault::None;
  }
  return true;
}

int64_t micros_of(const MYSQL_TIME& time) {
  return (time.hour * kMicrosPerHour) + (time.minute * kMicrosPerMinute) + (time.second * kMicrosPerSecond) +
         static_cast<int64_t>(time.second_part);
}

}  // namespace

MYSQL_BIND* RowDecoder::bind(std::span<const MYSQL_FIELD> fields) {
  constexpr size_t kUsualBytes = 1024;
  if (std::ranges::any_of(request_.outputs,
                          [&](const SqlRequest::Output& output) { return output.field >= fields.size(); }))
    throw request_.too_few_fields();
  slots_.assign(fields.size(), {});
  binds_.assign(fields.size(), {});
  for (size_t i = 0; i < fields.size(); ++i) {
    Slot& slot = slots_[i];
    MYSQL_BIND& bind = binds_[i];
    const auto use = [&](enum_field_types type, void* buffer) {
      bind.buffer_type = type;
      bind.buffer = buffer;
    };
    bind.length = &slot.length;
    bind.is_null = &slot.is_null;
    bind.is_unsigned = (fields[i].flags & UNSIGNED_FLAG) != 0 ? 1 : 0;
    switch (fields[i].type) {
      case MYSQL_TYPE_TINY:
      case MYSQL_TYPE_SHORT:
      case MYSQL_TYPE_INT24:
      case MYSQL_TYPE_LONG:
      case MYSQL_TYPE_LONGLONG:
      case MYSQL_TYPE_YEAR: use(MYSQL_TYPE_LONGLONG, &slot.integer); break;
      case MYSQL_TYPE_FLOAT: use(MYSQL_TYPE_FLOAT, &slot.single); break;
      case MYSQL_TYPE_DOUBLE: use(MYSQL_TYPE_DOUBLE, &slot.real); break;
      case MYSQL_TYPE_DATE:
      case MYSQL_TYPE_DATETIME:
      case MYSQL_TYPE_TIMESTAMP: use(MYSQL_TYPE_DATETIME, &slot.time); break;
      case MYSQL_TYPE_TIME: use(MYSQL_TYPE_TIME, &slot.time); break;
      default:
        slot.is_bits = fields[i].type == MYSQL_TYPE_BIT;
        slot.bytes.resize(bind.buffer_length = kUsualBytes);
        use(MYSQL_TYPE_BLOB, slot.bytes.data());
    }
  }
  return binds_.data();
}

void RowDecoder::take_row(MYSQL_STMT* statement) {
  const size_t row = batches_.row();
  size_t bytes = 0;
  for (auto column = batches_.columns().begin(); const SqlRequest::Output& output : request_.outputs) {
    const Slot& slot = slots_[output.field];
    if (slot.is_null != 0) {
      column->set_null(row);
    } else if (!store(statement, output, *column, row)) {
      const std::string subject = request_.describe(output);
      throw output.term.table
          ? error(ErrorKind::BadData, "{} holds a value that does not fit {}", subject, column->type().name())
          : error(ErrorKind::Overflow, "{} is out of range for {}", subject, column->type().name());
    }
    bytes += slot.is_null != 0 ? 0 : (slot.bytes.empty() ? sizeof(int64_t) : slot.length);
    ++column;
  }
  batches_.end_row(bytes);
}

bool RowDecoder::store(MYSQL_STMT* statement, const SqlRequest::Output& output, Column& column, size_t row) {
  const Slot& slot = slots_[output.field];
  const MYSQL_BIND& bind = binds_[output.field];
  const Type& type = column.type();
  switch (bind.buffer_type) {
    case MYSQL_TYPE_LONGLONG:
      return store_whole(bind.is_unsigned != 0 ? Int128{static_cast<uint64_t>(slot.integer)} : slot.integer, column,
                         row);
    case MYSQL_TYPE_FLOAT:
    case MYSQL_TYPE_DOUBLE:
      if (type.is_float())
        column.values<double>()[row] = bind.buffer_type == MYSQL_TYPE_FLOAT ? slot.single : slot.real;
      return type.is_float() && std::isfinite(column.at<double>(row));  // only an overflow gives any other
    case MYSQL_TYPE_DATETIME: return type.is_instant() && store_instant(output, column, row);
    case MYSQL_TYPE_TIME: {
      const int64_t micros = (slot.time.day * kMicrosPerDay) + micros_of(slot.time);
      if (type == TypeId::Interval) column.values<Interval>()[row] = {.micros = slot.time.neg != 0 ? -micros : micros};
      return type == TypeId::Interval;
    }
    default: break;
  }
  const std::string_view bytes = bytes_of(statement, output.field);
  if (slot.is_bits) {
    UInt128 bits = 0;
    for (const char byte : bytes) bits = bits << 8U | static_cast<unsigned char>(byte);
    return store_whole(static_cast<Int128>(bits), column, row);
  }
  if (type != TypeId::Text && type != TypeId::Bytes) return parse_value(bytes, column, row) == Fault::None;
  column.set_text(row, bytes);
  return type == TypeId::Bytes || find_invalid_utf8(bytes) == std::string_view::npos;
}

bool RowDecoder::store_instant(const SqlRequest::Output& output, Column& column, size_t row) {
  Slot& slot = slots_[output.field];
  const MYSQL_TIME& time = slot.time;
  int64_t day = 0;
  if (time.year > 0 && make_date(time.year, time.month, time.day, day) == Fault::None) {
    column.values<int64_t>()[row] = column.type() == TypeId::Date ? day : (day * kMicrosPerDay) + micros_of(time);
    return true;
  }
  column.set_null(row);
  if (!std::exchange(slot.has_warned, true) && context_.warn)
    context_.warn(fmt::format("{} holds a date that does not exist, such as 0000-00-00, which is read as NULL",
                              request_.describe(output)));
  return true;
}

std::string_view RowDecoder::bytes_of(MYSQL_STMT* statement, size_t field) {
  const Slot& slot = slots_[field];
  if (slot.length <= slot.bytes.size()) return {slot.bytes.data(), slot.length};
  long_value_.resize(slot.length);
  MYSQL_BIND whole{};
  whole.buffer_type = MYSQL_TYPE_BLOB;
  whole.buffer = long_value_.data();
  whole.buffer_length = slot.length;
  if (Libmariadb::get().mysql_stmt_fetch_column(statement, &whole, static_cast<unsigned>(field), 0) != 0)
    throw error(ErrorKind::Source, "source \"{}\" failed: {}", request_.source->name(),
                Libmariadb::get().mysql_stmt_error(statement));
  return {long_value_.data(), long_value_.size()};
}

}  // namespace weft::mysql
