#pragma once

#include "base/options.h"

#include <QAbstractSpinBox>

#include <optional>

namespace tickscope {

/// A field for a threshold. It takes any unit of time, acts while it is typed in, and steps through 1, 2, 5, 10, as
/// thresholds span orders of magnitude. Unlike Qt's spin boxes, it never drops a typed character.
class DurationBox : public QAbstractSpinBox {
    Q_OBJECT

public:
    explicit DurationBox(const OptionSpec& option, QWidget* parent = nullptr);

    /// Unset is "off". It sends no signal.
    void setDuration(std::optional<Nanos> duration);
    void stepBy(int steps) override;

signals:
    /// `value` is as the option takes it: microseconds, or empty for none.
    void chosen(const QString& value);
    void refused(const QString& message);

protected:
    StepEnabled stepEnabled() const override { return StepUpEnabled | StepDownEnabled; }

private:
    /// Throws UsageError.
    std::optional<Nanos> typed() const;
    void choose(std::optional<Nanos> duration);
    void previewTyped();
    void finishTyping();
    void showDuration();

    const OptionSpec& m_option;
    std::optional<Nanos> m_duration;

    /// What to go back to if the text, whose start was a good value, ends as a bad one.
    std::optional<Nanos> m_beforeTyping;
    bool m_isTyping = false;
};

} // namespace tickscope
