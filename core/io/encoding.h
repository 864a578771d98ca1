#pragma once

#include "io/stream.h"

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace tickscope {

/// Text in units of two or four bytes, as Windows terminals write it.
struct WideEncoding {
    std::size_t unitBytes = 2;
    bool bigEndian = false;
};

/// By the byte-order mark, or by where the zero bytes are.
std::optional<WideEncoding> detectWideEncoding(std::string_view head);
std::unique_ptr<Stream> convertToUtf8(WideEncoding encoding, std::unique_ptr<Stream> source);

/// Turns each CR LF into LF, which undoes what `adb shell` does to binary data.
std::unique_ptr<Stream> undoCrLf(std::unique_ptr<Stream> source);

/// Takes terminal escapes out of text that is not read line by line.
std::unique_ptr<Stream> dropEscapes(std::unique_ptr<Stream> source);
std::string withoutEscapes(std::string_view text);

/// Turns each CR into LF, for text that has no other line end.
std::unique_ptr<Stream> endLinesAtCr(std::unique_ptr<Stream> source);

} // namespace tickscope
