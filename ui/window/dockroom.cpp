#include "window/dockroom.h"

#include <QDockWidget>
#include <QLayout>
#include <QMainWindow>

#include <algorithm>
#include <utility>

namespace tickscope {

namespace {

/// The side's share of the window's width, at first and once it has something to explain.
constexpr int sideWidthPercent = 24;
constexpr int explainingWidthPercent = 42;
constexpr int leastSideWidth = 300;
constexpr int mostSideWidth = 720;

/// The docks' share of the window's height.
constexpr int heightPercent = 38;
constexpr int leastHeight = 270;

/// However few the rows are, the panels take no more than this.
constexpr int mostHeightPercent = 68;

} // namespace

int DockRoom::sideWidthAt(int percent) const
{
    return std::clamp(m_window.width() * percent / 100, leastSideWidth, mostSideWidth);
}

void DockRoom::useUsualSizes(QDockWidget& tabs)
{
    const int sideWidth = sideWidthAt(sideWidthPercent);
    m_window.resizeDocks({&tabs, &m_side}, {m_window.width() - sideWidth, sideWidth}, Qt::Horizontal);
    useUsualHeight();
}

void DockRoom::useUsualHeight()
{
    m_window.resizeDocks({&m_side}, {std::max(leastHeight, m_window.height() * heightPercent / 100)}, Qt::Vertical);
    m_spareHeight.reset();
}

void DockRoom::shareHeight(int needed)
{
    if (m_side.isHidden() || m_side.isFloating() || m_window.dockWidgetArea(&m_side) != Qt::BottomDockWidgetArea)
        return;

    m_window.layout()->activate();
    const int height = m_side.height();
    if (!hasSpareHeight())
        m_ownHeight = height;

    const int spare = m_window.centralWidget()->height() - needed;
    const int wanted = std::max(m_ownHeight, std::min(height + spare, m_window.height() * mostHeightPercent / 100));
    m_window.resizeDocks({&m_side}, {wanted}, Qt::Vertical);
    m_window.layout()->activate();
    m_spareHeight = wanted > m_ownHeight ? std::optional(m_side.height()) : std::nullopt;
}

bool DockRoom::hasSpareHeight() const
{
    return m_spareHeight == m_side.height();
}

void DockRoom::widenSide(QDockWidget* front)
{
    if (m_widening)
        return;

    const int width = m_side.width();
    resizeSide(front, std::max(width, sideWidthAt(explainingWidthPercent)));
    m_widening = {width, m_side.width()};
}

void DockRoom::narrowSide(QDockWidget* front)
{
    const auto widening = std::exchange(m_widening, std::nullopt);
    if (widening && widening->to == m_side.width())
        resizeSide(front, widening->from);
}

/// Does nothing where the user has moved the docks apart.
void DockRoom::resizeSide(QDockWidget* front, int width)
{
    if (!front || front->isFloating() || m_side.isFloating()
        || front->geometry().bottom() != m_side.geometry().bottom())
        return;

    m_window.resizeDocks({front, &m_side}, {front->width() + m_side.width() - width, width}, Qt::Horizontal);
    m_window.layout()->activate();
}

} // namespace tickscope
