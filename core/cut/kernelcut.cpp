#include "cut/kernelcut.h"

#include "analysis/kernel/common.h"
#include "cut/edges.h"
#include "cut/openspans.h"
#include "table/losses.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace tickscope {

using namespace kernel;

namespace {

bool needsNanoseconds(const Trace& trace, TimeRange range)
{
    const auto isFine = [](Nanos time) { return time % 1000 != 0; };
    bool isAnyFine = isFine(range.begin) || isFine(range.end);
    const auto [first, last] = trace.events.indexesIn(range);
    trace.events.forEach(first, last, [&](EventIndex::Entry entry) { isAnyFine = isAnyFine || isFine(entry.time); });
    return isAnyFine;
}

/// Writes each gap's notice before the event that ends it.
class GapNotices {
public:
    GapNotices(const Records& records, TimeRange range, FtraceWriter& writer)
        : m_writer(writer)
    {
        for (const auto& [id, cpu] : records.cpus)
            m_unwritten.emplace(id, cpu.gaps.touching(range));
    }

    void writeBefore(CpuId cpu, Nanos time)
    {
        const auto gaps = m_unwritten.find(cpu);
        if (gaps == m_unwritten.end() || gaps->second.empty() || gaps->second.front().end > time)
            return;
        m_writer.writeLoss(cpu);
        gaps->second = gaps->second.after(1);
    }

    void writeRest()
    {
        for (const auto& [cpu, gaps] : m_unwritten) {
            if (!gaps.empty())
                m_writer.writeLoss(cpu);
        }
    }

private:
    FtraceWriter& m_writer;
    std::map<CpuId, SpanRange<>> m_unwritten;
};

/// A run ends at its CPU's last event if the CPU then goes offline. Where only what follows the cut shows that, a
/// switch has to end the run, or it would last to the end of the cut.
class LastRuns {
public:
    LastRuns(const Records& records, TimeRange range, FtraceWriter& writer)
        : m_records(records)
        , m_writer(writer)
    {
        for (const auto& [id, cpu] : records.cpus) {
            const auto runs = cpu.runs.touching(range);
            if (runs.empty() || runs.back().end >= range.end || runs.back().endState != stillRunning)
                continue;

            const TimeRange rest{runs.back().end, range.end};
            if (cpu.unknownRuns.timeIn(rest) == rest.length() && !cpu.gaps.cutsInto(rest))
                m_unended.emplace(rest.begin, runs.back());
        }
    }

    void endBefore(Nanos time)
    {
        while (!m_unended.empty() && m_unended.begin()->first < time) {
            const Run run = m_unended.extract(m_unended.begin()).mapped();
            m_writer.writeSwitch(run.end, run.cpu, {&m_records.threads[run.thread], run.priority}, taskstate::asleep,
                                 {});
        }
    }

private:
    const Records& m_records;
    FtraceWriter& m_writer;
    std::multimap<Nanos, Run> m_unended;
};

/// A cut shows a CPU's gap and a missing switch by itself, but not a damaged line or a loss that has no place.
bool lacksWhatCutCannotShow(const Trace& trace, TimeRange range)
{
    const auto isBeyondCut = [](const LossSummary& loss) {
        const bool isGap = loss.kind == problem::lostEvents || loss.kind == problem::bufferOverrun;
        const bool isShown = (isGap && loss.longest) || loss.kind == problem::missingSwitch;
        return loss.isOfAnything && !isShown;
    };
    return std::ranges::any_of(summariseLosses({trace.shared_from_this()}, range), isBeyondCut);
}

} // namespace

std::int64_t writeKernelCut(const Trace& trace, TimeRange range, Output& output, const Progress& progress)
{
    FtraceWriter writer(trace, needsNanoseconds(trace, range), output);
    writer.writeHeader(range);
    if (lacksWhatCutCannotShow(trace, range))
        output.write(fmt::format("# {} : some events of this range are missing\n", problem::lostInOriginal.name()));
    if (trace.events.empty())
        return 0;
    writeStateAtStart(trace, range.begin, writer);

    GapNotices gaps(kernelRecords(trace), range, writer);
    LastRuns lastRuns(kernelRecords(trace), range, writer);
    std::set<CpuId> cpusWithEvent;
    EventView event(trace);
    const auto [first, last] = trace.events.indexesIn(range);
    std::size_t index = first;
    std::int64_t leftOut = 0;
    trace.events.forEach(first, last, [&](EventIndex::Entry entry) {
        progress.throwIfCancelled();
        event.moveTo(index++, entry);
        // An app's own events, beside the kernel's in one file, have no line of ftrace text.
        const KernelLine line = lineOf(trace, event);
        if (line.text.empty()) {
            ++leftOut;
            return;
        }

        // A stack belongs to the event before it. Without that, its thread would seem to have the CPU that it has left.
        if (event.typeName().ends_with("_stack") && !cpusWithEvent.contains(line.cpu))
            return;
        cpusWithEvent.insert(line.cpu);
        lastRuns.endBefore(entry.time);
        gaps.writeBefore(line.cpu, entry.time);
        writer.write(entry.time, line);
    });

    lastRuns.endBefore(range.end);
    gaps.writeRest();
    writeStateAtEnd(trace, range, writer);
    return leftOut;
}

} // namespace tickscope
