#include "trackers/system/hindsight.h"

#include "trackers/system/crediblerange.h"

#include <algorithm>

namespace tickscope::kernel {

namespace {

constexpr ProblemKind damagedStamp{"damaged-stamp"};
constexpr ProblemKind wrongStates{"wrong-states"};

void forgetState(Event& event, ProblemLog& problems)
{
    constexpr std::string_view message =
        "the idle task is switched out as not runnable, so the file's state letters are wrong and "
        "preemptions cannot be seen; open the recording itself, or print it with a newer tool";
    auto* change = std::get_if<Switch>(&event.payload);
    if (!change)
        return;
    if (change->prevPid == 0 && change->prevState != taskstate::runnable)
        problems.noteLoss({wrongStates, Loss::Anywhere(), event.line, Loss::Of::Waits}, message, event.time);
    change->prevState = unknownTaskState;
}

template <typename Visitor>
void forEachByPlace(const EventIndex& index, Visitor visit)
{
    Place previous = 0;
    bool isInOrder = true;
    index.forEach(0, index.size(),
                  [&](EventIndex::Entry entry) { isInOrder &= std::exchange(previous, entry.place) <= entry.place; });
    if (isInOrder) {
        index.forEach(0, index.size(), visit);
        return;
    }

    Column<EventIndex::Entry> entries;
    index.forEach(0, index.size(), [&](EventIndex::Entry entry) { entries.append(entry); });
    std::ranges::stable_sort(entries, {}, &EventIndex::Entry::place);
    std::ranges::for_each(entries, visit);
}

} // namespace

bool Hindsight::dropIfDamaged(const Event& event, ProblemLog& problems)
{
    if (!m_credible || m_credible->contains(event.time)) {
        m_lastCredibleStamp = event.time;
        return false;
    }

    // A binary file has no lines to say where the event belongs.
    const auto extent = event.line != 0 ? Loss::Extent(Loss::AtLine{event.place}) : Loss::Anywhere();
    problems.noteLoss({damagedStamp, extent, event.line},
                      "an event is out of order and far from all the rest, so it was skipped", m_lastCredibleStamp);
    return true;
}

bool Hindsight::passLate(const Event& event)
{
    if (m_latePlaces.empty() || m_latePlaces.front() != event.place)
        return false;
    m_latePlaces.pop_front();
    return true;
}

void Hindsight::mergeLateBefore(Nanos horizon, std::vector<Event>& events)
{
    const auto count = std::ssize(events);
    for (; hasLateBefore(horizon); m_late.pop_front())
        events.push_back(m_late.front());
    std::ranges::inplace_merge(events, events.begin() + count, {}, &Event::time);
}

void Hindsight::repair(std::span<Event> events, ProblemLog& problems)
{
    if (!m_hasWrongStates && !m_hasForeignPids)
        return;
    for (Event& event : events) {
        if (m_hasWrongStates)
            forgetState(event, problems);
        if (m_hasForeignPids)
            translatePid(event);
    }
}

/// The next switch on a CPU says who the lines before it are really from. Where it cannot, the last one does.
void Hindsight::translatePid(Event& event)
{
    Context& context = event.context;
    std::deque<Landmark>& ahead = m_landmarks[context.cpu];
    const auto isHere = [&] { return !ahead.empty() && ahead.front().time == event.time; };
    while (!ahead.empty() && ahead.front().time < event.time)
        ahead.pop_front();
    if (context.followsGap && isHere() && ahead.front().logged == runningTask)
        ahead.pop_front();

    const bool isTranslated = !ahead.empty() && ahead.front().logged == context.pid;
    context.pid = isTranslated ? ahead.front().real : runningTask;
    // The tgid is of the container too, and nothing translates it.
    context.tgid = 0;

    if (const auto* change = std::get_if<Switch>(&event.payload)) {
        context.pid = change->prevPid;
        if (isTranslated && isHere())
            ahead.pop_front();
    }
}

void Symptoms::addLandmark(const Event& event, EventPid logged, EventPid real)
{
    m_found.m_landmarks[event.context.cpu].push_back({event.time, logged, real});
}

/// The range of the credible stamps, if any lies outside it.
std::optional<TimeRange> Symptoms::findDamage(const EventIndex& index) const
{
    TimeRange whole = index.range();
    for (const Event& event : m_found.m_late)
        whole = whole.united({event.time, event.time});
    // A damaged stamp is further from the rest than they are long, so it steps back by a third of the whole at least.
    if (m_longestStepBack <= whole.length() / 3)
        return std::nullopt;

    // An event's place tells where in the file it was.
    Column<Nanos> stamps;
    stamps.reserve(index.size() + m_found.m_late.size());
    auto late = m_found.m_late.begin();
    const auto addStamp = [&](EventIndex::Entry entry) {
        for (; late != m_found.m_late.end() && late->place < entry.place; ++late)
            stamps.append(late->time);
        stamps.append(entry.time);
    };
    forEachByPlace(index, addStamp);
    for (; late != m_found.m_late.end(); ++late)
        stamps.append(late->time);

    const auto credible = findCredibleRange(stamps);
    return credible == whole ? std::nullopt : credible;
}

std::optional<Hindsight> Symptoms::conclude(const EventIndex& index) &&
{
    m_found.m_hasForeignPids = m_foreignSwitchesAhead > 0;
    m_found.m_credible = findDamage(index);
    if (!areCertain() && !m_found.m_hasForeignPids && !m_found.m_credible)
        return std::nullopt;

    if (const auto credible = m_found.m_credible) {
        m_found.m_lastCredibleStamp = credible->begin;
        std::erase_if(m_found.m_late, [&](const Event& event) { return !credible->contains(event.time); });
    }
    for (const Event& event : m_found.m_late)
        m_found.m_latePlaces.push_back(event.place);
    if (!std::ranges::is_sorted(m_found.m_late, {}, &Event::time))
        std::ranges::stable_sort(m_found.m_late, {}, &Event::time);
    for (auto& [cpu, landmarks] : m_found.m_landmarks)
        std::ranges::stable_sort(landmarks, {}, &Hindsight::Landmark::time);
    return std::move(m_found);
}

} // namespace tickscope::kernel
