#include "analysis/scheduling/invertedwaits.h"

#include "analysis/kernel/common.h"
#include "analysis/scheduling/holderwindow.h"
#include "analysis/scheduling/priorities.h"
#include "base/sorting.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace tickscope {

using namespace kernel;

namespace {

/// A part of a wait, in one CPU's queue and at one real-time priority.
struct Stretch {
    CpuId cpu;
    int priority;
    TimeRange range;
    SpanRange<Run> runs;

    /// All but the first and the last, which may reach beyond it.
    SpanRange<Run> innerRuns() const { return runs.first(runs.size() - 1).after(1); }
};

int firstPriorityOf(const Records& records, const Thread& thread, const Wait& wait)
{
    return priorityDuring(records, thread, wait).value_or(unknownPriority);
}

bool mayBeRealTime(const Records& records, const Thread& thread, const Wait& wait)
{
    return !thread.prioritySteps.empty() || records.profile->isRealTime(firstPriorityOf(records, thread, wait));
}

std::vector<Stretch> stretchesOf(const Records& records, const Thread& thread, const Wait& wait)
{
    if (!mayBeRealTime(records, thread, wait))
        return {};

    const int first = firstPriorityOf(records, thread, wait);
    std::vector<Stretch> stretches;
    for (const Queueing& queue : thread.queuesOf(wait)) {
        const auto cpu = queue.cpu ? records.cpus.find(*queue.cpu) : records.cpus.end();
        if (cpu == records.cpus.end())
            continue;

        forEachPriority({thread, wait.range(), first}, queue.range, [&](TimeRange piece, int priority) {
            if (records.profile->isRealTime(priority))
                stretches.push_back({cpu->first, priority, piece, cpu->second.runs.touching(piece)});
        });
    }
    return stretches;
}

/// Sums up, by thread, who held a CPU against a waiting thread.
class Holders {
public:
    explicit Holders(const Records& records)
        : m_records(records)
    {
    }

    void walk(const Stretch& stretch, const SpanRange<Run>& runs)
    {
        for (const Run& run : runs) {
            m_holds.clear();
            addHolds(m_records, run, stretch.range, m_holds);
            for (const Hold& hold : m_holds) {
                if (!m_records.profile->isMoreUrgent(stretch.priority, hold.priority))
                    continue;
                m_total += hold.time;
                m_holders[hold.thread].add(hold.time, hold, stretch);
            }
        }
    }

    /// Adds a window's runs, once all others have been walked. A thread that was not among those can have the most
    /// time in all only if it has the most in the window.
    void add(const HolderWindow& window, const Stretch& stretch)
    {
        m_total += window.totalAgainst(stretch.priority);
        if (const auto thread = window.mainHolder(stretch.priority))
            m_holders.try_emplace(*thread);
        for (auto& [thread, holder] : m_holders)
            holder.add(window.timeOf(thread, stretch.priority), window.longestOf(thread, stretch.priority), stretch);
    }

    std::optional<Inversion> inversion() const
    {
        if (m_total == 0)
            return std::nullopt;

        const auto timeHeld = [](const auto& entry) { return entry.second.time; };
        const auto& [thread, holder] = *std::ranges::max_element(m_holders, {}, timeHeld);
        return Inversion{.time = m_total,
                         .holder = &m_records.threads[thread],
                         .holderPriority = holder.longest.priority,
                         .waiterPriority = holder.waiterPriority,
                         .cpu = holder.cpu};
    }

private:
    struct Holder {
        Nanos time = 0;
        Hold longest;
        /// These two are of that hold.
        int waiterPriority = 0;
        CpuId cpu = 0;

        void add(Nanos more, const Hold& longestOfIt, const Stretch& stretch)
        {
            time += more;
            if (longestOfIt.isLongerThan(longest))
                *this = {time, longestOfIt, stretch.priority, stretch.cpu};
        }
    };

    const Records& m_records;
    std::map<ThreadId, Holder> m_holders;
    Nanos m_total = 0;
    std::vector<Hold> m_holds;
};

std::optional<Inversion> walkAll(const Records& records, const std::vector<Stretch>& stretches)
{
    Holders holders(records);
    for (const Stretch& stretch : stretches)
        holders.walk(stretch, stretch.runs);
    return holders.inversion();
}

/// A wait whose first stretch is its longest, and has many runs.
struct LongWait {
    /// Its place among the results.
    std::size_t index;
    std::vector<Stretch> stretches;

