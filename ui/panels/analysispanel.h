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
    /// `side` takes the place of the charts.
    AnalysisPanel(Session& session, const Analysis& analysis, QWidget* side = nullptr);

private:
    struct Result {
        TablePointer own;
        /// Null without a baseline.
        TablePointer before;
        /// Their comparison, or else `own`.
        TablePointer shown;
    };

    void refresh() override;
    void reset();
    void present(const Result& result);
    void updateCharts();
    void updateHistogram();
    void followSelection();
    void findRowOf(const Item& item);
    void choose(std::uint32_t row);
    void activate(std::uint32_t row);
    QString caption() const;

    const Analysis& m_analysis;
    TableView* m_view;
    bool m_hasOwnSide;
    QTabWidget* m_charts = nullptr;
    BarsChart* m_bars = nullptr;
    HistogramPane* m_histogram = nullptr;
    Result m_result;
    /// Finds the chosen row again in the next table.
    std::optional<std::string> m_chosenKey;
    bool m_isChoosing = false;
    Job m_job;
    Job m_spotlightJob;
    Job m_itemJob;
};

} // namespace tickscope
