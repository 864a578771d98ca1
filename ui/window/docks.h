#pragma once

#include "panels/panelspec.h"
#include "window/dockroom.h"
#include "workspace/session.h"

#include <QByteArray>
#include <QObject>
#include <QString>

#include <optional>
#include <string>
#include <vector>

class QDockWidget;
class QMainWindow;
class QMenu;

namespace tickscope {

/// A dock for each panel of the registry. Those that the open traces have data for appear by themselves.
class Docks : public QObject {
    Q_OBJECT

public:
    Docks(QMainWindow& window, Session& session);

    void fillMenu(QMenu& menu);

    /// Shows the panel with that id, brings it to the front and gives it the keyboard.
    void raise(const QString& id);

    /// The same for the panel with that table, which it also brings to the front there.
    void raise(const Analysis& analysis);

    /// Raises the next table that is shown, or with a step of -1 the one before, in the order of their tabs.
    void raiseNeighbour(int step);

    /// Passes the keyboard from the timeline to the panel in front, and from there to the side. False if it is the
    /// timeline's turn.
    bool focusNext();

    /// Exports the table that has the keyboard, or else one that is in sight. False if there is none.
    bool exportCurrentTable() const;

    /// Title bars take room, so they are there only while the user moves docks about.
    void setMovable(bool isMovable);

    /// DockRoom describes these three.
    void shareHeight(int needed);
    bool haveSpareHeight() const;
    void narrowSide();

    void resetLayout();
    void restoreLayout(const QByteArray& state, bool hadSpareHeight);
    QByteArray savedLayout() const;

private:
    struct Dock {
        const PanelSpec* spec = nullptr;
        QDockWidget* widget = nullptr;
    };

    void addDock(const PanelSpec& spec);

    /// Builds the dock's panel, unless it has one. That waits until the panel is first shown.
    void fill(const Dock& dock);

    std::vector<QDockWidget*> docksIn(DockArea area) const;

    /// The first dock at the side. It is shown whenever a trace is open.
    QDockWidget* sideDock() const { return docksIn(DockArea::Side).front(); }

    /// The one of the tabs that is in sight. Null if there is none.
    QDockWidget* frontDock() const;

    void showThoseWithData();
    void raiseLeadingPanel();
    void adoptNewPanels();

    QMainWindow& m_window;
    Session& m_session;
    std::vector<Dock> m_docks;

    /// The layout as it was when there last were panels to lay out.
    QByteArray m_layout;
    bool m_layoutHasSpareHeight = false;

    /// Set once the docks are made.
    std::optional<DockRoom> m_room;

    bool m_isComparing = false;

    /// The traces that the tabs were last arranged for.
    std::vector<std::string> m_paths;
};

} // namespace tickscope
