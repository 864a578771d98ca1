#pragma once

#include "base/time.h"
#include "formats/perfetto/wire.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

namespace tickscope::perfetto {

/// A clock's id, with the sequence in its high half if the clock is private to one.
using ClockKey = std::uint64_t;

namespace clock {
/// Stands for whichever clock the trace turns out to have.
constexpr ClockKey ofTrace = 0;
constexpr ClockKey realtime = 1;
constexpr ClockKey monotonic = 3;
constexpr ClockKey boot = 6;
} // namespace clock

/// A reading of some clock, in nanoseconds.
struct Stamp {
    Nanos nanos = 0;
    ClockKey clock = clock::ofTrace;
    /// For an incremental clock, whose values may start afresh: the snapshot that it counts from.
    std::optional<std::uint32_t> snapshot;
    /// Whether it came before any snapshot had said what its clock's unit is, so that `nanos` is in that unit.
    bool isInUnits = false;
};

/// Puts stamps on the trace's clock, by the snapshots that read several clocks at once.
class Clocks {
public:
    /// These two take the packets in the file's order, and throw Malformed.
    void addSnapshot(std::string_view bytes, std::uint32_t sequence);
    Stamp read(std::uint64_t value, std::uint32_t clockId, std::uint32_t sequence);

    /// Comes after the last snapshot, and before any conversion.
    void finish();

    ClockKey traceClock() const { return m_traceClock.value_or(clock::boot); }

    bool canConvert(ClockKey clock) const
    {
        return clock == traceClock() || m_toTrace.contains(clock) || m_toThirdClock.contains(clock);
    }

    /// Unset if no snapshot leads from the stamp's clock to the trace's. Throws OutOfRange.
    std::optional<Nanos> convert(const Stamp& stamp) const;

private:
    struct Reading {
        ClockKey clock;
        Nanos nanos;
    };
    /// In order of their clocks.
    using Snapshot = std::vector<Reading>;

    /// Two readings of one moment.
    struct Link {
        Nanos from;
        Reading to;
    };
    using Links = std::map<ClockKey, std::vector<Link>>;

    /// How a clock's stamps are read at the moment.
    struct Scale {
        Nanos unit = 1;
        /// These two are for an incremental clock.
        std::optional<std::uint32_t> snapshot;
        Nanos last = 0;
    };

    static std::optional<Reading> follow(const Links& links, Reading reading);
    std::optional<Nanos> convertDirectly(Reading reading) const;

    std::optional<ClockKey> m_traceClock;
    std::vector<Snapshot> m_snapshots;
    std::map<ClockKey, Scale> m_scales;
    std::map<ClockKey, Scale> m_firstScales;

    /// For each snapshot, its reading of the trace's clock, or else of a clock that leads there.
    std::vector<std::optional<Reading>> m_anchors;
    Links m_toTrace;
    Links m_toThirdClock;
};

} // namespace tickscope::perfetto
