#pragma once

#include "trackers/system/hindsight.h"

#include <array>
#include <limits>
#include <optional>
#include <set>
#include <span>
#include <vector>

namespace tickscope::kernel {

/// Events in time order that no later one will come before. They are in two runs, so that most need not be copied.
struct OrderedEvents {
    std::vector<Event> earlier;

    /// Points into what the sequencer was given.
    std::span<Event> later;

    std::array<std::span<const Event>, 2> runs() const { return {earlier, later}; }
};

/// Takes events in a file's order and gives them back in time order, sorted stably. It holds back a few, for stamps
/// that step back a little. Those that come too late for that are set aside as a stream of their own, which a
/// sequencer with hindsight merges with the rest.
/// It also turns each notice of lost events into a mark on the next event of that CPU.
class Sequencer {
public:
    /// Without hindsight, this is a file's first reading.
    explicit Sequencer(std::optional<Hindsight> hindsight)
        : m_hindsight(std::move(hindsight))
    {
    }

    /// Gives back the events that are safe to use so far. It edits `events` in place, and the result points into them.
    OrderedEvents add(std::span<Event> events, ProblemLog& problems);

    /// At the file's end, gives back all that it holds.
    OrderedEvents finish(ProblemLog& problems);

    /// Whether what it gives back is known to be incomplete or wrong, so that there is no point in folding it.
    bool needsHindsight() const { return !m_hindsight && m_symptoms.areCertain(); }

    /// Makes a first reading count as one that needs hindsight, from its start.
    void expectHindsight() { m_symptoms.expect(); }

    /// After finish(), with an index of all that it gave back. Unset if that was right as it was.
    std::optional<Hindsight> lookBack(const EventIndex& index);

    /// The CPUs whose last notice of lost events has had no event after it.
    const std::set<CpuId>& cpusInGap() const { return m_cpusInGap; }

private:
    struct Inspected {
        /// The events that are left once the notices of lost events, and the late ones, are taken out.
        std::span<Event> events;
        bool isInOrder = true;
    };

    Inspected inspect(std::span<Event> events, ProblemLog& problems);
    bool setAside(const Event& event);
    void release(OrderedEvents& events, bool isLast, ProblemLog& problems);

    std::optional<Hindsight> m_hindsight;
    Symptoms m_symptoms;
    std::vector<Event> m_held;
    std::set<CpuId> m_cpusInGap;
    Nanos m_previousStamp = std::numeric_limits<Nanos>::min();

    /// The time of the last event that it has given back, not counting the late ones.
    Nanos m_released = std::numeric_limits<Nanos>::min();
};

} // namespace tickscope::kernel
