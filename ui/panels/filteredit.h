#pragma once

#include "analysis/events/filter.h"

#include <QLineEdit>
#include <QStringList>

#include <functional>
#include <optional>

class QCompleter;
class QStringListModel;

namespace tickscope {

/// A field for an event filter, which completes the names of fields and underlines a fault.
class FilterEdit : public QLineEdit {
    Q_OBJECT

public:
    /// `fieldNames` is asked as the user types.
    explicit FilterEdit(std::function<QStringList()> fieldNames, QWidget* parent = nullptr);

    /// The place is in bytes of the text's UTF-8. The mark goes at the next edit.
    void markFault(std::optional<TextPlace> place);

    /// The text that is underlined. Unset if nothing is.
    std::optional<QString> markedText() const;

    /// Marks a fault of syntax, and returns its cause. Empty if there is none.
    QString checkSyntax();

    /// Whether it is offering names, and so the text is known to be unfinished.
    bool isCompleting() const;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    /// Where the name that ends at the cursor begins. Unset if a value is being typed.
    std::optional<int> startOfName() const;
    void offerNames();
    void complete(const QString& name);

    std::function<QStringList()> m_fieldNames;
    QStringListModel* m_names;
    QCompleter* m_completer;

    /// From one character up to another.
    std::optional<std::pair<int, int>> m_fault;
};

} // namespace tickscope
