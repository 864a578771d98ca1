#pragma once

#include "io/stream.h"
#include "io/wrapperfault.h"

#include <cstdint>
#include <memory>

namespace tickscope {

enum class MonitorStamps : std::uint8_t { Drop, Keep };

struct Unwrapped {
    std::unique_ptr<PeekStream> stream;
    bool wasWrapped = false;
};

/// Takes off one wrapper after another, until what is left is plain or an archive. What is wrong with them goes to
/// `faults` as the stream is read.
Unwrapped takeOffWrappers(std::unique_ptr<Stream> source, WrapperFaults& faults, MonitorStamps stamps);

/// Throws FileError if that many wrappers, or archives, around one another are more than the limit.
void checkWrapperCount(std::size_t count);

} // namespace tickscope
