// Any bytes are a file of JSON, a log, a family tree, a workbook, RDF or a SPARQL result, or get an error. The first
// byte picks the format.

#include <zip.h>

#include "common/fuzzing.hpp"
#include "common/read_table.hpp"
#include "formats/access_log/log_table.hpp"
#include "formats/gedcom/gedcom_table.hpp"
#include "formats/json/json_table.hpp"
#include "formats/rdf/reader.hpp"
#include "formats/rdf/solutions.hpp"
#include "formats/xlsx/xlsx_table.hpp"
#include "sources/fragments/page.hpp"

namespace weft::fuzz {
namespace {

/// A change to a zip file would only ever break its checksum, so the input is the parts that hold the cells.
std::string workbook_of(std::string_view input) {
  const std::string_view sheet = take_part(input);
  const std::string_view strings = take_part(input);
  const auto parts = std::to_array<std::pair<const char*, std::string_view>>({
      {"xl/workbook.xml", "<workbook><sheet name='a' id='1'/></workbook>"},
      {"xl/_rels/workbook.xml.rels",
       "<Relationships><Relationship Id='1' Type='worksheet' Target='a'/>"
       "<Relationship Type='sharedStrings' Target='b'/><Relationship Type='styles' Target='c'/></Relationships>"},
      {"xl/a", sheet},
      {"xl/b", strings},
      {"xl/c", input},
  });
  zip_source_t* memory = zip_source_buffer_create(nullptr, 0, 0, nullptr);
  zip_source_keep(memory);
  zip_t* archive = zip_open_from_source(memory, ZIP_TRUNCATE, nullptr);
  for (const auto& [name, text] : parts) {
    const zip_int64_t index = zip_file_add(archive, name, zip_source_buffer(archive, text.data(), text.size(), 0), 0);
    zip_set_file_compression(archive, static_cast<zip_uint64_t>(index), ZIP_CM_STORE, 0);
  }
  zip_close(archive);
  zip_stat_t facts;
  zip_source_stat(memory, &facts);
  std::string bytes(facts.size, '\0');
  zip_source_open(memory);
  zip_source_read(memory, bytes.data(), bytes.size());
  zip_source_free(memory);
  return bytes;
}

template <rdf::Syntax syntax>
void read_page(std::string_view text) {
  const std::string url = "http://fragments.example/data";
  std::vector<rdf::Quad> quads;
  rdf::read(text, syntax, url, [&](rdf::Quad quad) { quads.push_back(std::move(quad)); });
  graph::Page::of(std::move(quads), url);
}

/// In pieces, as from a socket.
template <auto open>
void read_solutions(std::string_view text) {
  struct : rdf::SolutionSink {
    void bind(std::string_view /*variable*/, std::string term) override { spelled(term); }
    void end_row() override {}
  } sink;
  const std::unique_ptr<rdf::SolutionReader> reader = open(sink);
  const size_t piece = 1 + (text.size() % 61);
  for (size_t at = 0; at < text.size(); at += piece) reader->feed(text.substr(at, piece));
  reader->finish();
}

/// The input starts with the value of an option.
void read_with(Opener open, const char* option, std::string_view input) {
  const std::string value(take_part(input));
  read_table(open, input, {{option, value}});
}

}  // namespace

// The readers are in the order of their seeds in seeds.py.
void run(std::string_view input) {
  using Text = std::string_view;
  constexpr auto kReaders = std::to_array<void (*)(Text)>({
      [](Text text) { read_table(json::open_table, text); },
      [](Text text) { read_table(json::open_table, text, {{"documents", "true"}}); },
      [](Text text) { read_with(json::open_table, "records", text); },
      [](Text text) { read_with(access_log::open_table, "format", text); },
      [](Text text) { read_with(gedcom::open_table, "records", text); },
      [](Text text) { read_table(xlsx::open_table, workbook_of(text)); },
      read_page<rdf::Syntax::TriG>,
      read_page<rdf::Syntax::Xml>,
      read_solutions<rdf::read_json_solutions>,
      read_solutions<rdf::read_xml_solutions>,
  });
  const auto read = take_choice(input, kReaders);
  read(input);
}

}  // namespace weft::fuzz
