#include "workspace/itemexplainer.h"

#include "base/errors.h"
#include "timeline/picking.h"

#include <cstdint>
#include <utility>

namespace tickscope {

namespace {

void addSourceEvent(const PlacedTrace& placed, ExplainedItem& explained)
{
    const Trace& trace = *placed.trace;
    try {
        const auto index = findSourceEvent(trace, explained.item.location.range.begin, explained.description);
        if (!index)
            return;

        const Nanos sharedTime = trace.events[*index].time + placed.offset;
        explained.event = {sharedTime, std::uint32_t(explained.item.trace), std::uint32_t(*index)};

        const EventText text = trace.source->read(trace.events[*index].place);
        explained.source = text.source;
        for (const auto& [name, value] : text.arguments)
            explained.arguments.push_back({name, value});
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

    const auto work = [described, placed, options = m_workspace.options()](Progress& progress) {
        const Query wholeTrace{*placed.trace, placed.trace->range, options, progress};
        ExplainedItem explained = described;
        explained.explanation = explainItem(wholeTrace, explained.item.location);
        addSourceEvent(placed, explained);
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
