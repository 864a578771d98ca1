#pragma once

#include "model/trace.h"

namespace tickscope {

/// Where in the code something happened, in words.
struct CodePlace {
    /// "main.c:42". Empty unless the event has an address that debug information knows.
    std::string sourceLine;
    /// "Stack", or whose and of when it is.
    std::string stackTitle;
    /// The innermost frame first: "vfs_write", "work at main.c:42" or "0x7f31a2b3c4d5". Empty if there is no stack.
    std::vector<std::string> stack;
};

/// Takes the event's stack unless another is given. It can read debug information, and throws FileError.
CodePlace codePlaceOf(const Trace& trace, std::optional<std::size_t> event, StackId ownStack = noStack);

} // namespace tickscope
