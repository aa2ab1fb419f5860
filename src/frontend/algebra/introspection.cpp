#include "frontend/algebra/introspection.hpp"

#include <algorithm>

#include "base/scoped.hpp"
#include "frontend/algebra/binder.hpp"
#include "frontend/algebra/inventory.hpp"

namespace weft::algebra {
namespace {

constexpr std::string_view kNamespace = "relix";

constexpr std::string_view kStandardScript = R"(
  dependencies := { δ (π query → dependent, relation → depends_on (σ relation IS NOT NULL (relix.plan))) };
  rules := { π seq, code, description, target (σ stage = 'OPTIMIZE' (relix.events)) };
  unused := { π name (relix.relations ▷ name = depends_on relix.dependencies) };
  cycles := { π dependent → name (σ depends_on = dependent (relix.dependencies⁺ OVER (dependent, depends_on))) };
  def deps(start: STRING): RELATION := {
    τ depends_on (π depends_on (σ dependent = start (relix.dependencies⁺ OVER (dependent, depends_on))))
  };
  def impact(start: STRING): RELATION := {
    τ dependent (π dependent (σ depends_on = start (relix.dependencies⁺ OVER (dependent, depends_on))))
  };
  def find(wanted: STRING): RELATION := { π relation, type (σ column = wanted (relix.columns)) };
  def schema(wanted: STRING): RELATION := { π column, type, ordinal (σ relation = wanted (relix.columns)) };
  def funcs(wanted: STRING): RELATION := { π name, arity, return_type (σ category = wanted (relix.functions)) };
)";

const File& standard_script() {
  static const std::unique_ptr<const File> kFile = [] {
    // Its constants outlive every session, so no budget may be charged for them.
    const AtEnd at_end([own = MemoryBudget::current()] { MemoryBudget::install(own); });
    MemoryBudget::install(nullptr);
    auto file = std::make_unique<File>(File{std::string(kNamespace), std::string(kStandardScript)});
    parse_script(*file);
    return file;
  }();
  return *kFile;
}

void list_reserved(const Subject& subject, Listing& rows);

struct Primitive {
  std::string_view name;
  std::string_view heading;
  void (*list)(const Subject&, Listing&);
};

constexpr auto kPrimitives = std::to_array<Primitive>({
    {"relations", "name:S,kind:S,namespace:S,materialization:S,row_count:N,boundedness:S", list_relations},
    {"columns", "relation:S,column:S,type:S,ordinal:N,distinct_count:N,null_count:N", list_columns},
    {"keys", "relation:S,key:N,ordinal:N,column:S", list_keys},
    {"functions",
     "name:S,category:S,arity:N,max_arity:N,return_type:S,pure:B,deterministic:B,idempotent:B,is_builtin:B",
     list_functions},
    {"connections", "name:S,dialect:S", list_connections},
    {"plan", "query:S,node_id:N,parent_id:N,ordinal:N,op:S,label:S,relation:S,schema_code:S,materialization:S,depth:N",
     list_plans},
    {"events", "seq:N,stage:S,code:S,description:S,target:S,rows:N,elapsed:DUR", list_events},
    {"version", "component:S,kind:S,version:S", list_components},
    {"catalog", "name:S,kind:S,arity:N,schema_code:S", list_reserved},
});

std::string qualified(std::string_view name) { return fmt::format("{}.{}", kNamespace, name); }

void list_reserved(const Subject& subject, Listing& rows) {
  for (const Primitive& each : kPrimitives)
    rows.add({qualified(each.name), "SYS", {}, fmt::format("{{{}}}", each.heading)});
  for (const Definition& each : standard_script().definitions) {
    std::string heading;
    Binder binder(subject.context, nullptr);
    binder.observe([&](const Expression& node, const Relation& relation) {
      if (&node == each.relation) heading = heading_code(relation, subject.context.make);
    });
    binder.check(each);
    const bool is_view = each.kind == Definition::Kind::View;
    rows.add({qualified(each.name.text), is_view ? "QR" : "TVF",
              is_view ? Listing::Cell() : Listing::count(each.parameters.size()), heading});
  }
}

}  // namespace

bool is_reserved(std::span<const Identifier> path) {
  return path.size() == 2 && equal_ignoring_case(path[0].text, kNamespace);
}

std::vector<std::string> reserved_names() {
  std::vector<std::string> names;
  for (const Primitive& each : kPrimitives) names.push_back(qualified(each.name));
  for (const Definition& each : standard_script().definitions) names.push_back(qualified(each.name.text));
  return names;
}

const Definition* standard_definition(std::span<const Identifier> path, Definition::Kind kind) {
  if (!is_reserved(path)) return nullptr;
  const Definition* found =
      path[1].find(standard_script().definitions, [](const Definition& each) { return each.name.text; });
  return found && found->kind == kind ? found : nullptr;
}

std::optional<InlineTable> describe_script(std::span<const Identifier> path, const Context& context, const File* script,
                                           bool wants_rows) {
  const auto is_named = [&](const Primitive& each) { return equal_ignoring_case(each.name, path[1].text); };
  const auto* found = is_reserved(path) ? std::ranges::find_if(kPrimitives, is_named) : kPrimitives.end();
  if (found == kPrimitives.end()) return std::nullopt;
  Listing rows(found->heading);
  if (wants_rows && context.reach == Reach::Everything) found->list({context, script}, rows);
  return std::move(rows).finish();
}

}  // namespace weft::algebra
