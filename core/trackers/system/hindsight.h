#pragma once

#include "model/problems.h"
#include "trackers/system/event.h"

#include <cstdint>
#include <limits>
#include <vector>

namespace tickscope::kernel {

/// Watches events go by for signs of the faults that only repairWithHindsight() can mend.
class Symptoms {
public:
    void noteSwitch(Pid logger, const Switch& change)
    {
        m_hasWrongStates = m_hasWrongStates || isWrongState(change);

        // NuttX logs a switch under its next, and the idle task has pid 0 in every namespace.
        const bool isLoggedByNext = logger != 0 && logger == change.nextPid;
        if (change.prevPid == 0 || logger == runningTask || isLoggedByNext)
            return;
        if (logger == change.prevPid)
            --m_foreignSwitchesAhead;
        else
            ++m_foreignSwitchesAhead;
    }

    void noteStepBack(Nanos from, Nanos to) { m_longestStepBack = std::max(m_longestStepBack, from - to); }

    /// The idle task is always runnable, so any other letter is from a table that is not this kernel's.
    bool hasWrongStates() const { return m_hasWrongStates; }
    /// Whether most switches are logged under another pid than their prev, as by perf in a container.
    bool hasForeignPids() const { return m_foreignSwitchesAhead > 0; }
    /// A damaged stamp is further from the rest than they are long, so it steps back by a third of the whole at least.
    bool mayHaveDamagedStamps(Nanos wholeLength) const { return m_longestStepBack > wholeLength / 3; }

private:
    static bool isWrongState(const Switch& change)
    {
        return change.prevPid == 0 && change.prevState != 'R' && change.prevState != unknownTaskState;
    }

    bool m_hasWrongStates = false;
    std::int64_t m_foreignSwitchesAhead = 0;
    Nanos m_longestStepBack = 0;
};

/// Mends, in all of a file's events in its own order, damaged stamps, wrong state letters and the pids of a container.
void repairWithHindsight(std::vector<Event>& events, ProblemLog& problems);

} // namespace tickscope::kernel
