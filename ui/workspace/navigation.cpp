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

struct Step {
    /// Where to look from, if none of the things is selected.
    Nanos from;
    bool isForward;
};

/// A step starts at the selection if that is in view, or else at the view's edge.
Step stepFromHere(const Session& session, bool isForward)
{
    const TimeRange view = session.viewport.range();
    std::optional<Nanos> selected;
    if (const auto& item = session.selection.item())
        selected = session.workspace.rangeOf(*item).begin;
    else if (const auto& event = session.selection.currentEvent())
        selected = event->time;

    if (selected && view.contains(*selected))
        return {*selected, isForward};
    return {isForward ? view.begin : view.end + 1, isForward};
}

/// The neighbour of `current`, or else the nearest thing in the step's direction. It wraps around.
template <typename Things, typename TimeOf>
std::size_t nextPlace(const Things& things, TimeOf timeOf, std::optional<std::size_t> current, Step step)
{
    const std::size_t count = things.size();
    const auto before = [count](std::size_t place) { return (place + count - 1) % count; };
    if (current)
        return step.isForward ? (*current + 1) % count : before(*current);

    const auto later = std::size_t(std::ranges::lower_bound(things, step.from, {}, timeOf) - things.begin());
    return step.isForward ? later % count : before(later);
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

/// Which of the search's hits is selected. A search finds either items or events.
std::optional<std::size_t> placeAmongHits(const Session& session, const SearchResult& result)
{
    const auto& hits = result.hits;
    if (result.items.empty()) {
        const auto& event = session.selection.currentEvent();
        if (!event)
            return std::nullopt;
        return placeAt(hits, &EventReference::time, event->time,
                       [&](std::size_t place) { return hits[place] == event; });
    }

    const auto& item = session.selection.item();
    if (!item)
        return std::nullopt;
    const auto isSelected = [&](std::size_t place) { return Item{hits[place].trace, result.items[place]} == item; };
    return placeAt(hits, &EventReference::time, session.workspace.rangeOf(*item).begin, isSelected);
}

/// Which step of the wake chain is selected. A late wakeup begins before the chain's first wait, and stands for it.
std::optional<std::size_t> currentChainStep(const SelectionModel& selection)
{
    if (const auto place = selection.placeInChain())
        return place;

    const auto& item = selection.item();
    const auto& steps = selection.chain().steps;
    if (!item || steps.empty())
        return std::nullopt;

    const Location& first = steps.front();
    if (item->location.row == first.row && item->location.range.end == first.range.end)
        return 0;
    return std::nullopt;
}

void announce(Session& session, const QString& what, std::size_t place, std::size_t count)
{
    emit session.messages.status(what + ' ' + countText(place + 1) + " of " + countText(count));
}

/// The row, and those that share its spans: the lanes of one disk, and the other disks beside it.
std::vector<std::pair<RowId, Row>> rowsRankedWith(const Workspace& workspace, RowReference reference)
{
    const Row& own = workspace.row(reference);
    if (!own.parent)
        return {{reference.row, own}};

    std::vector<std::pair<RowId, Row>> together;
    const std::vector<Row>& rows = workspace.traces()[reference.trace].trace->rows;
    for (RowId id = 0; id < rows.size(); ++id) {
        if (rows[id].parent == own.parent && rows[id].kind == own.kind)
            together.emplace_back(id, rows[id]);
    }
    return together;
}

void stepBySlowness(Session& session, RowReference row, bool isToFaster)
{
    const auto& item = session.selection.item();
    const auto from = item && item->row() == row ? std::optional(item->location.range) : std::nullopt;
    const PlacedTrace& placed = session.workspace.traces()[row.trace];
    const auto work = [rows = rowsRankedWith(session.workspace, row),
                       held = session.workspace.holdDerivedRows(row.trace), trace = placed.trace,
                       range = placed.ownRange(session.selection.range()), from, isToFaster](Progress&) {
        std::vector<RowLevel> levels;
        for (const auto& [id, own] : rows)
            levels.push_back({own, id});
        return pickByLength(levels, from, isToFaster, range);
    };

    auto* job = new Job(session.messages.noticeOfFailure("The slowest span was not found"), &session);
    job->start(work, [&session, row](const std::optional<RankedSpan>& next) {
        if (!next) {
            emit session.messages.status("There is no more on this row. Esc lets N step through the highlights again");
            return;
        }
        session.show(Item{row.trace, next->location});
        announce(session, "From the slowest:", next->rank, next->count);
    });
    for (const auto ends : {&Workspace::tracesAboutToChange, &Workspace::questionsChanged})
        QObject::connect(&session.workspace, ends, job, &Job::cancel);
    QObject::connect(job, &Job::runningChanged, job, &QObject::deleteLater);
}

} // namespace

