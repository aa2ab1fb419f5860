#include "sources/mongodb/checked_stream.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <span>

namespace weft::mongodb {
namespace {

const Libmongoc& lib() { return Libmongoc::get(); }

/// Follows the replies on a connection, each of which must hold just one document.
class Framing {
 public:
  bool accepts(std::span<const char> bytes) {
    while (!bytes.empty()) {
      const size_t count = std::min(bytes.size(), (seen_ < kLengthBytes ? kLengthBytes : length()) - seen_);
      if (seen_ < head_.size()) std::memcpy(&head_[seen_], bytes.data(), std::min(count, head_.size() - seen_));
      seen_ += count;
      if (seen_ >= kLengthBytes && length() <= kHeaderBytes) return false;
      if (seen_ >= kLengthBytes && seen_ == length()) {
        if (!is_sound(bytes[count - 1])) return false;
        seen_ = 0;
      }
      bytes = bytes.subspan(count);
    }
    return true;
  }

 private:
  static constexpr size_t kLengthBytes = 4;
  static constexpr size_t kHeaderBytes = 16;

  uint32_t number_at(size_t offset) const {
    uint32_t number = 0;
    std::memcpy(&number, &head_[offset], sizeof number);
    return number;
  }
  size_t length() const { return number_at(0); }

  bool is_sound(char last) const {
    constexpr uint32_t kReply = 1;
    constexpr uint32_t kCompressed = 2012;
    constexpr uint32_t kMessage = 2013;
    constexpr size_t kShortestDocument = 5;
    const auto has_document_at = [&](size_t start) {
      return length() >= start + kShortestDocument && number_at(start) == length() - start && last == 0;
    };
    switch (number_at(kHeaderBytes - 4)) {
      case kReply: return has_document_at(kHeaderBytes + 20);
      // After the flags comes the kind of section. A reply has a checksum only if its request has.
      case kMessage: return head_[kHeaderBytes + 4] == 0 && has_document_at(kHeaderBytes + 5);
      default: return number_at(kHeaderBytes - 4) == kCompressed;
    }
  }

  std::array<char, 40> head_{};
  size_t seen_ = 0;  // of the current reply
};

/// It passes every call on to the stream below it.
struct CheckedStream : mongoc_stream_t {
  explicit CheckedStream(mongoc_stream_t* inner) : mongoc_stream_t{}, base(inner) {
    using Self = mongoc_stream_t*;
    destroy = failed = [](Self self) {
      lib().mongoc_stream_destroy(below(self));
      delete static_cast<CheckedStream*>(self);
    };
    get_base_stream = below;
    close = [](Self self) { return below(self)->close(below(self)); };
    flush = [](Self self) { return below(self)->flush(below(self)); };
    check_closed = [](Self self) { return below(self)->check_closed(below(self)); };
    timed_out = [](Self self) { return below(self)->timed_out(below(self)); };
    should_retry = [](Self self) {
      return !static_cast<CheckedStream*>(self)->is_damaged && below(self)->should_retry(below(self));
    };
    writev = [](Self self, mongoc_iovec_t* pieces, size_t count, int32_t millis) {
      return below(self)->writev(below(self), pieces, count, millis);
    };
    readv = [](Self self, mongoc_iovec_t* pieces, size_t count, size_t least, int32_t millis) {
      return static_cast<CheckedStream*>(self)->check(below(self)->readv(below(self), pieces, count, least, millis),
                                                      pieces);
    };
  }

  static mongoc_stream_t* below(mongoc_stream_t* self) { return static_cast<CheckedStream*>(self)->base; }

  ssize_t check(ssize_t received, const mongoc_iovec_t* piece) {
    for (auto left = static_cast<size_t>(std::max<ssize_t>(received, 0)); left > 0 && !is_damaged; ++piece) {
      const size_t count = std::min(left, piece->iov_len);
      is_damaged = !framing.accepts({static_cast<const char*>(piece->iov_base), count});
      left -= count;
    }
    if (!is_damaged) return received;
    errno = EBADMSG;
    return -1;
  }

  mongoc_stream_t* base;
  Framing framing;
  bool is_damaged = false;
};

mongoc_stream_t* open_checked(const mongoc_uri_t* uri, const mongoc_host_list_t* host, void* client,
                              bson_error_t* failure) {
  mongoc_stream_t* stream = lib().mongoc_client_default_stream_initiator(uri, host, client, failure);
  return stream ? new (std::nothrow) CheckedStream(stream) : nullptr;
}

}  // namespace

void check_replies(mongoc_client_t& client, const mongoc_uri_t& uri) {
  const mongoc_host_list_t* hosts = lib().mongoc_uri_get_hosts(&uri);
  const bool is_alone = hosts && !hosts->next && !lib().mongoc_uri_get_replica_set(&uri);
  if (is_alone && !lib().mongoc_uri_get_tls(&uri))
    lib().mongoc_client_set_stream_initiator(&client, open_checked, &client);
}

}  // namespace weft::mongodb
