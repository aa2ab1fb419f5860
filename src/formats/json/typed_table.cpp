#include "formats/json/typed_table.hpp"

#include "base/scheduler.hpp"

namespace weft::json {
namespace {

/// The sample is the start of the file, since only there do keys turn up in the order that the whole file gives them.
constexpr size_t kSampledBlocks = 8;

}  // namespace

TypedTable::TypedTable(const FileSpec& spec, RecordFile file, Inference inference)
    : RecordTable(spec, std::move(file)), threads_(spec.threads), guessed_wrong_(spec.guessed_wrong) {
  infer(inference == Inference::FromSample ? kSampledBlocks : SIZE_MAX, spec);
  if (shape_.has_too_many_members()) {
    throw error(ErrorKind::LimitExceeded, "the records of {} have more than {} different keys",
                printable(spec.file->path()), kMaxColumns);
  }
  const Type type = shape_.type();
  has_fields_ = type.id() == TypeId::Struct;
  if (!has_fields_) add_column({"value", type});
  for (const Field& field : has_fields_ ? type.fields() : std::span<const Field>())
    add_column({field.name, field.type});
}

/// Threads look at a few blocks each. What they find is then merged in the order of the file.
void TypedTable::infer(size_t most_blocks, const FileSpec& spec) {
  struct Finding {
    Shape shape{kMaxColumns};
    size_t rows = 0;
    size_t bytes = 0;
    std::exception_ptr failure;
  };
  const std::unique_ptr<BlockReader> blocks = records().blocks();
  const size_t count = std::min(most_blocks, blocks->block_count());
  has_seen_all_ = count == blocks->block_count();
  constexpr size_t kBlocksPerThread = 8;
  Scheduler scheduler(std::min(count, threads_));
  for (size_t first = 0; first < count; first += scheduler.threads() * kBlocksPerThread) {
    spec.cancel.check();
    std::vector<Finding> findings(std::min(count - first, scheduler.threads() * kBlocksPerThread));
    scheduler.for_each(findings.size(), [&](size_t) {
      const uint64_t number = *blocks->claim();
      Finding& finding = findings[number - first];
      try {
        const Block block = blocks->take(number);
        finding.bytes = block.text.size();
        records().for_each(block, JsonFilter::everything(), [&](const JsonNode& record) {
          finding.shape.add(record);
          ++finding.rows;
        });
      } catch (...) {
        finding.failure = std::current_exception();
      }
    });
    for (const Finding& finding : findings) {
      if (finding.failure) std::rethrow_exception(finding.failure);
      shape_.merge(finding.shape);
      count_rows(finding.rows, finding.bytes);
    }
  }
}

std::shared_ptr<const Table> TypedTable::with_all_columns(CancelToken& cancel) const {
  if (has_seen_all_) return shared_from_this();
  if (std::shared_ptr<const TypedTable> known = complete_.lock()) return known;
  const FileSpec spec{source(), name(), records().shared_file(), {}, guessed_wrong_, cancel, threads_};
  const auto complete = std::make_shared<TypedTable>(spec, records(), Inference::FromAll);
  complete->sampled_ = shared_from_this();
  complete_ = complete;
  return complete;
}

RecordTable::Decoder TypedTable::decoder(std::span<const Scan::Item> items) const {
  const auto filter = std::make_shared<JsonFilter>();
  for (const Scan::Item& item : items) {
    DocumentPath path = item.path;
    if (has_fields_) path.insert(path.begin(), {columns()[item.index].name});
    filter->keep(path);
  }
  return [this, items, filter](const Block& block) { return decode(block, items, *filter); };
}

Batch TypedTable::decode(const Block& block, std::span<const Scan::Item> items, const JsonFilter& filter) const {
  std::vector<const Shape*> shapes;
  std::vector<Column> values;
  for (const Scan::Item& item : items) {
    const Shape* shape = has_fields_ ? &shape_.member(item.index) : &shape_;
    for (const PathStep& step : item.path) shape = &shape->member(step.key);
    shapes.push_back(shape);
    values.emplace_back(shape->type());
  }

  Shape seen(kMaxColumns);
  std::vector<const JsonNode*> members;
  size_t rows = 0;
  records().for_each(block, filter, [&](const JsonNode& record) {
    if (!has_seen_all_) seen.add(record);
    if (has_fields_) shape_.find_members(record, members);
    for (size_t i = 0; i < items.size(); ++i) {
      const JsonNode* value = has_fields_ ? members[items[i].index] : &record;
      for (const PathStep& step : items[i].path) value = value ? value->find(step.key) : nullptr;
      if (!shapes[i]->store(value, values[i], values[i].add_row())) throw misfit();
    }
    ++rows;
  });
  // A value can be stored and yet call for another type, as 1.25 does among numbers with one decimal.
  if (!shape_.covers(seen)) throw misfit();
  return Batch::of(std::move(values), rows);
}

Error TypedTable::misfit() const {
  const std::string path = printable(records().file().path());
  if (has_seen_all_) return error(ErrorKind::BadData, "{} was changed while it was read", path);
  *guessed_wrong_ = true;
  return error(ErrorKind::GuessedType, "the later records of {} do not fit the types of the first", path);
}

}  // namespace weft::json
