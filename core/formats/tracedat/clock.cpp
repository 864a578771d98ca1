#include "formats/tracedat/clock.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace tickscope::tracedat {

bool Clock::countsTicks() const
{
    // Any other, such as counter, uptime, x86-tsc, ppc-tb or s390-tod, has a unit of its own.
    constexpr std::array<std::string_view, 9> inNanoseconds{"",         "local", "global", "perf",    "mono",
                                                            "mono_raw", "boot",  "tai",    "tsc2nsec"};
    return m_dat.tscMultiplier == 0 && std::ranges::count(inNanoseconds, m_dat.clock) == 0;
}

Nanos Clock::convertedTime(std::uint64_t stamp) const
{
    return Nanos(std::clamp<Wide>(nanosOf(stamp) + m_dat.timeOffset, -limits::nanos, limits::nanos));
}

Wide Clock::nanosOf(std::uint64_t stamp) const
{
    if (m_dat.tscMultiplier != 0)
        return Wide(stamp) * m_dat.tscMultiplier >> m_dat.tscShift;
    if (m_hertz != nanosPerSecond)
        return ticksToNanos(stamp, m_hertz);
    return stamp;
}

} // namespace tickscope::tracedat
