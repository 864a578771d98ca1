#pragma once

#include "base/text.h"
#include "base/time.h"

#include <QFile>
#include <QString>
#include <QStringList>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tickscope {

/// Makes a trace's text, which can hold any bytes, fit to be shown.
inline QString toDisplayText(std::string_view text)
{
    return QString::fromStdString(printable(text));
}

/// As toDisplayText(), for a widget that reads its text as HTML.
inline QString escaped(std::string_view text)
{
    return toDisplayText(text).toHtmlEscaped();
}

/// A tooltip that stays text whatever it holds.
inline QString plainTip(const QString& text)
{
    return "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

inline std::string nativePath(const QString& path)
{
    return QFile::encodeName(path).toStdString();
}

inline QString shownPath(const std::string& path)
{
    return QFile::decodeName(path.c_str());
}

inline QString countText(std::size_t count)
{
    return toDisplayText(groupDigits(std::int64_t(count)));
}

/// "1 row", "2,000 rows".
inline QString counted(std::size_t count, const QString& noun)
{
    return countText(count) + ' ' + noun + (count == 1 ? "" : "s");
}

inline QString rangeText(TimeRange range, TimeUnit unit)
{
    if (range.length() == 0)
        return toDisplayText(formatTime(range.begin, unit));
    return toDisplayText(formatTime(range.begin, unit) + " to " + formatTime(range.end, unit) + " ("
                         + formatDuration(range.length(), unit) + ")");
}

/// What a panel's figures are of. Without a range, that is the whole trace.
inline QString scopeText(std::optional<TimeRange> selection, TimeUnit unit)
{
    return selection ? "Selection, " + rangeText(*selection, unit) : "Whole trace";
}

/// One line of the parts that are not empty, for the foot of a panel.
inline QString joinedWithDots(QStringList parts)
{
    parts.removeAll("");
    return parts.join("  ·  ");
}

} // namespace tickscope
