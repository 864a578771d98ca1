#pragma once

#include "model/problems.h"
#include "trackers/system/event.h"

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <vector>

namespace tickscope::kernel {

/// What only the whole of a file shows: events far out of order, damaged stamps, wrong state letters and the pids of a
/// container. It mends them in the events as they come by again.
class Hindsight {
public:
    /// These two take the events in the file's order. Each returns whether the event is to be left out there.
    bool dropIfDamaged(const Event& event, ProblemLog& problems);
    bool passLate(const Event& event);

    bool hasLateBefore(Nanos horizon) const { return !m_late.empty() && m_late.front().time < horizon; }
    /// Puts the late events in among others that are in order, each after those with its stamp.
    void mergeLateBefore(Nanos horizon, std::vector<Event>& events);

    /// Takes the events in order of time.
    void repair(std::span<Event> events, ProblemLog& problems);

private:
    friend class Symptoms;

    /// Says who the events before it on its CPU are really from.
    struct Landmark {
        Nanos time;
        /// A switch's logger and its prev. At a gap, which tells nothing, both are runningTask.
        EventPid logged;
        EventPid real;
    };

    void translatePid(Event& event);

    /// In order of time.
    std::deque<Event> m_late;
    /// The same events, in the file's order.
    std::deque<Place> m_latePlaces;

    std::optional<TimeRange> m_credible;
    Nanos m_lastCredibleStamp = 0;
    bool m_hasWrongStates = false;
    bool m_hasForeignPids = false;
    std::map<CpuId, std::deque<Landmark>> m_landmarks;
};

/// Watches a file's events go by, in its own order, and gathers the hindsight.
class Symptoms {
public:
    void note(const Event& event, bool isLate)
    {
        if (isLate) [[unlikely]]
            m_found.m_late.push_back(event);
        if (event.context.followsGap) [[unlikely]]
            addLandmark(event, runningTask, runningTask);
        if (const auto* change = std::get_if<Switch>(&event.payload))
            noteSwitch(event, *change);
    }

    void noteStepBack(Nanos from, Nanos to) { m_longestStepBack = std::max(m_longestStepBack, from - to); }

    /// For a file of which the end is known to be out of order.
    void expect() { m_areExpected = true; }

    /// Whether the rest of the file cannot make hindsight needless.
    bool areCertain() const { return m_areExpected || m_found.m_hasWrongStates || !m_found.m_late.empty(); }

    /// `index` has the events that were not late. Unset if there is nothing to mend.
    std::optional<Hindsight> conclude(const EventIndex& index) &&;

private:
    void noteSwitch(const Event& event, const Switch& change)
    {
        // The idle task is always runnable, so any other letter is from a table that is not this kernel's.
        if (change.prevPid == 0 && change.prevState != taskstate::runnable && change.prevState != unknownTaskState)
            [[unlikely]]
            m_found.m_hasWrongStates = true;

        // A file that has long been logging its switches under their prevs will need no translation.
        constexpr std::int64_t clearLead = 256;
        const EventPid logger = event.context.pid;
        if (m_foreignSwitchesAhead > -clearLead && logger != runningTask) [[unlikely]]
            addLandmark(event, logger, change.prevPid);

        // NuttX logs a switch under its next, and the idle task has pid 0 in every namespace.
        const bool isLoggedByNext = logger != 0 && logger == change.nextPid;
        if (change.prevPid == 0 || logger == runningTask || isLoggedByNext)
            return;
        if (logger == change.prevPid)
            --m_foreignSwitchesAhead;
        else
            ++m_foreignSwitchesAhead;
    }

    void addLandmark(const Event& event, EventPid logged, EventPid real);
    std::optional<TimeRange> findDamage(const EventIndex& index) const;

    Hindsight m_found;
    /// Most switches are logged under another pid than their prev by perf in a container.
    std::int64_t m_foreignSwitchesAhead = 0;
    Nanos m_longestStepBack = 0;
    bool m_areExpected = false;
};

} // namespace tickscope::kernel