void stepThroughHighlights(Session& session, bool isForward)
{
    const std::vector<RowReference>& selected = session.selection.rows();
    if (!selected.empty() && session.workspace.row(selected.back()).isOfLatencies) {
        stepBySlowness(session, selected.back(), isForward);
        return;
    }

    const std::vector<Item>& items = session.workspace.highlightedItems();
    if (items.empty()) {
        const QString& remark = session.workspace.whyNoHighlights();
        emit session.messages.status(remark.isEmpty() ? "Nothing is over the threshold" : remark);
        return;
    }

    const auto timeOf = [&](const Item& item) { return session.workspace.rangeOf(item).begin; };
    const auto& item = session.selection.item();
    std::optional<std::size_t> current;
    if (item)
        current = placeAt(items, timeOf, timeOf(*item), [&](std::size_t place) { return items[place] == item; });

    const Step step = stepFromHere(session, isForward);
    std::size_t place = nextPlace(items, timeOf, current, step);
    // One irq can begin and end alike on two CPUs, which makes them the same item.
    for (std::size_t skipped = 1; skipped < items.size() && items[place] == item; ++skipped)
        place = nextPlace(items, timeOf, place, step);
    session.show(items[place]);
    announce(session, "Highlight", place, items.size());
}

void stepThroughSampleMarks(Session& session, bool isForward)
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
    const auto current = session.selection.placeInSampleMarks();
    goToSample(session, nextPlace(lit.samples, timeOf, current, stepFromHere(session, isForward)));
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
    const auto current = placeAmongHits(session, *result);
    const std::size_t place = nextPlace(hits, &EventReference::time, current, stepFromHere(session, isForward));
    if (result->items.empty())
        session.goTo(hits[place]);
    else
        session.goTo(Item{hits[place].trace, result->items[place]});
    announce(session, "Match", place, hits.size());
}

void stepAlongRow(Session& session, bool isForward)
{
    if (session.selection.rows().empty()) {
        emit session.messages.status("First select a row");
        return;
    }

    const RowReference row = session.selection.rows().back();
    const TimeRange view = session.viewport.range();
    RowLevel level{session.workspace.row(row), row.row};
    Nanos from = isForward ? view.begin - 1 : view.end + 1;
    if (const auto& item = session.selection.item()) {
        // The item stays selected beside other rows, so it may be on another row, or on another trace's clock.
        from = session.workspace.rangeOf(*item).begin;
        if (item->row() == row)
            level.depth = item->location.depth.value_or(0);
    }

    const Nanos offset = session.workspace.traces()[row.trace].offset;
    if (const auto next = pickBeside(level, from - offset, isForward))
        session.goTo(Item{row.trace, *next});
    else
        emit session.messages.status("There is no more on this row");
}

void stepAlongChain(Session& session, bool isBack)
{
    const Chain& chain = session.selection.chain();
    if (chain.steps.empty()) {
        emit session.messages.status("First select a thread's wait or run");
        return;
    }

    // Forward from the first step, the place wraps around to one that the chain does not have.
    std::size_t place = 0;
    if (const auto current = currentChainStep(session.selection))
        place = isBack ? *current + 1 : *current - 1;
    if (place >= chain.steps.size()) {
        emit session.messages.status("The wake chain ends here");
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
            if (printable(rows[row].path()) != path)
                continue;
            // Several traces can have a row of that name, so the one with the item goes first.
            const auto item = range ? findItem(rows[row], row, traces[trace].ownRange(range)) : std::nullopt;
            if (item) {
                session.selection.setItem(Item{trace, *item});
                emit session.selection.revealRequested({trace, row}, item->depth.value_or(0));
                return;
            }
            if (!named)
                named = RowReference{trace, row};
        }
    }

    if (!named)
        throw UsageError(fmt::format("--select: there is no row '{}'; give its kind and title, like thread/sshd:412",
                                     excerpt(path)));
    session.selection.setRows({*named});
    emit session.selection.revealRequested(*named, 0);
}

void goToWorstWait(Session& session)
{
    if (session.selection.rows().empty()) {
        emit session.messages.status("First select a thread. Summary has the worst waits of all");
        return;
    }

    const RowReference row = session.selection.rows().back();
    auto* job = new Job(session.messages.noticeOfFailure("The worst wait was not found"), &session);
    const PlacedTrace& placed = session.workspace.traces()[row.trace];
    const TimeRange range = placed.ownRange(session.selection.range());
    const auto work = [trace = placed.trace, row, range](Progress& progress) {
        return findWorstWait({*trace, range, {}, progress}, row.row);
    };
    job->start(work, [&session, row](const std::optional<Location>& wait) {
        if (wait)
            session.show(Item{row.trace, *wait});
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
    if (const auto& event = selection.currentEvent())
        return TimeRange{event->time, event->time};
    return std::nullopt;
}

} // namespace tickscope
