#include "sources/provider/provided_source.hpp"

#include "catalog/threaded_source.hpp"
#include "formats/arrow/stream.hpp"
#include "formats/arrow/stream_reader.hpp"
#include "weft/provider.hpp"

namespace weft {
namespace {

class ProvidedTable final : public Table {
 public:
  ProvidedTable(Source& source, std::string name, const Schema& schema, std::optional<double> rows)
      : Table(source, std::move(name)), rows_(rows) {
    for (const Field& field : schema) add_column({field.name, field.type});
  }

  std::string identity() const override { return fmt::format("provider:{}:{}", source().name(), name()); }
  std::optional<double> row_count() const override { return rows_; }
  ColumnStatistics statistics(size_t /*column*/) const override { return {}; }

 private:
  std::optional<double> rows_;
};

struct ProvidedRequest : Request {
  std::string table;
  Schema columns;
};

/// Where a scan has each of the columns that it was asked for.
std::vector<size_t> find_columns(const Schema& wanted, const Schema& given) {
  std::vector<size_t> positions;
  for (const Field& column : wanted) {
    const auto found = std::ranges::find(given, column.name, &Field::name);
    if (found == given.end()) throw error(ErrorKind::Source, "the scan has no column \"{}\"", printable(column.name));
    if (found->type != column.type) {
      throw error(ErrorKind::Source, "column \"{}\" is {} in the schema, but {} in the scan", printable(column.name),
                  column.type.name(), found->type.name());
    }
    positions.push_back(static_cast<size_t>(found - given.begin()));
  }
  return positions;
}

class ProvidedSource final : public NearbySource {
 public:
  ProvidedSource(std::string name, std::shared_ptr<Provider> provider)
      : NearbySource(std::move(name)), provider_(std::move(provider)) {}

  bool is_busy() const override { return calls_ > 0; }

  std::vector<std::string> table_names(CancelToken& cancel) override {
    std::vector<std::string> names;
    ask(name(), cancel, [&](const std::stop_token& stop) {
      names = provider_->tables(stop);
      for (const std::string& table : names) {
        if (find_invalid_utf8(table) != std::string::npos)
          throw error(ErrorKind::BadData, "the name \"{}\" is not valid UTF-8", abbreviate(table));
      }
    });
    return names;
  }

  Translation translate(const Plan& fragment, const ColumnSet& /*needed*/, ExprFactory& make) override {
    const Scan* scan = fragment.as<Scan>();
    if (!scan) return {};
    ProvidedRequest request{{this, scan->table->name(), false}, scan->table->name()};
    for (const Scan::Item& item : scan->columns) {
      const TableColumn& column = scan->table->columns()[item.index];
      request.columns.push_back({column.name, column.type});
    }
    return {make.arena().own(std::move(request)), scan->props.outputs};
  }

  std::unique_ptr<RowSource> open(const Request& request, const ReadContext& context) override {
    const auto produce = [this, &scan = static_cast<const ProvidedRequest&>(request), &cancel = context.stop,
                          batch_rows = context.batch_rows](const ThreadedSource::Deliver& deliver) {
      ask(name() + '.' + scan.table, cancel, [&](const std::stop_token& stop) {
        std::vector<std::string> names;
        for (const Field& column : scan.columns) {
          if (std::ranges::count(names, column.name) == 0) names.push_back(column.name);
        }
        arrow::StreamReader reader(arrow::Owned(provider_->scan(scan.table, names, stop)));
        reader.choose(find_columns(scan.columns, reader.schema()));
        while (const std::optional<Batch> batch = reader.next(batch_rows)) deliver([batch] { return *batch; });
      });
    };
    // The program's code may expect more of a stack than a client library does.
    return std::make_unique<ThreadedSource>(context, produce, Stack::ForData);
  }

 private:
  TablePtr look_up(TablePath path, CancelToken& cancel) override {
    if (path.size() != 1) return nullptr;
    const std::vector<std::string> names = table_names(cancel);
    const std::string* found = path[0].find(names, std::identity());
    if (!found) return nullptr;
    TablePtr table;
    ask(name() + '.' + *found, cancel, [&](const std::stop_token& stop) {
      const Type row = arrow::layout_of(*arrow::Owned(provider_->schema(*found, stop))).plain;
      const Schema schema(row.fields().begin(), row.fields().end());
      arrow::check_names(schema);
      table = std::make_shared<ProvidedTable>(*this, *found, schema, provider_->row_count(*found, stop));
    });
    return table;
  }

  /// Passes a cancellation on to the provider, and names the subject in whatever it throws.
  void ask(const std::string& subject, CancelToken& cancel, FunctionRef<void(const std::stop_token&)> call) {
    std::stop_source stop;
    const CancelToken::Subscription on_cancel(cancel, [&] { stop.request_stop(); });
    std::optional<Error> failure;
    ++calls_;
    try {
      call(stop.get_token());
    } catch (...) {
      failure = arrow::current_error();
    }
    --calls_;
    // What it gives once it has been told to stop may be incomplete.
    cancel.check();
    if (!failure) return;
    // Other kinds could pass for the engine's own, such as those at which a statement starts over.
    const ErrorKind kind = failure->kind() == ErrorKind::OutOfMemory ? ErrorKind::OutOfMemory : ErrorKind::Source;
    throw error(kind, "{}: {}", printable(subject), failure->message()).hint(failure->advice());
  }

  std::shared_ptr<Provider> provider_;
  std::atomic<size_t> calls_ = 0;
};

}  // namespace

std::unique_ptr<Source> make_provided_source(std::string name, std::shared_ptr<Provider> provider) {
  return std::make_unique<ProvidedSource>(std::move(name), std::move(provider));
}

}  // namespace weft
