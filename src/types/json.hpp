#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

class JsonFilter;

/// One value of a parsed JSON text. A container's members follow it in memory, each with its own members behind it.
struct JsonNode {
  enum class Kind : uint8_t { Null, Boolean, Number, String, Array, Object };

  Kind kind = Kind::Null;
  uint32_t extent = 1;    // the nodes of this value, itself included
  std::string_view key;   // in the enclosing object, unescaped
  std::string_view text;  // a string unescaped; any other value as written, so a number keeps every digit
  std::string_view written;

  class Iterator {
   public:
    explicit Iterator(const JsonNode* node) : node_(node) {}
    const JsonNode& operator*() const { return *node_; }
    void operator++() { node_ += node_->extent; }
    bool operator==(const Iterator&) const = default;

   private:
    const JsonNode* node_;
  };
  Iterator begin() const { return Iterator(this + 1); }
  Iterator end() const { return Iterator(this + extent); }

  /// Of a repeated key, the last. Null if there is none, or if this is no object.
  const JsonNode* find(std::string_view name) const {
    const JsonNode* found = nullptr;
    if (kind != Kind::Object) return found;
    for (const JsonNode& member : *this) found = member.key == name ? &member : found;
    return found;
  }
};

struct JsonFailure {
  std::string reason;
  size_t offset = 0;
};

/// Parses and validates JSON texts, one at a time.
class JsonParser {
 public:
  static constexpr size_t kMaxDepth = 500;

  JsonParser();
  JsonParser(const JsonParser&) = delete;
  JsonParser& operator=(const JsonParser&) = delete;
  ~JsonParser();

  /// The value, which lives until the next call, or null with the cause in `failure()`.
  const JsonNode* parse(std::string_view text);
  /// The same with only the members that the filter keeps. The others are checked, which takes much less time.
  const JsonNode* parse(std::string_view text, const JsonFilter& filter);
  const JsonFailure& failure() const;

  /// The calling thread's own parser.
  static JsonParser& local();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

void format_json_string(std::string_view text, std::string& out);
std::string json_string(std::string_view text);
/// As PostgreSQL prints `jsonb`: keys once and sorted by length, fixed spacing, numbers without an exponent.
void format_jsonb(const JsonNode& value, std::string& out);

}  // namespace weft
