#pragma once

#include <string>
#include <string_view>

namespace weft::shell {

/// A statement in any language, or a command, with stars for what looks like a secret: the password of an address, a
/// parameter or a string under a name such as `token`, and the algebra's credentials and headers. A `${NAME}` stays.
std::string without_secrets(std::string_view text);

}  // namespace weft::shell
