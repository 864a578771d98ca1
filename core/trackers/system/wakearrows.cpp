#include "trackers/system/wakearrows.h"

#include <optional>
#include <vector>

namespace tickscope::kernel {
namespace {

/// The step that takes an even sample of at most `limit` out of `count` items.
std::size_t sampleStep(std::size_t count, std::size_t limit)
{
    return 1 + count / limit;
}

class WakeArrowFinder {
public:
    explicit WakeArrowFinder(const Records& records)
        : m_records(records)
    {
        for (const Thread& thread : records.threads) {
            if (!thread.row)
                continue;
            m_threadOfRow.resize(std::max<std::size_t>(m_threadOfRow.size(), *thread.row + 1));
            m_threadOfRow[*thread.row] = &thread;
        }
    }

    std::vector<Flow> operator()(TimeRange range, std::optional<RowId> row, std::size_t limit) const
    {
        std::vector<Flow> flows;
        if (row) {
            // One row always gets arrows: where they are too many, an even sample of them.
            addIncoming(flows, range, *row, limit);
            addOutgoing(flows, range, *row, limit);
        } else {
            addAllIfFew(flows, range, limit);
        }
        return flows;
    }

private:
    const Thread* threadOf(RowId row) const { return row < m_threadOfRow.size() ? m_threadOfRow[row] : nullptr; }

    bool isCausedBy(const Wakeup& wakeup, RowId row) const
    {
        // To ask each waker for its row would miss the cache, where there are many threads.
        if (wakeup.wakerType == Waker::Type::Thread)
            return &m_records.threads[wakeup.wakerId] == threadOf(row);
        return m_records.wakerRow(wakeup) == row;
    }

    void add(std::vector<Flow>& flows, const Wakeup& wakeup) const
    {
        const auto from = m_records.wakerRow(wakeup);
        const auto to = m_records.threads[wakeup.thread].row;
        if (from && to && wakeup.outcome == Wakeup::Outcome::Ran)
            flows.push_back({wakeup.time, wakeup.end, *from, *to});
    }

    void addAllIfFew(std::vector<Flow>& flows, TimeRange range, std::size_t limit) const
    {
        const auto wakeups = m_records.wakeupsIn(range);
        if (wakeups.size() > limit)
            return;
        for (const Wakeup& wakeup : wakeups)
            add(flows, wakeup);
    }

    void addIncoming(std::vector<Flow>& flows, TimeRange range, RowId row, std::size_t limit) const
    {
        const Thread* thread = threadOf(row);
        if (!thread)
            return;

        const auto waits = thread->waits.touching(range);
        for (std::size_t i = 0; i < waits.size(); i += sampleStep(waits.size(), limit)) {
            if (const auto wakeup = m_records.wakeupOf(waits.after(i).front()))
                add(flows, *wakeup);
        }
    }

    void addOutgoing(std::vector<Flow>& flows, TimeRange range, RowId row, std::size_t limit) const
    {
        // Wakeups are not indexed by their waker, so the search itself is sampled to keep painting fast.
        constexpr std::size_t mostSearched = 20'000;
        const auto wakeups = m_records.wakeupsIn(range);
        std::vector<Wakeup> caused;
        for (std::size_t i = 0; i < wakeups.size(); i += sampleStep(wakeups.size(), mostSearched)) {
            if (isCausedBy(wakeups[i], row))
                caused.push_back(wakeups[i]);
        }

        for (std::size_t i = 0; i < caused.size(); i += sampleStep(caused.size(), limit))
            add(flows, caused[i]);
    }

    const Records& m_records;
    /// Null for any other row.
    std::vector<const Thread*> m_threadOfRow;
};

} // namespace

FlowFinder wakeArrowFinder(const Records& records)
{
    return WakeArrowFinder(records);
}

} // namespace tickscope::kernel
