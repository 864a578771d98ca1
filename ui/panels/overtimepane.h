#pragma once

#include "table/timeplot.h"
#include "workspace/session.h"

#include <QWidget>

namespace tickscope {

class HistogramPane;

/// The samples of a histogram as points over time, with their deadline or limit as a line. A point leads to its sample.
class OverTimePane : public QWidget {
    Q_OBJECT

public:
    OverTimePane(Session& session, const HistogramPane& histogram, QWidget* parent = nullptr);

    /// Null while there is none.
    const TimePlot* plot() const { return m_plot.get(); }
    QPoint positionOf(const TimePlot::Point& point) const;
    /// "control_loop: 1 of 400 over the deadline of 500 µs".
    QString title() const;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    void replot(const std::shared_ptr<const Distribution>& distribution);
    QRect plotArea() const;
    void paintAxes(QPainter& painter) const;
    void paintPoints(QPainter& painter) const;
    const TimePlot::Point* pointNear(QPoint position) const;
    /// The one that stands for the selected item. Null if there is none.
    const TimePlot::Point* selectedPoint() const;
    Item itemOf(const TimePlot::Point& point) const;
    QString timeText(Nanos time) const;

    Session& m_session;
    /// The plot is of these samples.
    std::shared_ptr<const Distribution> m_distribution;
    std::shared_ptr<const TimePlot> m_plot;
    QString m_remark;
    Job m_job;
};

} // namespace tickscope
