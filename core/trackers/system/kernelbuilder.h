#pragma once

#include "trackers/system/powerbuilder.h"
#include "trackers/system/schedulingbuilder.h"

#include <set>
#include <span>

namespace tickscope::kernel {

/// Makes a kernel trace's records, tracks and rows. It knows no file format. Both of its builders must be given every
/// event.
class KernelBuilder {
public:
    explicit KernelBuilder(TraceBuilder& trace)
        : m_trace(trace)
        , m_builder(trace)
    {
    }

    Records& records() { return m_builder.records(); }
    RecordsBuilder& recordsBuilder() { return m_builder; }
    PowerBuilder& power() { return m_power; }
    SchedulingBuilder& scheduling() { return m_scheduling; }

    /// `cpusInGap` have lost events after their last. `tasks` fill in what the events do not say of their threads.
    /// With `processes`, rows stand beneath their processes.
    void finish(const std::set<CpuId>& cpusInGap, std::span<const KnownTask> tasks, ProcessRows* processes = nullptr);

private:
    TraceBuilder& m_trace;
    RecordsBuilder m_builder;
    SchedulingBuilder m_scheduling{m_builder};
    PowerBuilder m_power{m_builder};
};

} // namespace tickscope::kernel
