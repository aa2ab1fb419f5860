#include "server/postgres/transaction.hpp"

#include "server/postgres/failure.hpp"

namespace weft::postgres {

void Transaction::enter(sql::Control::Kind kind) {
  using enum sql::Control::Kind;
  if (status_ == Status::Failed && kind != Commit && kind != Rollback && kind != RollbackTo)
    throw Refusal("25P02", "the transaction has failed, and statements are ignored until its end");
  if (points_.empty()) add_point("");
}

void Transaction::add_point(std::string name) {
  points_.push_back({std::move(name), session_.settings(), session_.catalog().local().mark()});
}

void Transaction::restore(size_t point) {
  points_.erase(points_.begin() + static_cast<ptrdiff_t>(point) + 1, points_.end());
  session_.settings() = points_.back().settings;
  session_.catalog().local().restore(points_.back().objects);
}

void Transaction::commit() {
  status_ = Status::Idle;
  points_.clear();
  session_.settings().end_transaction();
}

void Transaction::roll_back() {
  if (!points_.empty()) restore(0);
  commit();
}

void Transaction::fail() { status_ == Status::Idle ? roll_back() : void(status_ = Status::Failed); }

void Transaction::require_block() const {
  if (status_ == Status::Idle) throw Refusal("25P01", "savepoints can only be used in a transaction block");
}

void Transaction::save(const std::string& name) {
  constexpr size_t kMost = 1000;
  require_block();
  if (points_.size() > kMost) throw error(ErrorKind::LimitExceeded, "a transaction can keep {} savepoints", kMost);
  add_point(name);
}

size_t Transaction::find(const std::string& name) const {
  require_block();
  for (size_t i = points_.size(); i-- > 1;) {
    if (points_[i].name == name) return i;
  }
  throw Refusal("3B001", "there is no savepoint \"{}\"", abbreviate(name));
}

void Transaction::release(const std::string& name) {
  points_.erase(points_.begin() + static_cast<ptrdiff_t>(find(name)), points_.end());
}

void Transaction::roll_back_to(const std::string& name) {
  restore(find(name));
  status_ = Status::InBlock;
}

}  // namespace weft::postgres
