// Both sides are split by the hash of their keys, again and again, until a piece of the build side fits.
// One that hardly shrinks has a key that is too common, or no key. It is cut into slices, and each meets all of the
// piece's probing rows.
#include "exec/join_pieces.hpp"

#include "exec/collect.hpp"
#include "exec/job.hpp"
#include "exec/join_probe.hpp"
#include "exec/scatter.hpp"
#include "exec/sorted_pieces.hpp"
#include "exec/spill_file.hpp"
#include "vector/compare.hpp"

namespace weft {
namespace {

class JoinPieces {
 public:
  explicit JoinPieces(JoinShapePtr shape, std::vector<Type> probe_types)
      : shape_(std::move(shape)), probe_types_(std::move(probe_types)) {}

  void start(Spool build, Stream probe) {
    const ExecContext& context = shape_->context;
    if (shape_->method.keys.empty())
      return pending_.push_back({std::move(build), hold(std::move(probe), probe_types_, context)});
    split(build, 0, [&](Scatter& scatter) { Job::run(std::move(probe), scatter, context); });
  }

  std::optional<Stream> next() {
    while (!pending_.empty()) {
      Piece& piece = pending_.back();
      if ((piece.build.size() == 0 && !shape_->outputs_lone_probe_rows()) ||
          (piece.probe.size() == 0 && !shape_->outputs_lone_build_rows())) {
        pending_.pop_back();
      } else if (piece.may_split && piece.build.footprint(JoinTable::kBytesPerRow) > memory_allowance()) {
        const Piece whole = std::move(piece);
        pending_.pop_back();
        split(whole.build, whole.level + 1, [&](Scatter& scatter) { scatter.consume(whole.probe); });
      } else {
        return next_slice(piece);
      }
    }
    return std::nullopt;
  }

 private:
  struct Piece {
    Spool build;
    Spool probe;
    size_t level = 0;
    bool may_split = false;
    size_t sliced_chunks = 0;
    Findings findings;
  };

  /// Only the keys of the condition count. A mark's test can be NULL for rows whose keys differ.
  void split(const Spool& build, size_t level, FunctionRef<void(Scatter&)> feed_probe) {
    constexpr size_t kMostParts = 128;
    const size_t parts =
        std::min(4 * ((build.footprint(JoinTable::kBytesPerRow) / memory_allowance()) + 1), kMostParts);
    const size_t count = shape_->method.keys.size();
    const auto by_build_keys = [&](const Batch& rows) {
      std::vector<ColumnPtr> keys(count);
      for (size_t k = 0; k < count; ++k) keys[k] = rows.columns[shape_->key_positions[k]].flat();
      return parts_by_hash(hash_keys(keys, rows.size), level, parts);
    };
    const auto by_probe_keys = [&](Batch& rows) {
      return parts_by_hash(hash_keys(shape_->probe_keys(rows, count), rows.size), level, parts);
    };
    Scatter building(build.types(), parts, by_build_keys, shape_->context);
    if (is_as_of()) {  // whose ties go by the order of the rows
      for (size_t chunk = 0; chunk < build.chunks(); ++chunk) building.consume(0, build.read(chunk));
    } else {
      building.consume(build);
    }
    std::vector<Spool> builds = building.finish();
    Scatter probing(probe_types_, parts, by_probe_keys, shape_->context);
    feed_probe(probing);
    std::vector<Spool> probes = probing.finish();
    for (size_t i = 0; i < parts; ++i) {
      const bool has_shrunk = builds[i].size() < build.size() / 4 * 3;
      pending_.push_back({std::move(builds[i]), std::move(probes[i]), level, has_shrunk});
    }
  }

  bool is_as_of() const { return shape_->join.type == JoinType::AsOf; }

  /// Mostly the first slice is the whole piece. It has to be, if a row's match is the best among all.
  Stream next_slice(Piece& piece) {
    Spool slice =
        piece.build.part(piece.sliced_chunks, is_as_of() ? SIZE_MAX : memory_allowance(), JoinTable::kBytesPerRow);
    piece.sliced_chunks += slice.chunks();
    Findings& findings = piece.findings;
    findings.is_final = piece.sliced_chunks == piece.build.chunks();
    const bool judges_probe_rows =
        shape_->pads_probe_rows() || (!shape_->builds_left() && !shape_->join.outputs_right());
    if (judges_probe_rows && !findings.is_final && !findings.of_row)
      findings.of_row = std::make_shared<Array<Findings::Finding>>(piece.probe.size(), Findings::None);
    piece.may_split = false;
    const JoinAlgorithm planned = shape_->method.algorithm;
    const JoinAlgorithm algorithm = planned == JoinAlgorithm::Merge ? JoinAlgorithm::Hash : planned;
    Stream rows = probe_table(std::make_shared<const JoinTable>(shape_, std::move(slice), algorithm, findings),
                              piece.probe.stream(findings.of_row != nullptr));
    if (findings.is_final) pending_.pop_back();
    return rows;
  }

  JoinShapePtr shape_;
  std::vector<Type> probe_types_;
  std::vector<Piece> pending_;
};

Stream in_any_order(const JoinShapePtr& shape, Spool build, Stream probe, std::vector<Type> probe_types) {
  const auto pieces = std::make_shared<JoinPieces>(shape, std::move(probe_types));
  pieces->start(std::move(build), std::move(probe));
  return Stream::in_pieces([pieces] { return pieces->next(); });
}

}  // namespace

Stream join_in_pieces(const JoinShapePtr& shape, Spool build, Stream probe) {
  const OperatorContext& context = shape->context;
  std::vector<Type> probe_types = context.types_of(shape->probe_layout);
  if (!shape->method.keeps_order)
    return in_any_order(shape, std::move(build), std::move(probe), std::move(probe_types));

  // The probing rows are numbered, in a column whose id puts it last, and the result is sorted by that.
  constexpr ColumnId kNumber{~0U};
  const auto numbered = std::make_shared<JoinShape>(*shape);
  numbered->probe_layout.insert(kNumber);
  numbered->outputs.insert(kNumber);
  probe = hold(std::move(probe), probe_types, context).stream(true);
  probe_types.emplace_back(TypeId::BigInt);
  std::vector<Type> types = context.types_of(shape->outputs);
  types.emplace_back(TypeId::BigInt);
  Spool joined = hold(in_any_order(numbered, std::move(build), std::move(probe), std::move(probe_types)),
                      std::move(types), context, SortedPieces::kBytesPerRow);
  return SortedPieces(std::move(joined), {{shape->outputs.size()}}, context).stream([](Batch rows) {
    rows.columns.pop_back();
    return rows;
  });
}

}  // namespace weft
