#pragma once

#include <QActionGroup>
#include <QString>

class QMenu;

namespace tickscope {

/// Fills a menu with choices that exclude each other, and keeps the chosen one in a setting.
class SettingChoices : public QActionGroup {
    Q_OBJECT

public:
    SettingChoices(QMenu& menu, QString setting);

    /// The choice is checked if the setting has that value. The first is checked until a later one is.
    QAction* add(const QString& label, const QString& storedValue);

private:
    QMenu& m_menu;
    QString m_setting;
};

} // namespace tickscope
