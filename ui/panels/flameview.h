#pragma once

#include "common/labelcache.h"
#include "export/flamepicture.h"

#include <QAbstractScrollArea>

namespace tickscope {

/// Draws a flame graph, with the outermost calls at the top as on the timeline, and lets the user walk and zoom it.
class FlameGraphView : public QAbstractScrollArea {
    Q_OBJECT

public:
    explicit FlameGraphView(QWidget* parent = nullptr);

    const FlameLook& look() const { return m_look; }
    /// The focus and the current frame stay on their paths. `remark` stands in the place of a tree that is null or
    /// empty.
    void setLook(FlameLook look, const QString& remark);
    void setMatches(std::shared_ptr<const FlameMatches> matches);
    void setBasis(ChangeBasis basis);

    /// The frame that the keys act on.
    std::uint32_t current() const { return m_current; }
    /// The one under the pointer, and else the current one.
    std::uint32_t pointedAt() const { return m_hovered.value_or(m_current); }
    /// Makes it the current frame, and zooms or scrolls as far as it takes to see it.
    void reveal(std::uint32_t node);
    void zoomTo(std::uint32_t node);
    /// In the viewport. It is empty if the frame is out of sight.
    QRect boxOf(std::uint32_t node) const;

signals:
    void pointedAtChanged();
    void instancesWanted(std::uint32_t node);
    void menuWanted(QPoint position);

protected:
    bool event(QEvent* event) override;
    bool viewportEvent(QEvent* event) override;
    void changeEvent(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void scrollContentsBy(int dx, int dy) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    bool hasFrames() const { return m_look.tree && !m_look.tree->empty(); }
    int levelHeight() const { return fontMetrics().height() + 3; }
    QRect rectOf(const FlameBox& box) const;
    std::optional<std::uint32_t> nodeAt(QPoint point) const;
    std::uint32_t neighbour(int key) const;
    void setHovered(std::optional<std::uint32_t> node);
    void fitScrollBar();
    void layOut();
    void paintLabel(QPainter& painter, const FlameBox& box, Rgb fill);

    FlameLook m_look;
    QString m_remark;
    std::vector<FlameBox> m_boxes;
    std::uint32_t m_current = MergedTree::root;
    std::optional<std::uint32_t> m_hovered;
    LabelCache m_labels;
};

} // namespace tickscope
