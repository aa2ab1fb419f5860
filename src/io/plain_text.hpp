#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/cancel.hpp"
#include "io/file.hpp"

namespace weft {

/// One of iconv's, to UTF-8. Null if it knows no such encoding.
using Converter = std::unique_ptr<void, int (*)(void*)>;
Converter converter_from(const std::string& encoding);

/// A text file as its readers want it: unpacked, and in UTF-8. Unless it is so already, this makes a temporary copy
/// with the same name and the same lines. `encoding` is a name that iconv knows, which a byte order mark overrules.
std::shared_ptr<const InputFile> plain_text(std::shared_ptr<const InputFile> file,
                                            const std::optional<std::string>& encoding, const CancelToken& cancel);

}  // namespace weft
