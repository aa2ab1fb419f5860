#include "server/http/media.hpp"

#include <charconv>

#include "base/text.hpp"
#include "server/http/failure.hpp"

namespace weft::server::http {
namespace {

constexpr Medium kSparqlJson{"application/sparql-results+json", "sparql-json"};
constexpr Medium kSparqlXml{"application/sparql-results+xml", "sparql-xml"};
constexpr Medium kCsv{"text/csv", "csv"};
constexpr Medium kTsv{"text/tab-separated-values", "tsv"};
constexpr Medium kTurtle{"text/turtle", "turtle"};
constexpr Medium kNTriples{"application/n-triples", "ntriples"};

constexpr auto kAll = std::to_array<Medium>({{"application/json", "json"},
                                             {"application/x-ndjson", "ndjson"},
                                             kCsv,
                                             kTsv,
                                             {"text/plain", "table"},
                                             {"text/markdown", "markdown"},
                                             {"application/vnd.apache.parquet", "parquet"},
                                             kSparqlJson,
                                             kSparqlXml,
                                             kTurtle,
                                             kNTriples,
                                             {"text/vnd.graphviz", "dot"}});

constexpr auto kForSolutions = std::to_array<Medium>(
    {kSparqlJson, kSparqlXml, kCsv, kTsv, {"application/json", "sparql-json"}, {"application/xml", "sparql-xml"}});

/// Triples in N-Triples are valid in each of the last four too.
constexpr auto kForGraphs = std::to_array<Medium>({kTurtle,
                                                   kNTriples,
                                                   {"application/n-quads", "ntriples"},
                                                   {"application/trig", "ntriples"},
                                                   {"text/n3", "ntriples"},
                                                   {"text/plain", "ntriples"}});

/// That of the narrowest range which has the type.
double quality_of(std::string_view type, std::string_view accept) {
  const std::array<std::string, 3> ranges = {"*/*", fmt::format("{}/*", type.substr(0, type.find('/'))),
                                             std::string(type)};
  std::pair<std::ptrdiff_t, double> best{-1, 0};
  for (const std::string_view entry : split(accept, ",")) {
    const std::string_view range = entry.substr(0, entry.find(';'));
    const auto* found = std::ranges::find(ranges, trim(range));
    if (found == ranges.end()) continue;
    double quality = 1;
    for (const std::string_view parameter : split(entry.substr(range.size()), ";")) {
      if (std::string_view value = trim(parameter); take_prefix(value, "q="))
        std::from_chars(value.begin(), value.end(), quality);
    }
    best = std::max(best, {found - ranges.begin(), quality});
  }
  return best.second;
}

}  // namespace

std::span<const Medium> all_media() { return kAll; }

std::span<const Medium> sparql_media(ResultShape shape) {
  return shape == ResultShape::Graph ? std::span<const Medium>(kForGraphs) : kForSolutions;
}

std::string_view type_of(ResultFormat format) {
  const auto* found = std::ranges::find(kAll, format, &Medium::format);
  if (found != kAll.end()) return found->type;
  return format == ResultFormat::Escaped ? "text/plain" : "application/octet-stream";
}

const Medium& negotiate(std::string_view accept, std::span<const Medium> offers) {
  if (accept.empty()) return offers[0];
  const std::string wanted = lower_case(accept);
  const auto quality = [&](const Medium& offer) { return quality_of(offer.type, wanted); };
  if (const Medium& best = *std::ranges::max_element(offers, {}, quality); quality(best) > 0) return best;
  throw Rejection(406, Error(ErrorKind::Usage, "the result has none of the types that the request accepts")
                           .hint("there are " + join(offers, ", ", [](const Medium& offer) { return offer.type; })));
}

}  // namespace weft::server::http
