#include "trackers/system/recordsbuilder.h"

#include "base/sorting.h"

#include <algorithm>
#include <utility>

namespace tickscope::kernel {

namespace {

template <typename... Tracks>
void addTracks(TraceBuilder& trace, Tracks&... tracks)
{
    (trace.addIfMissing(tracks), ...);
}

} // namespace

void finishUnknownRuns(Cpu& cpu, Nanos since, TimeRange trace)
{
    Track<>& unknown = cpu.unknownRuns;
    unknown.append({since, trace.end});
    const Span first = unknown.all().front();
    unknown.replace(unknown.all().begin(), {std::max(first.start, trace.begin), first.end});
    unknown.removeIf([](const Span& span) { return span.duration() <= 0; });
}

Cpu& RecordsBuilder::addCpu(CpuId id)
{
    Cpu& cpu = m_records.cpus[id];
    cpu.id = id;
    addTracks(m_trace, cpu.runs, cpu.unknownRuns, cpu.lostRuns, cpu.interrupts, cpu.timers, cpu.ipis, cpu.gaps);
    m_cpus[id] = &cpu;
    return cpu;
}

void RecordsBuilder::describe(const KnownTask& task)
{
    const ThreadId id = knownThreadOf(task.pid);
    if (id == none)
        return;
    Thread& record = thread(id);
    if (record.tgid == 0)
        record.tgid = task.tgid;
    if (m_trace.names()[record.name] == unnamedThread)
        suggestName(id, task.name);
}

ThreadId RecordsBuilder::addThread(Pid pid)
{
    TraceBuilder::checkRowCount(m_threads.size());
    const auto id = ThreadId(m_threads.size());
    Thread& thread = m_records.threads.emplace_back();
    thread.pid = pid;
    thread.hasAddress = m_records.profile->hasAddresses;
    thread.name = m_trace.names().intern(unnamedThread);
    addTracks(m_trace, thread.runs, thread.waits);
    m_threads.push_back({&thread});
    m_threadByPid[pid] = id;
    return id;
}

void RecordsBuilder::sortThreadsByPid()
{
    std::vector<ThreadId>& byPid = m_records.threadsByPid;
    for (const std::uint64_t id : stableOrderOf(m_records.threads, &Thread::pid))
        byPid.push_back(ThreadId(id));
}

void RecordsBuilder::uniteGaps()
{
    Column<Span> gaps;
    for (const auto& [id, record] : m_records.cpus) {
        for (const Span& gap : record.gaps.all())
            gaps.append(gap);
    }
    m_records.gaps = unite(std::move(gaps));
}

void RecordsBuilder::rename(ThreadId id, NameId name)
{
    constexpr std::size_t formerNamesKept = 16;
    Thread& record = thread(id);
    std::erase(record.formerNames, name);
    if (m_threads[id].trueName != none && record.formerNames.size() < formerNamesKept)
        record.formerNames.push_back(record.name);
    record.name = name;
    m_threads[id].trueName = name;
}

void RecordsBuilder::suggestName(ThreadId id, NameId name)
{
    if (m_threads[id].trueName == none && name != emptyName)
        thread(id).name = name;
}

void RecordsBuilder::noteTask(const Context& context)
{
    const ThreadId id = threadOf(context.pid);
    if (id == none)
        return;
    suggestName(id, context.task);
    if (context.tgid != 0)
        thread(id).tgid = context.tgid;
}

ActivityId RecordsBuilder::addActivity(Kind kind, NameId name, Purpose purpose)
{
    TraceBuilder::checkRowCount(m_records.activities.size());
    const auto id = ActivityId(m_records.activities.size());
    m_records.activities.push_back(
        {.kind = kind, .purpose = purpose, .name = name, .ticks = m_trace.addTrack<ActivitySpan>()});
    m_activities.push_back(&m_records.activities.back());
    m_activityByName[name].id = id;
    return id;
}

} // namespace tickscope::kernel
