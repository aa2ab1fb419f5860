#pragma once

#include <string>
#include <string_view>

namespace weft {

/// The text with stars for the password of any URL or connection string in it.
std::string without_passwords(std::string_view text);

/// With a star for each character of a URL's password and of its parameters' values, any of which may be a secret.
std::string with_stars_in_urls(std::string_view line);

}  // namespace weft
