#include "formats/results/notation.hpp"

#include <unordered_map>

#include "base/function_ref.hpp"
#include "vector/any_values.hpp"

namespace weft {
namespace {

/// Gives each column a type that prints as the algebra has it, and leaves the rest to another writer.
class AlgebraWriter final : public ResultWriter {
 public:
  AlgebraWriter(Schema schema, bool is_json, FunctionRef<std::unique_ptr<ResultWriter>(const Schema&)> make_writer) {
    for (Field& field : schema) {
      if (field.type.is_integer() || field.type == TypeId::Text || field.type == TypeId::Date) continue;
      field.type = field.type.is_exact() ? TypeId::Numeric : (is_json ? TypeId::Any : TypeId::Text);
    }
    writer_ = make_writer(schema);
    schema_ = std::move(schema);
  }

  std::string encode(const Batch& batch) const override {
    Batch shown = batch;
    for (size_t i = 0; i < schema_.size(); ++i) {
      if (batch.columns[i].type() != schema_[i].type || schema_[i].type == TypeId::Numeric)
        shown.columns[i] = converted(batch.columns[i], schema_[i].type);
    }
    return writer_->encode(shown);
  }

  std::string append(std::string encoded) override { return writer_->append(std::move(encoded)); }
  std::string finish() override { return writer_->finish(); }

 private:
  static Column converted(const Vector& values, const Type& type) {
    Column shown(type, values.size());
    std::string bytes;
    std::string text;
    for (size_t row = 0; row < values.size(); ++row) {
      if (values.is_null(row)) {
        shown.set_null(row);
      } else if (type == TypeId::Numeric) {
        shown.values<Numeric>()[row] = values.column().number(values.row(row)).reduced();
      } else {
        write_any(values.column(), values.row(row), AnyWriter(bytes.erase()));
        if (type == TypeId::Text) format_any(Any(bytes), AnyNotation::Plain, text.erase());
        shown.set_text(row, type == TypeId::Text ? text : bytes);
      }
    }
    return shown;
  }

  Schema schema_;
  std::unique_ptr<ResultWriter> writer_;
};

}  // namespace

std::unique_ptr<ResultWriter> make_algebra_writer(const ResultStyle& style, Schema schema) {
  const bool is_json = style.format == ResultFormat::Json || style.format == ResultFormat::Ndjson;
  return std::make_unique<AlgebraWriter>(std::move(schema), is_json, [&](const Schema& shown) {
    return make_result_writer(style, ResultShape::Rows, shown);
  });
}

std::unique_ptr<ResultWriter> make_algebra_writer(const TableFit& fit, Schema schema) {
  return std::make_unique<AlgebraWriter>(std::move(schema), false,
                                         [&](const Schema& shown) { return make_table_writer(shown, fit); });
}

std::pair<Schema, Batch> spread_documents(const Vector& documents) {
  Schema schema;
  std::vector<Column> columns;
  std::unordered_map<std::string_view, size_t> positions;
  const auto fill = [](Column& column, size_t size) {
    while (column.size() < size) column.push_null();
  };
  for (size_t row = 0; row < documents.size(); ++row) {
    if (documents.is_null(row)) continue;
    for (const auto [key, value] : Any(documents.column().text(documents.row(row)))) {
      const auto [entry, is_new] = positions.try_emplace(key, columns.size());
      if (is_new) {
        schema.push_back({std::string(key), TypeId::Any});
        columns.emplace_back(TypeId::Any).keep(documents.shared_column());
      }
      Column& column = columns[entry->second];
      fill(column, row);
      column.resize(row);  // of a repeated key, the last stays
      value.kind() == AnyKind::Null ? column.push_null() : column.push(StringRef(value.bytes()));
    }
  }
  for (Column& column : columns) fill(column, documents.size());
  return {std::move(schema), Batch::of(std::move(columns), documents.size())};
}

}  // namespace weft
