#pragma once

#include <optional>

class QDockWidget;
class QMainWindow;

namespace tickscope {

/// Sizes the docks beneath the timeline by what there is to show, and tells such sizes from those that the user chose.
class DockRoom {
public:
    /// `side` is the dock to the right of the tabs.
    DockRoom(QMainWindow& window, QDockWidget& side)
        : m_window(window)
        , m_side(side)
    {
    }

    /// Each is for a layout that has just been set up. `tabs` is any of the docks beside the side.
    void useUsualSizes(QDockWidget& tabs);
    void useUsualHeight();

    /// Gives the docks the height that the central widget has to spare, or takes back what they were given so.
    /// `needed` is the height at which that widget shows all that it has.
    void shareHeight(int needed);

    /// Whether their height is due to shareHeight(), and so is not to be kept for the next trace.
    bool hasSpareHeight() const;

    /// Makes room for an explanation, unless that has been done. `front` is the tab in sight, and may be null.
    void widenSide(QDockWidget* front);

    /// Undoes that, unless the user has chosen a width since.
    void narrowSide(QDockWidget* front);

private:
    struct Widening {
        int from = 0;
        int to = 0;
    };

    int sideWidthAt(int percent) const;
    void resizeSide(QDockWidget* front, int width);

    QMainWindow& m_window;
    QDockWidget& m_side;

    /// The docks' height, if shareHeight() set it, and what it was before.
    std::optional<int> m_spareHeight;
    int m_ownHeight = 0;
    std::optional<Widening> m_widening;
};

} // namespace tickscope
