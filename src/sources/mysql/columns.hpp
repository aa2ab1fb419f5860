#pragma once

#include "sources/mysql/connection.hpp"
#include "sources/sql/remote_table.hpp"

namespace weft::mysql {

/// A column as `information_schema` has it.
struct Declaration {
  std::string name;
  std::string type;       // such as `int`
  std::string full_type;  // such as `int(10) unsigned`
  int precision = 0;
  int scale = 0;
  double length = 0;
  std::string collation;
  bool is_in_view = false;

  /// The same for a field of a result.
  static Declaration of(const MYSQL_FIELD& field);
};

struct ColumnTreatment {
  Type type;
  RemoteColumn remote;
};

/// A type that is not known is read as text.
ColumnTreatment treatment_of(const Declaration& column, const Abilities& abilities);

}  // namespace weft::mysql
