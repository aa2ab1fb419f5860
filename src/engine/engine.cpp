#include "weft/engine.hpp"

#include <filesystem>

#include "engine/arrow_query.hpp"
#include "engine/arrow_store.hpp"
#include "engine/canceller.hpp"
#include "engine/catalog_file.hpp"
#include "engine/federation_file.hpp"
#include "engine/session.hpp"
#include "engine/sources.hpp"
#include "sources/provider/provided_source.hpp"
#include "sources/trino/catalog_files.hpp"
#include "types/iri.hpp"

namespace weft {
namespace {

void check_parameter(std::string_view name, std::string_view value) {
  if (!is_text(value))
    throw error(ErrorKind::Usage, "the value of ${} is not text in the UTF-8 encoding", printable(name));
}

}  // namespace

struct Engine::Impl {
  explicit Impl(std::shared_ptr<Session> session) : session(std::move(session)) {}

  std::shared_ptr<Session> session;
  Canceller calls;
};

Session& session_of(Engine& engine) { return *engine.impl_->session; }

Engine::Engine() : Engine(std::make_unique<Impl>(std::make_shared<Session>())) {}

Engine::Engine(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}

Engine::~Engine() = default;

std::unique_ptr<Engine> Engine::session() {
  std::shared_ptr<Session> fork(impl_->session->fork().release(),
                                [origin = impl_->session](const Session* own) mutable {
                                  delete own;
                                  origin.reset();
                                });
  return std::unique_ptr<Engine>(new Engine(std::make_unique<Impl>(std::move(fork))));
}

void Engine::attach(std::string_view name, std::string_view address) {
  impl_->session->catalog().attach(make_source(std::string(name), std::string(address)));
}

void Engine::attach(std::string_view name, std::shared_ptr<Provider> provider) {
  if (name.empty() || !provider) throw Error(ErrorKind::Usage, "a source needs a name and a provider");
  impl_->session->catalog().attach(make_provided_source(std::string(name), std::move(provider)));
}

void Engine::load_catalog(std::string_view path) {
  if (std::error_code ignored; !lower_case(path).ends_with(".relix") && !std::filesystem::is_directory(path, ignored))
    return load_catalog_file(std::string(path), impl_->session->catalog(), impl_->session->s3(),
                             impl_->session->placeholders());
  impl_->session->algebra().change_library([&](algebra::Library& library) { library.add_catalog(std::string(path)); });
}

void Engine::bind_input(std::string_view name, std::string_view location, std::string_view format,
                        std::string_view heading) {
  if (format != "csv" && format != "tsv" && format != "json" && format != "ndjson")
    throw error(ErrorKind::Usage, "an input is csv, tsv, json or ndjson, not \"{}\"", abbreviate(format));
  impl_->session->algebra().change_library([&](algebra::Library& library) {
    library.add_input(std::string(name), std::string(location), std::string(format), std::string(heading));
  });
}

void Engine::define(std::string_view name, std::string_view value) {
  impl_->session->placeholders().define(std::string(name), std::string(value));
}

void Engine::set_parameter(std::string_view name, std::string_view value) {
  check_parameter(name, value);
  impl_->session->algebra().set_parameter(std::string(name), std::string(value));
}

void Engine::load_federation(const std::vector<std::string>& paths) {
  load_federation_files(paths, impl_->session->catalog());
}

void Engine::add_rdf(std::string_view path, std::string_view graph) {
  if (!graph.empty() && !is_absolute_iri(graph))
    throw error(ErrorKind::Usage, "the name of a graph is an absolute IRI, not \"{}\"", abbreviate(graph));
  impl_->session->federation().add_file(std::string(path), std::string(graph));
}

void Engine::set(std::string_view setting, std::string_view value) { impl_->session->settings().set(setting, value); }

void Engine::set_parameters(std::vector<std::optional<std::string>> values) {
  for (size_t i = 0; i < values.size(); ++i) check_parameter(std::to_string(i + 1), values[i].value_or(""));
  impl_->session->parameters() = untyped_parameters(values);
}

void Engine::run(std::string_view script, const Output& output, std::string_view name) {
  impl_->session->run(script, {output}, *impl_->calls.start(), name);
}

ArrowArrayStream Engine::query(std::string_view script, std::function<void(std::string_view)> warn) {
  return query_as_arrow({impl_->session, std::string(script), impl_->calls.start(), std::move(warn)}).rows;
}

uint64_t Engine::store(std::string_view table, ArrowArrayStream* rows, StoreMode mode) {
  arrow::StreamReader reader(arrow::Owned<ArrowArrayStream>::take(rows));
  return store_arrow(*impl_->session, std::string(table), reader, mode, *impl_->calls.start());
}

void Engine::check_layout(const Output& output) { impl_->session->check_layout({output}, *impl_->calls.start()); }

void Engine::write_trino_catalogs(std::string_view folder, const Output& output) {
  trino::write_catalog_files(impl_->session->catalog().sources(), impl_->session->placeholders(), std::string(folder),
                             output.write, output.warn);
}

void Engine::cancel() { impl_->calls.cancel(); }

std::optional<Progress> Engine::progress() const { return impl_->session->progress(); }

}  // namespace weft
