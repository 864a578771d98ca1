#include "panels/durationbox.h"

#include "base/errors.h"
#include "common/strings.h"

#include <QLineEdit>
#include <QRegularExpression>

#include <algorithm>

namespace tickscope {

namespace {

constexpr Nanos smallestStep = 1000;
constexpr Nanos largestStep = 100 * nanosPerSecond;

Nanos stepAbove(Nanos duration)
{
    for (Nanos decade = smallestStep; decade < largestStep; decade *= 10) {
        for (const Nanos step : {decade, 2 * decade, 5 * decade}) {
            if (step > duration)
                return step;
        }
    }
    return largestStep;
}

Nanos stepBelow(Nanos duration)
{
    Nanos below = 0;
    while (stepAbove(below) < std::min(duration, largestStep))
        below = stepAbove(below);
    return below;
}

QString microseconds(Nanos duration)
{
    static const QRegularExpression trailingZeros(R"(\.?0+$)");
    constexpr int decimals = 3;
    return toDisplayText(formatScaled(duration, decimals)).remove(trailingZeros);
}

} // namespace

DurationBox::DurationBox(const OptionSpec& option, QWidget* parent)
    : QAbstractSpinBox(parent)
    , m_option(option)
{
    connect(lineEdit(), &QLineEdit::textEdited, this, &DurationBox::previewTyped);
    connect(this, &QAbstractSpinBox::editingFinished, this, &DurationBox::finishTyping);
    showDuration();
}

void DurationBox::setDuration(std::optional<Nanos> duration)
{
    // The echo of a preview must not rewrite what the user is typing.
    if (duration == m_duration)
        return;
    m_duration = duration;
    m_isTyping = false;
    showDuration();
}

void DurationBox::stepBy(int steps)
{
    finishTyping();
    Nanos duration = m_duration.value_or(0);
    for (; steps > 0; --steps)
        duration = stepAbove(duration);
    for (; steps < 0; ++steps)
        duration = stepBelow(duration);
    choose(duration);
    showDuration();
}

std::optional<Nanos> DurationBox::typed() const
{
    const QString value = lineEdit()->text().trimmed();
    const bool isOff = m_option.defaultValue.empty() && value.compare("off", Qt::CaseInsensitive) == 0;
    Options options;
    options.set(m_option, isOff ? "" : value.toStdString());
    return options.duration(m_option);
}

void DurationBox::choose(std::optional<Nanos> duration)
{
    const bool isOff = m_option.defaultValue.empty() && duration == 0;
    m_duration = isOff ? std::nullopt : duration;
    emit chosen(m_duration ? microseconds(*m_duration) : QString());
}

void DurationBox::previewTyped()
{
    if (!m_isTyping)
        m_beforeTyping = m_duration;
    m_isTyping = true;

    try {
        choose(typed());
    } catch (const UsageError&) {
        // "2 m" is on its way to "2 ms". Until then, "2" is not what the user means.
        choose(m_beforeTyping);
    }
}

void DurationBox::finishTyping()
{
    if (!m_isTyping)
        return;
    m_isTyping = false;

    try {
        choose(typed());
    } catch (const UsageError& error) {
        emit refused(toDisplayText(error.what()));
    }
    showDuration();
}

void DurationBox::showDuration()
{
    lineEdit()->setText(m_duration ? microseconds(*m_duration) + " µs" : "off");
}

} // namespace tickscope
