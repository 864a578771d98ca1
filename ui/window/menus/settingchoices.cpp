#include "window/menus/settingchoices.h"

#include "window/commands.h"
#include "workspace/settings.h"

#include <QAction>
#include <QMenu>

#include <utility>

namespace tickscope {

SettingChoices::SettingChoices(QMenu& menu, QString setting)
    : QActionGroup(&menu)
    , m_menu(menu)
    , m_setting(std::move(setting))
{
}

QAction* SettingChoices::add(const QString& label, const QString& storedValue)
{
    const bool isFirst = actions().isEmpty();
    QAction* action = m_menu.addAction(label);
    action->setObjectName(plainLabel(label));
    action->setCheckable(true);
    addAction(action);
    action->setChecked(isFirst || Settings().value(m_setting) == storedValue);
    connect(action, &QAction::triggered, this, [this, storedValue] { Settings().setValue(m_setting, storedValue); });
    return action;
}

} // namespace tickscope
