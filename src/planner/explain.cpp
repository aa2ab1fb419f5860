#include "planner/explain.hpp"

#include "base/plural.hpp"
#include "catalog/source.hpp"
#include "logical/properties.hpp"
#include "planner/label.hpp"
#include "types/json.hpp"

namespace weft {
namespace {

std::string dot_text(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c == '&' ? std::string_view("&amp;") : std::string_view(&c, 1);
  }
  return escaped;
}

/// Left-aligned lines, broken at spaces so that a long request makes no wide box.
std::string dot_lines(std::string_view text) {
  constexpr size_t kWidth = 60;
  std::string lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find(' ', kWidth), text.size());
    lines += dot_text(text.substr(0, end)) + "\\l";
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

const Request* remote_request(const PhysicalNode& node) {
  const Fetch* fetch = node.is_exchange ? nullptr : node.plan->as<Fetch>();
  return fetch && fetch->request->is_remote ? fetch->request : nullptr;
}

std::string size_of(uint64_t bytes) {
  constexpr uint64_t kMegabyte = 1'000'000;
  return bytes < kMegabyte ? quantity(bytes, "byte") : fmt::format("{:.1f} MB", static_cast<double>(bytes) / kMegabyte);
}

double milliseconds(const Measure& measure) { return static_cast<double>(measure.nanoseconds) / 1e6; }

class Explainer : Explanation {
 public:
  explicit Explainer(const Explanation& explanation) : Explanation(explanation) {}

  std::string tree() && {
    write_tree(root, "");
    return out_ + rules() + '\n';
  }

  std::string json() && {
    out_ = fmt::format(R"({{"rules": [{}], "cost": {:.0f}, "planning_ms": {:.3f}, "plan": )",
                       join(rewriter.rules.fired(), ", ", json_string), cost(root), planning_ms);
    write_json(root);
    return out_ + "}\n";
  }

  std::string dot() && {
    write_dot(root);
    return fmt::format(
        "digraph plan {{\n  label=\"{}\";\n  node [shape=box, fontname=monospace];\n  edge [dir=back];\n{}}}\n",
        dot_lines(rules()), out_);
  }

 private:
  std::string rules() const {
    const std::string fired = join(rewriter.rules.fired(), ", ", std::identity());
    return "rules: " + (fired.empty() ? "none" : fired);
  }

  /// That of the joins, by which their orders were compared.
  double cost(const PhysicalNode& node) const {
    double total = 0;
    for (const PhysicalNode& child : node.children) total += cost(child);
    if (node.is_exchange || node.plan->kind != PlanKind::Join) return total;
    const auto rows = [&](size_t i) { return rewriter.estimator.rows_or_guess(*node.children[i].plan); };
    return total + join_cost(rows(0), rows(1), node.join.algorithm != JoinAlgorithm::NestedLoop);
  }

  std::string figures(const PhysicalNode& node, const Label& label) const {
    const std::optional<double> rows = rewriter.estimator.rows(*node.plan);
    std::string text = rows ? fmt::format("~{:.0f} rows", *rows) : "? rows";
    if (has_shards_) text += ", " + label.distribution;
    if (!profile) return text;
    const Measure& measure = profile->of(node);
    if (measure.runs == 0) return text + "; not run";
    text += fmt::format("; actual {}{}", measure.rows.load(), measure.unfinished > 0 ? ", cut short" : "");
    if (measure.runs > 1) text += fmt::format(" over {} rounds", measure.runs.load());
    text += fmt::format(", {:.1f} ms", milliseconds(measure));
    if (!remote_request(node)) return text;
    if (!node.routes.empty()) text += ", " + (measure.keys > 0 ? quantity(measure.keys, "key") : "no keys listed");
    text += ", " + quantity(measure.requests, "request");
    if (measure.cached > 0) text += fmt::format(", {} cached", measure.cached.load());
    return text + ", " + size_of(measure.bytes);
  }

