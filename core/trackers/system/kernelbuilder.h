#pragma once

#include "model/kernel/records.h"
#include "model/trace.h"

#include <span>
#include <vector>

namespace tickscope::kernel {

/// Folds events, in time order, into a trace's tracks. It knows no file format.
class Builder {
public:
    explicit Builder(Trace& trace);
    ~Builder();

    /// The work is in two parts that share nothing, so that one thread may begin on further events while another
    /// completes the last. The first is the index of events and the CPUs' power. Both must see every event.
    void addFirstPart(std::span<const Event> events);
    void addRest(std::span<const Event> events);
    /// For a CPU whose last notice of lost events has no event after it.
    void addFinalGap(CpuId cpu);
    /// Once all events are in.
    void describeTasks(std::span<const KnownTask> tasks);
    Records& records();
    /// Applies the rules that need hindsight, finishes the trace, and gives it its rows.
    void finish();

private:
    class Trackers;
    std::unique_ptr<Trackers> m_trackers;
};

} // namespace tickscope::kernel
