#pragma once

#include "base/hashmap.h"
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

/// Makes the CPU unknown from `since` to the trace's end, and clips its first unknown time to the trace's start.
void finishUnknownRuns(Cpu& cpu, Nanos since, TimeRange trace);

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
        const ThreadId known = knownThreadOf(pid);
        if (known != none)
            return known;
        const bool namesThread = pid != 0 && pid != runningTask;
        return namesThread ? addThread(pid) : none;
    }

    /// The same, but none for a pid that has not been seen.
    ThreadId knownThreadOf(Pid pid) const
    {
        const auto found = m_threadByPid.find(pid);
        return found != m_threadByPid.end() ? found->second : none;
    }

    std::size_t threadCount() const { return m_threads.size(); }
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
    /// Makes Records::gaps, once the CPUs have all of theirs.
    void uniteGaps();
    /// Whether the CPU that the thread got had, during the wait, a run that went to no one.
    bool overlapsLostRun(const Wait& wait)
    {
        if (!wait.cpu)
            return false;
        const Track<>& lostRuns = cpu(*wait.cpu).lostRuns;
        return !lostRuns.empty() && lostRuns.cutsInto(wait.range());
    }

    /// Fills in the tgid and the name of a thread that the events left without.
    void describe(const KnownTask& task);
    /// Takes what the columns before the event say of the task that logged it.
    void noteTask(const Context& context);

    ActivityId activityOf(Kind kind, NameId name, Purpose purpose = Purpose::Other)
    {
        const ActivityId known = knownActivityOf(name);
        return known != none ? known : addActivity(kind, name, purpose);
    }
    /// None if there is no row of that name yet.
    ActivityId knownActivityOf(NameId name) { return m_activityByName[name].id; }
    std::size_t activityCount() const { return m_activities.size(); }
    Activity& activity(ActivityId id) { return *m_activities[id]; }
    void addTick(ActivityId id, Nanos time, CpuId cpu) { activity(id).ticks.append({{time, time}, id, cpu}); }

private:
    struct ThreadEntry {
        Thread* record = nullptr;
        NameId trueName = none;
    };
    struct ActivityEntry {
        ActivityId id = none;
    };

    Cpu& addCpu(CpuId id);
    void rename(ThreadId id, NameId name);
    ActivityId addActivity(Kind kind, NameId name, Purpose purpose);

    TraceBuilder& m_trace;
    Records& m_records;
    StateTable<Cpu*> m_cpus;
    std::vector<ThreadEntry> m_threads;
    HashMap<Pid, ThreadId> m_threadByPid;
    std::vector<Activity*> m_activities;
    /// A row's name begins with its kind, so the name alone is the key.
    StateTable<ActivityEntry> m_activityByName;
};

} // namespace tickscope::kernel
