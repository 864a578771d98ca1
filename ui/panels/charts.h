#pragma once

#include "table/bars.h"
#include "table/histogram.h"

#include <QEvent>
#include <QKeyEvent>
#include <QLabel>
#include <QStackedWidget>
#include <QString>
#include <QWidget>

#include <optional>
#include <string>

class QChartView;

namespace tickscope {

/// What both charts share: a Qt Charts view in the palette's colours, or a remark in its place.
class ChartFrame : public QStackedWidget {
    Q_OBJECT

public:
    explicit ChartFrame(const QString& name, QWidget* parent = nullptr);

protected:
    void changeEvent(QEvent* event) override;
    void showRemark(const QString& text);

    /// Empties the chart and shows it.
    QChartView& beginChart(const QString& title);

    /// Call this once the chart has its axes.
    void styleAxes();

    virtual void rebuild() = 0;

private:
    /// Made when it is first needed, as that takes longer than the rest of a panel.
    QChartView* m_view = nullptr;
    QLabel* m_remark;
};

/// Residency, as stacked bars.
class BarsChart : public ChartFrame {
    Q_OBJECT

public:
    explicit BarsChart(QWidget* parent = nullptr)
        : ChartFrame("Residency bars", parent)
    {
    }

    void setBars(Bars bars);

private:
    void rebuild() override;

    Bars m_bars;
};

/// Durations, and beside them the baseline's.
class HistogramChart : public ChartFrame {
    Q_OBJECT

public:
    struct Data {
        Histogram histogram;
        std::string title;
        SampleScale unit;

        /// If this is set, it is shown instead of the bars.
        QString failure;

        /// This goes through every sample. `before` may be null.
        static Data of(const Distribution& distribution, const Distribution* before);
    };

    explicit HistogramChart(QWidget* parent = nullptr);

    void setData(Data data);
    bool hasFailed() const { return !m_data.failure.isEmpty(); }

signals:
    void binChosen(const tickscope::Histogram::Bin& bin);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void rebuild() override;
    void choose(std::size_t bin);

    /// The next bin in that direction that has samples. Unset if there is none.
    std::optional<std::size_t> nextFilledBin(bool isForward) const;

    Data m_data;
    std::optional<std::size_t> m_chosen;
};

} // namespace tickscope
