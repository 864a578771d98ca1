#pragma once

#include "io/stream.h"

#include <memory>
#include <optional>
#include <string_view>

namespace tickscope {

/// "UTF-16" or "UTF-32", for a text that begins with the byte-order mark of one, as Windows terminals write it.
std::optional<std::string_view> wideEncodingOf(std::string_view head);

/// Reading it throws FileError at bytes that are no text in that encoding.
std::unique_ptr<Stream> convertToUtf8(std::string_view encoding, std::unique_ptr<Stream> source);

} // namespace tickscope
