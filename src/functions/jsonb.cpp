#include <set>

#include "functions/json_values.hpp"
#include "functions/list_builder.hpp"
#include "functions/registry.hpp"
#include "types/scalar_text.hpp"

// What only `jsonb` can do: tests of containment, and changes.
namespace weft {
namespace {

using View = std::string_view;
using Kind = JsonNode::Kind;

bool is_scalar(const JsonNode& value) { return value.kind < Kind::Array; }

template <class Body>
Fault with_both(View a, View b, Body body) {
  return with_json(a,
                   [&](const JsonNode& x) { return with_json<1>(b, [&](const JsonNode& y) { return body(x, y); }); });
}

template <class Test>
bool any_member(const JsonNode& container, Test test) {
  for (const JsonNode& member : container) {
    if (test(member)) return true;
  }
  return false;
}

// Containment.

/// Equal for equal scalars. Normalized numbers differ only in their trailing zeros.
View identity(const JsonNode& scalar) {
  View text = scalar.written;
  if (scalar.kind != Kind::Number || text.find('.') == View::npos || text.find_first_of("eE") != View::npos)
    return text;
  text = text.substr(0, text.find_last_not_of('0') + 1);
  return text.ends_with('.') ? text.substr(0, text.size() - 1) : text;
}

bool contains(const JsonNode& whole, const JsonNode& part);

/// The keys of both are in the same order.
bool contains_pairs(const JsonNode& whole, const JsonNode& part) {
  JsonNode::Iterator next = whole.begin();
  return !any_member(part, [&](const JsonNode& wanted) {
    while (next != whole.end() && (*next).key != wanted.key) ++next;
    return next == whole.end() || !contains(*next, wanted);
  });
}

bool contains_elements(const JsonNode& whole, const JsonNode& part) {
  std::vector<View> scalars;
  for (const JsonNode& member : whole) {
    if (is_scalar(member)) scalars.push_back(identity(member));
  }
  std::ranges::sort(scalars);
  return !any_member(part, [&](const JsonNode& wanted) {
    if (is_scalar(wanted)) return !std::ranges::binary_search(scalars, identity(wanted));
    return !any_member(whole, [&](const JsonNode& member) { return contains(member, wanted); });
  });
}

bool contains(const JsonNode& whole, const JsonNode& part) {
  if (whole.kind != part.kind) return false;
  if (is_scalar(whole)) return identity(whole) == identity(part);
  return whole.kind == Kind::Object ? contains_pairs(whole, part) : contains_elements(whole, part);
}

/// Only at the top does an array contain a bare scalar.
Fault jsonb_contains(View whole, View part, bool& out) {
  return with_both(whole, part, [&](const JsonNode& a, const JsonNode& b) {
    out = a.kind == Kind::Array && is_scalar(b)
              ? any_member(a, [&](const JsonNode& member) { return contains(member, b); })
              : contains(a, b);
    return Fault::None;
  });
}

Fault jsonb_is_contained(View part, View whole, bool& out) { return jsonb_contains(whole, part, out); }

/// What `?` and `-` know a member by: its key, or in an array the string that it is.
std::optional<View> name_in(const JsonNode& container, const JsonNode& member) {
  if (container.kind == Kind::Object) return member.key;
  return member.kind == Kind::String ? std::optional(member.text) : std::nullopt;
}

/// The second argument, which is a text or an array of them. NULLs are left out.
std::set<View> names_given(const Invocation&, View name) { return {name}; }

std::set<View> names_given(const Invocation& call, ListRef list) {
  const Column& texts = call.args[1].column().child();
  std::set<View> names;
  for (Row i = list.first; i < list.first + list.size; ++i) {
    if (!texts.is_null(i)) names.insert(texts.text(i));
  }
  return names;
}

template <class Names, bool All>
Fault has_names(Invocation& call, View json, Names names, bool& out) {
  return with_json(json, [&](const JsonNode& value) {
    std::set<View> missing = names_given(call, names);
    const size_t wanted = missing.size();
    if (value.kind == Kind::String) missing.erase(value.text);
    for (const JsonNode& member : value) {
      if (const std::optional<View> name = name_in(value, member)) missing.erase(*name);
    }
    out = All ? missing.empty() : missing.size() < wanted;
    return Fault::None;
  });
}

// Changes. Each lists the members of one container anew, and normalizing the result puts the keys in order.

struct Member {
  View key;
  View json;
};

using Members = std::vector<Member>;

template <class Keep>
Members members_of(const JsonNode& container, Keep keep) {
  Members members;
  for (const JsonNode& member : container) {
    if (keep(member)) members.push_back({member.key, member.written});
  }
  return members;
}

Members members_of(const JsonNode& container) {
  return members_of(container, [](const JsonNode&) { return true; });
}

void write_container(Kind kind, const Members& members, std::string& out) {
  out += kind == Kind::Object ? '{' : '[';
  for (const Member& member : members) {
    if (&member != members.data()) out += ',';
    if (kind == Kind::Object) format_json_string(member.key, out);
    out.append(kind == Kind::Object ? ":" : "").append(member.json);
  }
  out += kind == Kind::Object ? '}' : ']';
}

/// The document with other members in one of its containers.
Fault rewrite(const JsonNode& root, const JsonNode& container, const Members& members, std::string& out) {
  out.assign(root.written.begin(), container.written.begin());
  write_container(container.kind, members, out);
  out.append(container.written.end(), root.written.end());
  return normalize_for(TypeId::Jsonb, out);
}

Fault without(const JsonNode& root, const JsonNode& container, const JsonNode* member, std::string& out) {
  return rewrite(root, container, members_of(container, [&](const JsonNode& each) { return &each != member; }), out);
}

/// Two objects merge. Anything else makes an array.
Fault concatenate(View left, View right, std::string& out) {
  return with_both(left, right, [&](const JsonNode& a, const JsonNode& b) {
    const Kind kind = a.kind == Kind::Object && b.kind == Kind::Object ? Kind::Object : Kind::Array;
    Members members;
    for (const JsonNode* side : {&a, &b})
      std::ranges::copy(side->kind == kind ? members_of(*side) : Members{{"", side->written}},
                        std::back_inserter(members));
    write_container(kind, members, out);
    return normalize_for(TypeId::Jsonb, out);
  });
}

constexpr View kNeedsContainer = "it takes a JSON array or object";

template <class Names>
Fault remove_names(Invocation& call, View json, Names names, std::string& out) {
  const std::set<View> unwanted = names_given(call, names);
  return with_json(json, [&](const JsonNode& value) {
    const auto stays = [&](const JsonNode& member) {
      const std::optional<View> name = name_in(value, member);
      return !name || !unwanted.contains(*name);
    };
    return is_scalar(value) ? call.refuse(kNeedsContainer) : rewrite(value, value, members_of(value, stays), out);
  });
}

Fault remove_index(Invocation& call, View json, int64_t index, std::string& out) {
  return with_json(json, [&](const JsonNode& value) {
    if (value.kind != Kind::Array) return call.refuse("it takes a JSON array");
    return without(value, value, find_index(value, index), out);
  });
}

/// Where a path ends: in which container, and at which of its keys or indexes.
struct Place {
  const JsonNode& root;
  const JsonNode& container;
  View key;
  int64_t index;           // may lie outside the array
  const JsonNode* member;  // null if there is none yet

