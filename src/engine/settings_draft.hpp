#pragma once

#include <mutex>

#include "engine/settings.hpp"

namespace weft {

/// A session's settings as one statement sees them. It changes a copy, since its own threads read the originals.
class SettingsDraft final : public SessionView {
 public:
  explicit SettingsDraft(SessionSettings& settings) : settings_(settings) {}

  const Identity& identity() const override { return settings_.identity(); }
  const std::vector<std::string>& search_path() const override { return settings_.search_path(); }

  ShownSetting setting(std::string_view name) const override {
    const std::lock_guard lock(mutex_);
    return (changed_ ? *changed_ : settings_).show(name);
  }

  std::vector<ShownSetting> settings() const override {
    const std::lock_guard lock(mutex_);
    return (changed_ ? *changed_ : settings_).show_all();
  }

  void change(const std::string& name, const std::optional<std::string>& value, bool is_local) override {
    const std::lock_guard lock(mutex_);
    (changed_ ? *changed_ : changed_.emplace(settings_)).override_with(name, value, is_local);
  }

  /// Once the statement has ended.
  void commit() {
    if (changed_) settings_ = *changed_;
  }

 private:
  SessionSettings& settings_;
  mutable std::mutex mutex_;
  std::optional<SessionSettings> changed_;
};

}  // namespace weft
