#include "panels/analysispanel.h"

#include "common/strings.h"
#include "panels/histogrampane.h"
#include "panels/optioneditor.h"

#include <QScopedValueRollback>
#include <QTabWidget>

#include <algorithm>
#include <memory>

namespace tickscope {

AnalysisPanel::AnalysisPanel(Session& session, const Analysis& analysis, QWidget* side)
    : LazyPanel(session)
    , m_analysis(analysis)
    , m_view(new TableView(session))
    , m_hasOwnSide(side != nullptr)
    , m_job([this](const QString& message) {
        m_result = {};
        m_view->setTable(nullptr, message);
        updateCharts();
    })
    , m_spotlightJob([&session](const QString& cause) {
        session.selection.setSampleMarks(nullptr);
        emit session.messages.notice("The function's calls are not lit: " + cause);
    })
    , m_itemJob([this, &session](const QString& cause) {
        // The row that is still selected belongs to the item before.
        m_view->selectRow([](std::uint32_t) { return false; });
        updateHistogram();
        emit session.messages.notice("The item's row in the table was not found: " + cause);
    })
{
    setObjectName(toDisplayText(analysis.name));
    setAccessibleName(toDisplayText(analysis.title));
    setContent(m_view);
    for (const OptionSpec* option : analysis.options)
        m_view->addControl(makeLabelledEditor(session, *option));
    if (side)
        m_view->setSideWidget(side, 105);

    const auto recompute = [this] {
        m_job.cancel();
        m_view->markStale();
        invalidate();
    };

    const Workspace* workspace = &session.workspace;
    connect(workspace, &Workspace::tracesAboutToChange, this, &AnalysisPanel::reset);
    for (const auto changed : {&Workspace::tracesChanged, &Workspace::offsetsChanged, &Workspace::baselineChanged})
        connect(workspace, changed, this, recompute);
    connect(workspace, &Workspace::optionChanged, this, [this, recompute](const OptionSpec* option) {
        if (std::ranges::count(m_analysis.options, option) > 0)
            recompute();
    });
    if (analysis.followsRange)
        connect(&session.selection, &SelectionModel::rangeChanged, this, recompute);
    for (const auto changed :
         {&SelectionModel::rowsChanged, &SelectionModel::itemChanged, &SelectionModel::callChanged})
        connect(&session.selection, changed, this, &AnalysisPanel::followSelection);
    connect(m_view, &TableView::rowsShown, this, &AnalysisPanel::followSelection);
    connect(m_view, &TableView::rowChosen, this, &AnalysisPanel::choose);
    connect(m_view, &TableView::rowActivated, this, &AnalysisPanel::activate);
}

void AnalysisPanel::reset()
{
    m_job.cancel();
    m_spotlightJob.cancel();
    m_itemJob.cancel();
    m_result = {};
    m_chosenKey.reset();
    m_view->setTable(nullptr, {});
}

void AnalysisPanel::refresh()
{
    const Workspace& workspace = session().workspace;
    if (workspace.isEmpty())
        return;
    const auto work = [&analysis = m_analysis, side = TraceScope{workspace.traces(), session().selection.range()},
                       baseline = workspace.baseline(), options = workspace.options()](Progress& progress) {
        const auto tableOf = [&](const TraceScope& of) {
            return std::make_shared<const Table>(computeTable(analysis, of.traces, of.range, options, progress));
        };
        Result result{tableOf(side)};
        result.shown = result.own;
        if (baseline && isComparable(analysis, *baseline)) {
            result.before = tableOf(*baseline);
            result.shown = std::make_shared<const Table>(compareTables(*result.before, *result.own));
        }

        return result;
    };

    m_job.start(work, [this](const Result& result) { present(result); });
}

QString AnalysisPanel::caption() const
{
    const Table& table = *m_result.own;
    const bool isSelection = table.range && session().selection.range();
    const QString own = isSelection ? "Selection, " + rangeText(*table.range, table.timeUnit) : "Whole trace";
    return m_result.before ? own + ", against the baseline" : own;
}

void AnalysisPanel::present(const Result& result)
{
    m_result = result;
    m_view->setTable(result.shown, caption());
    updateCharts();
}

void AnalysisPanel::updateCharts()
{
    constexpr std::size_t mostBars = 16;
    const TablePointer& table = m_result.own;
    if (!m_charts && !m_hasOwnSide && table && (table->chart || table->distribution)) {
        m_charts = new QTabWidget;
        m_charts->setDocumentMode(true);
        m_charts->setTabBarAutoHide(true);
        m_charts->setTabPosition(QTabWidget::South);
        if (table->chart)
            m_charts->addTab(m_bars = new BarsChart, "Residency");
        if (table->distribution)
            m_charts->addTab(m_histogram = new HistogramPane(session()), "Histogram");
        m_view->setSideWidget(m_charts, 62);
        updateHistogram();
    }

    if (m_bars)
        m_bars->setBars(table ? makeBars(*table, m_result.before.get(), mostBars) : Bars{});
}

void AnalysisPanel::updateHistogram()
{
    const auto row = m_view->table() == m_result.shown ? m_view->currentRow() : std::nullopt;
    if (!m_histogram)
        return;
    if (!row || !m_result.own) {
        m_histogram->setSource({});
    } else if (m_result.before) {
        // Rows may have merged, so the title of any one would be wrong.
        const Cells cells = m_result.shown->row(*row);
        const auto sourceOf = [key = std::get<std::string>(cells.front()),
                               title = m_result.shown->readableText(cells, 0)](const TablePointer& table) {
            return [table, key, title](const Progress& progress) {
                Distribution distribution = distributionOfKey(*table, key, progress);
                distribution.title = title;
                return distribution;
            };
        };

        m_histogram->setSource(sourceOf(m_result.own), sourceOf(m_result.before));
    } else {
        m_histogram->setSource([table = m_result.own, row = *row](const Progress& progress) {
            return table->distribution(row, progress);
        });
    }
}

void AnalysisPanel::followSelection()
{
    const TablePointer table = m_view->table();
    const SelectionModel& selection = session().selection;
    m_itemJob.cancel();
    if (!table || table != m_result.shown || !isVisible())
        return;
    if (const auto& item = selection.item(); item && item->row() && !item->location.depth && !selection.call()
                                             && !m_isChoosing && !m_analysis.isList && table->link
                                             && (table->distribution || table->chart)) {
        findRowOf(*item);
        return;
    }
    const auto before = m_view->currentRow();
    const auto isSelected = [&](std::uint32_t row) {
        const Link link = table->link ? table->link(row) : Link{};
        const auto& call = selection.call();
        const auto& item = selection.item();
        if (m_analysis.isList && link.range)
            return item && item->trace == link.trace && item->location.range == link.range;
        if (link.position)
            return call && call->trace == link.trace && call->position.shape == link.position->shape
                && (!link.position->node || link.position->node == call->position.node);
        // Several rows can lead to one place on the timeline, so the one that the user chose goes first.
        const bool isOfRow = link.row && !link.depth;
        const bool isOfSelectedRow =
            isOfRow && !selection.rows().empty() && selection.rows().back() == RowReference{link.trace, *link.row};
        if (m_chosenKey)
            return keyOf(*table, row) == m_chosenKey && (isOfSelectedRow || !isOfRow);
        return isOfSelectedRow;
    };

    if (sender() == &selection && before && table->link && !m_isChoosing) {
        const Link link = table->link(*before);
        if (selection.rows().empty()
            || (!link.depth && link.row && selection.rows().back() != RowReference{link.trace, *link.row}))
            m_chosenKey.reset();
    }

    if (!m_isChoosing)
        m_view->selectRow(isSelected);
    if (m_view->currentRow() != before || sender() == m_view)
        updateHistogram();
}

/// Several of the table's rows can lead to one row of the timeline, as C-states do, so the span decides.
void AnalysisPanel::findRowOf(const Item& item)
{
    constexpr std::size_t mostSearched = 100'000;
    constexpr std::size_t mostOfOtherRows = 256;
    const TablePointer table = m_view->table();
    const Workspace& workspace = session().workspace;
    const RowReference own{item.trace, item.location.row.value_or(0)};
    std::vector<std::uint32_t> rows;
    std::vector<std::uint32_t> ofOtherRows;
    for (std::uint32_t row = 0; row < std::min(table->rowCount, mostSearched); ++row) {
        const Link link = table->link(row);
        if (!link.row || link.depth || link.position || link.trace != own.trace)
            continue;
        if (link.row == own.row)
            rows.push_back(row);
        else if (table->rowCount <= mostOfOtherRows
                 && workspace.row({own.trace, *link.row}).kind == workspace.row(own).kind)
            ofOtherRows.push_back(row);
    }

    const auto onlyRow = rows.size() == 1 ? std::optional(rows.front()) : std::nullopt;
    rows.insert(rows.end(), ofOtherRows.begin(), ofOtherRows.end());
    const auto work = [table, rows, onlyRow, location = item.location](Progress& progress) {
        const auto found = findRowWithSample(*table, rows, location, progress);
        return found ? found : onlyRow;
    };
    m_itemJob.start(work, [this, table, isNewTable = sender() == m_view](std::optional<std::uint32_t> found) {
        if (table != m_view->table())
            return;
        const auto before = m_view->currentRow();
        m_chosenKey = found ? std::optional(keyOf(*table, *found)) : std::nullopt;
        m_view->selectRow([found](std::uint32_t row) { return row == found; });
        if (m_view->currentRow() != before || isNewTable)
            updateHistogram();
    });
}

void AnalysisPanel::choose(std::uint32_t row)
{
    const QScopedValueRollback choosing(m_isChoosing, true);
    const TablePointer table = m_view->table();
    SelectionModel& selection = session().selection;
    const Link link = table->link ? table->link(row) : Link{};
    m_chosenKey = keyOf(*table, row);
    m_spotlightJob.cancel();
    m_itemJob.cancel();
    if (m_analysis.isList && link.range) {
        selection.setItem(Item{link.trace, {*link.range, link.row, link.depth}});
    } else if (link.position) {
        selection.setItem(std::nullopt);
        selection.setCall(CallChoice{link.trace, *link.position});
    } else if (link.depth && table->distribution) {
        selection.setCall(std::nullopt);
        m_spotlightJob.start(
            [table, row](Progress& progress) {
                return std::make_shared<const SampleMarks>(table->distribution(row, progress));
            },
            [&selection](const std::shared_ptr<const SampleMarks>& sampleMarks) {
                selection.setSampleMarks(sampleMarks);
            });
    } else if (link.row) {
        selection.setRows({{link.trace, *link.row}});
    }

    if (link.row)
        emit selection.revealRequested({link.trace, *link.row}, link.depth.value_or(0));
    updateHistogram();
    if (m_histogram)
        m_charts->setCurrentWidget(m_histogram);
}

void AnalysisPanel::activate(std::uint32_t row)
{
    const QScopedValueRollback choosing(m_isChoosing, true);
    const Link link = m_view->table()->link ? m_view->table()->link(row) : Link{};
    if (link.range)
        session().goTo(Item{link.trace, {*link.range, link.row, link.depth}});
}

} // namespace tickscope