  void write_tree(const PhysicalNode& node, const std::string& indent) {
    const Label label = label_of(node, rewriter.make);
    out_ += fmt::format("{}{}{}", label.op, label.detail.empty() ? "" : " ", printable(label.detail));
    out_ += node.is_exchange ? "\n" : fmt::format("  ({})\n", figures(node, label));
    for (const std::string& note : label.not_pushed)
      out_ += fmt::format("{}  not pushed: {}\n", indent, printable(note));
    for (const PhysicalNode& child : node.children) {
      const bool is_last = &child == &node.children.back();
      out_ += indent + (is_last ? "└─ " : "├─ ");
      write_tree(child, indent + (is_last ? "   " : "│  "));
    }
  }

  void write_json(const PhysicalNode& node) {
    const Label label = label_of(node, rewriter.make);
    const std::optional<double> rows = rewriter.estimator.rows(*node.plan);
    const std::string schema = join(node.columns, ", ", [&](ColumnId id) {
      return fmt::format(R"({{"name": {}, "type": {}}})", json_string(rewriter.make.name_of(id)),
                         json_string(rewriter.make.type_of(id).name()));
    });
    out_ += fmt::format(
        R"({{"op": "{}", "detail": {}, "schema": [{}], "estimate": {}, "ordering": [{}], "distribution": {})", label.op,
        json_string(label.detail), schema, rows ? fmt::format("{:.0f}", *rows) : "null",
        join(label.ordering, ", ", json_string), json_string(label.distribution));
    if (!node.is_exchange && node.plan->kind == PlanKind::Join)
      out_ += fmt::format(R"(, "build": "{}")", name_of(node.join.build));
    const Request* request = remote_request(node);
    if (request) {
      out_ += fmt::format(R"(, "source": {}, "text": {}, "not_pushed": [{}])", json_string(request->source->name()),
                          json_string(request_text(node)), join(label.not_pushed, ", ", json_string));
    }
    if (const Fetch* scan = node.is_exchange || request ? nullptr : node.plan->as<Fetch>())
      out_ += fmt::format(R"(, "from": {})", json_string(scan->request->source->name()));
    if (profile) write_json(profile->of(node), request != nullptr);
    out_ += R"(, "children": [)";
    for (const PhysicalNode& child : node.children) {
      if (&child != node.children.data()) out_ += ", ";
      write_json(child);
    }
    out_ += "]}";
  }

  void write_json(const Measure& measure, bool is_request) {
    out_ += fmt::format(R"(, "rows": {}, "ms": {:.3f}, "runs": {}, "cut_short": {})", measure.rows.load(),
                        milliseconds(measure), measure.runs.load(), measure.unfinished > 0);
    if (is_request) {
      out_ += fmt::format(R"(, "requests": {}, "cached": {}, "bytes": {}, "keys": {})", measure.requests.load(),
                          measure.cached.load(), measure.bytes.load(), measure.keys.load());
    }
    if (const int64_t start = measure.started; start != 0) {
      const int64_t end = std::max<int64_t>(start, measure.answered != 0 ? measure.answered : measure.ended);
      out_ += fmt::format(R"(, "start_ms": {:.3f}, "end_ms": {:.3f})", profile->milliseconds_until(start),
                          profile->milliseconds_until(end));
    }
  }

  /// Returns the node's number.
  size_t write_dot(const PhysicalNode& node) {
    const size_t number = dot_nodes_++;
    const Label label = label_of(node, rewriter.make);
    std::string text = dot_lines(label.op) + dot_lines(label.detail);
    for (const std::string& note : label.not_pushed) text += dot_lines("not pushed: " + note);
    out_ += fmt::format("  n{} [label=\"{}{}\"{}];\n", number, text, dot_lines(figures(node, label)),
                        remote_request(node) ? ", style=filled" : "");
    for (const PhysicalNode& child : node.children) {
      const size_t below = write_dot(child);
      out_ += fmt::format("  n{} -> n{};\n", number, below);
    }
    return number;
  }

  bool has_shards_ = has_node(*root.plan, PlanKind::Shards);
  std::string out_;
  size_t dot_nodes_ = 0;
};

}  // namespace

std::string explain(const Explanation& explanation, PlanFormat format) {
  if (format == PlanFormat::Tree) return Explainer(explanation).tree();
  return format == PlanFormat::Json ? Explainer(explanation).json() : Explainer(explanation).dot();
}

}  // namespace weft
