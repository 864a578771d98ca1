#include "window/commands.h"

#include "timeline/timeline.h"
#include "window/menus/menus.h"

#include <QAction>
#include <QMainWindow>
#include <QMenu>
#include <QMenuBar>

namespace tickscope {

Commands::Commands(const WindowParts& parts)
    : QObject(&parts.window)
    , m_parts(parts)
{
    QMenuBar& bar = *parts.window.menuBar();
    fillFileMenu(*bar.addMenu("&File"), *this);
    fillViewMenu(*bar.addMenu("&View"), *this);
    fillRowsMenu(*bar.addMenu("&Rows"), *this);
    fillGoMenu(*bar.addMenu("&Go"), *this);
    fillHelpMenu(*bar.addMenu("&Help"), *this);
    connect(&parts.timeline, &Timeline::menuWanted, this,
            [this](QPoint position) { showTimelineMenu(*this, position); });

    for (const auto changed : {&Workspace::tracesChanged, &Workspace::baselineChanged})
        connect(&parts.session.workspace, changed, this, &Commands::updateEnabled);
    for (const auto changed :
         {&SelectionModel::rowsChanged, &SelectionModel::itemChanged, &SelectionModel::eventChanged})
        connect(&parts.session.selection, changed, this, &Commands::updateEnabled);
    updateEnabled();
}

QAction* Commands::add(QMenu& menu, const ActionSpec& spec)
{
    const QString name = plainLabel(spec.label);
    auto* action = new QAction(spec.label, this);
    action->setObjectName(name);
    action->setShortcuts({spec.keys.begin(), spec.keys.end()});
    action->setToolTip(spec.keys.isEmpty() ? name : name + " (" + spec.keys.front() + ")");
    if (spec.run)
        connect(action, &QAction::triggered, this, [this, run = spec.run] { run(m_parts); });

    menu.addAction(action);
    m_actions.emplace(&spec, action);
    return action;
}

void Commands::updateEnabled()
{
    for (const auto& [spec, action] : m_actions)
        action->setEnabled(spec->isEnabled(m_parts.session));
}

QString plainLabel(QString label)
{
    return label.remove('&').remove(u'…');
}

} // namespace tickscope
