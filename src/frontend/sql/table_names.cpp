#include "frontend/sql/table_names.hpp"

#include <cstddef>
#include <set>

namespace weft::sql {
namespace {

template <class T>
T member(const ProtobufCMessage& message, unsigned offset) {
  return *reinterpret_cast<const T*>(reinterpret_cast<const char*>(&message) + offset);
}

class NameFinder {
 public:
  std::vector<const PgQuery__RangeVar*> find(const Node& root) && {
    visit(root.base);
    std::erase_if(tables_, [&](const PgQuery__RangeVar* table) {
      return *table->schemaname == '\0' && common_.contains(table->relname);
    });
    return std::move(tables_);
  }

 private:
  /// A table that a statement creates or writes is not within a `Node`, as one in FROM is.
  void visit(const ProtobufCMessage& message) {
    if (message.descriptor == &pg_query__node__descriptor) {
      const auto& node = reinterpret_cast<const Node&>(message);
      if (node.node_case == PG_QUERY__NODE__NODE_RANGE_VAR) tables_.push_back(node.range_var);
      if (node.node_case == PG_QUERY__NODE__NODE_COMMON_TABLE_EXPR) common_.insert(node.common_table_expr->ctename);
      // It holds one of hundreds of messages, all in one place.
      if (node.node_case != PG_QUERY__NODE__NODE__NOT_SET)
        visit(*member<const ProtobufCMessage*>(message, offsetof(Node, range_var)));
      return;
    }
    for (const ProtobufCFieldDescriptor& field : std::span(message.descriptor->fields, message.descriptor->n_fields)) {
      if (field.type != PROTOBUF_C_TYPE_MESSAGE) continue;
      if (field.label == PROTOBUF_C_LABEL_REPEATED) {
        const std::span items(member<const ProtobufCMessage* const*>(message, field.offset),
                              member<size_t>(message, field.quantifier_offset));
        for (const ProtobufCMessage* item : items) visit(*item);
      } else if (const auto* child = member<const ProtobufCMessage*>(message, field.offset)) {
        visit(*child);
      }
    }
  }

  std::vector<const PgQuery__RangeVar*> tables_;
  std::set<std::string_view> common_;
};

}  // namespace

std::vector<const PgQuery__RangeVar*> tables_named_in(const Node& statement) { return NameFinder().find(statement); }

}  // namespace weft::sql
