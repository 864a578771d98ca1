#include "workspace/navigation.h"

#include "analysis/explain/explanation.h"
#include "base/errors.h"
#include "common/strings.h"
#include "timeline/picking.h"

#include <QObject>
#include <QString>

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace tickscope {

namespace {

/// The neighbour of `current`, or else the nearest from the selection or the view's edge on. It wraps around.
template <typename Things, typename TimeOf>
std::size_t nextPlace(const Session& session, const Things& things, TimeOf timeOf, std::optional<std::size_t> current,
                      bool isForward)
{
    const std::size_t count = things.size();
    if (current)
        return (*current + (isForward ? 1 : count - 1)) % count;
    const SelectionModel& selection = session.selection;
    const TimeRange view = session.viewport.range();
    Nanos from = selection.item()         ? session.workspace.rangeOf(*selection.item()).begin
               : selection.currentEvent() ? selection.currentEvent()->time
                                          : view.begin - 1;
    if (!view.contains(from))
        from = isForward ? view.begin : view.end + 1;
    const auto later = std::size_t(std::ranges::lower_bound(things, from, {}, timeOf) - things.begin());
    return (later + (isForward ? 0 : count - 1)) % count;
}

/// Among things in time order, the one at that time that `isIt`.
template <typename Things, typename TimeOf, typename Predicate>
std::optional<std::size_t> placeAt(const Things& things, TimeOf timeOf, Nanos time, Predicate isIt)
{
    for (const auto& thing : std::ranges::equal_range(things, time, {}, timeOf)) {
        if (const auto place = std::size_t(&thing - things.data()); isIt(place))
            return place;
    }

    return std::nullopt;
}

void announce(Session& session, const QString& what, std::size_t place, std::size_t count)
{
    emit session.messages.status(what + ' ' + countText(place + 1) + " of " + countText(count));
}

} // namespace

void stepThroughHighlights(Session& session, bool isForward)
{
    const std::vector<Item>& items = session.workspace.highlightedItems();
    if (items.empty()) {
        const QString& remark = session.workspace.whyNoHighlights();
        emit session.messages.status(remark.isEmpty() ? "Nothing is over the threshold" : remark);
        return;
    }

    const auto timeOf = [&](const Item& item) { return session.workspace.rangeOf(item).begin; };
    const auto& item = session.selection.item();
    const auto current =
        item ? placeAt(items, timeOf, timeOf(*item), [&](std::size_t place) { return items[place] == item; })
             : std::nullopt;
    std::size_t place = nextPlace(session, items, timeOf, current, isForward);
    // One irq can begin and end alike on two CPUs, which makes them the same item.
    for (std::size_t skipped = 1; skipped < items.size() && items[place] == item; ++skipped)
        place = nextPlace(session, items, timeOf, place, isForward);
    session.goTo(items[place]);
    announce(session, "Highlight", place, items.size());
}

void stepThroughSpotlight(Session& session, bool isForward)
{
    const auto sampleMarks = session.selection.sampleMarks();
    if (!sampleMarks || sampleMarks->distribution.samples.empty()) {
        emit session.messages.status("First choose a scenario, a function or a histogram's bar");
        return;
    }

    const Distribution& lit = sampleMarks->distribution;
    const auto timeOf = [&](const Distribution::Sample& sample) {
        return session.workspace.rangeOf({lit.trace, sample.location}).begin;
    };
    goToSample(session, nextPlace(session, lit.samples, timeOf, session.selection.placeInSpotlight(), isForward));
}

void goToSample(Session& session, std::size_t place)
{
    const auto sampleMarks = session.selection.sampleMarks();
    const Distribution& lit = sampleMarks->distribution;
    session.goTo(Item{lit.trace, lit.samples[place].location});
    announce(session, toDisplayText(excerpt(lit.title)) + ':', place, lit.samples.size());
}

void stepThroughSearchHits(Session& session, bool isForward)
{
    const auto result = session.selection.searchResult();
    if (!result || result->hits.empty())
        return;
    const auto& hits = result->hits;
    const auto itemAt = [&](std::size_t place) { return Item{hits[place].trace, result->items[place]}; };
    const auto& item = session.selection.item();
    const auto& event = session.selection.currentEvent();
    std::optional<std::size_t> current;
    if (result->items.empty() && event)
        current =
            placeAt(hits, &EventReference::time, event->time, [&](std::size_t place) { return hits[place] == event; });
    else if (!result->items.empty() && item)
        current = placeAt(hits, &EventReference::time, session.workspace.rangeOf(*item).begin,
                          [&](std::size_t place) { return itemAt(place) == item; });
    const std::size_t place = nextPlace(session, hits, &EventReference::time, current, isForward);
    if (result->items.empty())
        session.goTo(hits[place]);
    else
        session.goTo(itemAt(place));
    announce(session, "Match", place, hits.size());
}

void stepAlongRow(Session& session, bool isForward)
{
    if (session.selection.rows().empty()) {
        emit session.messages.status("First select a row");
        return;
    }

    const RowReference row = session.selection.rows().back();
    const auto& item = session.selection.item();
    const TimeRange view = session.viewport.range().shifted(-session.workspace.traces()[row.trace].offset);
    const Nanos from = item ? item->location.range.begin : isForward ? view.begin - 1 : view.end + 1;
    if (const auto next = pickBeside(session.workspace.row(row), row.row, item ? item->location.depth.value_or(0) : 0,
                                     from, isForward))
        session.goTo(Item{row.trace, *next});
    else
        emit session.messages.status("There is no more on this row");
}

void stepAlongChain(Session& session, bool isBack)
{
    const Chain& chain = session.selection.chain();
    auto current = session.selection.placeInChain();
    // A late wakeup begins before the chain's first wait, and stands for it.
    if (const auto& item = session.selection.item(); !current && item && !chain.steps.empty()
                                                     && item->location.row == chain.steps.front().row
                                                     && item->location.range.end == chain.steps.front().range.end)
        current = 0;
    const std::size_t place = !current ? 0 : isBack ? *current + 1 : *current - 1;
    if (place >= chain.steps.size()) {
        emit session.messages.status(chain.steps.empty() ? "First select a thread's wait or run"
                                                         : "The wake chain ends here");
        return;
    }

    announce(session, "Wake chain: step", place, chain.steps.size());
    session.goTo(Item{chain.trace, chain.steps[place]});
}

void selectByPath(Session& session, std::string_view path)
{
    const auto& traces = session.workspace.traces();
    const auto range = session.selection.range();
    std::optional<RowReference> named;
    for (std::size_t trace = 0; trace < traces.size(); ++trace) {
        const std::vector<Row>& rows = traces[trace].trace->rows;
        for (RowId row = 0; row < rows.size(); ++row) {
            if (printable(rowPath(rows[row])) != path)
                continue;
            // Several traces can have a row of that name, so the one with the item goes first.
            if (const auto item = range ? findItem(rows[row], row, traces[trace].ownRange(range)) : std::nullopt) {
                session.selection.setItem(Item{trace, *item});
                emit session.selection.revealRequested({trace, row}, item->depth.value_or(0));
                return;
            }
            named = named.value_or(RowReference{trace, row});
        }
    }

    if (!named)
        throw UsageError(fmt::format("--select: there is no row '{}'; give its kind and title, like thread/sshd:412",
                                     excerpt(path)));
    session.selection.setRows({*named});
    emit session.selection.revealRequested(*named, 0);
}

void goToWorstWait(Session& session, RowReference row)
{
    auto* job = new Job(session.messages.noticeOfFailure("The worst wait was not found"), &session);
    const TracePointer trace = session.workspace.traces()[row.trace].trace;
    const auto work = [trace, row, range = session.workspace.traces()[row.trace].ownRange(session.selection.range())](
                          Progress& progress) {
        return findWorstWait({*trace, range, {}, progress}, row.row);
    };
    job->start(work, [&session, row](const std::optional<Location>& wait) {
        if (wait)
            session.goTo(Item{row.trace, *wait});
        else
            emit session.messages.status("This row has no wait for a CPU in the range");
    });
    QObject::connect(&session.workspace, &Workspace::tracesAboutToChange, job, &Job::cancel);
    QObject::connect(job, &Job::runningChanged, job, &QObject::deleteLater);
}

std::optional<TimeRange> selectedTime(const Session& session)
{
    const SelectionModel& selection = session.selection;
    if (selection.range())
        return selection.range();
    if (selection.item())
        return session.workspace.rangeOf(*selection.item());
    return selection.currentEvent()
             ? std::optional(TimeRange{selection.currentEvent()->time, selection.currentEvent()->time})
             : std::nullopt;
}

} // namespace tickscope
