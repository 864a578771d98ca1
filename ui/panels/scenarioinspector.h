#pragma once

#include "analysis/calls/trees.h"
#include "panels/lazypanel.h"
#include "table/diagram.h"

#include <QString>
#include <QWidget>

#include <cstdint>
#include <optional>

class QPushButton;
class QSpinBox;

namespace tickscope {

class DiagramView;
class HistogramPane;
class TableView;

/// The chosen scenario: its call tree, its diagram and its durations.
class ScenarioInspector : public LazyPanel {
    Q_OBJECT

public:
    explicit ScenarioInspector(Session& session);

private:
    /// What the tree is of. A change of node alone leaves it as it is.
    struct Subject {
        std::size_t trace = 0;
        std::uint64_t shape = 0;
        std::optional<Location> run;

        bool operator==(const Subject&) const = default;
    };

    struct Request;
    struct Result {
        ScenarioSetPointer scenarioSet;
        std::uint32_t scenario = 0;
        TablePointer tree;
        QString caption;
        Diagram diagram;

        /// The baseline's scenarios, if one of them has the same shape.
        ScenarioSetPointer earlier;

        /// What it is of. That is the first scenario while the user has chosen none.
        Subject subject;

        /// Whether it is gone, so that its times are those of another trace or range.
        bool isOfBaseline = false;
    };

    /// Why the row of the selected node has to be found again.
    enum class Cause : std::uint8_t { NodeChanged, RowsShown };

    static Result inspect(const Request& request, const Progress& progress);
    static Result inspectGone(const ScenarioSetPointer& baseline, const Subject& subject);
    static Table makeTree(const Request& request, const ScenarioReference& scenario,
                          const ScenarioSetPointer& baseline);

    void createWidgets();
    QWidget* makeExportButtons();
    void recompute();
    void refresh() override;
    void present(Result result);
    void followCall();
    std::optional<CallChoice> shownCall() const;
    void showNode(Cause cause);
    void findRowOf(const CallChoice& call, Cause cause);
    void chartDurationsOf(const CallChoice& call);
    void chooseRow(std::uint32_t row);
    void activateRow(std::uint32_t row);
    void chooseNode(std::uint32_t node);
    void goToSlowest();

    TableView* m_tree;
    DiagramView* m_diagram;
    HistogramPane* m_histogram;
    QSpinBox* m_other;
    QPushButton* m_slowest;
    std::optional<Subject> m_subject;
    Result m_result;

    /// What the histogram is of.
    std::optional<CallPosition> m_charted;

    Job m_job;
    Job m_rowJob;
};

} // namespace tickscope
