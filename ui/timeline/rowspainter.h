#pragma once

#include "timeline/trackpainter.h"

#include <QFont>
#include <QPainter>
#include <QRect>

#include <array>

namespace tickscope {

/// Draws the visible lines: their names, their tracks, and the arrows between them.
class RowsPainter {
public:
    RowsPainter(const Scene& scene, const Theme& theme)
        : m_scene(scene)
        , m_theme(theme)
        , m_tracks(scene, theme)
    {
    }

    void setFont(const QFont& font) { m_labels.setFont(font); }
    void forgetColours() { m_tracks.forgetColours(); }
    void paint(QPainter& painter, bool isVector);

    static constexpr int foldMarkWidth = 12;
    static int indentOf(const RowLine& line) { return 6 + 11 * line.indent; }
    /// Where a row of calls offers the levels that it does not show; empty if it has no more.
    static QRect deeperLevelsButton(const Scene& scene, const PlacedLine& placed);

private:
    void paintArea(QPainter& painter, bool arePinned, bool isVector);
    void paintLine(Canvas& canvas, const PlacedLine& placed);
    void addName(Canvas& canvas, const PlacedLine& placed, const Row* row);
    void addCounterAxis(Canvas& canvas, const PlacedLine& placed, const Row& row);
    void paintFoldMark(QPainter& painter, const PlacedLine& placed) const;

    const Scene& m_scene;
    const Theme& m_theme;
    TrackPainter m_tracks;
    LabelCache m_labels;
    std::array<Canvas, 2> m_canvases;
};

} // namespace tickscope
