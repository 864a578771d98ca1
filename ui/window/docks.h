#pragma once

#include "workspace/session.h"

#include <QByteArray>
#include <QObject>
#include <QString>
#include <QWidget>

#include <vector>

class QDockWidget;
class QMainWindow;
class QMenu;

namespace tickscope {

/// The panels: one dock for each that the analyses name, and Events, Bookmarks and Details. Those that the open
/// traces have data for appear by themselves.
class Docks : public QObject {
    Q_OBJECT

public:
    Docks(QMainWindow& window, Session& session);

    void fillMenu(QMenu& menu);
    /// Shows it, brings it to the front and gives it the keyboard.
    void raise(const QString& name);
    /// Of the tables that are shown, in the order of their tabs.
    void raiseNeighbour(int step);
    /// From the timeline to the panel in front, and from there to Details. False if it is the timeline's turn.
    bool focusNext();
    /// Exports the table that has the keyboard, or else one that is in sight. False if there is none.
    bool exportCurrentTable() const;
    /// Title bars take room, so they are there only while the user moves docks about.
    void setMovable(bool isMovable);
    void resetLayout();
    void restoreLayout(const QByteArray& state);
    QByteArray savedLayout() const;

private:
    QDockWidget* addDock(const QString& name);
    void showThoseWithData();
    /// A panel is built when it is first shown.
    void fill(QDockWidget& dock);
    QWidget* makePanel(const QString& name);
    void shareHeight();
    QDockWidget* frontDock() const;

    QMainWindow& m_window;
    Session& m_session;
    std::vector<QDockWidget*> m_docks;
    QDockWidget* m_details;
    /// As it was when there last were panels to lay out.
    QByteArray m_layout;
};

} // namespace tickscope
