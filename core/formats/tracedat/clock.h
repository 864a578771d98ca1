#pragma once

#include "base/limits.h"
#include "formats/tracedat/datfile.h"

#include <cstdint>

namespace tickscope::tracedat {

/// Turns the stamps of a file's records into times.
class Clock {
public:
    explicit Clock(const DatFile& dat)
        : m_dat(dat)
    {
    }

    /// Whether the stamps have a unit of their own, which the file does not give.
    bool countsTicks() const;

    /// For a clock that counts ticks.
    void setRate(std::int64_t hertz)
    {
        m_hertz = hertz;
        m_stampsAreTimes = false;
    }

    Nanos timeOf(std::uint64_t stamp) const
    {
        return m_stampsAreTimes && stamp <= limits::nanos ? Nanos(stamp) : convertedTime(stamp);
    }

private:
    Nanos convertedTime(std::uint64_t stamp) const;
    Wide nanosOf(std::uint64_t stamp) const;

    const DatFile& m_dat;
    std::int64_t m_hertz = nanosPerSecond;
    bool m_stampsAreTimes = m_dat.timeOffset == 0 && m_dat.tscMultiplier == 0;
};

} // namespace tickscope::tracedat
