#include "panels/analysispanel.h"

#include "analysis/overlays/questionrows.h"
#include "common/strings.h"
#include "panels/histogrampane.h"
#include "panels/optioneditor.h"
#include "panels/overtimepane.h"
#include "panels/rowsearch.h"
#include "table/compare.h"
#include "table/keyedrows.h"

#include <QAction>
#include <QScopedValueRollback>
#include <QTabWidget>

#include <algorithm>
#include <memory>

namespace tickscope {

namespace {

/// The widths of what stands beside the table, in percent of the table's.
constexpr int inspectorWidth = 105;
constexpr int chartsWidth = 62;

constexpr std::size_t mostBars = 16;

bool asksForCharts(const Table& table)
{
    return table.layout.chart || table.rows->hasDistributions();
}

Item itemAt(const Link& link, TimeRange range)
{
    return {link.trace, {range, link.row, link.depth}};
}

HistogramPane::Source samplesOfKey(const TablePointer& table, const std::string& key, const std::string& title)
{
    return [table, key, title](const Progress& progress) {
        Distribution distribution = distributionOfKey(*table, key, progress);
        distribution.title = title;
        return distribution;
    };
}

} // namespace

AnalysisPanel::AnalysisPanel(Session& session, const Analysis& analysis, QWidget* inspector)
    : AnalysisPanel(session, analysis, inspector, std::nullopt)
{
    for (const OptionSpec* option : analysis.options) {
        QAction* control = m_view->addControl(makeLabelledEditor(session, *option));
        const auto offer = [control, option, &session] {
            const bool isRtos = sharedProfile(session.workspace.traces()).blocksToSleep;
            const bool isUseless = isRtos && option->isOnlyForLinux;
            control->setVisible(!isUseless);
        };
        connect(&session.workspace, &Workspace::tracesChanged, control, offer);
        offer();
    }
    connect(&session.workspace, &Workspace::optionChanged, this, [this](const OptionSpec* option) {
        if (std::ranges::count(m_analysis.options, option) > 0)
            recompute();
    });
}

AnalysisPanel::AnalysisPanel(Session& session, const Question& question)
    : AnalysisPanel(session, *question.table, nullptr, question)
{
    connect(&session.workspace, &Workspace::derivedRowsChanged, this, [this](bool areOthers) {
        if (areOthers)
            recompute();
    });
}

AnalysisPanel::AnalysisPanel(Session& session, const Analysis& analysis, QWidget* inspector,
                             std::optional<Question> question)
    : LazyPanel(session)
    , m_analysis(analysis)
    , m_question(std::move(question))
    , m_view(new TableView(session))
    , m_hasInspector(inspector != nullptr)
    , m_job([this](const QString& cause) { showNoTable(cause); })
    , m_sampleMarksJob([&session](const QString& cause) {
        session.selection.setSampleMarks(nullptr);
        emit session.messages.notice("The function's calls are not lit: " + cause);
    })
    , m_itemRowJob([this, &session](const QString& cause) {
        // The row that is still selected belongs to the item before.
        showFoundRow(std::nullopt);
        emit session.messages.notice("The item's row in the table was not found: " + cause);
    })
    , m_selectedRowJob([this, &session](const QString& cause) {
        showFoundRow(std::nullopt);
        // Whatever made the selection may have a notice of its own up, which matters more.
        emit session.messages.status("The selection's row in the table was not found: " + cause);
    })
{
    setObjectName(toDisplayText(analysis.name));
    setAccessibleName(toDisplayText(analysis.title));
    setContent(m_view);
    if (inspector)
        m_view->setSideWidget(inspector, inspectorWidth, TableView::Side::RightOrBelow);

    const Workspace* workspace = &session.workspace;
    connect(workspace, &Workspace::tracesAboutToChange, this, &AnalysisPanel::reset);
    for (const auto changed : {&Workspace::tracesChanged, &Workspace::offsetsChanged, &Workspace::baselineChanged})
        connect(workspace, changed, this, &AnalysisPanel::recompute);

    if (analysis.followsRange)
        connect(&session.selection, &SelectionModel::rangeChanged, this, &AnalysisPanel::recompute);
    for (const auto changed :
         {&SelectionModel::rowsChanged, &SelectionModel::itemChanged, &SelectionModel::callChanged})
        connect(&session.selection, changed, this, [this] { followSelection(Cause::SelectionChanged); });

    connect(m_view, &TableView::rowsShown, this, [this] { followSelection(Cause::RowsShown); });
    connect(m_view, &TableView::rowChosen, this, &AnalysisPanel::choose);
    connect(m_view, &TableView::rowActivated, this, &AnalysisPanel::activate);
}

void AnalysisPanel::recompute()
{
    m_job.cancel();
    m_view->markStale();
    invalidate();
}

void AnalysisPanel::reset()
{
    m_job.cancel();
    m_sampleMarksJob.cancel();
    cancelSearches();
    m_result = {};
    m_chosen.reset();
    m_view->setTable(nullptr, {});
}

void AnalysisPanel::refresh()
{
    const Workspace& workspace = session().workspace;
    if (workspace.isEmpty())
        return;

    // The rows of a question have read the events, which its table then need not do again.
    const auto answers = m_question ? workspace.answersTo(*m_question) : std::nullopt;
    if (m_question && !answers) {
        showNoTable("Reading the events…");
        return;
    }

    const TraceScope scope{workspace.traces(), session().selection.range()};
    const auto work = [&analysis = m_analysis, scope, baseline = workspace.baseline(), answers,
                       options = m_question ? m_question->options : workspace.options()](Progress& progress) {
        Table own = computeTable(analysis, scope, options, progress);
        Result result{Job::share(answers ? leadingToRows(std::move(own), *answers) : std::move(own))};
        result.shown = result.own;
        if (!baseline || !isComparable(analysis, *baseline))
            return result;

        try {
            result.before = Job::share(computeTable(analysis, *baseline, options, progress));
            result.shown = Job::share(compareSideBySide(*result.before, *result.own));
        } catch (const MissingName& error) {
            Table alone = *result.own;
            alone.note = std::string("Not compared, as in the baseline ") + error.what();
            result.shown = result.own = Job::share(std::move(alone));
        }
        return result;
    };

    m_job.start(work, [this](const Result& result) { present(result); });
}

QString AnalysisPanel::caption() const
{
    const Table& table = *m_result.own;
    const auto range = session().selection.range() ? table.range : std::nullopt;
    const QString own = scopeText(range, table.timeUnit);
    return m_result.before ? own + ", against the baseline" : own;
}

void AnalysisPanel::present(const Result& result)
{
    m_result = result;
    m_view->setTable(result.shown, caption());
    updateCharts();
}

void AnalysisPanel::showNoTable(const QString& why)
{
    m_result = {};
    m_view->setTable(nullptr, why);
    updateCharts();
    updateHistogram();
}

void AnalysisPanel::showEvent(QShowEvent* event)
{
    LazyPanel::showEvent(event);
    // A table may have arrived while the panel was out of sight.
    if (m_isHistogramStale)
        followSelection(Cause::RowsShown);
}

void AnalysisPanel::createCharts(const Table& table)
{
    m_charts = new QTabWidget;
    m_charts->setDocumentMode(true);
    m_charts->setTabBarAutoHide(true);
    m_charts->setTabPosition(QTabWidget::South);
    if (table.layout.chart) {
        m_bars = new BarsChart;
        m_charts->addTab(m_bars, "Residency");
    }
    if (table.rows->hasDistributions()) {
        m_histogram = new HistogramPane(session());
        m_charts->addTab(m_histogram, "Histogram");
        const int overTime = m_charts->addTab(new OverTimePane(session(), *m_histogram), "Over time");
        if (table.layout.leadsOverTime)
            m_charts->setCurrentIndex(overTime);
    }

    m_view->setSideWidget(m_charts, chartsWidth);
    updateHistogram();
}

void AnalysisPanel::updateCharts()
{
    const TablePointer& table = m_result.own;
    const bool isSideFree = !m_charts && !m_hasInspector;
    if (isSideFree && table && asksForCharts(*table))
        createCharts(*table);

    if (m_bars)
        m_bars->setBars(table ? makeBars(*table, m_result.before.get(), mostBars) : Bars{});
}

void AnalysisPanel::updateHistogram()
{
    m_isHistogramStale = false;
    if (!m_histogram)
        return;

    const bool isUpToDate = m_result.own && m_view->table() == m_result.shown;
    const auto row = m_view->currentRow() ? m_view->currentRow() : m_view->firstRow();
    if (!isUpToDate || !row) {
        m_histogram->setSource({});
        return;
    }

    if (!m_result.before) {
        m_histogram->setSource([table = m_result.own, row = *row](const Progress& progress) {
            return table->rows->distribution(row, progress);
        });
        return;
    }

    // A comparison merges the rows that share a key, so the title of any one of them would be wrong.
    const Table& compared = *m_result.shown;
    const std::size_t keyColumn = compared.indexOf(comparison::key);
    const Cell keyCell = compared.row(*row)[keyColumn];
    const auto& key = std::get<std::string>(keyCell);
    const std::string title = compared.readableText(*row, keyColumn, keyCell);
    m_histogram->setSource(samplesOfKey(m_result.own, key, title), samplesOfKey(m_result.before, key, title));
}

void AnalysisPanel::followSelection(Cause cause)
{
    cancelSearches();
    if (cause == Cause::RowsShown)
        m_isHistogramStale = true;

    const TablePointer& table = m_view->table();
    const bool isUpToDate = table && table == m_result.shown;
    if (!isUpToDate || !isVisible() || m_isChoosing)
        return;

    if (const auto& item = session().selection.item(); item && isSummaryOfItem(*table)) {
        findRowOf(*item);
        return;
    }

    if (cause == Cause::SelectionChanged)
        forgetChosenRowIfLeft();
    findSelectedRow();
}

/// Whether the table's rows sum up spans like the selected item.
bool AnalysisPanel::isSummaryOfItem(const Table& table) const
{
    const SelectionModel& selection = session().selection;
    const auto& item = selection.item();
    const bool isSpan = item && item->row() && !item->location.depth;
    const bool isSummary = !m_analysis.isList && asksForCharts(table);
    return isSpan && !selection.call() && isSummary;
}

void AnalysisPanel::forgetChosenRowIfLeft()
{
    // A row that leads nowhere has nothing to do with the selection.
    if (!m_chosen || !leadsAnywhere(m_chosen->link))
        return;

    const std::vector<RowReference>& selected = session().selection.rows();
    const auto linkedRow = wholeRowOf(m_chosen->link);
    const bool isAnotherSelected = linkedRow && !selected.empty() && selected.back() != linkedRow;
    if (selected.empty() || isAnotherSelected)
        m_chosen.reset();
}

void AnalysisPanel::findSelectedRow()
{
    const SelectionModel& selection = session().selection;
    SelectedRowTest isSelected{
        .table = m_view->table(), .isList = m_analysis.isList, .item = selection.item(), .call = selection.call()};
    if (!selection.rows().empty())
        isSelected.timelineRow = selection.rows().back();
    if (m_chosen)
        isSelected.chosenKey = m_chosen->key;

    if (!isSelected.canMatch()) {
        showFoundRow(std::nullopt);
        return;
    }

    const auto work = [rows = m_view->shownRows(), isSelected](Progress& progress) {
        return rows.findToSelect(isSelected, progress);
    };
    m_selectedRowJob.start(work, [this](std::optional<std::uint32_t> row) { showFoundRow(row); });
}

void AnalysisPanel::findRowOf(const Item& item)
{
    const Workspace& workspace = session().workspace;
    const RowReference itemRow{item.trace, item.location.row.value_or(0)};
    const ItemRowSearch search{
        .table = m_view->table(),
        .trace = workspace.traces()[item.trace].trace,
        .item = item,
        .kind = workspace.row(itemRow).kind,
    };

    const auto show = [this](const ItemRowSearch::Result& found) {
        if (!found.tableHasLinks) {
            findSelectedRow();
            return;
        }

        m_chosen.reset();
        if (found.row)
            rememberChosenRow(*found.row);
        showFoundRow(found.row);
    };
    m_itemRowJob.start([search](Progress& progress) { return search.run(progress); }, show);
}

void AnalysisPanel::showFoundRow(std::optional<std::uint32_t> row)
{
    const auto before = m_view->currentRow();
    // The inspector shows the first scenario while none is chosen.
    if (!row && m_hasInspector && !m_result.before && !session().selection.call())
        m_view->selectStandIn();
    else
        m_view->setCurrentRow(row);
    if (m_view->currentRow() != before || m_isHistogramStale)
        updateHistogram();
}

/// An answer is of one table and one selection, so this is called whenever either changes.
void AnalysisPanel::cancelSearches()
{
    m_itemRowJob.cancel();
    m_selectedRowJob.cancel();
}

void AnalysisPanel::rememberChosenRow(std::uint32_t row)
{
    const Table& table = *m_view->table();
    m_chosen = ChosenRow{keyOf(table, row), table.rows->link(row)};
}

void AnalysisPanel::markSamplesOf(std::uint32_t row)
{
    const auto work = [table = m_view->table(), row](Progress& progress) {
        return std::make_shared<const SampleMarks>(table->rows->distribution(row, progress));
    };
    m_sampleMarksJob.start(work, [this](const std::shared_ptr<const SampleMarks>& sampleMarks) {
        session().selection.setSampleMarks(sampleMarks);
    });
}

void AnalysisPanel::choose(std::uint32_t row)
{
    const QScopedValueRollback choosing(m_isChoosing, true);
    rememberChosenRow(row);
    m_sampleMarksJob.cancel();
    cancelSearches();

    const TablePointer table = m_view->table();
    const Link link = table->rows->link(row);
    SelectionModel& selection = session().selection;
    if (m_analysis.isList && link.range) {
        selection.setItem(itemAt(link, *link.range));
    } else if (link.position) {
        selection.setItem(std::nullopt);
        selection.setCall(CallChoice{link.trace, *link.position});
    } else if (link.depth && table->rows->hasDistributions()) {
        selection.setCall(std::nullopt);
        markSamplesOf(row);
    } else if (link.row) {
        selection.setRows({{link.trace, *link.row}});
    }

    if (link.row)
        emit selection.revealRequested({link.trace, *link.row}, link.depth.value_or(0));
    updateHistogram();
    if (m_histogram && m_charts->currentWidget() == m_bars)
        m_charts->setCurrentWidget(m_histogram);
}

void AnalysisPanel::activate(std::uint32_t row)
{
    const QScopedValueRollback choosing(m_isChoosing, true);
    const Link link = m_view->table()->rows->link(row);
    if (link.range)
        session().show(itemAt(link, *link.range));
}

} // namespace tickscope
