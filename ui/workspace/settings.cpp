#include "workspace/settings.h"

#include "catalog/tables.h"
#include "common/strings.h"

#include <QFileInfo>

#include <algorithm>

namespace tickscope {

namespace {

constexpr int settingsVersion = 1;
bool isWriting = true;

QString keyOf(const OptionSpec& option)
{
    return "options/" + toDisplayText(option.name);
}

QString historyKeyOf(const OptionSpec& option)
{
    return "earlier/" + toDisplayText(option.name);
}

} // namespace

Settings::Settings()
    : m_store(QSettings::IniFormat, QSettings::UserScope, "tickscope", "tickscope")
{
}

Options Settings::options() const
{
    Options options;
    for (const OptionSpec* option : queryOptions()) {
        try {
            if (option->recall == Recall::Applied)
                options.set(*option, m_store.value(keyOf(*option)).toStringList().join(',').toStdString());
        } catch (const UsageError&) {
            // A value that was edited into nonsense must not keep traces from opening.
        }
    }
    return options;
}

QStringList Settings::earlierValues(const OptionSpec& option) const
{
    QStringList values = m_store.value(historyKeyOf(option)).toStringList();
    values << m_store.value(keyOf(option)).toStringList().join(',');
    values.removeAll("");
    values.removeDuplicates();
    return values;
}

void Settings::rememberOption(const OptionSpec& option, const Options& options)
{
    constexpr int mostValues = 10;
    const QString value = toDisplayText(options.text(option));
    if (option.recall == Recall::Applied)
        setValue(keyOf(option), value);
    if (option.recall == Recall::Offered && !value.isEmpty()) {
        QStringList values = QStringList{value} + earlierValues(option);
        values.removeDuplicates();
        setValue(historyKeyOf(option), values.mid(0, mostValues));
    }
}

void Settings::addRecentFile(const QString& path)
{
    constexpr int mostFiles = 10;
    QStringList files = recentFiles();
    files.prepend(QFileInfo(path).absoluteFilePath());
    files.removeDuplicates();
    setValue("recentFiles", files.mid(0, mostFiles));
}

void Settings::setValue(const QString& key, const QVariant& value)
{
    if (!isWriting)
        return;
    m_store.setValue("version", std::max(settingsVersion, m_store.value("version").toInt()));
    m_store.setValue(key, value);
}

void Settings::stopWriting()
{
    isWriting = false;
}

} // namespace tickscope
