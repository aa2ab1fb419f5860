// RDF/XML, in which elements for nodes and for their properties take turns.
#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/rdf/reader.hpp"
#include "io/xml.hpp"
#include "types/iri.hpp"
#include "types/term.hpp"

namespace weft::rdf {
namespace {

using Attributes = std::span<const XmlAttribute>;

constexpr std::string_view kXmlNamespace = "http://www.w3.org/XML/1998/namespace";

std::string rdf_term(std::string_view local) { return iri_term(std::string(kNamespace) += local); }

bool is_rdf(const XmlName& name, std::string_view local) { return name.space == kNamespace && name.local == local; }

/// The early form, without a prefix, is still met.
std::optional<std::string_view> attribute(Attributes attributes, std::string_view local,
                                          std::string_view space = kNamespace) {
  for (const auto& [name, value] : attributes) {
    if (name.local == local && (name.space == space || (name.space.empty() && space == kNamespace))) return value;
  }
  return std::nullopt;
}

bool is_property(const XmlAttribute& each) {
  constexpr std::array<std::string_view, 6> kSyntax = {"about", "ID", "nodeID", "resource", "datatype", "parseType"};
  return !each.name.space.empty() && each.name.space != kXmlNamespace &&
         (each.name.space != kNamespace || std::ranges::count(kSyntax, each.name.local) == 0);
}

std::string qualified(const XmlName& name) {
  return fmt::format("{}{}{}", name.prefix, name.prefix.empty() ? "" : ":", name.local);
}

void append_escaped(std::string_view text, bool is_attribute, std::string& out) {
  for (const char c : text) {
    if (c == '&' || c == '<' || c == (is_attribute ? '"' : '>')) {
      out += c == '&' ? "&amp;" : (c == '<' ? "&lt;" : (is_attribute ? "&quot;" : "&gt;"));
    } else {
      out += c;
    }
  }
}

class XmlReader final : public XmlHandler {
 public:
  XmlReader(std::string base, QuadSink sink) : sink_(sink) { open_.push_back({Holds::Nodes, std::move(base)}); }

  void open(const XmlName& name, Attributes attributes) override {
    constexpr size_t kDeepest = 10'000;
    if (open_.size() + markup_.size() > kDeepest)
      throw error(ErrorKind::BadData, "elements are nested more than {} levels deep", kDeepest);
    Element& parent = open_.back();
    if (parent.holds == Holds::Markup) return copy_start_tag(name, attributes, parent.text);
    Element element{Holds::Nodes, parent.base, parent.language};
    if (const auto base = attribute(attributes, "base", kXmlNamespace)) element.base = resolve_iri(*base, parent.base);
    if (const auto language = attribute(attributes, "lang", kXmlNamespace)) element.language = *language;
    if (name.space.empty())
      throw error(ErrorKind::BadData, "<{}> has no namespace, so this is not RDF/XML", abbreviate(name.local));
    if (parent.holds == Holds::Properties) {
      open_property(name, attributes, parent, element);
    } else if (open_.size() > 1 || !is_rdf(name, "RDF")) {
      open_node(name, attributes, parent, element);
    }
    open_.push_back(std::move(element));
  }

  void close(const XmlName& name) override {
    Element& element = open_.back();
    if (!markup_.empty()) {
      element.text += fmt::format("</{}>", qualified(name));
      return markup_.pop_back();
    }
    if (element.holds == Holds::Markup) element.datatype = fmt::format("{}XMLLiteral", kNamespace);
    if (element.holds == Holds::Items) {
      link(element, iri_term(kNil));
    } else if (element.holds == Holds::Value || element.holds == Holds::Markup) {
      link(element, element.datatype.empty() ? string_term(element.text, element.language)
                                             : typed_term(element.text, element.datatype));
    }
    open_.pop_back();
  }

  void text(std::string_view piece) override {
    Element& element = open_.back();
    if (element.holds == Holds::Markup) return append_escaped(piece, false, element.text);
    if (element.holds == Holds::Value) {
      element.text += piece;
    } else if (!trim(piece).empty()) {
      throw error(ErrorKind::BadData, "the text \"{}\" stands where only elements may", abbreviate(trim(piece)));
    }
  }

 private:
  /// What an element's content is.
  enum class Holds : uint8_t { Nodes, Properties, Value, Items, Markup, Nothing };

  struct Element {
    Holds holds;
    std::string base;
    std::string language;
    std::string subject;
    std::string predicate;
    std::string statement;  // the name that rdf:ID gives to a property's triple
    std::string datatype;
    std::string text;
    size_t members = 0;
  };

  std::string new_blank() { return blank_term(fmt::format("{}{}", scope_, blanks_++)); }

