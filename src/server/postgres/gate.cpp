#include "server/postgres/gate.hpp"

#include <openssl/ssl.h>

#include "formats/postgres/replies.hpp"
#include "server/core/tls.hpp"
#include "server/postgres/failure.hpp"

namespace weft::postgres {
namespace {

// The steps of a login.
constexpr int32_t kAccepted = 0;
constexpr int32_t kOffer = 10;
constexpr int32_t kChallenge = 11;
constexpr int32_t kVerdict = 12;

/// What ties a login to the TLS connection, after RFC 5929. Empty for a signature that uses no digest of its own.
std::string digest_of(X509& certificate) {
  int algorithm = NID_undef;
  X509_get_signature_info(&certificate, &algorithm, nullptr, nullptr, nullptr);
  const EVP_MD* digest = algorithm == NID_md5 || algorithm == NID_sha1 ? EVP_sha256() : EVP_get_digestbynid(algorithm);
  std::array<unsigned char, EVP_MAX_MD_SIZE> bytes{};
  unsigned size = 0;
  if (digest) X509_digest(&certificate, digest, bytes.data(), &size);
  return {bytes.begin(), bytes.begin() + size};
}

/// Tells a client that wants more than version 3.0 what it does not get.
void decline_extensions(const Opening& opening, std::string& out) {
  std::vector<std::string_view> unknown;
  for (const auto& [name, value] : opening.parameters) {
    if (name.starts_with("_pq_.")) unknown.push_back(name);
  }
  if (opening.minor_version == 0 && unknown.empty()) return;
  Reply reply(ReplyType::NegotiateProtocolVersion, out);
  reply.number<int16_t>(3).number<int16_t>(0).number(static_cast<int32_t>(unknown.size()));
  for (const std::string_view name : unknown) reply.string(name);
}

}  // namespace

Gate::Gate(server::Service& service) : service_(service), tls_(nullptr, SSL_CTX_free) {
  const server::Options& options = service.options();
  if (!options.password.empty()) verifier_.emplace(options.password);
  if (!options.uses_tls()) return;
  tls_.reset(SSL_CTX_new(TLS_server_method()));
  if (!tls_) throw std::bad_alloc();
  server::configure_tls(*tls_, options);
  binding_ = digest_of(*SSL_CTX_get0_certificate(tls_.get()));
}

std::string_view Gate::read_body(server::Socket& socket) const {
  constexpr size_t kMostBytes = 10'000;  // from someone who has not logged in
  const size_t size = body_size(socket.read(sizeof(int32_t), service_.closing()), kMostBytes);
  return socket.read(size, service_.closing());
}

Opening Gate::open(server::Socket& socket) const {
  constexpr int kMostRequests = 3;  // for GSS, for TLS, and the real one
  for (int i = 0; i < kMostRequests; ++i) {
    Opening opening = Opening::of(read_body(socket));
    if (opening.kind == Opening::Kind::Session || opening.kind == Opening::Kind::Cancel) return opening;
    if (socket.is_encrypted()) break;
    if (opening.kind == Opening::Kind::Tls && tls_) {
      if (!socket.unread().empty()) throw Violation("bytes in the clear follow the request for TLS");
      socket.output() += 'S';
      socket.flush(service_.closing());
      socket.start_tls(*tls_, service_.closing());
    } else {
      socket.output() += 'N';
      socket.flush(service_.closing());
    }
  }
  throw Violation("the client asks for encryption again");
}

void Gate::admit(server::Socket& socket, const Opening& opening) const {
  if (tls_ && !socket.is_encrypted())
    throw Refusal("28000",
                  Error(ErrorKind::Forbidden, "the server speaks only TLS").hint("connect with sslmode=require"));
  decline_extensions(opening, socket.output());
  if (verifier_) check_password(socket);
  Reply(ReplyType::Authentication, socket.output()).number(kAccepted);
}

std::string_view Gate::ask(server::Socket& socket, int32_t step, std::string_view data) const {
  Reply(ReplyType::Authentication, socket.output()).number(step).bytes(data);
  socket.flush(service_.closing());
  if (socket.read(1, service_.closing()) != "p") throw Violation("the client must log in first");
  return read_body(socket);
}

void Gate::check_password(server::Socket& socket) const {
  ScramExchange exchange(*verifier_, binding_);
  const std::string offer = (binding_.empty() ? "" : std::string(kScramWithBinding) + '\0') + std::string(kScram);
  const SaslStart start = SaslStart::of(ask(socket, kOffer, offer + '\0' + '\0'));
  const std::optional<std::string> verdict =
      exchange.verdict(ask(socket, kChallenge, exchange.challenge(start.mechanism, start.data)));
  if (!verdict) throw Refusal("28P01", Error(ErrorKind::Forbidden, "password authentication failed"));
  Reply(ReplyType::Authentication, socket.output()).number(kVerdict).bytes(*verdict);
}

}  // namespace weft::postgres
