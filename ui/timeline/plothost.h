#pragma once

#include "timeline/rowspainter.h"

#include <QPaintDevice>
#include <QString>
#include <optional>

class QCustomPlot;
class QWidget;

namespace tickscope {

/// The timeline's QCustomPlot: its axis is the ruler, and its layers hold our painters. It takes no input.
/// This is the one file that pays for including qcustomplot.h.
class PlotHost {
public:
    PlotHost(QWidget* parent, const Scene& scene, const Theme& theme, RowsPainter& rows);

    QWidget* widget() const;
    void drawAll();
    /// Leaves the rows' pixels as they are.
    void drawOverlay();
    void drawOn(QPaintDevice& device, bool isVector);

private:
    void updateRuler();
    void updateCorner(std::optional<Nanos> origin);

    const Scene& m_scene;
    const Theme& m_theme;
    QCustomPlot* m_plot;

    /// The text left of the ruler, which says how to read its times.
    QString m_corner;
};

} // namespace tickscope
