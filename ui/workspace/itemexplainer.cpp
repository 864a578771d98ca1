#include "workspace/itemexplainer.h"

#include "analysis/kernel/common.h"
#include "base/errors.h"
#include "timeline/picking.h"

#include <cstdint>
#include <utility>

namespace tickscope {

namespace {

bool isMadeOfFields(const Row& row)
{
    return row.isOfLatencies || row.kind == rowkind::plot;
}

void addSourceEvent(const PlacedTrace& placed, bool listsFields, ExplainedItem& explained)
{
    const Trace& trace = *placed.trace;
    try {
        const auto index = findSourceEvent(trace, explained.item.location.range.begin, explained.description);
        explained.code = codePlaceOf(trace, index, explained.description.stack);
        if (!index)
            return;

        const Nanos sharedTime = trace.events[*index].time + placed.offset;
        explained.event = {sharedTime, std::uint32_t(explained.item.trace), std::uint32_t(*index)};

        const EventDetails event = readEvent(trace, *index);
        explained.source = event.words.source;
        if (!listsFields)
            return;
        for (const EventDetails::Field& field : event.fields)
            explained.arguments.push_back({field.name, field.text});
    } catch (const FileError& error) {
        explained.source = error.what();
    }
}

} // namespace

ItemExplainer::ItemExplainer(const Workspace& workspace, SelectionModel& selection)
    : m_workspace(workspace)
    , m_selection(selection)
    , m_job([this](const QString& cause) { takeFailure(cause); })
{
    m_startTimer.setSingleShot(true);
    connect(&m_startTimer, &QTimer::timeout, this, &ItemExplainer::explainSelectedItem);

    connect(&workspace, &Workspace::offsetsChanged, this, &ItemExplainer::restart);
    connect(&selection, &SelectionModel::itemChanged, this, &ItemExplainer::restart);
}

void ItemExplainer::restart()
{
    m_job.cancel();
    m_result.reset();
    m_failure.clear();
    m_startTimer.start(0);
}

void ItemExplainer::explainSelectedItem()
{
    const auto& item = m_selection.item();
    if (!item)
        return;

    // A derived row can be replaced at any time, so it is described here and not on the job's thread.
    const PlacedTrace& placed = m_workspace.traces()[item->trace];
    ExplainedItem described{*item, {"A moment in the trace"}};
    if (const auto row = item->row())
        described.description = describeLocation(*placed.trace, m_workspace.row(*row), item->location);

    // What a run or a wait has to say of itself would only be repeated by the fields of its switch.
    const bool isOfOneEvent =
        item->location.range.length() == 0 || (item->row() && isMadeOfFields(m_workspace.row(*item->row())));
    const bool listsFields = isOfOneEvent || !isKernelTrace(*placed.trace);
    const auto work = [described, placed, listsFields, options = m_workspace.options()](Progress& progress) {
        const Query wholeTrace{*placed.trace, placed.trace->range, options, progress};
        ExplainedItem explained = described;
        const Location& location = explained.item.location;
        if (const auto pid = explained.description.explainedBy)
            explained.explanation = explainSpanOfThread(wholeTrace, *pid, location.range);
        else
            explained.explanation = explainItem(wholeTrace, location);
        addSourceEvent(placed, listsFields, explained);
        return explained;
    };
    m_job.start(work, [this](ExplainedItem explained) { takeResult(std::move(explained)); });
}

void ItemExplainer::takeResult(ExplainedItem explained)
{
    const auto event = explained.event;
    Chain chain{explained.item.trace, explained.explanation.chain, explained.explanation.arrows,
                explained.explanation.stages, explained.explanation.waker};
    m_result = std::move(explained);

    m_selection.setEvent(event);
    // A step along the chain keeps it, so that the way back stays open.
    if (m_selection.placeInChain()) {
        chain.steps = m_selection.chain().steps;
        chain.arrows = m_selection.chain().arrows;
    }
    m_selection.setChain(std::move(chain));
    emit finished();
}

void ItemExplainer::takeFailure(const QString& cause)
{
    m_failure = cause;
    emit finished();
}

} // namespace tickscope
