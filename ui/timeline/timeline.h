#pragma once

#include "timeline/gestures.h"
#include "timeline/plothost.h"

#include <QByteArray>
#include <QContextMenuEvent>
#include <QEvent>
#include <QKeyEvent>
#include <QPoint>
#include <QResizeEvent>
#include <QString>
#include <QTimer>
#include <QWidget>

#include <cstdint>

class QScrollBar;

namespace tickscope {

/// The ruler and the rows.
class Timeline : public QWidget {
    Q_OBJECT

public:
    explicit Timeline(Session& session, QWidget* parent = nullptr);

    const Scene& scene() const { return m_scene; }
    /// The height at which all its rows would be in sight.
    int heightOfContent() const;

    /// Draws at once what is waiting for the next turn of the event loop.
    void flush();
    /// As SVG or PDF by the path's suffix, and else as PNG.
    QByteArray picture(const QString& path);
    /// Selects the row that many lines further down.
    void selectNeighbour(int step);
    /// Folds or unfolds the selected row, or else its group.
    void foldSelected();

signals:
    /// Where the rows' pixels begin and end.
    void plotMoved(int left, int right);
    void menuWanted(QPoint globalPosition);
    void rowsLaidOut();

protected:
    bool event(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    enum class Stale : std::uint8_t { Nothing, Overlay, Rows };

    /// A row that is to be brought into view, and the next thing to try if it has no line.
    struct Reveal {
        enum class Remedy : std::uint8_t { Uncover, ClearFilter, None };

        RowReference row;
        std::uint32_t depth = 0;
        Remedy remedy = Remedy::Uncover;
    };

    void watchSession();
    void invalidate(Stale stale);
    void layOut();
    std::optional<RowReference> selectedRowInSight() const;
    void takeLayout(RowLayout layout);
    void showInPlaceOfRows(const QString& text);
    void place();
    void applyLook();
    void scrollBy(int pixels);
    void setLabelWidth(int labelWidth);
    bool selectCallerOrCallee(bool isCallee);
    bool handlePointer(QEvent& event);
    void reveal(RowReference row, std::uint32_t depth);
    void goOnRevealing();
    void scrollToLine(const RowLine& line, std::uint32_t depth);
    void scrollOnceLaidOut(int pixels);
    QString tipAt(QPoint position) const;

    Session& m_session;
    Scene m_scene;
    Theme m_theme;
    RowsPainter m_rows;
    PlotHost m_plot;
    QScrollBar* m_scrollBar;
    Gestures m_gestures;
    /// The labels get less than this while the timeline is narrow, so that there is always room for the tracks.
    int m_wantedLabelWidth = 0;
    Stale m_stale = Stale::Nothing;
    QTimer m_drawTimer;
    /// Rows that come and go with the view wait until it rests.
    QTimer m_layoutTimer;

    /// Lays out a trace with many rows. Meanwhile the last layout stays, and these two wait for the new one.
    Job m_layoutJob;
    std::optional<Reveal> m_reveal;
    std::optional<int> m_wantedScroll;
};

} // namespace tickscope
