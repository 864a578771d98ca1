#pragma once

#include "model/kernel/records.h"
#include "model/tracebuilder.h"
#include "trackers/system/event.h"

namespace tickscope::kernel {

/// A tracker's state for each CPU or thread, made when first asked for. References last until the next call.
template <typename State>
class StateTable {
public:
    State& operator[](std::size_t index)
    {
        if (index >= m_states.size()) [[unlikely]]
            growTo(index);
        return m_states[index];
    }
    std::size_t size() const { return m_states.size(); }

private:
    /// Kept apart, so that the look-up is small enough to be inlined.
    [[gnu::noinline]] void growTo(std::size_t index) { m_states.resize(index + 1); }

    std::vector<State> m_states;
};

/// Finds, or makes, the records of the CPUs, threads and rows that events name. Shared by the trackers.
class RecordsBuilder {
public:
    explicit RecordsBuilder(TraceBuilder& trace)
        : m_trace(trace)
        , m_records(trace.addRecords<Records>())
    {
    }

    TraceBuilder& trace() { return m_trace; }
    Records& records() { return m_records; }

    Cpu& cpu(CpuId id)
    {
        Cpu* known = m_cpus[id];
        return known ? *known : addCpu(id);
    }

    /// The thread that has the pid now; none for pid 0.
    ThreadId threadOf(Pid pid)
    {
        const RecentPid& recent = m_recentPids[std::uint32_t(pid) % m_recentPids.size()];
        return recent.pid == pid ? recent.thread : findThread(pid);
    }

    Thread& thread(ThreadId id) { return *m_threads[id].record; }
    /// Gives the pid to a new thread.
    ThreadId addThread(Pid pid);

    /// A name from a payload, which is the truth.
    void name(ThreadId id, NameId name)
    {
        if (m_threads[id].trueName != name)
            rename(id, name);
    }
    /// A name to use only if the thread gets no other.
    void suggestName(ThreadId id, NameId name);
    /// Whether the thread now goes by that name, as far as the trace has said.
    bool isNamed(ThreadId id, NameId name) { return thread(id).name == name; }
    bool hasTrueName(ThreadId id) const { return m_threads[id].trueName != none; }
    /// Makes Records::threadsByPid, once there will be no more threads.
    void sortThreadsByPid();

    /// Fills in the tgid and the name of a thread that the events left without.
    void describe(const KnownTask& task);
    /// Takes what the columns before the event say of the task that logged it.
    void noteTask(const Context& context);

    ActivityId activityOf(Kind kind, NameId name, Purpose purpose = Purpose::Other)
    {
        const ActivityId known = m_activityByName[name].id;
        return known != none ? known : addActivity(kind, name, purpose);
    }
    Activity& activity(ActivityId id) { return m_records.activities[id]; }
    void addTick(ActivityId id, Nanos time, CpuId cpu) { activity(id).ticks.append({{time, time}, id, cpu}); }

private:
    struct RecentPid {
        Pid pid = 0;
        ThreadId thread = none;
    };
    struct ThreadEntry {
        Thread* record = nullptr;
        NameId trueName = none;
    };
    struct ActivityEntry {
        ActivityId id = none;
    };

    Cpu& addCpu(CpuId id);
    ThreadId findThread(Pid pid);
    void rename(ThreadId id, NameId name);
    ActivityId addActivity(Kind kind, NameId name, Purpose purpose);

    TraceBuilder& m_trace;
    Records& m_records;
    StateTable<Cpu*> m_cpus;
    std::vector<ThreadEntry> m_threads;
    std::unordered_map<Pid, ThreadId> m_threadByPid;
    std::array<RecentPid, 8192> m_recentPids{};
    /// A row's name begins with its kind, so the name alone is the key.
    StateTable<ActivityEntry> m_activityByName;
};

} // namespace tickscope::kernel
