#pragma once

#include "analysis/calls/scenarioset.h"
#include "table/diagram.h"
#include "workspace/session.h"

#include <QGraphicsScene>
#include <QGraphicsView>
#include <QKeyEvent>
#include <QMouseEvent>
#include <QShowEvent>
#include <QString>
#include <QWheelEvent>
#include <QWidget>

#include <cstdint>
#include <optional>
#include <vector>

class QGraphicsRectItem;

namespace tickscope {

/// A scenario's call tree as boxes, growing to the right. It zooms with the wheel and pans by dragging.
class DiagramView : public QGraphicsView {
    Q_OBJECT

public:
    explicit DiagramView(Session& session, QWidget* parent = nullptr);

    /// With a null `scenarioSet`, there is no diagram.
    void setDiagram(ScenarioSetPointer scenarioSet, std::uint32_t scenario, Diagram diagram);
    void markNode(std::optional<std::uint32_t> node);
    void exportDiagram();

signals:
    void nodeChosen(std::uint32_t node);

protected:
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void showEvent(QShowEvent* event) override;

private:
    void addHeading();
    void addBox(const Diagram::Box& box);
    void placeBoxes();
    void addEdges();
    void fit();
    void zoom(double factor);
    void saveGraphviz(const QString& path);
    void savePicture(const QString& path);

    Session& m_session;
    QGraphicsScene m_scene;
    ScenarioSetPointer m_scenarioSet;
    std::uint32_t m_scenario = 0;
    Diagram m_diagram;
    std::vector<QGraphicsRectItem*> m_boxes;
    bool m_needsFit = false;
};

} // namespace tickscope
