#pragma once

#include "kernel/records.h"
#include "model/trace.h"

namespace tickscope::kernel {

/// Folds events, in time order, into a trace's tracks. It knows no file format.
class Builder {
public:
    explicit Builder(Trace& trace);
    ~Builder();

    void add(std::span<const Event> events);
    /// For a CPU whose last notice of lost events has no event after it.
    void addFinalGap(CpuId cpu);
    Records& records();
    /// Applies the rules that need hindsight, finishes the trace, and gives it its rows.
    void finish();

private:
    class Trackers;
    std::unique_ptr<Trackers> m_trackers;
};

} // namespace tickscope::kernel
