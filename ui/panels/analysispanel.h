#pragma once

#include "panels/lazypanel.h"
#include "panels/tableview.h"

#include <QString>
#include <QWidget>

#include <cstdint>
#include <optional>
#include <string>

class QTabWidget;

namespace tickscope {

class BarsChart;
class HistogramPane;

/// One analysis's table for the selection, or its comparison with the baseline, with the charts that it asks for.
class AnalysisPanel : public LazyPanel {
    Q_OBJECT

public:
    /// An `inspector` stands beside the table in place of the charts.
    AnalysisPanel(Session& session, const Analysis& analysis, QWidget* inspector = nullptr);

    /// For the table of one of the user's plots or pairs, which has options of its own.
    AnalysisPanel(Session& session, const Question& question);

    /// Null while there is none.
    const TablePointer& ownTable() const { return m_result.own; }
    void addControl(QWidget* control) { m_view->addControl(control); }

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Result {
        TablePointer own;

        /// The same table of the baseline. Null without a baseline.
        TablePointer before;

        /// The comparison of the two, or `own` if there is no baseline.
        TablePointer shown;
    };

    /// The row that the user chose, as it can be known again in the next table.
    struct ChosenRow {
        std::string key;
        Link link;
    };

    /// Why the row of the selection has to be found again.
    enum class Cause : std::uint8_t { SelectionChanged, RowsShown };

    AnalysisPanel(Session& session, const Analysis& analysis, QWidget* inspector, std::optional<Question> question);

    void refresh() override;
    void recompute();
    void reset();
    void present(const Result& result);
    void showNoTable(const QString& why);
    void createCharts(const Table& table);
    void updateCharts();
    void updateHistogram();
    void followSelection(Cause cause);
    bool isSummaryOfItem(const Table& table) const;
    void forgetChosenRowIfLeft();
    void findSelectedRow();
    void findRowOf(const Item& item);
    void showFoundRow(std::optional<std::uint32_t> row);
    void cancelSearches();
    void rememberChosenRow(std::uint32_t row);
    void markSamplesOf(std::uint32_t row);
    void choose(std::uint32_t row);
    void activate(std::uint32_t row);
    QString caption() const;

    const Analysis& m_analysis;
    std::optional<Question> m_question;
    TableView* m_view;
    bool m_hasInspector;
    QTabWidget* m_charts = nullptr;
    BarsChart* m_bars = nullptr;
    HistogramPane* m_histogram = nullptr;
    Result m_result;
    std::optional<ChosenRow> m_chosen;

    /// Set while this panel changes the selection, which it then must not follow.
    bool m_isChoosing = false;

    /// Set from when other rows are shown until the histogram is of one of them.
    bool m_isHistogramStale = false;

    Job m_job;
    Job m_sampleMarksJob;
    Job m_itemRowJob;
    Job m_selectedRowJob;
};

} // namespace tickscope
