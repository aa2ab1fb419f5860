#include "formats/arrow/stand_in.hpp"

#include "base/text.hpp"
#include "types/any.hpp"
#include "types/json.hpp"
#include "types/term.hpp"
#include "vector/value_text.hpp"

namespace weft::arrow {
namespace {

constexpr const char* kTypeKey = "weft:type";

struct Tag {
  TypeId type;
  std::string_view name;
};

constexpr auto kTags = std::to_array<Tag>({
    {TypeId::Numeric, "numeric"},
    {TypeId::OffsetTimestamp, "timestamp_with_offset"},
    {TypeId::Jsonb, "jsonb"},
    {TypeId::Any, "any"},
    {TypeId::Term, "rdf_term"},
});

/// As in SPARQL's results in JSON.
Type term_parts() {
  using enum TypeId;
  return Type::structure({{"type", Text}, {"value", Text}, {"datatype", Text}, {"language", Text}});
}

void take_term_apart(Term term, Column& parts, size_t row) {
  parts.child(0).set_text(row, term.is_iri() ? "uri" : term.is_blank() ? "bnode" : "literal");
  parts.child(1).set_text(row, term.text());
  term.is_literal() ? parts.child(2).set_text(row, term.datatype()) : parts.child(2).set_null(row);
  term.language().empty() ? parts.child(3).set_null(row) : parts.child(3).set_text(row, term.language());
}

/// Empty if the parts are those of no term.
std::string term_from(const Column& parts, size_t row) {
  const std::string_view kind = parts.child(0).text(row);
  const std::string_view value = parts.child(1).text(row);
  const std::string_view datatype = parts.child(2).text(row);
  const std::string_view language = parts.child(3).text(row);
  if (parts.child(1).is_null(row) || datatype.find('\0') != std::string_view::npos) return {};
  if (kind == "uri") return iri_term(value);
  if (kind == "bnode") return blank_term(value);
  if (kind != "literal" || (!language.empty() && !is_language_tag(language))) return {};
  return datatype.empty() || !language.empty() ? string_term(value, language) : typed_term(value, datatype);
}

bool store_meant(const Column& plain, size_t row, Column& meant) {
  std::string bytes;
  if (meant.type() == TypeId::Term) {
    bytes = term_from(plain, row);
  } else if (meant.type() != TypeId::Any) {
    return parse_value(plain.text(row), meant, row) == Fault::None;
  } else if (const JsonNode* value = JsonParser::local().parse(plain.text(row))) {
    AnyWriter(bytes).json(*value);
    if (value->kind == JsonNode::Kind::Null) return meant.set_null(row), true;
  }
  meant.set_text(row, bytes);
  return !bytes.empty();
}

}  // namespace

Type plain_type(const Type& type, NumericForm numeric) {
  switch (type.id()) {
    case TypeId::Numeric:
      if (numeric == NumericForm::Decimal) return type;
      return numeric == NumericForm::Double ? TypeId::Double : TypeId::Text;
    case TypeId::OffsetTimestamp:
    case TypeId::Any: return TypeId::Text;
    case TypeId::Term: return term_parts();
    default: return type;
  }
}

Metadata metadata_of(const Type& type, NumericForm numeric) {
  Metadata metadata;
  if (type.is_json() || type == TypeId::Any || type == TypeId::Uuid)
    metadata = {{kExtensionName, type == TypeId::Uuid ? "arrow.uuid" : "arrow.json"}, {"ARROW:extension:metadata", ""}};
  const auto* tag = std::ranges::find(kTags, type.id(), &Tag::type);
  if (tag != kTags.end() && (type != TypeId::Numeric || numeric == NumericForm::Text)) metadata[kTypeKey] = tag->name;
  return metadata;
}

Column to_plain(const Column& values, Rows rows, const Type& plain) {
  Column out(plain, rows.size());
  std::string text;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (values.is_null(rows[i])) {
      out.set_null(i);
    } else if (values.type() == TypeId::Term) {
      take_term_apart(Term(values.text(rows[i])), out, i);
    } else if (plain == TypeId::Double) {
      out.values<double>()[i] = to_double(values.at<Numeric>(rows[i]));
    } else {
      values.type() == TypeId::Any ? format_json(values, rows[i], text.erase())
                                   : format_value(values, rows[i], text.erase());
      out.set_text(i, text);
    }
  }
  return out;
}

Type meant_type(const Type& plain, const Metadata& metadata) {
  const auto says = [&](const char* key, std::string_view value) {
    const auto entry = metadata.find(key);
    return entry != metadata.end() && entry->second == value;
  };
  // Metadata stays on a field whose values are cast, so it counts only with the right plain type.
  for (const Tag& tag : kTags) {
    if (says(kTypeKey, tag.name) && plain == (tag.type == TypeId::Term ? term_parts() : TypeId::Text)) return tag.type;
  }
  return plain == TypeId::Text && says(kExtensionName, "arrow.json") ? TypeId::Json : plain;
}

Column from_plain(const Column& values, const Type& meant) {
  Column out(meant, values.size());
  for (size_t row = 0; row < values.size(); ++row) {
    if (values.is_null(row)) {
      out.set_null(row);
    } else if (!store_meant(values, row, out)) {
      throw error(ErrorKind::BadData, "{} is no value of the type {}", describe_value(values, row), meant.name());
    }
  }
  return out;
}

}  // namespace weft::arrow
