#pragma once

#include "workspace/opener.h"

#include <QObject>
#include <QPoint>
#include <QString>
#include <QStringList>

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

class QAction;
class QMainWindow;
class QMenu;

namespace tickscope {

class Docks;
class SearchBar;
class Timeline;

/// Everything that the user can ask for, as the menus' actions with their keys.
class Commands : public QObject {
    Q_OBJECT

public:
    struct Parts {
        QMainWindow& window;
        Session& session;
        Opener& opener;
        Timeline& timeline;
        Docks& docks;
        SearchBar& search;
    };

    explicit Commands(const Parts& parts);

    /// By its text, without the ampersand and the ellipsis.
    QAction* action(const QString& name) const { return findChild<QAction*>(name); }

signals:
    void escapePressed();
    void rowFilterWanted();

private:
    enum class Needs : std::uint8_t { Nothing, Trace, Row, Baseline, Moment };

    QAction* add(QMenu& menu, const QString& text, const QStringList& keys, const std::function<void()>& act,
                 Needs needs = Needs::Trace);
    void addChoices(QMenu& menu, const QString& setting, const QStringList& names,
                    const std::function<void(int)>& choose);
    void addFileMenu();
    void addViewMenu();
    void addRowsMenu();
    void addGoMenu();
    void addHelpMenu();
    void updateEnabled();
    void showContextMenu(QPoint position);
    void zoomBy(double factor);

    void alignTraces();
    /// Of the selected item or event: its trace, and its time on that trace's clock.
    std::optional<std::pair<std::size_t, Nanos>> selectedMoment() const;

    Parts m_parts;
    Session& m_session;
    std::vector<std::pair<QAction*, Needs>> m_actions;
    std::optional<std::pair<std::size_t, Nanos>> m_alignmentMark;
};

} // namespace tickscope
