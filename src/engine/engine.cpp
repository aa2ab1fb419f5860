#include "weft/engine.hpp"

#include <condition_variable>

#include "engine/sources.hpp"
#include "engine/statement.hpp"
#include "frontend/sql/script.hpp"
#include "sources/files/file_source.hpp"

namespace weft {
namespace {

/// Cancels a token once the time is up, unless it is destroyed first.
class Deadline {
 public:
  Deadline(std::chrono::duration<double> limit, CancelToken& cancel)
      : thread_(Stack::ForWaiting, [this, limit, &cancel] {
          std::unique_lock lock(mutex_);
          if (changed_.wait_for(lock, limit, [&] { return is_met_; })) return;
          cancel.cancel(std::make_exception_ptr(
              error(ErrorKind::Timeout, "the statement reached its timeout of {:g} s", limit.count())));
        }) {}
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;
  ~Deadline() {
    const std::lock_guard lock(mutex_);
    is_met_ = true;
    changed_.notify_one();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_met_ = false;
  Thread thread_;
};

}  // namespace

class Engine::Impl {
 public:
  Catalog& catalog() { return catalog_; }
  Settings& settings() { return settings_; }

  void run(std::string_view script, const Output& output, std::string_view name) {
    const auto token = std::make_shared<CancelToken>();
    running_ = token;
    std::exception_ptr failure;
    // The caller's stack may be too small for a deeply nested query.
    Thread(Stack::ForQueries, [&] {
      try {
        run_script(script, output, *token);
      } catch (const Error& error) {
        failure = std::make_exception_ptr(locate(error, name, script));
      } catch (const std::bad_alloc&) {
        failure = std::make_exception_ptr(Error(ErrorKind::OutOfMemory, "the machine has no more memory"));
      } catch (...) {
        failure = std::current_exception();
      }
    });
    if (failure) std::rethrow_exception(failure);
  }

  void cancel() {
    if (const std::shared_ptr<CancelToken> token = running_.load().lock()) {
      token->cancel(std::make_exception_ptr(Error(ErrorKind::Cancelled, "the query was cancelled")));
    }
  }

 private:
  void run_script(std::string_view text, const Output& output, CancelToken& cancel) {
    MemoryBudget::install(&budget_);
    TimeZone::install(&settings_.time_zone);
    if (settings_.memory_limit) budget_.set_limit(*settings_.memory_limit);
    if (!scheduler_ || scheduler_->threads() != settings_.threads) scheduler_.emplace(settings_.threads);

    const sql::Script script(text);
    for (size_t i = 0; i < script.size(); ++i) {
      const auto start = std::chrono::steady_clock::now();
      std::optional<Deadline> deadline;
      if (settings_.timeout) deadline.emplace(*settings_.timeout, cancel);
      const auto bind = [&](PlanFactory& make) { return script.bind(i, catalog_, make, cancel); };
      run_statement(bind, settings_, {*scheduler_, cancel, settings_.batch_rows}, output);
      if (output.statement_done)
        output.statement_done(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
  }

  MemoryBudget budget_;
  Settings settings_;
  FileSource files_{"", ""};
  Catalog catalog_{files_};
  std::optional<Scheduler> scheduler_;
  std::atomic<std::weak_ptr<CancelToken>> running_;
};

Engine::Engine() : impl_(std::make_unique<Impl>()) {}

Engine::~Engine() = default;

void Engine::attach(std::string_view name, std::string_view address) {
  impl_->catalog().attach(make_source(std::string(name), std::string(address)));
}

void Engine::set(std::string_view setting, std::string_view value) { impl_->settings().set(setting, value); }

void Engine::run(std::string_view script, const Output& output, std::string_view name) {
  impl_->run(script, output, name);
}

void Engine::cancel() { impl_->cancel(); }

}  // namespace weft
