#include "analysis/scheduling/holderwindow.h"

#include "analysis/scheduling/priorities.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace tickscope {

using namespace kernel;

namespace {

constexpr std::size_t noHolder = std::numeric_limits<std::size_t>::max();

} // namespace

void addHolds(const Records& records, const Run& run, TimeRange range, std::vector<Hold>& holds)
{
    const Cpu& cpu = records.cpus.at(run.cpu);
    forEachPriority(records, run, range, [&](TimeRange piece, int priority) {
        if (priority != unknownPriority)
            holds.push_back({run.thread, priority, piece.begin, piece.length() - cpu.interrupts.timeIn(piece)});
    });
}

void HolderWindow::ScoreTree::set(std::size_t index, Score score)
{
    std::size_t node = m_nodes.size() / 2 + index;
    m_nodes[node] = score;
    for (node /= 2; node > 0; node /= 2) {
        const Score greater = std::max(m_nodes[2 * node], m_nodes[2 * node + 1]);
        if (std::exchange(m_nodes[node], greater) == greater)
            return;
    }
}

HolderWindow::ScoreTree::Score HolderWindow::ScoreTree::greatest(std::size_t first, std::size_t end) const
{
    Score found;
    for (first += m_nodes.size() / 2, end += m_nodes.size() / 2; first < end; first /= 2, end /= 2) {
        if (first % 2 == 1)
            found = std::max(found, m_nodes[first++]);
        if (end % 2 == 1)
            found = std::max(found, m_nodes[--end]);
    }
    return found;
}

HolderWindow::HolderWindow(const Records& records, const SpanRange<Run>& runs)
    : m_profile(*records.profile)
    , m_firstRun(runs.begin().index())
{
    for (const Run& run : runs) {
        m_firstHoldOfRun.push_back(m_holds.size());
        addHolds(records, run, run.range(), m_holds);
    }
    m_firstHoldOfRun.push_back(m_holds.size());
    findHolders();

    m_holderScores = ScoreTree(m_holders.size());
    m_holdScores = ScoreTree(m_holds.size());
    for (std::size_t place = 0; place < m_byHolder.size(); ++place)
        m_holdScores.set(place, {m_holds[m_byHolder[place]].time, -std::int64_t(m_byHolder[place])});
}

void HolderWindow::findHolders()
{
    m_byHolder.resize(m_holds.size());
    std::iota(m_byHolder.begin(), m_byHolder.end(), 0);
    const int urgencySign = m_profile.isMoreUrgent(1, 0) ? 1 : -1;
    std::ranges::stable_sort(m_byHolder, {}, [&](std::size_t hold) {
        return std::pair(urgencySign * m_holds[hold].priority, m_holds[hold].thread);
    });

    m_holderOfHold.resize(m_holds.size());
    for (std::size_t place = 0; place < m_byHolder.size(); ++place) {
        const Hold& hold = m_holds[m_byHolder[place]];
        const bool beginsLevel = m_levels.empty() || m_levels.back().priority != hold.priority;
        if (beginsLevel)
            m_levels.push_back({hold.priority});
        if (beginsLevel || m_holders.back().thread != hold.thread)
            m_holders.push_back({hold.thread, hold.priority, m_levels.size() - 1, place, noHolder});
        m_holderOfHold[m_byHolder[place]] = m_holders.size() - 1;
    }

    for (std::size_t holder = m_holders.size(); holder-- > 0;) {
        m_holders[holder].next = firstHolderOf(m_holders[holder].thread);
        m_firstHolders[m_holders[holder].thread] = holder;
    }
}

void HolderWindow::moveTo(const SpanRange<Run>& runs)
{
    const std::size_t first = m_firstHoldOfRun[runs.begin().index() - m_firstRun];
    const std::size_t end = m_firstHoldOfRun[runs.end().index() - m_firstRun];
    count(m_first, std::min(m_end, first), -1);
    count(std::max(m_first, end), m_end, -1);
    count(first, std::min(end, m_first), 1);
    count(std::max(first, m_end), end, 1);
    m_first = first;
    m_end = end;
}

void HolderWindow::count(std::size_t firstHold, std::size_t endHold, Nanos sign)
{
    for (std::size_t hold = firstHold; hold < endHold; ++hold) {
        const Nanos change = sign * m_holds[hold].time;
        const std::int64_t order = -std::int64_t(m_holds[hold].thread);
        m_levels[m_holders[m_holderOfHold[hold]].level].time += change;
        for (std::size_t holder = m_holderOfHold[hold]; holder != noHolder; holder = m_holders[holder].next)
            m_holderScores.set(holder, {m_holderScores.at(holder).first + change, order});
    }
}

/// How many of the holders are less urgent.
std::size_t HolderWindow::holdersAgainst(int waiterPriority) const
{
    const auto isLessUrgent = [&](const Holder& held) { return m_profile.isMoreUrgent(waiterPriority, held.priority); };
    return std::size_t(std::ranges::partition_point(m_holders, isLessUrgent) - m_holders.begin());
}

std::size_t HolderWindow::firstHolderOf(ThreadId thread) const
{
    const auto found = m_firstHolders.find(thread);
    return found != m_firstHolders.end() ? found->second : noHolder;
}

Nanos HolderWindow::totalAgainst(int waiterPriority) const
{
    Nanos total = 0;
    for (const Level& level : m_levels) {
        if (!m_profile.isMoreUrgent(waiterPriority, level.priority))
            break;
        total += level.time;
    }
    return total;
}

Nanos HolderWindow::timeOf(ThreadId thread, int waiterPriority) const
{
    const std::size_t end = holdersAgainst(waiterPriority);
    Nanos time = 0;
    for (std::size_t holder = firstHolderOf(thread); holder < end; holder = m_holders[holder].next)
        time = m_holderScores.at(holder).first;
    return time;
}

std::optional<ThreadId> HolderWindow::mainHolder(int waiterPriority) const
{
    const auto [time, order] = m_holderScores.greatest(0, holdersAgainst(waiterPriority));
    return time > 0 ? std::optional(ThreadId(-order)) : std::nullopt;
}

Hold HolderWindow::longestOf(ThreadId thread, int waiterPriority) const
{
    const std::size_t end = holdersAgainst(waiterPriority);
    ScoreTree::Score longest;
    for (std::size_t holder = firstHolderOf(thread); holder < end; holder = m_holders[holder].next) {
        const std::size_t firstOwn = m_holders[holder].firstHold;
        const std::size_t endOwn = holder + 1 < m_holders.size() ? m_holders[holder + 1].firstHold : m_holds.size();
        const auto own = std::span(m_byHolder).subspan(firstOwn, endOwn - firstOwn);
        const auto placeOf = [&](std::size_t hold) {
            return firstOwn + std::size_t(std::ranges::lower_bound(own, hold) - own.begin());
        };
        longest = std::max(longest, m_holdScores.greatest(placeOf(m_first), placeOf(m_end)));
    }
    return longest.first > 0 ? m_holds[std::size_t(-longest.second)] : Hold();
}

} // namespace tickscope
