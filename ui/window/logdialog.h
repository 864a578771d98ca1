#pragma once

#include "catalog/logpreview.h"
#include "common/job.h"
#include "formats/ownlog/suggestion.h"
#include "panels/tablemodel.h"
#include "workspace/opener.h"

#include <QDialog>

class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;
class QTableView;
class QTableWidget;

namespace tickscope {

/// "Describe this log": its first lines, a choice for each column, the clock, and what the reader makes of all that.
class LogDialog : public QDialog {
    Q_OBJECT

public:
    using Described = Opener::Described;

    /// `described` gets `options` with the user's description in them, unless the user cancels.
    LogDialog(std::string path, Options options, Described described, QWidget* parent);

private:
    QLayout* makeFields();
    QLayout* makeFlagsLine();
    void showLines(ownlog::Suggestion suggestion);
    void fillLines();
    void takeGivenColumns();
    void givePart(ownlog::Part part, std::optional<std::size_t> column);
    void choosePart(std::size_t column);
    /// Throws UsageError.
    Options chosenOptions() const;
    void preview();
    void showPreview(const ownlog::Preview& preview);
    void showFailure(const QString& cause);

    std::string m_path;
    Options m_given;
    ownlog::Suggestion m_suggestion;

    QTableWidget* m_lines;
    std::vector<QComboBox*> m_parts;
    QLineEdit* m_pattern;
    QLineEdit* m_callWords;
    QComboBox* m_unit;
    QLineEdit* m_rate;
    QLineEdit* m_bits;
    QLineEdit* m_symbols;
    TableModel m_events;
    QTableView* m_preview;
    QLabel* m_verdict;
    QLineEdit* m_flags;
    QPushButton* m_open = nullptr;

    Job m_linesJob;
    Job m_previewJob;
};

} // namespace tickscope
