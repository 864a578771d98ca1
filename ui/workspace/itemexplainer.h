#pragma once

#include "analysis/events/codeplace.h"
#include "analysis/explain/explanation.h"
#include "workspace/selectionmodel.h"

#include <QObject>
#include <QString>
#include <QTimer>

#include <optional>
#include <string>
#include <vector>

namespace tickscope {

/// All that the trace has to say about one item of the timeline.
struct ExplainedItem {
    Item item;
    Description description;
    Explanation explanation;

    /// The event that begins the item, if there is one, and that event's fields.
    std::optional<EventReference> event;
    std::vector<Fact> arguments;

    /// The event as the file has it, or else why the file could not be read.
    std::string source;
    CodePlace code;
};

/// Explains the selected item in the background, whichever views there are. It hands the item's event and its wake
/// chain to the selection, where the chain stays while the user steps along it.
class ItemExplainer : public QObject {
    Q_OBJECT

public:
    ItemExplainer(const Workspace& workspace, SelectionModel& selection);

    /// Unset if no item is selected, while the work is under way, and if it failed.
    const std::optional<ExplainedItem>& result() const { return m_result; }

    /// Empty unless the work on the selected item failed.
    const QString& failure() const { return m_failure; }

signals:
    /// There is a result or a failure.
    void finished();

private:
    void restart();
    void explainSelectedItem();
    void takeResult(ExplainedItem explained);
    void takeFailure(const QString& cause);

    const Workspace& m_workspace;
    SelectionModel& m_selection;
    std::optional<ExplainedItem> m_result;
    QString m_failure;

    /// One click changes several parts of the selection, which need only one job between them.
    QTimer m_startTimer;
    Job m_job;
};

} // namespace tickscope
