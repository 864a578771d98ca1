#include "panels/scenarioinspector.h"

#include "analysis/calls/diagram.h"
#include "panels/diagramview.h"
#include "panels/histogrampane.h"
#include "panels/tableview.h"

#include <QPushButton>
#include <QSpinBox>
#include <QTabWidget>
#include <QToolButton>

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

namespace tickscope {

namespace {

constexpr std::size_t mostBoxes = 300;

/// The rows of the call tree to select and to scroll to.
struct FoundRows {
    std::optional<std::uint32_t> ofNode;
    std::optional<std::uint32_t> marked;
};

std::optional<std::uint32_t> findNumbered(const ScenarioSet& scenarioSet, std::size_t number)
{
    const auto found = std::ranges::find(scenarioSet.scenarios, number, &Scenario::number);
    if (found == scenarioSet.scenarios.end())
        return std::nullopt;
    return std::uint32_t(found - scenarioSet.scenarios.begin());
}

HistogramPane::Source durationsOf(const ScenarioSetPointer& scenarioSet, const CallChoice& call)
{
    if (!scenarioSet)
        return {};

    return [scenarioSet, call](const Progress& progress) {
        const bool isTimed = scenarioSet->trace->callTicksPerSecond.has_value();
        Distribution durations = isTimed ? scenarioSet->durationsOf(call.position, progress) : Distribution{"untimed"};
        durations.trace = call.trace;
        return durations;
    };
}

} // namespace

struct ScenarioInspector::Request {
    PlacedTrace placed;
    std::optional<TimeRange> range;
    Options options;
    Subject subject;

    /// The number of the scenario to show beside it, or 0.
    std::size_t other = 0;

