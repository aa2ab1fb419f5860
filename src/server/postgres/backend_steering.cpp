// The statements that give no rows, and that only steer the connection.

#include "server/postgres/backend.hpp"

namespace weft::postgres {

std::string Backend::steer(const Portal& portal, CancelToken& cancel) {
  using enum sql::Control::Kind;
  using enum Transaction::Status;
  const sql::Control& control = portal.statement()->control;
  const Transaction::Status before = status();
  switch (control.kind) {
    case Begin:
      if (before != Idle) put_warning("25001", "a transaction is under way already", client_.out());
      transaction_.begin();
      set_modes(control, "");
      break;
    case Commit:
    case Rollback:
      if (before == Idle && control.chains) throw Refusal("25P01", "there is no transaction to chain to");
      if (before == Idle) put_warning("25P01", "no transaction is under way", client_.out());
      end_transaction(control.kind == Commit && before != Failed);
      if (control.chains) {
        transaction_.enter(Begin);
        transaction_.begin();
      }
      return before == Failed ? "ROLLBACK" : control.tag;
    case Savepoint: transaction_.save(control.name); break;
    case Release: transaction_.release(control.name); break;
    case RollbackTo: transaction_.roll_back_to(control.name); break;
    case SetTransaction: set_modes(control, ""); break;
    case SetDefaults: set_modes(control, "default_"); break;
    case Declare: declare(portal, cancel); break;
    case Move: {
      Portal& cursor = *portals_.at(control.name);
      open(cursor, true, cancel);
      return fmt::format("MOVE {}", cursor.fetch(client_, control.count, nullptr, cancel));
    }
    case Close: control.name.empty() ? portals_.clear() : portals_.take(control.name); break;
    case Prepare: prepare(control); break;
    case Deallocate: control.name.empty() ? statements_.clear() : statements_.take(control.name); break;
    case DiscardAll:
      if (before != Idle) throw Refusal("25001", "DISCARD ALL cannot run in a transaction block");
      portals_.clear();
      statements_.clear();
      client_.session.settings() = first_settings_;
      [[fallthrough]];
    case DiscardTemporary: client_.session.catalog().local().restore(first_objects_); break;
    case Nothing: break;
    case Query:
    case Other:
    case Fetch:
    case Execute: unreachable("statement that gives rows");
  }
  return control.tag;
}

void Backend::set_modes(const sql::Control& control, std::string_view prefix) {
  for (const auto& [name, value] : control.modes) {
    // READ WRITE is what a pool of connections goes back to. It allows no more than there is to allow.
    if (name == "transaction_isolation")
      client_.session.settings().override_with(std::string(prefix) + name, value, prefix.empty());
  }
}

void Backend::declare(const Portal& portal, CancelToken& cancel) {
  const Statement& outer = *portal.statement();
  const sql::Control& control = outer.control;
  if (status() == Transaction::Status::Idle && !control.is_held && outer.script().size() == 1)
    throw Refusal("25P01", "a cursor that is not WITH HOLD can only be declared in a transaction block");
  const std::shared_ptr<Statement> query = Statement::of(control.inner);
  query->characters_before = count_characters({outer.script().text().data(), control.inner.data()});
  const auto cursor = std::make_shared<Portal>(query, portal.values(), Formats{{control.is_binary}});
  cursor->is_held = control.is_held;
  open(*cursor, true, cancel);
  portals_.put(control.name, cursor, control.inner.size());
}

void Backend::prepare(const sql::Control& control) {
  const std::shared_ptr<Statement> prepared = Statement::of(control.inner);
  prepared->type_names = {control.items.begin(), control.items.end()};
  prepared->declared_types.resize(std::max(prepared->declared_types.size(), control.items.size()));
  statements_.put(control.name, prepared, control.inner.size());
}

}  // namespace weft::postgres
