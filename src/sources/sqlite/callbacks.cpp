#include "sources/sqlite/callbacks.hpp"

#include "logical/evaluate.hpp"
#include "sources/sqlite/encoding.hpp"
#include "sources/sqlite/values.hpp"

namespace weft::sqlite {
namespace {

using Arguments = std::span<sqlite3_value*>;

/// What SQLite keeps for a function.
template <class Subject>
struct Binding {
  Database& database;
  const Subject& subject;
};

/// No exception may pass through SQLite.
template <class Subject, void (*Body)(const Subject&, sqlite3_context*, Arguments)>
void guarded(sqlite3_context* context, int count, sqlite3_value** values) {
  const auto& binding = *static_cast<Binding<Subject>*>(sqlite3_user_data(context));
  try {
    Body(binding.subject, context, {values, static_cast<size_t>(count)});
  } catch (...) {
    binding.database.fail_with(std::current_exception());
    sqlite3_result_error(context, "failed", -1);
  }
}

template <class Subject, void (*Body)(const Subject&, sqlite3_context*, Arguments)>
void guarded_without_arguments(sqlite3_context* context) {
  guarded<Subject, Body>(context, 0, nullptr);
}

template <class Subject>
void release(void* binding) {
  delete static_cast<Binding<Subject>*>(binding);
}

void read(const KnownColumns& columns, sqlite3_context* context, Arguments args) {
  const auto& [type, description] = columns[static_cast<size_t>(sqlite3_value_int64(args[1]))];
  const int storage = sqlite3_value_type(args[0]);
  if (storage == SQLITE_INTEGER && type.id() == TypeId::BigInt)
    return sqlite3_result_int64(context, sqlite3_value_int64(args[0]));
  Column value(type, 1);
  read_stored(args[0], value, 0, [&, &description = description] { return description; });
  give(context, value, 0);
}

void compute(const SqliteDialect::ExpressionCall& call, sqlite3_context* context, Arguments args) {
  Batch row{.size = 1};
  for (const Type& type : call.args) {
    Column value(type, 1);
    take(args[1 + row.columns.size()], value, 0);
    row.columns.emplace_back(std::move(value));
  }
  const Vector result = evaluate(*call.expr, row, call.expr->columns);
  give(context, result.column(), result.row(0));
}

/// The rows of one group, or of a window's frame, which can lose rows at its start.
class Group {
 public:
  explicit Group(const AggregateSignature& signature) : signature_(signature), values_(signature.args[0]) {}

  /// SQLite keeps a pointer for each group.
  static Group*& of(const AggregateSignature& signature, sqlite3_context* context) {
    auto** kept = static_cast<Group**>(sqlite3_aggregate_context(context, sizeof(void*)));
    if (!kept) throw std::bad_alloc();
    if (!*kept) *kept = new Group(signature);
    return *kept;
  }

  void add(sqlite3_value* value) { take(value, values_, values_.add_row()); }

  void drop_first() {
    counted_ = ++first_;
    total_.reset();
  }

  Column result() {
    if (!total_) total_ = empty_total();
    Column more(values_.type());
    more.append(values_, consecutive_rows(counted_, values_.size() - counted_));
    counted_ = values_.size();
    const ColumnPtr argument = share(std::move(more));
    total_->update(Selection(argument->size(), 0), {&argument, 1});
    // A total can be finished only once.
    const std::unique_ptr<Accumulator> copy = empty_total();
    const Row only = 0;
    copy->merge(*total_, {&only, 1}, {&only, 1});
    return copy->finish();
  }

 private:
  std::unique_ptr<Accumulator> empty_total() const {
    std::unique_ptr<Accumulator> total = signature_.create(signature_);
    total->resize(1);
    return total;
  }

  const AggregateSignature& signature_;
  Column values_;
  size_t first_ = 0;
  size_t counted_ = 0;  // the rows from `first_` up to here are in `total_`
  std::unique_ptr<Accumulator> total_;
};

void add_row(const AggregateSignature& signature, sqlite3_context* context, Arguments args) {
  Group::of(signature, context)->add(args[0]);
}

void drop_row(const AggregateSignature& signature, sqlite3_context* context, Arguments /*args*/) {
  Group::of(signature, context)->drop_first();
}

void give_result(const AggregateSignature& signature, sqlite3_context* context, Arguments /*args*/) {
  give(context, Group::of(signature, context)->result(), 0);
}

void finish(const AggregateSignature& signature, sqlite3_context* context, Arguments /*args*/) {
  const std::unique_ptr<Group> group(Group::of(signature, context));
  give(context, group->result(), 0);
}

constexpr int kFlags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_DIRECTONLY;

template <class Subject, void (*Body)(const Subject&, sqlite3_context*, Arguments)>
void add_function(Database& database, const std::string& name, size_t arguments, const Subject& subject) {
  sqlite3_create_function_v2(database.handle(), name.c_str(), static_cast<int>(arguments), kFlags,
                             new Binding<Subject>{database, subject}, guarded<Subject, Body>, nullptr, nullptr,
                             release<Subject>);
}

}  // namespace

size_t KnownColumns::number_of(const Entry& entry) {
  const auto number = static_cast<size_t>(std::ranges::find(entries_, entry) - entries_.begin());
  if (number == entries_.size()) entries_.push_back(entry);
  return number;
}

void read_stored(sqlite3_value* value, Column& column, size_t row, FunctionRef<std::string()> describe_column) {
  if (store_value(value, column, row)) return;
  throw error(ErrorKind::BadData, "{} is {}, but holds {}", describe_column(), column.type().name(), describe(value))
      .hint("correct the value, or read the column through a view that casts it to TEXT");
}

void add_callbacks(Database& database, const KnownColumns& columns, const SqliteDialect& dialect) {
  using Signature = AggregateSignature;
  add_collations(database.handle());
  add_function<KnownColumns, read>(database, "weft_read", 2, columns);
  for (const SqliteDialect::ExpressionCall& call : dialect.expressions())
    add_function<SqliteDialect::ExpressionCall, compute>(database, call.name, 1 + call.args.size(), call);
  for (const auto& [name, signature] : dialect.aggregates()) {
    sqlite3_create_window_function(
        database.handle(), name.c_str(), 1, kFlags, new Binding<Signature>{database, signature},
        guarded<Signature, add_row>, guarded_without_arguments<Signature, finish>,
        guarded_without_arguments<Signature, give_result>, guarded<Signature, drop_row>, release<Signature>);
  }
}

}  // namespace weft::sqlite
