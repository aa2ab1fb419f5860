#pragma once

#include "frontend/algebra/context.hpp"

// The relations and functions under `relix.`, which describe a script and what runs it.
namespace weft::algebra {

bool is_reserved(std::span<const Identifier> path);
std::vector<std::string> reserved_names();

/// One that is written in the algebra itself, or null.
const Definition* standard_definition(std::span<const Identifier> path, Definition::Kind kind);

/// Any other of them. It has rows only if they are wanted, and if the query is going to run. `script` may be null.
std::optional<InlineTable> describe_script(std::span<const Identifier> path, const Context& context, const File* script,
                                           bool wants_rows);

}  // namespace weft::algebra
