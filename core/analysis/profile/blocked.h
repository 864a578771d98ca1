#pragma once

#include "model/kernel/records.h"

namespace tickscope {

/// What tables call the function of a block that has none.
constexpr std::string_view unknownBlocker = "unknown";

/// False where only the end of the trace, or of a cut, ends it.
inline bool hasEnded(const kernel::Records& records, const kernel::Thread& thread, const kernel::Block& block)
{
    return block.start != thread.stillBlockedSince && !records.isClippedByCut(block.range());
}

} // namespace tickscope
