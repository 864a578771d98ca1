#include "panels/flameview.h"

#include "common/strings.h"
#include "common/theme.h"

#include <QContextMenuEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include <cmath>

namespace tickscope {

namespace {

constexpr int textIndent = 3;
constexpr int narrowestLabelled = 28;

bool isOwnKey(const QKeyEvent& key)
{
    constexpr std::array keys{Qt::Key_Left,      Qt::Key_Right, Qt::Key_Up,     Qt::Key_Down, Qt::Key_Space,
                              Qt::Key_Backspace, Qt::Key_Home,  Qt::Key_Return, Qt::Key_Enter};
    return (key.modifiers() & ~Qt::KeypadModifier) == Qt::NoModifier && std::ranges::count(keys, key.key()) > 0;
}

std::uint32_t sameNodeIn(const MergedTreePointer& tree, const MergedTreePointer& earlier, std::uint32_t node)
{
    if (!tree || !earlier)
        return MergedTree::root;
    const std::vector<std::string_view> path = earlier->pathOf(node);
    return tree->nearest(std::vector<std::string>(path.begin(), path.end()));
}

} // namespace

FlameGraphView::FlameGraphView(QWidget* parent)
    : QAbstractScrollArea(parent)
{
    setAccessibleName("Flame graph");
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::StrongFocus);

    // A bar that came and went would change the width, and with that what there is to scroll.
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    viewport()->setMouseTracking(true);
    viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
    m_labels.setFont(font());
}

void FlameGraphView::setLook(FlameLook look, const QString& remark)
{
    look.focus = sameNodeIn(look.tree, m_look.tree, m_look.focus);
    look.basis = m_look.basis;
    m_current = sameNodeIn(look.tree, m_look.tree, m_current);
    m_hovered.reset();
    m_look = std::move(look);
    m_remark = remark;
    fitScrollBar();
    emit pointedAtChanged();
}

void FlameGraphView::setMatches(std::shared_ptr<const FlameMatches> matches)
{
    m_look.matches = std::move(matches);
    viewport()->update();
}

void FlameGraphView::setBasis(ChangeBasis basis)
{
    m_look.basis = basis;
    viewport()->update();
    emit pointedAtChanged();
}

void FlameGraphView::zoomTo(std::uint32_t node)
{
    m_look.focus = node;
    fitScrollBar();
    reveal(node);
}

void FlameGraphView::reveal(std::uint32_t node)
{
    if (!hasFrames())
        return;
    m_current = node;
    m_hovered.reset();

    // A frame that is outside the focus, or too narrow, comes into sight with its caller as the focus, or else itself.
    const MergedTree& tree = *m_look.tree;
    const auto level = tree.nodes[node].depth;
    const auto hasBox = [&] {
        const FlameView itsLevel{m_look.focus, double(viewport()->width()), level, 1};
        return std::ranges::count(layOutFlame(tree, itsLevel), node, &FlameBox::node) > 0;
    };
    if (!hasBox())
        m_look.focus = tree.nodes[node].parent;
    if (!hasBox())
        m_look.focus = node;
    fitScrollBar();

    QScrollBar& bar = *verticalScrollBar();
    // One level of its callees stays in sight beneath it.
    const int mostLevelsAbove = std::max(0, bar.pageStep() - 2);
    bar.setValue(std::clamp(bar.value(), int(level) - mostLevelsAbove, int(level)));
    emit pointedAtChanged();
}

void FlameGraphView::fitScrollBar()
{
    const int inSight = std::max(1, viewport()->height() / levelHeight());
    const int levels = hasFrames() ? int(countFlameLevels(*m_look.tree, m_look.focus, viewport()->width())) : 0;
    verticalScrollBar()->setPageStep(inSight);
    verticalScrollBar()->setRange(0, std::max(0, levels - inSight));
    layOut();
}

void FlameGraphView::layOut()
{
    const FlameView view{m_look.focus, double(viewport()->width()), std::uint32_t(verticalScrollBar()->value()),
                         std::uint32_t(verticalScrollBar()->pageStep() + 1)};
    m_boxes = hasFrames() ? layOutFlame(*m_look.tree, view) : std::vector<FlameBox>();
    viewport()->update();
}

QRect FlameGraphView::rectOf(const FlameBox& box) const
{
    const int level = int(m_look.tree->nodes[box.node].depth) - verticalScrollBar()->value();
    const int left = int(std::lround(box.left));
    const int width = int(std::lround(box.right)) - left;

    // A pixel of the background parts a frame from the next, which may have the same colour.
    return {left, level * levelHeight(), std::max(1, width - 1), levelHeight() - 1};
}

QRect FlameGraphView::boxOf(std::uint32_t node) const
{
    const auto found = std::ranges::find(m_boxes, node, &FlameBox::node);
    return found == m_boxes.end() ? QRect() : rectOf(*found);
}

std::optional<std::uint32_t> FlameGraphView::nodeAt(QPoint point) const
{
    const auto found = std::ranges::find_if(
        m_boxes, [&](const FlameBox& box) { return rectOf(box).adjusted(0, 0, 1, 1).contains(point); });
    return found == m_boxes.end() ? std::nullopt : std::optional(found->node);
}

