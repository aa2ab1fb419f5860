#pragma once

#include <optional>
#include <string>
#include <string_view>

// The server's side of SCRAM-SHA-256, after RFC 5802 and RFC 7677. A malformed message is a `Violation`.
namespace weft::postgres {

inline constexpr std::string_view kScram = "SCRAM-SHA-256";
inline constexpr std::string_view kScramWithBinding = "SCRAM-SHA-256-PLUS";

/// From the system, fit for secrets.
std::string random_bytes(size_t count);

/// What a password is checked by. Making one takes milliseconds, on purpose.
struct ScramVerifier {
  explicit ScramVerifier(std::string_view password);

  std::string salt = random_bytes(16);
  std::string stored_key;
  std::string server_key;
};

/// One login.
class ScramExchange {
 public:
  /// `binding` is the digest of the server's certificate, or empty without TLS.
  ScramExchange(const ScramVerifier& verifier, std::string binding)
      : verifier_(verifier), binding_(std::move(binding)) {}

  /// Answers the client's first message.
  std::string challenge(std::string_view mechanism, std::string_view first);
  /// Answers its last one. Empty if the password is wrong.
  std::optional<std::string> verdict(std::string_view last) const;

 private:
  const ScramVerifier& verifier_;
  std::string binding_;
  std::string expected_start_;  // of the last message: all but the proof
  std::string transcript_;
};

}  // namespace weft::postgres
