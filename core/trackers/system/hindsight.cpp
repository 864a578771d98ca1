#include "trackers/system/hindsight.h"

#include "trackers/system/recordsbuilder.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <ranges>
#include <unordered_map>

namespace tickscope::kernel {

namespace {

constexpr ProblemKind damagedStamp{"damaged-stamp"};
constexpr ProblemKind wrongStates{"wrong-states"};

bool hasStamp(const Event& event)
{
    return !std::holds_alternative<LostEvents>(event.payload);
}

/// The earliest that a longest run of stamps in order can end, where the run may skip others.
template <typename Stamps, typename IsBefore>
Nanos endOfLongestOrder(const Stamps& stamps, IsBefore isBefore)
{
    // For each length, the best end that a run of that length has so far.
    std::vector<Nanos> ends;
    for (const Nanos stamp : stamps) {
        if (ends.empty() || !isBefore(stamp, ends.back()))
            ends.push_back(stamp);
        else
            *std::ranges::upper_bound(ends, stamp, isBefore) = stamp;
    }
    return ends.back();
}

/// A part of the file that is merely misplaced joins on to the rest, stamp by stamp. `outside` must be sorted.
TimeRange widenByNearStamps(TimeRange inOrder, const std::vector<Nanos>& outside)
{
    const Nanos longestStep = inOrder.length();
    TimeRange range = inOrder;
    for (const Nanos stamp : outside) {
        if (stamp > range.end && stamp - range.end <= longestStep)
            range.end = stamp;
    }
    for (const Nanos stamp : outside | std::views::reverse) {
        if (stamp < range.begin && range.begin - stamp <= longestStep)
            range.begin = stamp;
    }
    return range;
}

/// The range outside which a stamp is damaged. Unset if the file is in too little order to tell.
std::optional<TimeRange> findCredibleRange(const std::vector<Nanos>& stamps)
{
    if (stamps.empty())
        return std::nullopt;
    const Nanos firstInOrder = endOfLongestOrder(stamps | std::views::reverse, std::greater());
    const Nanos lastInOrder = endOfLongestOrder(stamps, std::less());
    const TimeRange inOrder{firstInOrder, lastInOrder};
    if (inOrder.length() <= 0)
        return std::nullopt;

    std::vector<Nanos> outside;
    std::ranges::copy_if(stamps, std::back_inserter(outside), [&](Nanos stamp) { return !inOrder.contains(stamp); });
    std::ranges::sort(outside);
    const TimeRange range = widenByNearStamps(inOrder, outside);

    const auto damaged = std::ranges::count_if(outside, [&](Nanos stamp) { return !range.contains(stamp); });
    const bool areMostCredible = 2 * damaged < std::ssize(stamps);
    if (!areMostCredible)
        return std::nullopt;
    return range;
}

void dropDamagedStamps(std::vector<Event>& events, ProblemLog& problems)
{
    std::vector<Nanos> stamps;
    for (const Event& event : events) {
        if (hasStamp(event))
            stamps.push_back(event.time);
    }
    const auto credible = findCredibleRange(stamps);
    if (!credible)
        return;

    Nanos lastGood = credible->begin;
    std::erase_if(events, [&](const Event& event) {
        if (!hasStamp(event))
            return false;
        if (credible->contains(event.time)) {
            lastGood = event.time;
            return false;
        }
        // A binary file has no lines to say where the event belongs.
        const auto extent = event.line != 0 ? Loss::Extent(Loss::AtLine{event.place}) : Loss::Anywhere();
        problems.noteLoss({damagedStamp, extent, event.line},
                          "an event is out of order and far from all the rest, so it was skipped", lastGood);
        return true;
    });
}

void forgetStates(std::vector<Event>& events, ProblemLog& problems)
{
    constexpr std::string_view message =
        "the idle task is switched out as not runnable, so the file's state letters are wrong and "
        "preemptions cannot be seen; open the recording itself, or print it with a newer tool";
    for (Event& event : events) {
        auto* change = std::get_if<Switch>(&event.payload);
        if (!change)
            continue;
        if (change->prevPid == 0 && change->prevState != 'R')
            problems.noteLoss({wrongStates, Loss::Anywhere(), event.line, Loss::Of::Waits}, message, event.time);
        change->prevState = unknownTaskState;
    }
}

/// The next switch on a CPU says who the lines before it are really from. Where it cannot, the last one does.
void translatePids(std::vector<Event>& events)
{
    struct Translation {
        Pid logged;
        Pid real;
    };
    StateTable<std::optional<Translation>> nextSwitches;
    for (Event& event : events | std::views::reverse) {
        Context& context = event.context;
        std::optional<Translation>& next = nextSwitches[context.cpu];
        if (!hasStamp(event)) {
            next.reset();
            continue;
        }
        if (const auto* change = std::get_if<Switch>(&event.payload))
            next = {context.pid, change->prevPid};
        const bool isTranslated = next && next->logged == context.pid;
        context.pid = isTranslated ? next->real : runningTask;
        // The tgid is of the container too, and nothing translates it.
        context.tgid = 0;
    }
}

} // namespace

void repairWithHindsight(std::vector<Event>& events, ProblemLog& problems)
{
    dropDamagedStamps(events, problems);

    Symptoms symptoms;
    for (const Event& event : events) {
        if (const auto* change = std::get_if<Switch>(&event.payload))
            symptoms.noteSwitch(event.context.pid, *change);
    }
    if (symptoms.hasWrongStates())
        forgetStates(events, problems);
    if (symptoms.hasForeignPids())
        translatePids(events);
}

} // namespace tickscope::kernel