  /// The document with a new member `shift` places after this one.
  Fault insert(View json, int64_t shift, std::string& out) const {
    Members members = members_of(container);
    const int64_t size = std::ssize(members);
    const int64_t at = container.kind == Kind::Object ? size : (index < 0 ? index + size : index) + shift;
    members.insert(members.begin() + std::clamp<int64_t>(at, 0, size), {key, json});
    return rewrite(root, container, members, out);
  }
};

/// Calls `change` with the place of the path, which is the second argument. One that leads nowhere changes nothing.
template <class Change>
Fault change_at(Invocation& call, View json, ListRef path, std::string& out, Change change) {
  const std::optional<std::vector<View>> steps = texts_of(call.args[1].column().child(), path);
  if (!steps) return call.refuse("a path cannot hold NULL");
  out = json;
  return with_json(json, [&](const JsonNode& root) {
    if (is_scalar(root)) return call.refuse(kNeedsContainer);
    const JsonNode* container = &root;
    for (size_t i = 0; i < steps->size() && container && !is_scalar(*container); ++i) {
      const View step = (*steps)[i];
      int64_t index = 0;
      if (container->kind == Kind::Array &&
          (parse_integer(step, index) != Fault::None || !fits(index, TypeId::Integer)))
        return call.refuse("a step into an array must be an integer");
      const JsonNode* member = find_step(*container, step);
      if (i + 1 == steps->size()) return change(Place{root, *container, step, index, member});
      container = member;
    }
    return Fault::None;
  });
}

Fault remove_path(Invocation& call, View json, ListRef path, std::string& out) {
  return change_at(call, json, path, out,
                   [&](const Place& at) { return without(at.root, at.container, at.member, out); });
}

Fault jsonb_set(Invocation& call, View json, ListRef path, View value, bool creates, std::string& out) {
  return change_at(call, json, path, out, [&](const Place& at) {
    if (!at.member) return creates ? at.insert(value, 0, out) : Fault::None;
    out.assign(at.root.written.begin(), at.member->written.begin()).append(value);
    return normalize_for(TypeId::Jsonb, out.append(at.member->written.end(), at.root.written.end()));
  });
}

Fault jsonb_insert(Invocation& call, View json, ListRef path, View value, bool after, std::string& out) {
  return change_at(call, json, path, out, [&](const Place& at) {
    if (at.member && at.container.kind == Kind::Object)
      return call.refuse("the key exists; jsonb_set replaces its value");
    return at.insert(value, after && at.member ? 1 : 0, out);
  });
}

}  // namespace

void register_jsonb(FunctionRegistry& registry) {
  using enum TypeId;
  const Type texts = Type::list(Text);
  registry.add({"@>", {Jsonb, Jsonb}, Boolean, vectorize<jsonb_contains>()});
  registry.add({"<@", {Jsonb, Jsonb}, Boolean, vectorize<jsonb_is_contained>()});
  registry.add({"?", {Jsonb, Text}, Boolean, vectorize<has_names<View, true>>()});
  registry.add({"?|", {Jsonb, texts}, Boolean, vectorize<has_names<ListRef, false>>()});
  registry.add({"?&", {Jsonb, texts}, Boolean, vectorize<has_names<ListRef, true>>()});
  registry.add({"||", {Jsonb, Jsonb}, Jsonb, vectorize<concatenate>()});
  registry.add({"-", {Jsonb, Text}, Jsonb, vectorize<remove_names<View>>()});
  registry.add({"-", {Jsonb, texts}, Jsonb, vectorize<remove_names<ListRef>>()});
  registry.add({"-", {Jsonb, BigInt}, Jsonb, vectorize<remove_index>()});
  registry.add({"#-", {Jsonb, texts}, Jsonb, vectorize<remove_path>()});
  registry.add({"jsonb_set", {Jsonb, texts, Jsonb, Boolean}, Jsonb, vectorize<jsonb_set>()},
               {{"create_if_missing", "true"}});
  registry.add({"jsonb_insert", {Jsonb, texts, Jsonb, Boolean}, Jsonb, vectorize<jsonb_insert>()},
               {{"insert_after", "false"}});
}

}  // namespace weft
