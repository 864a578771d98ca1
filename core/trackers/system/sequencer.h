#pragma once

#include "trackers/system/hindsight.h"
#include "trackers/system/kernelbuilder.h"

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <vector>

namespace tickscope::kernel {

/// Thrown when a stamp steps back further than the sequencer held events for, or when a fault shows that only the whole
/// file can mend. Read again, with `holdsAll`.
struct NeedsHindsight : std::exception {};

/// Takes events in a file's order and hands them to the builder in time order, sorted stably.
/// It also turns each notice of lost events into a mark on the next event of that CPU.
class Sequencer {
public:
    /// Unless it `holdsAll`, it holds back only a few events.
    Sequencer(Trace& trace, bool holdsAll)
        : m_trace(trace)
        , m_builder(trace)
        , m_holdsAll(holdsAll)
    {
    }

    /// What begin() leaves to complete(). It points into the events.
    struct Begun {
        std::vector<Event> heldBefore;
        std::vector<std::span<const Event>> released;
        ProblemLog problems;
    };

    /// Lines are counted from `linesBefore`. Changes the events.
    void add(std::span<Event> events, std::uint64_t linesBefore = 0);
    /// The same in two steps. One thread may begin on further events while another completes the last.
    void begin(std::span<Event> all, std::uint64_t linesBefore, Begun& begun);
    void complete(Begun& begun);
    Records& records() { return m_builder.records(); }
    /// Finishes the trace. `tasks` fill in what the events do not say of their threads.
    void finish(std::span<const KnownTask> tasks = {});

private:
    /// Returns the events that are left, and whether they follow each other in time.
    std::pair<std::span<Event>, bool> inspect(std::span<Event> events, ProblemLog& problems);
    void release(std::span<const Event> events, Begun& begun);

    Trace& m_trace;
    Builder m_builder;
    bool m_holdsAll;
    std::vector<Event> m_held;
    std::set<CpuId> m_cpusInGap;
    Symptoms m_symptoms;
    std::optional<Nanos> m_firstReleased;
    Nanos m_previous = std::numeric_limits<Nanos>::min();
    Nanos m_released = std::numeric_limits<Nanos>::min();
};

} // namespace tickscope::kernel
