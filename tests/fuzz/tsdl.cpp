#include "base/errors.h"
#include "formats/ctf/layout.h"

#include <cstddef>
#include <cstdint>

/// Fuzzes the parser of CTF's metadata alone, which is far faster than with a trace. tests/fuzz/run builds, seeds and
/// runs it.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    using namespace tickscope;
    try {
        ctf::layOut(ctf::parseMetadata({reinterpret_cast<const char*>(data), size}));
    } catch (const FileError&) {
        // Refusing is a right answer.
    }
    return 0;
}
