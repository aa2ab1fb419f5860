#pragma once

#include <mutex>

#include "adbc/options.hpp"

namespace weft::adbc {

/// The sources and settings with which each connection starts.
class Database {
 public:
  void set(const std::string& key, const std::string& value) {
    const std::lock_guard lock(mutex_);
    options_.set(key, value, engine_.get());
  }

  std::optional<std::string> get(std::string_view key) {
    const std::lock_guard lock(mutex_);
    return options_.get(key);
  }

  void open() {
    const std::lock_guard lock(mutex_);
    if (engine_) throw Refusal(Status::InvalidState, "the database is initialized already");
    auto engine = std::make_unique<Engine>();
    options_.apply(*engine);
    engine_ = std::move(engine);
  }

  std::unique_ptr<Engine> connect() {
    const std::lock_guard lock(mutex_);
    if (!engine_) throw Refusal(Status::InvalidState, "the database is not initialized");
    return engine_->session();
  }

 private:
  std::mutex mutex_;
  EngineOptions options_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace weft::adbc
