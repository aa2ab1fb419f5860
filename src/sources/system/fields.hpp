#pragma once

#include "sources/system/cell.hpp"
#include "sources/system/snapshot.hpp"

namespace weft::system {

/// What one row of a catalog table stands for. Only the parts that the table lists are set.
struct Item {
  Snapshot* snapshot;
  const Namespace* schema = nullptr;
  Object object;
  const TableColumn* column = nullptr;
  size_t position = 0;  // of a column, from 1, or of a row in a fixed list
  int64_t type = 0;     // its own OID, or that of a column's type
  const ShownSetting* setting = nullptr;
};

/// What it takes to know a field. A filter on one that takes little spares the work for the others.
enum class Stage : uint8_t { Schema, Listing, LookUp, Row };

struct Field {
  std::string_view name;
  Stage stage;
  Cell (*read)(const Item&);

  bool is_relation_oid() const { return name == "oid" || name == "table_oid"; }
};

const Field& field_named(std::string_view name);

}  // namespace weft::system
