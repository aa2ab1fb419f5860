#pragma once

#include <condition_variable>
#include <deque>

#include "engine/session.hpp"

namespace weft {

/// A result that is pulled, a batch at a time. Its query runs on a fork of the session, a little ahead of the reader,
/// so the session is free for other statements meanwhile. The session must outlive it, and its batches.
class Cursor {
 public:
  /// Runs one query on the fork, for this receiver.
  using Query = std::function<void(Session&, const Receiver&, CancelToken&)>;

  /// Starts at once. `warn` is called on the reader's thread, within `schema` and `next`.
  Cursor(Session& session, Query query, std::function<void(std::string_view)> warn = nullptr);
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;
  ~Cursor();

  /// Both wait, and throw what the query throws.
  const Schema& schema();
  /// Empty at the end. A batch must not outlive the cursor.
  std::optional<Batch> next();

  /// Ends the query. Any thread may use it.
  CancelToken& cancel() { return cancel_; }

 private:
  void produce(const Query& query);
  void await(std::unique_lock<std::mutex>& lock, FunctionRef<bool()> is_there);

  std::unique_ptr<Session> session_;
  std::function<void(std::string_view)> warn_;
  CancelToken cancel_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Schema> schema_;
  std::deque<Batch> batches_;
  std::vector<std::string> warnings_;
  std::exception_ptr failure_;
  bool has_ended_ = false;
  CancelToken::Subscription on_cancel_;
  Thread thread_;
};

}  // namespace weft
