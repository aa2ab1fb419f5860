#pragma once

#include "engine/session.hpp"
#include "frontend/sql/control.hpp"

namespace weft::postgres {

/// What a client sees of transactions. Weft changes no source, so all that there is to undo is the session's settings
/// and temporary objects. Outside a block, the statements up to the next `ReadyForQuery` form one.
class Transaction {
 public:
  /// As `ReadyForQuery` spells them.
  enum class Status : char { Idle = 'I', InBlock = 'T', Failed = 'E' };

  explicit Transaction(Session& session) : session_(session) {}

  Status status() const { return status_; }
  /// Before each statement. Throws if a block has failed, unless the statement ends that.
  void enter(sql::Control::Kind kind);

  void begin() { status_ = Status::InBlock; }
  void commit();
  void roll_back();
  /// After an error.
  void fail();

  void save(const std::string& name);
  void release(const std::string& name);
  void roll_back_to(const std::string& name);

 private:
  struct Point {
    std::string name;  // empty for the start
    SessionSettings settings;
    LocalSource::Mark objects;
  };

  void add_point(std::string name);
  size_t find(const std::string& name) const;
  void require_block() const;
  void restore(size_t point);

  Session& session_;
  Status status_ = Status::Idle;
  std::deque<Point> points_;
};

}  // namespace weft::postgres
