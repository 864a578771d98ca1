#include "trackers/system/kernelbuilder.h"

#include "trackers/system/rows.h"

#include <string>

namespace tickscope::kernel {

void KernelBuilder::finish(const std::set<CpuId>& cpusInGap, std::span<const KnownTask> tasks, ProcessRows* processes)
{
    for (const CpuId cpu : cpusInGap) {
        m_power.addGap(cpu);
        m_scheduling.addFinalGap(cpu);
    }
    for (const KnownTask& task : tasks)
        m_builder.describe(task);

    m_trace.events().finish();
    const TimeRange range = m_trace.events().range();
    m_scheduling.endEvents();
    m_power.finish(range);
    m_scheduling.finish(range);

    m_trace.finishTracks();
    for (auto& [id, cpu] : records().cpus)
        cpu.power.sumIdleByFrequency();
    addRows(m_trace, records(), m_scheduling.takeCounters(), processes);

    m_trace.addFact("CPUs", records().namesCpus ? std::to_string(records().cpus.size()) : "not recorded");
    m_trace.addFact("threads", std::to_string(records().threads.size()));
}

} // namespace tickscope::kernel