  std::string node_named(Attributes attributes, std::string_view by, const Element& element) {
    if (const auto iri = attribute(attributes, by)) return iri_term(resolve_iri(*iri, element.base));
    const auto label = attribute(attributes, "nodeID");
    return label ? blank_term(fmt::format("{}x{}", scope_, *label)) : new_blank();
  }

  static std::string name_from_id(Attributes attributes, const Element& element) {
    const auto id = attribute(attributes, "ID");
    return id ? iri_term(resolve_iri(fmt::format("#{}", *id), element.base)) : "";
  }

  static std::string term_of(const XmlName& name) { return iri_term(std::string(name.space) += name.local); }

  void describe(const std::string& subject, Attributes attributes, const Element& element) {
    for (const XmlAttribute& each : attributes) {
      if (!is_property(each)) continue;
      sink_({subject, term_of(each.name),
             is_rdf(each.name, "type") ? iri_term(resolve_iri(each.value, element.base))
                                       : string_term(each.value, element.language)});
    }
  }

  void link(Element& property, const std::string& object) {
    sink_({property.subject, property.predicate, object});
    if (const std::string name = std::exchange(property.statement, ""); !name.empty()) {
      sink_({name, iri_term(kType), rdf_term("Statement")});
      sink_({name, rdf_term("subject"), property.subject});
      sink_({name, rdf_term("predicate"), property.predicate});
      sink_({name, rdf_term("object"), object});
    }
  }

  void open_node(const XmlName& name, Attributes attributes, Element& parent, Element& node) {
    if (parent.holds == Holds::Nothing || !trim(parent.text).empty())
      throw error(ErrorKind::BadData, "<{}> is a second value of one property", abbreviate(qualified(name)));
    node.holds = Holds::Properties;
    node.subject = name_from_id(attributes, node);
    if (node.subject.empty()) node.subject = node_named(attributes, "about", node);
    if (!is_rdf(name, "Description")) sink_({node.subject, iri_term(kType), term_of(name)});
    describe(node.subject, attributes, node);
    if (parent.holds == Holds::Value) {
      link(parent, node.subject);
      parent.holds = Holds::Nothing;
    } else if (parent.holds == Holds::Items) {
      const std::string cell = new_blank();
      link(parent, cell);
      sink_({cell, iri_term(kFirst), node.subject});
      parent.subject = cell;
      parent.predicate = iri_term(kRest);
    }
  }

  void open_property(const XmlName& name, Attributes attributes, Element& node, Element& property) {
    property.subject = node.subject;
    property.predicate = is_rdf(name, "li") ? rdf_term(fmt::format("_{}", ++node.members)) : term_of(name);
    property.statement = name_from_id(attributes, property);
    const std::optional<std::string_view> form = attribute(attributes, "parseType");
    if (form == "Resource" || attribute(attributes, "resource") || attribute(attributes, "nodeID") ||
        std::ranges::any_of(attributes, is_property)) {
      const std::string object = node_named(attributes, "resource", property);
      link(property, object);
      describe(object, attributes, property);
      property.subject = object;
      property.holds = form ? Holds::Properties : Holds::Nothing;
      return;
    }
    property.holds = !form ? Holds::Value : (form == "Collection" ? Holds::Items : Holds::Markup);
    if (const auto type = attribute(attributes, "datatype")) property.datatype = resolve_iri(*type, property.base);
  }

  /// Each namespace is declared where the literal first uses it.
  void copy_start_tag(const XmlName& name, Attributes attributes, std::string& out) {
    std::set<std::string> declared = markup_.empty() ? std::set<std::string>() : markup_.back();
    out += '<' + qualified(name);
    const auto declare = [&](const XmlName& used) {
      if (used.space.empty() || used.space == kXmlNamespace) return;
      std::string text = used.prefix.empty() ? " xmlns=\"" : fmt::format(" xmlns:{}=\"", used.prefix);
      append_escaped(used.space, true, text);
      if (declared.insert(text).second) out += text + '"';
    };
    declare(name);
    for (const XmlAttribute& each : attributes) declare(each.name);
    for (const XmlAttribute& each : attributes) {
      append_escaped(each.value, true, out += fmt::format(" {}=\"", qualified(each.name)));
      out += '"';
    }
    out += '>';
    markup_.push_back(std::move(declared));
  }

  QuadSink sink_;
  std::vector<Element> open_;
  std::vector<std::set<std::string>> markup_;  // for each open element within a literal, the declarations in force
  std::string scope_ = new_blank_scope();
  size_t blanks_ = 0;
};

}  // namespace

void read_xml(std::string_view text, const std::string& base, QuadSink sink) {
  XmlReader reader(base, sink);
  XmlParser parser(reader);
  parser.feed(text);
  parser.finish();
}

}  // namespace weft::rdf
