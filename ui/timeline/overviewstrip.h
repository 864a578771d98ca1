#pragma once

#include "common/theme.h"
#include "timeline/pixels.h"
#include "workspace/session.h"

#include <QEvent>
#include <QMouseEvent>
#include <QPaintEvent>
#include <QPixmap>
#include <QRectF>
#include <QWheelEvent>
#include <QWidget>

#include <cstdint>
#include <vector>

namespace tickscope {

/// The whole trace's load, with marks for highlights, matches and bookmarks, and the viewport as a handle.
class OverviewStrip : public QWidget {
    Q_OBJECT

public:
    explicit OverviewStrip(Session& session, QWidget* parent = nullptr);

    /// Lines it up with the timeline's rows.
    void setEdges(int left, int right);
    const QString& failure() const { return m_failure; }

protected:
    void paintEvent(QPaintEvent* event) override;
    void changeEvent(QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    enum class Drag : std::uint8_t { Handle, Edge, NewView };

    PixelScale scale() const { return {m_session.viewport.bounds(), m_right - m_left}; }
    QRectF boxOf(TimeRange range) const;
    Drag dragFrom(double x) const;
    void findLoad();
    void redrawBackdrop();
    void drawBackdrop();
    void drawLoad(QPainter& painter, const Theme& theme) const;
    void drawMarks(QPainter& painter, const Theme& theme) const;

    Session& m_session;
    int m_left = 0;
    int m_right = 1;
    std::vector<float> m_load;
    /// Shown instead of the load.
    QString m_failure;
    /// All that stays the same while the view moves; null when it is stale.
    QPixmap m_backdrop;
    Job m_job;
    Drag m_drag = Drag::Handle;
    Nanos m_anchor = 0;
    TimeRange m_held;
};

} // namespace tickscope
