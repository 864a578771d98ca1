#pragma once

#include "base/time.h"
#include "trackers/system/event.h"

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace tickscope::ftrace {

/// Makes up times for a function_graph trace that has no time column, by laying its calls end to end.
class ReconstructedClock {
public:
    /// Must be given every event, in the file's order.
    Nanos timeOf(const kernel::Event& event);

private:
    struct OpenCall {
        std::int32_t depth;
        Nanos start;
    };

    struct Thread {
        Nanos now = 0;
        std::vector<OpenCall> open;

        /// Forgets the open calls at that depth or deeper, whose exits the trace lacks.
        void dropFrom(std::int32_t depth);
        /// Closes the open call at that depth and returns its start, or `now` if its entry was not seen.
        Nanos close(std::int32_t depth);
    };

    Thread& threadOf(const kernel::Context& context);
    void advancePast(Thread& thread, Nanos start, const kernel::GraphCall& call);

    std::unordered_map<std::int64_t, Thread> m_threads;
    /// The latest end of any thread's call. A thread's next outermost call begins there.
    Nanos m_latest = 0;
};

} // namespace tickscope::ftrace
