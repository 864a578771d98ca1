#pragma once

#include "base/time.h"

#include <QElapsedTimer>
#include <QObject>

#include <functional>
#include <vector>

namespace tickscope {

/// The stretch of the shared time axis that the timeline shows.
class Viewport : public QObject {
    Q_OBJECT

public:
    TimeRange range() const { return m_range; }
    TimeRange bounds() const { return m_bounds; }
    void setBounds(TimeRange bounds);

    /// Gestures use this and the next two. goBack() undoes a quick succession of them as one step.
    void setRange(TimeRange range);
    /// A factor above 1 zooms in. `fixed` stays where it is on screen.
    void zoom(double factor, Nanos fixed);
    /// Moves by a fraction of what is shown.
    void pan(double fraction);

    /// Each of these is a step that goBack() undoes.
    void jumpTo(TimeRange range);
    /// Shows the range with a little room on both sides.
    void frame(TimeRange range);
    /// Moves and zooms only as far as is needed to see something of that length.
    void bringIntoView(TimeRange range);
    /// Begins a step that changes more than the view. goBack() returns to this range, and then calls `undo`.
    void beginStep(std::function<void()> undo);

    void goBack();
    void forgetHistory() { m_history.clear(); }

signals:
    void changed();

private:
    struct Step {
        TimeRange range;

        /// May be unset.
        std::function<void()> undo;
    };

    void show(TimeRange range);
    void push(Step step);
    void remember();

    TimeRange m_bounds{0, 1000};
    TimeRange m_range = m_bounds;
    std::vector<Step> m_history;
    QElapsedTimer m_sinceGesture;
};

} // namespace tickscope