    std::size_t firstRun() const { return stretches.front().runs.begin().index(); }
    std::size_t endRun() const { return stretches.front().runs.end().index(); }
};

std::optional<Inversion> slideTo(HolderWindow& window, const Records& records, const LongWait& wait)
{
    const Stretch& longest = wait.stretches.front();
    Holders holders(records);
    holders.walk(longest, longest.runs.first(1));
    holders.walk(longest, longest.runs.after(longest.runs.size() - 1));
    for (const Stretch& other : std::span(wait.stretches).subspan(1))
        holders.walk(other, other.runs);

    window.moveTo(longest.innerRuns());
    holders.add(window, longest);
    return holders.inversion();
}

/// Fills in the results of the long waits for one CPU.
void findInversionsOf(std::vector<LongWait>& waits, const Query& query, std::vector<InvertedWait>& results)
{
    const Records& records = kernelRecords(query.trace);
    const SpanRange<Run> covered{std::ranges::min(waits, {}, &LongWait::firstRun).stretches.front().runs.begin(),
                                 std::ranges::max(waits, {}, &LongWait::endRun).stretches.front().runs.end()};
    double runsToWalk = 0;
    for (const LongWait& wait : waits)
        runsToWalk += double(wait.endRun() - wait.firstRun());

    constexpr double walksAsCostlyAsWindow = 4;
    std::optional<HolderWindow> window;
    if (runsToWalk > walksAsCostlyAsWindow * double(covered.size())) {
        window.emplace(records, covered);
        // This order, which is Mo's, keeps the window's two ends from going far back and forth.
        const auto runsPerGroup =
            1 + std::size_t(std::sqrt(runsToWalk * double(covered.size())) / double(waits.size()));
        std::ranges::sort(waits, {}, [&](const LongWait& wait) {
            return std::tuple(wait.firstRun() / runsPerGroup, wait.endRun(), wait.firstRun());
        });
    }

    for (const LongWait& wait : waits) {
        query.progress.throwIfCancelled();
        const auto inversion = window ? slideTo(*window, records, wait) : walkAll(records, wait.stretches);
        results[wait.index].inversion = inversion.value_or(Inversion());
    }
}

/// By ThreadId. To go through the wakeups in order is far faster than to look up each wait's.
std::vector<bool> findWokenAsRealTime(const Records& records, TimeRange range)
{
    std::vector<bool> wasWoken(records.threads.size());
    for (const Wakeup& wakeup : records.wakeupsIn(range)) {
        if (records.profile->isRealTime(wakeup.priority))
            wasWoken[wakeup.thread] = true;
    }
    return wasWoken;
}

/// The wanted waits in which the thread may have been real-time, by thread and then by time.
std::vector<InvertedWait> findSuspects(const Query& query, const std::function<bool(const Wait&)>& isWanted)
{
    const Records& records = kernelRecords(query.trace);
    const std::vector<bool> wasWokenAsRealTime = findWokenAsRealTime(records, query.range);
    std::vector<InvertedWait> suspects;
    for (ThreadId id = 0; id < records.threads.size(); ++id) {
        query.progress.throwIfCancelled();
        const Thread& thread = records.threads[id];
        const bool wakesAsNormal = !wasWokenAsRealTime[id] && thread.prioritySteps.empty();
        for (const Wait& wait : thread.waits.touching(query.range)) {
            const bool isSurelyNormal = wakesAsNormal && wait.wakeup && wait.start >= query.range.begin;
            const bool isNormal = isSurelyNormal || (!wait.wakeup && !mayBeRealTime(records, thread, wait));
            if (!isNormal && isWanted(wait))
                suspects.push_back({&thread, wait, {}});
        }
    }
    return suspects;
}

} // namespace

std::optional<Inversion> inversionIn(const Records& records, const Thread& thread, const Wait& wait)
{
    return walkAll(records, stretchesOf(records, thread, wait));
}

std::vector<InvertedWait> findInvertedWaits(const Query& query, const std::function<bool(const Wait&)>& isWanted)
{
    constexpr std::size_t mostRunsOfShortWait = 32;
    const Records& records = kernelRecords(query.trace);
    std::vector<InvertedWait> results = findSuspects(query, isWanted);
    std::map<CpuId, std::vector<LongWait>> longWaits;

    // In order of time, a wait finds its runs and its wakeup in the cache, beside those of the wait before.
    for (const std::size_t index : stableOrderOf(results, [](const InvertedWait& item) { return item.wait.start; })) {
        query.progress.throwIfCancelled();
        InvertedWait& suspect = results[index];
        std::vector<Stretch> stretches = stretchesOf(records, *suspect.thread, suspect.wait);
        if (stretches.empty())
            continue;

        const auto runCount = [](const Stretch& stretch) { return stretch.runs.size(); };
        std::iter_swap(stretches.begin(), std::ranges::max_element(stretches, {}, runCount));
        if (runCount(stretches.front()) > mostRunsOfShortWait) {
            const CpuId cpu = stretches.front().cpu;
            longWaits[cpu].push_back({index, std::move(stretches)});
        } else {
            suspect.inversion = walkAll(records, stretches).value_or(Inversion());
        }
    }

    for (auto& [cpu, waits] : longWaits)
        findInversionsOf(waits, query, results);
    std::erase_if(results, [](const InvertedWait& result) { return result.inversion.time == 0; });
    return results;
}

} // namespace tickscope
