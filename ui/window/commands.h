#pragma once

#include "window/actionspec.h"

#include <QObject>
#include <QString>

#include <map>

class QAction;
class QMenu;

namespace tickscope {

/// Builds the menu bar, and owns the QAction of every ActionSpec in it.
class Commands : public QObject {
    Q_OBJECT

public:
    explicit Commands(const WindowParts& parts);

    const WindowParts& parts() const { return m_parts; }

    /// Makes the QAction of a spec, which must outlive the window.
    QAction* add(QMenu& menu, const ActionSpec& spec);

    /// The spec must be in a menu.
    QAction* action(const ActionSpec& spec) const { return m_actions.at(&spec); }

private:
    void updateEnabled();

    WindowParts m_parts;
    std::map<const ActionSpec*, QAction*> m_actions;
};

/// A menu's label without its ampersand and its ellipsis.
QString plainLabel(QString label);

} // namespace tickscope
