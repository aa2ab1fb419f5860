#include "server/postgres/failure.hpp"

#include "base/passwords.hpp"
#include "base/text.hpp"
#include "engine/receiver.hpp"
#include "engine/sqlstate.hpp"
#include "formats/postgres/replies.hpp"

namespace weft::postgres {

void put_failure(const Error& failure, std::string_view severity, Place place, std::string& out) {
  const auto* refusal = dynamic_cast<const Refusal*>(&failure);
  const std::string message = without_passwords(failure.message());
  const std::string hint = without_passwords(failure.advice());
  std::string_view shown = failure.excerpt();
  size_t position = 0;
  // The client shows the place in its own query.
  if (const Span span = failure.span(); span.length > 0 && span.offset <= place.query.size()) {
    position = place.characters_before + count_characters(place.query.substr(0, span.offset)) + 1;
    shown = shown.substr(0, shown.rfind("  query:"));
  }
  const std::string detail = without_passwords(shown.substr(0, shown.find_last_not_of('\n') + 1));
  // Drivers prepare their statement again if they hear that this routine of PostgreSQL's has refused it.
  const bool is_stale = failure.message() == kResultChanged;
  put_report({severity, refusal ? refusal->state() : sqlstate_of(failure), message,
              detail.find('\n') == std::string::npos ? trim(detail) : detail, hint, position,
              is_stale ? "RevalidateCachedQuery" : ""},
             out);
}

void put_warning(std::string_view state, std::string_view message, std::string& out) {
  put_report({"WARNING", state, without_passwords(message)}, out);
}

}  // namespace weft::postgres
