#include "formats/postgres/scram.hpp"

#include <nettle/hmac.h>
#include <nettle/memops.h>
#include <nettle/pbkdf2.h>
#include <sys/random.h>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/postgres/messages.hpp"

namespace weft::postgres {
namespace {

constexpr unsigned kIterations = 4096;

std::string hmac(std::string_view key, std::string_view text) {
  hmac_sha256_ctx context{};
  hmac_sha256_set_key(&context, key.size(), bytes_of(key));
  hmac_sha256_update(&context, text.size(), bytes_of(text));
  std::string digest(SHA256_DIGEST_SIZE, '\0');
  hmac_sha256_digest(&context, digest.size(), bytes_of(digest));
  return digest;
}

Violation malformed() { return Violation("the client's SCRAM message is malformed"); }

}  // namespace

std::string random_bytes(size_t count) {
  std::string bytes(count, '\0');
  if (getentropy(bytes.data(), count) != 0) throw Error(ErrorKind::Environment, "the system gives no random bytes");
  return bytes;
}

/// Clients bring a password into the normal form NFKC first.
ScramVerifier::ScramVerifier(std::string_view password) {
  const std::string normal =
      find_invalid_utf8(password) == std::string::npos ? normal_form(password, true, true) : std::string(password);
  std::string salted(SHA256_DIGEST_SIZE, '\0');
  pbkdf2_hmac_sha256(normal.size(), bytes_of(normal), kIterations, salt.size(), bytes_of(salt), salted.size(),
                     bytes_of(salted));
  stored_key = sha256(hmac(salted, "Client Key"));
  server_key = hmac(salted, "Server Key");
}

std::string ScramExchange::challenge(std::string_view mechanism, std::string_view first) {
  const bool binds = mechanism == kScramWithBinding && !binding_.empty();
  if (!binds && mechanism != kScram) throw Violation("the client chose a way to log in that was not offered");
  // `y` says that the client would bind, but was not offered that. If it was, someone in between has hidden the offer.
  const bool misses_offer = binding_.empty() && first.starts_with('y');
  const std::string_view header = binds ? "p=tls-server-end-point,," : misses_offer ? "y,," : "n,,";
  if (!take_prefix(first, header)) throw malformed();
  const std::vector<std::string_view> parts = split(first, ",");
  if (parts.size() < 2 || !parts[0].starts_with("n=") || !parts[1].starts_with("r=")) throw malformed();

  const std::string nonce = std::string(parts[1]) + base64(random_bytes(18));
  const std::string reply = fmt::format("{},s={},i={}", nonce, base64(verifier_.salt), kIterations);
  expected_start_ = fmt::format("c={},{}", base64(std::string(header) + (binds ? binding_ : "")), nonce);
  transcript_ = fmt::format("{},{},{}", first, reply, expected_start_);
  return reply;
}

std::optional<std::string> ScramExchange::verdict(std::string_view last) const {
  if (!take_prefix(last, expected_start_ + ",p=")) throw malformed();
  std::optional<std::string> key = from_base64(last);
  if (!key || key->size() != SHA256_DIGEST_SIZE) throw malformed();
  memxor(key->data(), hmac(verifier_.stored_key, transcript_).data(), key->size());
  if (memeql_sec(sha256(*key).data(), verifier_.stored_key.data(), SHA256_DIGEST_SIZE) == 0) return std::nullopt;
  return "v=" + base64(hmac(verifier_.server_key, transcript_));
}

}  // namespace weft::postgres
