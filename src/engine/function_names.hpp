#pragma once

#include "engine/session.hpp"

namespace weft {

/// The functions of a language, with what kind each is.
std::map<std::string, std::string_view> functions_of(Session& session, Language language);

}  // namespace weft
