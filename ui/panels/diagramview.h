#pragma once

#include "analysis/calls/scenarioset.h"
#include "panels/diagramsheet.h"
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

namespace tickscope {

/// Shows a scenario's DiagramSheet. It zooms with the wheel and pans by dragging.
class DiagramView : public QGraphicsView {
    Q_OBJECT

public:
    explicit DiagramView(Session& session, QWidget* parent = nullptr);

    /// With a null `scenarioSet`, there is no diagram, and `whyNone` stands in its place.
    void setDiagram(ScenarioSetPointer scenarioSet, std::uint32_t scenario, Diagram diagram, const QString& whyNone);
    void markNode(std::optional<std::uint32_t> node);
    void exportDiagram();

    /// Exports the diagrams of all the scenarios in its set, as the pages of one PDF.
    void exportAll();

    /// Null if there is no diagram.
    const DiagramSheet* sheet() const { return m_sheet ? &*m_sheet : nullptr; }

signals:
    void nodeChosen(std::uint32_t node);

protected:
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void drawBackground(QPainter* painter, const QRectF& area) override;

private:
    void fit();
    void zoom(double factor);
    void saveGraphviz(const QString& path);
    void savePicture(const QString& path);

    Session& m_session;
    QGraphicsScene m_scene;
    ScenarioSetPointer m_scenarioSet;
    std::uint32_t m_scenario = 0;
    std::optional<DiagramSheet> m_sheet;
    std::optional<std::uint32_t> m_markedNode;
    QString m_whyNone;
    bool m_needsFit = false;
};

} // namespace tickscope
