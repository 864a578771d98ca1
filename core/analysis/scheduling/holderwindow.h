#pragma once

#include "base/hashmap.h"
#include "model/kernel/records.h"

#include <optional>
#include <utility>
#include <vector>

namespace tickscope {

/// A part of a run, in which its thread had one priority.
struct Hold {
    kernel::ThreadId thread = kernel::none;
    int priority = 0;
    Nanos start = 0;

    /// Less the interrupts on top of it.
    Nanos time = 0;

    /// Of two with the same time, the earlier counts as the longer.
    bool isLongerThan(const Hold& other) const { return time != other.time ? time > other.time : start < other.start; }
};

/// Adds the holds of the part of the run that is in the range.
void addHolds(const kernel::Records& records, const kernel::Run& run, TimeRange range, std::vector<Hold>& holds);

/// Who had a CPU within a window of its runs. Moving the window costs only the runs that enter or leave it, so waits
/// that overlap need not each walk the same runs. Every question is about the holds that are less urgent than a waiter.
class HolderWindow {
public:
    /// The window is empty at first, and must stay within these runs.
    HolderWindow(const kernel::Records& records, const SpanRange<kernel::Run>& runs);

    void moveTo(const SpanRange<kernel::Run>& runs);

    Nanos totalAgainst(int waiterPriority) const;
    Nanos timeOf(kernel::ThreadId thread, int waiterPriority) const;

    /// Who had the most time, and of equals the one with the lowest id. Unset if nobody had any.
    std::optional<kernel::ThreadId> mainHolder(int waiterPriority) const;

    /// Its time is 0 if the thread has none.
    Hold longestOf(kernel::ThreadId thread, int waiterPriority) const;

private:
    /// Finds the greatest of a range of scores in O(log n). A score is a time, and then a negated index or id.
    class ScoreTree {
    public:
        using Score = std::pair<Nanos, std::int64_t>;

        explicit ScoreTree(std::size_t size = 0)
            : m_nodes(2 * size)
        {
        }

        Score at(std::size_t index) const { return m_nodes[m_nodes.size() / 2 + index]; }
        void set(std::size_t index, Score score);
        Score greatest(std::size_t first, std::size_t end) const;

    private:
        std::vector<Score> m_nodes;
    };

    /// One thread at one priority. Its score is the thread's time in the window at that priority or a less urgent one.
    struct Holder {
        kernel::ThreadId thread;
        int priority;
        /// Its place in m_levels.
        std::size_t level;
        /// Where its holds begin in m_byHolder.
        std::size_t firstHold;
        /// The same thread at its next more urgent priority.
        std::size_t next;
    };

    struct Level {
        int priority;
        Nanos time = 0;
    };

    void findHolders();
    void count(std::size_t firstHold, std::size_t endHold, Nanos sign);
    std::size_t holdersAgainst(int waiterPriority) const;
    std::size_t firstHolderOf(kernel::ThreadId thread) const;

    const kernel::Profile& m_profile;
    std::size_t m_firstRun;

    /// In order of time.
    std::vector<Hold> m_holds;
    std::vector<std::size_t> m_firstHoldOfRun;
    std::vector<std::size_t> m_holderOfHold;

    /// These are in order of urgency, from the least.
    std::vector<Level> m_levels;
    std::vector<Holder> m_holders;
    std::vector<std::size_t> m_byHolder;

    HashMap<kernel::ThreadId, std::size_t> m_firstHolders;
    ScoreTree m_holderScores;
    /// In the order of m_byHolder.
    ScoreTree m_holdScores;

    /// The window is the holds [m_first, m_end).
    std::size_t m_first = 0;
    std::size_t m_end = 0;
};

} // namespace tickscope