    std::optional<TraceScope> baseline;
};

ScenarioInspector::ScenarioInspector(Session& session)
    : LazyPanel(session)
    , m_tree(new TableView(session))
    , m_diagram(new DiagramView(session))
    , m_histogram(new HistogramPane(session))
    , m_other(new QSpinBox)
    , m_slowest(new QPushButton("Go to slowest"))
    , m_job([this](const QString& message) { present({.caption = message}); })
    , m_rowJob([this, &session](const QString& cause) {
        m_tree->setCurrentRow(std::nullopt);
        emit session.messages.status("The call's row in the tree was not found: " + cause);
    })
{
    createWidgets();

    connect(&session.workspace, &Workspace::tracesAboutToChange, this, [this] {
        m_job.cancel();
        m_other->setValue(0);
        present({});
    });
    // Other options make other scenarios of the same numbers.
    connect(&session.workspace, &Workspace::optionChanged, this, [this] { m_other->setValue(0); });
    connect(&session.workspace, &Workspace::baselineChanged, this, &ScenarioInspector::recompute);
    connect(&session.workspace, &Workspace::offsetsChanged, this, &ScenarioInspector::recompute);
    connect(&session.selection, &SelectionModel::rangeChanged, this, &ScenarioInspector::recompute);
    connect(&session.selection, &SelectionModel::callChanged, this, &ScenarioInspector::followCall);

    connect(m_other, &QSpinBox::valueChanged, this, &ScenarioInspector::recompute);
    connect(m_slowest, &QPushButton::clicked, this, &ScenarioInspector::goToSlowest);
    connect(m_diagram, &DiagramView::nodeChosen, this, &ScenarioInspector::chooseNode);
    connect(m_tree, &TableView::rowsShown, this, [this] { showNode(Cause::RowsShown); });
    connect(m_tree, &TableView::rowChosen, this, &ScenarioInspector::chooseRow);
    connect(m_tree, &TableView::rowActivated, this, &ScenarioInspector::activateRow);
    followCall();
}

void ScenarioInspector::createWidgets()
{
    m_tree->setObjectName("scenario-tree");
    m_other->setAccessibleName("Scenario to show beside this one");
    m_other->setToolTip("Show another scenario beside this one, with the calls that differ marked");
    m_other->setSpecialValueText("side by side: off");
    m_other->setPrefix("beside no. ");
    m_other->setKeyboardTracking(false);
    m_tree->addControl(m_slowest);
    m_tree->addControl(m_other);

    auto* exportButton = new QToolButton;
    exportButton->setText("Export &diagram…");
    connect(exportButton, &QToolButton::clicked, m_diagram, &DiagramView::exportDiagram);

    auto* tabs = new QTabWidget;
    tabs->setDocumentMode(true);
    tabs->setTabPosition(QTabWidget::South);
    tabs->addTab(m_tree, "Call tree");
    tabs->addTab(m_diagram, "Diagram");
    tabs->addTab(m_histogram, "Histogram");
    tabs->setCornerWidget(exportButton, Qt::BottomRightCorner);
    setContent(tabs);
}

void ScenarioInspector::recompute()
{
    m_job.cancel();
    m_tree->markStale();
    invalidate();
}

void ScenarioInspector::followCall()
{
    std::optional<Subject> subject;
    if (const auto& call = session().selection.call())
        subject = Subject{call->trace, call->position.shape, call->run};
    if (subject == m_subject) {
        showNode(Cause::NodeChanged);
        return;
    }

    m_subject = subject;
    m_rowJob.cancel();
    recompute();
}

ScenarioInspector::Result ScenarioInspector::inspect(const Request& request, const Progress& progress)
{
    const auto scenariosOf = [&](const PlacedTrace& placed, std::optional<TimeRange> range) {
        return findScenarios({*placed.trace, placed.ownRange(range), request.options, progress});
    };
    const ScenarioSetPointer scenarioSet = scenariosOf(request.placed, request.range);
    const auto scenario = scenarioSet->find(request.subject.shape);
    if (!scenario)
        return {.caption = "That scenario does not occur in the selection."};

    ScenarioSetPointer baseline;
    if (request.baseline) {
        const std::vector<PlacedTrace>& traces = request.baseline->traces;
        const auto withCalls = std::ranges::find_if(traces, &Trace::hasCalls, &PlacedTrace::trace);
        if (withCalls != traces.end())
            baseline = scenariosOf(*withCalls, request.baseline->range);
    }

    const bool isInBaseline = baseline && baseline->find(request.subject.shape);
    return {
        .scenarioSet = scenarioSet,
        .scenario = *scenario,
        .tree = std::make_shared<const Table>(makeTree(request, {scenarioSet, *scenario}, baseline)),
        .caption = QString("Scenario %1").arg(scenarioSet->scenarios[*scenario].number),
        .diagram = makeDiagram(*scenarioSet, *scenario, mostBoxes),
        .earlier = isInBaseline ? baseline : nullptr,
    };
}

/// Sets the scenario beside the first of these that there is: the other scenario that the user asked for, the run
/// that was clicked, and its counterpart in the baseline.
Table ScenarioInspector::makeTree(const Request& request, const ScenarioReference& scenario,
                                  const ScenarioSetPointer& baseline)
{
    const ScenarioSetPointer& scenarioSet = scenario.set;
    const auto other = findNumbered(*scenarioSet, request.other);
    const auto run = request.subject.run ? scenarioSet->locate(*request.subject.run) : std::nullopt;
    const auto counterpart = baseline ? findCounterpart(*scenarioSet, scenario.index, *baseline) : std::nullopt;

    Table tree;
    if (other && other != scenario.index) {
        tree = compareScenarios({scenarioSet, *other}, scenario, false);
    } else if (run) {
        tree = explainOccurrence(scenarioSet, run->occurrence);
    } else if (counterpart) {
        tree = compareScenarios({baseline, *counterpart}, scenario, true);
    } else {
        tree = scenarioTree(scenarioSet, scenario.index);
        tree.note = baseline ? "It is new: the baseline has nothing with its root." : "";
    }

    if (request.other > 0 && !other)
        tree.note = fmt::format("Scenario {} does not occur in the selection.", request.other);
    return tree;
}

void ScenarioInspector::refresh()
{
    const Workspace& workspace = session().workspace;
    if (!m_subject) {
        present({.caption = "Choose a scenario, or click a call on the timeline."});
        return;
    }

    const Request request{
        .placed = workspace.traces()[m_subject->trace],
        .range = session().selection.range(),
        .options = workspace.options(),
        .subject = *m_subject,
        .other = std::size_t(m_other->value()),
        .baseline = workspace.baseline(),
    };
    m_job.start([request](Progress& progress) { return inspect(request, progress); },
                [this](Result result) { present(std::move(result)); });
}

void ScenarioInspector::present(Result result)
{
    if (result.scenarioSet != m_result.scenarioSet || result.earlier != m_result.earlier)
        m_charted.reset();
    m_result = std::move(result);
    m_slowest->setEnabled(m_result.scenarioSet != nullptr);
    m_other->setEnabled(m_result.scenarioSet != nullptr);
    if (m_result.scenarioSet) {
        const std::size_t highest = std::ranges::max(m_result.scenarioSet->scenarios, {}, &Scenario::number).number;
        m_other->setMaximum(std::max(int(highest), m_other->value()));
    }

    m_diagram->setDiagram(m_result.scenarioSet, m_result.scenario, m_result.diagram);
    m_tree->setTable(m_result.tree, m_result.caption);
}

bool ScenarioInspector::isShown(const CallChoice& call) const
{
    return m_result.scenarioSet && m_result.scenarioSet->find(call.position.shape) == m_result.scenario;
}

void ScenarioInspector::showNode(Cause cause)
{
    m_rowJob.cancel();
    const auto& call = session().selection.call();
    if (!call || !isShown(*call) || !m_tree->table()) {
        m_charted.reset();
        m_histogram->setSource({});
        return;
    }

    findRowOf(*call, cause);
    m_diagram->markNode(call->position.node);
    chartDurationsOf(*call);
}

void ScenarioInspector::findRowOf(const CallChoice& call, Cause cause)
{
    // Of a run as a whole, the row to see first is the marked one, which accounts for most of its excess.
    const bool isWholeRun = call.run && call.position.node.value_or(0) == 0;
    const bool wantsMarked = isWholeRun && cause == Cause::RowsShown;

    const auto work = [shown = m_tree->shownRows(), position = call.position, wantsMarked](Progress& progress) {
        const TableRows& rows = *shown.content.table->rows;
        const auto isOfNode = [&](std::uint32_t row) { return rows.link(row).position == position; };
        const auto isMarked = [&](std::uint32_t row) { return rows.isMarked(row); };

        FoundRows found{.ofNode = shown.findToSelect(isOfNode, progress)};
        if (wantsMarked)
            found.marked = shown.findFirst(isMarked, progress);
        return found;
    };
    m_rowJob.start(work, [this](const FoundRows& found) {
        m_tree->setCurrentRow(found.ofNode);
        if (found.marked)
            m_tree->scrollToRow(*found.marked);
    });
}

void ScenarioInspector::chartDurationsOf(const CallChoice& call)
{
    if (m_charted == call.position)
        return;
    m_charted = call.position;
    m_histogram->setSource(durationsOf(m_result.scenarioSet, call), durationsOf(m_result.earlier, call));
}

void ScenarioInspector::chooseRow(std::uint32_t row)
{
    m_rowJob.cancel();
    const auto position = m_tree->table()->rows->link(row).position;
    if (position && position->node)
        chooseNode(*position->node);
}

void ScenarioInspector::activateRow(std::uint32_t row)
{
    const Link link = m_tree->table()->rows->link(row);
    if (link.range && m_subject)
        session().goTo(Item{m_subject->trace, {*link.range, link.row, link.depth}});
}

void ScenarioInspector::chooseNode(std::uint32_t node)
{
    auto call = session().selection.call();
    if (!call || !isShown(*call))
        return;

    call->position.node = node;
    session().selection.setCall(call);
}

void ScenarioInspector::goToSlowest()
{
    if (!m_result.scenarioSet || !m_subject)
        return;

    const ScenarioSet& scenarioSet = *m_result.scenarioSet;
    const std::size_t slowest = scenarioSet.scenarios[m_result.scenario].slowestOccurrence;
    const Item item{m_subject->trace, scenarioSet.locationOf(scenarioSet.occurrences[slowest])};
    m_other->setValue(0);
    session().goTo(item);
}

} // namespace tickscope
