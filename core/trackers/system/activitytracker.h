#pragma once

#include "trackers/system/recordsbuilder.h"

#include <list>
#include <tuple>

namespace tickscope::kernel {

/// The spans that lie over a thread and take none of its time: work, SPI, timers, power and async markers.
class ActivityTracker {
public:
    explicit ActivityTracker(RecordsBuilder& builder)
        : m_builder(builder)
    {
    }

    void add(const Event& event, const SpanEdge& edge);
    /// Needs Records::gaps.
    void finish(Nanos end);

private:
    struct Open {
        Nanos start;
        ActivityId activity;
        CpuId cpu;
        std::uint32_t line;
    };
    struct Key {
        Kind kind;
        Pairing pairing;
        /// The thread, or for idle the CPU; 0 where any thread may end the span.
        std::int64_t owner;
        std::uint64_t key;
        /// Work can run in a softirq, on top of the thread's own.
        bool isInInterrupt;

        auto operator<=>(const Key&) const = default;
    };

    static Key keyOf(const Context& context, const SpanEdge& edge);
    void begin(std::list<Open>& open, const Event& event, const SpanEdge& edge);
    void addLanes(ActivityId id, Column<Span> closed);
    void close(const Open& open, Nanos end, bool staysOnCpu);
    void leaveUnmatched(const Open& open);

    RecordsBuilder& m_builder;
    std::map<Key, std::list<Open>> m_open;
    std::map<ActivityId, Column<Span>> m_closed;
};

} // namespace tickscope::kernel
