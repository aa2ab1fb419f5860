#include "engine/cursor.hpp"

namespace weft {

Cursor::Cursor(Session& session, Query query, std::function<void(std::string_view)> warn)
    : session_(session.fork()),
      warn_(std::move(warn)),
      on_cancel_(cancel_,
                 [this] {
                   const std::lock_guard lock(mutex_);
                   changed_.notify_all();
                 }),
      thread_(Stack::ForQueries, [this, query = std::move(query)] { produce(query); }) {}

Cursor::~Cursor() { cancel_.cancel(std::make_exception_ptr(Error(ErrorKind::Cancelled, "no more rows are wanted"))); }

void Cursor::produce(const Query& query) {
  constexpr size_t kBatchesAhead = 2;
  Receiver receiver;
  receiver.warn = [&](std::string_view warning) {
    const std::lock_guard lock(mutex_);
    warnings_.emplace_back(warning);
  };
  receiver.begin_rows = [&](const Schema& schema) {
    const std::lock_guard lock(mutex_);
    if (schema_) throw Error(ErrorKind::Usage, "a stream holds one result, and this is another");
    schema_ = schema;
    changed_.notify_all();
  };
  receiver.take_rows = [&](const Batch& batch) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return batches_.size() < kBatchesAhead || cancel_.cancelled(); });
    cancel_.check();
    batches_.push_back(batch);
    changed_.notify_all();
  };
  std::exception_ptr failure;
  try {
    query(*session_, receiver, cancel_);
  } catch (...) {
    failure = std::current_exception();
  }
  const std::lock_guard lock(mutex_);
  if (!schema_ && !failure) schema_.emplace();
  failure_ = failure;
  has_ended_ = true;
  changed_.notify_all();
}

void Cursor::await(std::unique_lock<std::mutex>& lock, FunctionRef<bool()> is_there) {
  changed_.wait(lock, [&] { return has_ended_ || is_there(); });
  const std::vector<std::string> warnings = std::exchange(warnings_, {});
  const std::exception_ptr failure = is_there() ? nullptr : failure_;
  lock.unlock();
  for (const std::string& warning : warnings) warn_ ? warn_(warning) : void();
  lock.lock();
  if (failure) std::rethrow_exception(failure);
}

const Schema& Cursor::schema() {
  std::unique_lock lock(mutex_);
  await(lock, [&] { return schema_.has_value(); });
  return *schema_;
}

std::optional<Batch> Cursor::next() {
  std::unique_lock lock(mutex_);
  await(lock, [&] { return !batches_.empty(); });
  if (batches_.empty()) return std::nullopt;
  Batch batch = std::move(batches_.front());
  batches_.pop_front();
  changed_.notify_all();
  return batch;
}

}  // namespace weft
