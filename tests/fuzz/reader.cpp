#include "base/errors.h"
#include "support/exercise.h"

#include <cstdint>

/// One program for each reader, by FUZZED_FORMAT. tests/fuzz/run builds, seeds and runs them.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    using namespace tickscope;
    try {
        exercise(loadBytes({reinterpret_cast<const char*>(data), size},
                           {.format = FUZZED_FORMAT, .keepsSource = true, .read = {.threads = 1, .chunkBytes = 4096}}));
    } catch (const FileError&) {
        // Refusing is a right answer.
    }

    return 0;
}
