#include "support/printedrecord.h"

#include <cstdint>

/// Fuzzes the parser and the evaluator of a trace.dat's `print fmt`. tests/fuzz/run builds, seeds and runs it.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    tickscope::printSampleRecord({reinterpret_cast<const char*>(data), size});
    return 0;
}
