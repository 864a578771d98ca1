#include "panels/scenarioinspector.h"

#include "analysis/calls/trees.h"
#include "common/strings.h"
#include "common/theme.h"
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

namespace tickscope {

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
    , m_job([this](const QString& message) { present({.caption = message}); })
{
    m_tree->setObjectName("scenario-tree");
    auto* slowest = new QPushButton("Go to slowest");
    m_slowest = slowest;
    m_other->setAccessibleName("Scenario to show beside this one");
    m_other->setToolTip("Show another scenario beside this one, with the calls that differ marked");
    m_other->setSpecialValueText("side by side: off");
    m_other->setPrefix("beside no. ");
    m_other->setKeyboardTracking(false);
    m_tree->addControl(slowest);
    m_tree->addControl(m_other);

    auto* exportButton = new QToolButton;
    exportButton->setText("Export &diagram…");
    auto* tabs = new QTabWidget;
    tabs->setDocumentMode(true);
    tabs->setTabPosition(QTabWidget::South);
    tabs->addTab(m_tree, "Call tree");
    tabs->addTab(m_diagram, "Diagram");
    tabs->addTab(m_histogram, "Histogram");
    tabs->setCornerWidget(exportButton, Qt::BottomRightCorner);
    setContent(tabs);

    const auto recompute = [this] {
        m_job.cancel();
        m_tree->markStale();
        invalidate();
    };

    connect(&session.workspace, &Workspace::tracesAboutToChange, this, [this] {
        m_job.cancel();
        m_other->setValue(0);
        present({});
    });
    // Other options make other scenarios of the same numbers.
    connect(&session.workspace, &Workspace::optionChanged, this, [this] { m_other->setValue(0); });
    connect(&session.workspace, &Workspace::baselineChanged, this, recompute);
    connect(&session.workspace, &Workspace::offsetsChanged, this, recompute);
    connect(&session.selection, &SelectionModel::rangeChanged, this, recompute);
    connect(&session.selection, &SelectionModel::callChanged, this, &ScenarioInspector::followCall);
    connect(m_other, &QSpinBox::valueChanged, this, recompute);
    connect(slowest, &QPushButton::clicked, this, &ScenarioInspector::goToSlowest);
    connect(exportButton, &QToolButton::clicked, m_diagram, &DiagramView::exportDiagram);
    connect(m_diagram, &DiagramView::nodeChosen, this, &ScenarioInspector::chooseNode);
    connect(m_tree, &TableView::rowsShown, this, [this] {
        showNode();
        if (const auto& call = this->session().selection.call();
            call && call->run && call->position.node.value_or(0) == 0)
            m_tree->scrollToMarkedRow();
    });
    connect(m_tree, &TableView::rowChosen, this, [this](std::uint32_t row) {
        if (const auto position = m_tree->table()->link(row).position; position && position->node)
            chooseNode(*position->node);
    });
    connect(m_tree, &TableView::rowActivated, this, [this](std::uint32_t row) {
        if (const Link link = m_tree->table()->link(row); link.range && m_subject)
            this->session().goTo(Item{m_subject->trace, {*link.range, link.row, link.depth}});
    });
    followCall();
}

void ScenarioInspector::followCall()
{
    const auto& call = session().selection.call();
    const auto subject = call ? std::optional(Subject{call->trace, call->position.shape, call->run}) : std::nullopt;
    if (subject == m_subject) {
        showNode();
        return;
    }

    m_subject = subject;
    m_job.cancel();
    m_tree->markStale();
    invalidate();
}

ScenarioInspector::Result ScenarioInspector::inspect(const Request& request, const Progress& progress)
{
    constexpr std::size_t mostBoxes = 300;
    const auto mineOf = [&](const PlacedTrace& placed, std::optional<TimeRange> range) {
        return findScenarios({*placed.trace, placed.ownRange(range), request.options, progress});
    };
    const ScenarioSetPointer scenarioSet = mineOf(request.placed, request.range);
    const auto scenario = scenarioSet->find(request.subject.shape);
    if (!scenario)
        return {.caption = "That scenario does not occur in the selection."};
    Result result{scenarioSet, *scenario, nullptr, QString("Scenario %1").arg(scenarioSet->scenarios[*scenario].number),
                  makeDiagram(*scenarioSet, *scenario, mostBoxes)};

    ScenarioSetPointer earlier;
    for (const PlacedTrace& placed : request.baseline.value_or(TraceScope{}).traces)
        earlier = !earlier && placed.trace->hasCalls() ? mineOf(placed, request.baseline->range) : earlier;
    const auto counterpart = earlier ? findCounterpart(*scenarioSet, *scenario, *earlier) : std::nullopt;
    if (earlier && earlier->find(request.subject.shape))
        result.earlier = earlier;
    const auto run = request.subject.run ? scenarioSet->locate(*request.subject.run) : std::nullopt;

    Table tree;
    const auto other = std::uint32_t(std::ranges::find(scenarioSet->scenarios, request.other, &Scenario::number)
                                     - scenarioSet->scenarios.begin());
    const bool hasOther = other < scenarioSet->scenarios.size();
    if (hasOther && other != scenario) {
        tree = compareScenarios(scenarioSet, other, scenarioSet, *scenario, false);
    } else if (run) {
        tree = explainOccurrence(scenarioSet, run->occurrence);
    } else if (counterpart) {
        tree = compareScenarios(earlier, *counterpart, scenarioSet, *scenario, true);
    } else {
        tree = scenarioTree(scenarioSet, *scenario);
        tree.note = earlier ? "It is new: the baseline has nothing with its root." : "";
    }

    if (request.other > 0 && !hasOther)
        tree.note = fmt::format("Scenario {} does not occur in the selection.", request.other);
    result.tree = std::make_shared<const Table>(std::move(tree));
    return result;
}

void ScenarioInspector::refresh()
{
    const Workspace& workspace = session().workspace;
    if (!m_subject) {
        present({.caption = "Choose a scenario, or click a call on the timeline."});
        return;
    }

    const Request request{
        workspace.traces()[m_subject->trace], session().selection.range(), workspace.options(), *m_subject,
        std::size_t(m_other->value()),        workspace.baseline()};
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

void ScenarioInspector::showNode()
{
    const auto& call = session().selection.call();
    const TablePointer tree = m_tree->table();
    if (!call || !m_result.scenarioSet || !tree
        || m_result.scenarioSet->find(call->position.shape) != m_result.scenario) {
        m_charted.reset();
        m_histogram->setSource({});
        return;
    }

    m_tree->selectRow([&](std::uint32_t row) { return tree->link(row).position == call->position; });
    m_diagram->markNode(call->position.node);
    if (std::exchange(m_charted, call->position) == call->position)
        return;
    const auto sourceOf = [call = *call](const ScenarioSetPointer& scenarioSet) -> HistogramPane::Source {
        return [scenarioSet, call](const Progress& progress) {
            Distribution durations = scenarioSet->trace->callTicksPerSecond
                                       ? scenarioSet->durationsOf(call.position, progress)
                                       : Distribution{"untimed"};
            durations.trace = call.trace;
            return durations;
        };
    };
    m_histogram->setSource(sourceOf(m_result.scenarioSet), m_result.earlier ? sourceOf(m_result.earlier) : nullptr);
}

void ScenarioInspector::chooseNode(std::uint32_t node)
{
    auto call = session().selection.call();
    if (!call || !m_result.scenarioSet || m_result.scenarioSet->find(call->position.shape) != m_result.scenario)
        return;
    call->position.node = node;

    session().selection.setCall(call);
}

void ScenarioInspector::goToSlowest()
{
    if (!m_result.scenarioSet || !m_subject)
        return;
    const ScenarioSet& scenarioSet = *m_result.scenarioSet;
    m_other->setValue(0);
    session().goTo(Item{
        m_subject->trace,
        scenarioSet.locationOf(scenarioSet.occurrences[scenarioSet.scenarios[m_result.scenario].slowestOccurrence])});
}

} // namespace tickscope
