#pragma once

#include "trackers/system/hindsight.h"

#include <exception>
#include <limits>
#include <optional>
#include <set>
#include <span>
#include <vector>

namespace tickscope::kernel {

/// Thrown when a stamp steps back further than the sequencer held events for, or when a fault shows that only the whole
/// file can mend. Read again, with Sequencer::Window::WholeFile.
struct NeedsHindsight : std::exception {};

/// Events in time order that no later one will come before. They are in two runs, so that most need not be copied.
struct OrderedEvents {
    std::vector<Event> earlier;

    /// Points into what the sequencer was given.
    std::span<const Event> later;
};

/// Takes events in a file's order and gives them back in time order, sorted stably.
/// It also turns each notice of lost events into a mark on the next event of that CPU.
class Sequencer {
public:
    /// How many events it holds back, and so how far a stamp may step back.
    enum class Window : std::uint8_t { FewEvents, WholeFile };

    explicit Sequencer(Window window)
        : m_window(window)
    {
    }

    /// Gives back the events that are safe to use so far. It edits `events` in place, and the result points into them.
    OrderedEvents add(std::span<Event> events, ProblemLog& problems);

    /// At the file's end, gives back all that it holds.
    OrderedEvents finish(ProblemLog& problems);

    /// The CPUs whose last notice of lost events has had no event after it.
    const std::set<CpuId>& cpusInGap() const { return m_cpusInGap; }

private:
    struct Inspected {
        /// The events that are left once the notices of lost events are taken out.
        std::span<Event> events;
        bool isInOrder = true;
    };

    Inspected inspect(std::span<Event> events, ProblemLog& problems);
    void noteReleased(std::span<const Event> events);

    Window m_window;
    std::vector<Event> m_held;
    std::set<CpuId> m_cpusInGap;
    Symptoms m_symptoms;
    Nanos m_previousStamp = std::numeric_limits<Nanos>::min();

    /// From the first event that it has given back to the last.
    std::optional<TimeRange> m_released;
};

} // namespace tickscope::kernel
