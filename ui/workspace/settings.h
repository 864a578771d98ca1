#pragma once

#include "workspace/session.h"

#include <QSettings>
#include <QString>
#include <QStringList>
#include <QVariant>

namespace tickscope {

/// What persists between runs. The keys are listed in docs/cases.md.
class Settings {
public:
    Settings();

    /// The options that the window remembers, such as thresholds.
    Options options() const;
    /// The values that the user has given an option which is never applied unasked, the latest first.
    QStringList earlierValues(const OptionSpec& option) const;
    void rememberOption(const OptionSpec& option, const Options& options);

    QStringList recentFiles() const { return m_store.value("recentFiles").toStringList(); }
    void addRecentFile(const QString& path);

    QVariant value(const QString& key) const { return m_store.value(key); }
    void setValue(const QString& key, const QVariant& value);

    /// A run that only takes a screenshot calls this, so as to leave the user's settings alone.
    static void stopWriting();

private:
    QSettings m_store;
};

} // namespace tickscope
