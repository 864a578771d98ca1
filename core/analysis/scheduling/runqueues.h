#pragma once

#include "model/kernel/records.h"
#include "table/analysis.h"

#include <functional>
#include <map>
#include <memory>

namespace tickscope {

inline constexpr TablePanel cpusPanel{.id = "CPUs", .title = "CPUs"};

/// How many threads waited for each CPU, over a whole trace.
struct RunQueues {
    struct Queue {
        /// It has no value where the trace does not say.
        CounterTrack depth;

        /// When a thread waited for this CPU while it was busy.
        SpanTrack backlog;
    };

    TracePointer trace;
    std::map<kernel::CpuId, Queue> byCpu;

    /// When any CPU had a backlog.
    SpanTrack backlog;
};

bool hasRunQueues(const Trace& trace);

/// They are shared for as long as anyone holds them.
std::shared_ptr<const RunQueues> findRunQueues(const Trace& trace, const Progress& progress);

/// Visits, in order, the stretches of the range in which the CPU is known to have been online and idle.
void forEachIdleStretch(const kernel::Cpu& cpu, TimeRange range, const std::function<void(TimeRange)>& visit);

/// The time for which the CPU was idle while a thread waited for another, busy one.
Nanos idleWhileQueued(const RunQueues& queues, const kernel::Cpu& cpu, TimeRange range);

} // namespace tickscope
