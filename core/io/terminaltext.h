#pragma once

#include "io/stream.h"

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace tickscope {

/// Turns each CR LF into LF, which undoes what `adb shell` does to binary data.
std::unique_ptr<Stream> undoCrLf(std::unique_ptr<Stream> source);

/// Takes terminal escapes out of text that is not read line by line.
std::unique_ptr<Stream> dropEscapes(std::unique_ptr<Stream> source);
std::string withoutEscapes(std::string_view text);

/// Turns each CR into LF, for text that has no other line end.
std::unique_ptr<Stream> endLinesAtCr(std::unique_ptr<Stream> source);

} // namespace tickscope
