#include "analysis/events/eventlist.h"
#include "analysis/events/questions.h"
#include "base/errors.h"
#include "support/exercise.h"

#include <array>
#include <cstdint>

/// Fuzzes the parser of --where, and runs what it accepts on a few events. tests/fuzz/run builds, seeds and runs it.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    using namespace tickscope;
    static const std::array traces{
        PlacedTrace{loadBytes("a-1 [000] d..2. 1.000001: e: n=-3 x=0x10 r=1.5 s=two words\n"
                              "b-2 [001] d.h2. 1.000002: f: n=18446744073709551615 cpu=7\n")}};
    try {
        Options options;
        options.set(whereOption, {reinterpret_cast<const char*>(data), size});
        findMatches(traces, options, {});
    } catch (const UsageError&) {
        // Refusing is a right answer.
    }

    return 0;
}
