#include "base/errors.h"
#include "support/exercise.h"

#include <cstdint>
#include <cstdlib>

/// Fuzzes the reader that the environment variable FUZZED_FORMAT names. tests/fuzz/run builds, seeds and runs it.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    using namespace tickscope;
    static const char* const format = std::getenv("FUZZED_FORMAT"); // NOLINT(concurrency-mt-unsafe)
    const LoadRequest request{
        .format = format ? format : "",
        .keepsSource = true,
        .read = {.threads = 1, .chunkBytes = 4096},
    };

    try {
        exercise(loadBytes({reinterpret_cast<const char*>(data), size}, request));
    } catch (const FileError&) {
        // Refusing is a right answer.
    }

    return 0;
}
