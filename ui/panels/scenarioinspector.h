#pragma once

#include "export/diagram.h"
#include "panels/lazypanel.h"

#include <QString>
#include <QWidget>

#include <cstdint>
#include <optional>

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
        /// The baseline's counterpart, if it has the same shape.
        ScenarioSetPointer earlier;
    };

    static Result inspect(const Request& request, const Progress& progress);
    void refresh() override;
    void present(Result result);
    void followCall();
    void showNode();
    void chooseNode(std::uint32_t node);
    void goToSlowest();

    TableView* m_tree;
    DiagramView* m_diagram;
    HistogramPane* m_histogram;
    QSpinBox* m_other;
    QWidget* m_slowest;
    std::optional<Subject> m_subject;
    Result m_result;
    std::optional<CallPosition> m_charted;
    Job m_job;
};

} // namespace tickscope
