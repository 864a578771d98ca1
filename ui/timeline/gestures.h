#pragma once

#include "timeline/scene.h"

#include <QPoint>

#include <cstdint>
#include <functional>

class QMouseEvent;
class QWheelEvent;

namespace tickscope {

/// Turns the mouse's moves on the timeline into changes of the selection, the viewport and the rows.
class Gestures {
public:
    /// What only the widget can do.
    struct Host {
        std::function<void(int pixels)> scrollBy;
        std::function<void(int width)> setLabelWidth;
    };

    Gestures(const Scene& scene, Host host)
        : m_scene(scene)
        , m_session(scene.session)
        , m_host(std::move(host))
    {
    }

    void press(const QMouseEvent& event);
    void move(const QMouseEvent& event);
    void release(const QMouseEvent& event);
    void doubleClick(const QMouseEvent& event);
    void wheel(const QWheelEvent& event);
    void cancel() { m_drag = Drag::None; }
    Qt::CursorShape cursorAt(QPoint position) const;

private:
    enum class Drag : std::uint8_t { None, Range, RangeEdge, RangeBody, Pan, LabelEdge, Name };

    Drag dragFrom(QPoint position) const;
    Drag dragOfPress(const QMouseEvent& event) const;
    void drag(QPoint position);
    void dropName(QPoint position);
    void clickPlot(QPoint position, Drag drag);
    void clickName(QPoint position, Qt::KeyboardModifiers modifiers);
    void selectRow(RowReference row, bool isAdded);

    const Scene& m_scene;
    Session& m_session;
    Host m_host;
    Drag m_drag = Drag::None;
    bool m_hasMoved = false;
    QPoint m_start;
    QPoint m_last;
    /// The end of the range that stays, or the time that was taken hold of.
    Nanos m_anchor = 0;
    /// The selection or the view, as it was at the press.
    TimeRange m_held;
};

} // namespace tickscope
