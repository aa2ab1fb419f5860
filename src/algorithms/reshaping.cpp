#include "algorithms/reshaping.hpp"

#include "algorithms/numbering.hpp"
#include "base/text.hpp"
#include "types/any.hpp"
#include "types/json.hpp"

namespace weft {
namespace {

constexpr Row kNone = KeyTable::kAbsent;

/// For each of some numbers, the rows that have it, linked in their order.
struct Chains {
  /// A row may have `kNone`.
  Chains(Rows numbers, size_t count) : first(count, kNone), next(numbers.size(), kNone) {
    for (auto row = static_cast<Row>(numbers.size()); row-- > 0;) {
      if (numbers[row] != kNone) next[row] = std::exchange(first[numbers[row]], row);
    }
  }

  Selection first;
  Selection next;
};

void push_document(const std::string& bytes, Column& column) {
  if (bytes.size() > StringRef::kMaxSize)
    throw error(ErrorKind::LimitExceeded, "one of its documents would take more than {} bytes", StringRef::kMaxSize);
  column.push(column.store(bytes));
}

class Pivot final : public Algorithm {
 public:
  Pivot() : Algorithm({"Pivot"}) {}

  void run(const Task& task, Yield& yield) const override {
    const Column& names = *task.args[0];
    const Column& values = *task.args[1];
    const Numbered cells(task.args.first(1), task.size, task.cancel);
    const Numbered groups(task.args.subspan(2), task.size, task.cancel);
    const Chains members(groups.numbers, groups.first_rows.size());
    Selection fillers(cells.first_rows.size());
    std::string bytes;
    for (const Row first : groups.first_rows) {
      task.check();
      std::ranges::fill(fillers, kNone);
      for (Row row = first; row != kNone; row = members.next[row]) fillers[cells.numbers[row]] = row;
      AnyWriter out(bytes.erase());
      out.object();
      for (size_t cell = 0; cell < fillers.size(); ++cell) {
        const Row row = fillers[cell];
        if (names.is_null(cells.first_rows[cell])) continue;
        out.member(names.text(cells.first_rows[cell]),
                   [&] { row == kNone || values.is_null(row) ? out.null() : out.copy(Any(values.text(row))); });
      }
      yield.rows.push_back(first);
      push_document(bytes, yield.results[0]);
    }
  }
};

class Forest {
 public:
  Forest(const Task& task, std::string_view name)
      : task_(task), name_(name), parents_(find_parents(task)), children_(parents_, task.size) {}

  void write(Yield& yield) {
    refuse_cycles();
    std::string bytes;
    for (Row row = 0; row < task_.size; ++row) {
      if (parents_[row] != kNone) continue;
      write_children(row, 1, AnyWriter(bytes.erase()));
      yield.rows.push_back(row);
      push_document(bytes, yield.results[0]);
    }
  }

 private:
  /// Each level is an array and an object, which has to be readable as JSON.
  static constexpr size_t kMostLevels = JsonParser::kMaxDepth / 2;

  static Selection find_parents(const Task& task) {
    KeyTable keys(std::array{task.args[0]->type()});
    const Selection numbers = number_keys(keys, task.args.first(1), task.size, task.cancel);
    Selection rows(keys.size(), kNone);
    for (Row row = 0; row < task.size; ++row) {
      if (!task.args[0]->is_null(row) && std::exchange(rows[numbers[row]], row) != kNone)
        throw error(ErrorKind::InvalidValue, "TREE has a duplicate key: two rows have {}", shown(*task.args[0], row));
    }
    Selection parents = keys.find(task.args.subspan(1, 1), task.size);
    for (Row& parent : parents) parent = parent == kNone ? kNone : rows[parent];
    return parents;
  }

  /// Each walk up marks its rows with its start, and ends at a root or at a row that has a mark.
  void refuse_cycles() const {
    Selection marks(task_.size, kNone);
    for (Row start = 0; start < task_.size; ++start) {
      Row row = start;
      for (; row != kNone && marks[row] == kNone; row = parents_[row]) marks[row] = start;
      if (row != kNone && marks[row] == start)
        throw error(ErrorKind::InvalidValue, "TREE has a cycle: the row with the key {} is its own ancestor",
                    shown(*task_.args[0], row));
    }
  }

  void write_children(Row parent, size_t level, AnyWriter out) const {
    task_.cancel.check();
    if (level > kMostLevels)
      throw error(ErrorKind::LimitExceeded, "the tree is more than {} levels deep", kMostLevels)
          .hint("CLOSURE follows a chain of any length");
    out.array();
    for (Row child = children_.first[parent]; child != kNone; child = children_.next[child]) {
      out.member({}, [&] {
        out.object();
        const Column& documents = *task_.args[2];
        if (!documents.is_null(child)) {
          for (const Any::Member field : Any(documents.text(child))) {
            if (!equal_ignoring_case(field.key, name_)) out.member(field.key, [&] { out.copy(field.value); });
          }
        }
        out.member(name_, [&] { write_children(child, level + 1, out); });
      });
    }
  }

  const Task& task_;
  std::string_view name_;
  Selection parents_;
  Chains children_;
};

class Tree final : public Algorithm {
 public:
  explicit Tree(std::string name) : Algorithm({.name = "Tree", .keeps_order = true}, std::move(name)) {}

  void run(const Task& task, Yield& yield) const override { Forest(task, settings()).write(yield); }
};

}  // namespace

AlgorithmPtr pivot() { return std::make_unique<Pivot>(); }

AlgorithmPtr tree(std::string name) { return std::make_unique<Tree>(std::move(name)); }

}  // namespace weft
