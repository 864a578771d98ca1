#include "base/errors.h"
#include "base/text.h"
#include "support/ctfwriter.h"
#include "support/exercise.h"

#include <cstddef>
#include <cstdint>
#include <string>

/// Fuzzes CTF with a folder of two files: the metadata, and after a zero, a stream. tests/fuzz/run builds, seeds and
/// runs it.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    using namespace tickscope;
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    const std::string_view zero("\0", 1);
    const CtfFiles files{{"metadata", std::string(before(bytes, zero))},
                         {"stream", std::string(after(bytes, zero).value_or(""))}};
    try {
        exercise(loadBytes(tarOf(files), {.keepsSource = true, .read = {.threads = 1, .chunkBytes = 4096}}));
    } catch (const FileError&) {
        // Refusing is a right answer.
    }
    return 0;
}
