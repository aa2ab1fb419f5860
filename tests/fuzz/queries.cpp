// Any text is a script that runs, or gets an error. The first byte picks the language. The session is confined as a
// server's client is, so no query reaches a file or the network.

#include "common/fuzzing.hpp"
#include "engine/session.hpp"

namespace weft::fuzz {
namespace {

Session& origin() {
  static Engine engine;
  Session& session = session_of(engine);
  if (session.settings().current().timeout) return session;
  for (const auto& [name, value] : std::to_array<std::pair<const char*, const char*>>({
           {"threads", "1"},
           {"timeout", "1s"},
           {"memory_limit", "128MB"},
           {"spill_limit", "64MB"},
           {"max_processed_rows", "20000"},
       })) {
    engine.set(name, value);
  }
  engine.run(read_all(WEFT_ROOT "/tests/sql/schema.sql"), {});
  engine.add_rdf(WEFT_ROOT "/examples/makers.ttl");
  session.confine({});
  return session;
}

}  // namespace

void run(std::string_view input) {
  constexpr auto kLanguages = std::to_array({"sql", "sparql", "algebra"});
  const std::unique_ptr<Session> session = origin().fork();
  session->settings().set("lang", take_choice(input, kLanguages));
  Receiver receiver;
  receiver.take_plan = [](const std::string&) {};  // which has each plan explained too
  CancelToken cancel;
  session->run(input, receiver, cancel);
}

}  // namespace weft::fuzz
