#include "panels/scenarioinspector.h"

#include "analysis/calls/diagram.h"
#include "panels/diagramview.h"
#include "panels/histogrampane.h"
#include "panels/overtimepane.h"
#include "panels/tableview.h"

#include <QHBoxLayout>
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

    /// False while the user has chosen no scenario, and the first stands in.
    bool isChosen = false;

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
    connect(&session.workspace, &Workspace::optionChanged, this, [this] {
        m_other->setValue(0);
        recompute();
    });
    connect(&session.workspace, &Workspace::tracesChanged, this, &ScenarioInspector::recompute);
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

    auto* tabs = new QTabWidget;
    tabs->setDocumentMode(true);
    tabs->setTabPosition(QTabWidget::South);
    tabs->addTab(m_tree, "Call tree");
    tabs->addTab(m_diagram, "Diagram");
    tabs->addTab(m_histogram, "Histogram");
    tabs->addTab(new OverTimePane(session(), *m_histogram), "Over time");
    tabs->setCornerWidget(makeExportButtons(), Qt::BottomRightCorner);
    setContent(tabs);
}

QWidget* ScenarioInspector::makeExportButtons()
{
    auto* buttons = new QWidget;
    auto* layout = new QHBoxLayout(buttons);
    layout->setContentsMargins({});
    layout->setSpacing(2);
    const auto add = [&](const QString& text, const QString& tip, void (DiagramView::*act)()) {
        auto* button = new QToolButton;
        button->setText(text);
        button->setToolTip(tip);
        connect(button, &QToolButton::clicked, m_diagram, act);
        layout->addWidget(button);
    };
    add("Export &diagram…", "Export this scenario's diagram", &DiagramView::exportDiagram);
    add("&All…", "Export the diagrams of all these scenarios, as the pages of one PDF", &DiagramView::exportAll);
    return buttons;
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
        return Job::share(findScenarios({*placed.trace, placed.ownRange(range), request.options, progress}));
    };
    const ScenarioSetPointer scenarioSet = scenariosOf(request.placed, request.range);

    ScenarioSetPointer baseline;
    if (request.baseline) {
        const std::vector<PlacedTrace>& traces = request.baseline->traces;
        const auto withCalls = std::ranges::find_if(traces, &Trace::hasCalls, &PlacedTrace::trace);
        if (withCalls != traces.end())
            baseline = scenariosOf(*withCalls, request.baseline->range);
    }

    if (!request.isChosen && scenarioSet->scenarios.empty() && baseline && !baseline->scenarios.empty())
        return {.caption = "Every scenario is gone. Choose one to see its tree in the baseline."};
    if (!request.isChosen && scenarioSet->scenarios.empty())
        return {.caption = "There is no call tree, as no complete call begins in the range."};

    Subject subject = request.subject;
    if (!request.isChosen)
        subject.shape = scenarioSet->scenarios[scenarioSet->inOrder().front()].shape;
    const auto scenario = scenarioSet->find(subject.shape);
    const bool isInBaseline = baseline && baseline->find(subject.shape);
    if (!scenario && isInBaseline)
        return inspectGone(baseline, subject);
    if (!scenario)
        return {.caption = "That scenario does not occur in the selection."};

    return {
        .scenarioSet = scenarioSet,
        .scenario = *scenario,
        .tree = std::make_shared<const Table>(makeTree(request, {scenarioSet, *scenario}, baseline)),
        .caption = QString("Scenario %1").arg(scenarioSet->scenarios[*scenario].number),
        .diagram = makeDiagram(*scenarioSet, *scenario, DiagramSheet::mostBoxes),
        .earlier = isInBaseline ? baseline : nullptr,
        .subject = subject,
    };
}

ScenarioInspector::Result ScenarioInspector::inspectGone(const ScenarioSetPointer& baseline, const Subject& subject)
{
    const std::uint32_t scenario = baseline->find(subject.shape).value_or(0);
    Table tree = scenarioTree(baseline, scenario);
    tree.note = "It is gone: this is its tree in the baseline.";
    return {
        .scenarioSet = baseline,
        .scenario = scenario,
        .tree = std::make_shared<const Table>(std::move(tree)),
        .caption = QString("The baseline's scenario %1").arg(baseline->scenarios[scenario].number),
        .diagram = makeDiagram(*baseline, scenario, DiagramSheet::mostBoxes),
        .subject = subject,
        .isOfBaseline = true,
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
    // The table of scenarios, whose last line runs beneath this one's, says it already.
    tree.caveat.clear();
    return tree;
}

void ScenarioInspector::refresh()
{
    const Workspace& workspace = session().workspace;
    const std::vector<PlacedTrace>& traces = workspace.traces();
    const auto withCalls = std::ranges::find_if(traces, &Trace::hasCalls, &PlacedTrace::trace);
    if (withCalls == traces.end()) {
        present({.caption = "There is no call tree, as the trace has no calls."});
        return;
    }

    const Subject subject = m_subject.value_or(Subject{.trace = std::size_t(withCalls - traces.begin())});
    const Request request{
        .placed = traces[subject.trace],
        .range = session().selection.range(),
        .options = workspace.options(),
        .subject = subject,
        .isChosen = m_subject.has_value(),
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
    const bool isOnTimeline = m_result.scenarioSet && !m_result.isOfBaseline;
    m_slowest->setEnabled(isOnTimeline);
    m_other->setEnabled(isOnTimeline);
    if (m_result.scenarioSet) {
        const std::size_t highest = std::ranges::max(m_result.scenarioSet->scenarios, {}, &Scenario::number).number;
        m_other->setMaximum(std::max(int(highest), m_other->value()));
    }

    m_diagram->setDiagram(m_result.scenarioSet, m_result.scenario, m_result.diagram, m_result.caption);
    m_tree->setTable(m_result.tree, m_result.caption);
}

/// What the user has chosen, or else the first scenario. Unset if the tree that is shown is of something else.
std::optional<CallChoice> ScenarioInspector::shownCall() const
{
    const Subject& shown = m_result.subject;
    const CallChoice call = session().selection.call().value_or(CallChoice{shown.trace, {shown.shape}});
    return m_result.scenarioSet && call.position.shape == shown.shape ? std::optional(call) : std::nullopt;
}

void ScenarioInspector::showNode(Cause cause)
{
    m_rowJob.cancel();
    const auto call = shownCall();
    if (!call || !m_tree->table()) {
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
    if (m_result.isOfBaseline)
        m_histogram->setSource([](const Progress&) { return Distribution{"It is gone"}; },
                               durationsOf(m_result.scenarioSet, call));
    else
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
    if (link.range)
        session().goTo(Item{m_result.subject.trace, {*link.range, link.row, link.depth}});
}

void ScenarioInspector::chooseNode(std::uint32_t node)
{
    auto call = shownCall();
    if (!call)
        return;

    call->position.node = node;
    session().selection.setCall(call);
}

void ScenarioInspector::goToSlowest()
{
    if (!m_result.scenarioSet)
        return;

    const ScenarioSet& scenarioSet = *m_result.scenarioSet;
    const std::size_t slowest = scenarioSet.scenarios[m_result.scenario].slowestOccurrence;
    const Item item{m_result.subject.trace, scenarioSet.locationOf(scenarioSet.occurrences[slowest])};
    m_other->setValue(0);
    session().goTo(item);
}

} // namespace tickscope