void FlameGraphView::paintEvent(QPaintEvent*)
{
    const Theme theme(palette());
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), theme.background);
    if (!hasFrames()) {
        painter.setPen(theme.faintText);
        painter.drawText(viewport()->rect(), Qt::AlignCenter | Qt::TextWordWrap, m_remark);
        return;
    }

    const Palette colours = theme.colours();
    for (const FlameBox& box : m_boxes) {
        const Rgb fill = m_look.fillOf(box.node, colours);
        painter.fillRect(rectOf(box), QColor(fill));
        if (box.right - box.left >= narrowestLabelled)
            paintLabel(painter, box, fill);
    }

    if (m_hovered) {
        painter.setPen(theme.text);
        painter.drawRect(boxOf(*m_hovered).adjusted(0, 0, -1, -1));
    }
    if (const QRect box = boxOf(m_current); !box.isEmpty() && (hasFocus() || m_current != MergedTree::root)) {
        painter.setPen(QPen(theme.text, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
        painter.drawRect(box.adjusted(1, 1, -1, -1));
    }
}

void FlameGraphView::paintLabel(QPainter& painter, const FlameBox& box, Rgb fill)
{
    using Style = LabelCache::Style;
    const std::string& name = m_look.tree->nameOf(box.node);
    const Style style = m_look.isMatch(box.node) ? Style::Bold : Style::Plain;
    const QRgb ink = QColor(inkOn(fill)).rgb();
    QRect room = rectOf(box).adjusted(textIndent, 0, -textIndent, 0);
    m_labels.draw(painter, {name, room, ink, style}, false);

    constexpr int gap = 8;
    room.setLeft(room.left() + m_labels.widthOf(name, style) + gap);
    if (room.width() >= narrowestLabelled)
        m_labels.draw(painter, {m_look.figureOf(box.node), room, ink, Style::Small, Qt::AlignLeft, false}, false);
}

void FlameGraphView::resizeEvent(QResizeEvent*)
{
    fitScrollBar();
}

void FlameGraphView::scrollContentsBy(int, int)
{
    setHovered(std::nullopt);
    layOut();
}

void FlameGraphView::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::FontChange) {
        m_labels.setFont(font());
        fitScrollBar();
    }
    QAbstractScrollArea::changeEvent(event);
}

void FlameGraphView::setHovered(std::optional<std::uint32_t> node)
{
    if (std::exchange(m_hovered, node) == node)
        return;
    viewport()->update();
    emit pointedAtChanged();
}

void FlameGraphView::mouseMoveEvent(QMouseEvent* event)
{
    setHovered(nodeAt(event->pos()));
}

void FlameGraphView::mousePressEvent(QMouseEvent* event)
{
    const auto node = event->button() == Qt::LeftButton ? nodeAt(event->pos()) : std::nullopt;
    if (node)
        zoomTo(*node);
}

/// The first click has made the frame the current one, and may have moved it.
void FlameGraphView::mouseDoubleClickEvent(QMouseEvent* event)
{
    if (hasFrames() && event->button() == Qt::LeftButton && nodeAt(event->pos()))
        emit instancesWanted(m_current);
}

void FlameGraphView::contextMenuEvent(QContextMenuEvent* event)
{
    if (!hasFrames())
        return;
    if (const auto node = event->reason() == QContextMenuEvent::Mouse ? nodeAt(event->pos()) : std::nullopt)
        reveal(*node);
    emit menuWanted(event->globalPos());
}

bool FlameGraphView::event(QEvent* event)
{
    // Some of these keys are the timeline's too.
    const auto* key = event->type() == QEvent::ShortcutOverride ? dynamic_cast<QKeyEvent*>(event) : nullptr;
    if (key && isOwnKey(*key)) {
        event->accept();
        return true;
    }
    return QAbstractScrollArea::event(event);
}

bool FlameGraphView::viewportEvent(QEvent* event)
{
    if (event->type() == QEvent::Leave)
        setHovered(std::nullopt);
    const auto* help = event->type() == QEvent::ToolTip ? dynamic_cast<QHelpEvent*>(event) : nullptr;
    if (!help)
        return QAbstractScrollArea::viewportEvent(event);
    const auto node = nodeAt(help->pos());
    QToolTip::showText(help->globalPos(), node ? plainTip(toDisplayText(m_look.describe(*node))) : "", viewport());
    return true;
}

/// The frame that an arrow key leads to, which is the current one where there is none.
std::uint32_t FlameGraphView::neighbour(int key) const
{
    const MergedTree& tree = *m_look.tree;
    const MergedTree::Node& node = tree.nodes[m_current];
    if (key == Qt::Key_Up)
        return node.parent;
    if (key == Qt::Key_Down)
        return m_current + 1 < node.end ? m_current + 1 : m_current;
    if (key == Qt::Key_Right)
        return node.end < tree.nodes[node.parent].end ? node.end : m_current;

    std::uint32_t previous = m_current;
    tree.forEachChild(node.parent, [&](std::uint32_t sibling) {
        if (tree.nodes[sibling].end == m_current)
            previous = sibling;
    });
    return previous;
}

void FlameGraphView::keyPressEvent(QKeyEvent* event)
{
    const int key = event->key();
    if (!hasFrames() || !isOwnKey(*event))
        QAbstractScrollArea::keyPressEvent(event);
    else if (key == Qt::Key_Return || key == Qt::Key_Enter)
        emit instancesWanted(m_current);
    else if (key == Qt::Key_Space)
        zoomTo(m_current);
    else if (key == Qt::Key_Backspace)
        zoomTo(m_look.tree->nodes[m_look.focus].parent);
    else if (key == Qt::Key_Home)
        zoomTo(MergedTree::root);
    else
        reveal(neighbour(key));
}

} // namespace tickscope
