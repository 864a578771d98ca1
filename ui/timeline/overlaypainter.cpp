#include "timeline/overlaypainter.h"

#include "common/strings.h"

#include <QColor>
#include <QLineF>
#include <QPainter>
#include <QPen>
#include <QRect>
#include <QRectF>
#include <QString>

#include <algorithm>
#include <cmath>

namespace tickscope {

namespace {

class Overlay {
public:
    Overlay(QPainter& painter, const Scene& scene, const Theme& theme)
        : m_painter(painter)
        , m_scene(scene)
        , m_theme(theme)
        , m_tagHeight(painter.fontMetrics().height() + 1)
    {
    }

    void paintBookmark(const Bookmark& bookmark)
    {
        const double left = m_scene.xOf(bookmark.range.begin);
        const double right = m_scene.xOf(bookmark.range.end);
        if (right < m_scene.labelWidth || left > m_scene.size.width())
            return;
        m_painter.setPen(QPen(m_theme.mark, 1, Qt::DashLine));
        rule(left);
        rule(right);
        m_painter.fillRect(QRectF(left, 0, right - left, 3), m_theme.mark);
        const QString note = m_painter.fontMetrics().elidedText(bookmark.note.simplified(), Qt::ElideRight, 200);
        tag("⚑ " + note, std::max<double>(left, m_scene.labelWidth), 0, m_theme.mark);
    }

    /// It is only bracketed, as a veil would read as a second selection.
    void paintBaseline(TimeRange range)
    {
        const double left = m_scene.xOf(range.begin);
        const double right = m_scene.xOf(range.end);
        if (right < m_scene.labelWidth || left > m_scene.size.width())
            return;

        m_painter.fillRect(QRectF(left, 0, right - left, m_tagHeight), m_theme.baseline);
        m_painter.setPen(QPen(m_theme.baseline, 1, Qt::DashLine));
        rule(left);
        rule(right);
        const QString length = toDisplayText(formatDuration(range.length(), m_scene.session.workspace.unit()));
        tag("baseline, " + length, middleInView(left, right), 0.5, m_theme.baseline);
    }

    void paintRange(TimeRange range)
    {
        const double left = m_scene.xOf(range.begin);
        const double right = m_scene.xOf(range.end);
        if (right < m_scene.labelWidth || left > m_scene.size.width())
            return;
        QColor veil = m_theme.accent;
        veil.setAlpha(26);
        m_painter.fillRect(QRectF(left, 0, right - left, m_scene.size.height()), veil);
        m_painter.fillRect(QRectF(left, 0, right - left, m_tagHeight), m_theme.accent);
        m_painter.setPen(m_theme.accent);
        rule(left);
        rule(right);
        const QString length = toDisplayText(formatDuration(range.length(), m_scene.session.workspace.unit()));
        tag(length, middleInView(left, right), 0.5, m_theme.accent);
    }

    void paintItem(const Item& item)
    {
        const auto box = m_scene.boxOf(item);
        const auto row = item.row();
        if (!box || !row) {
            paintMoment(m_scene.session.workspace.rangeOf(item).begin);
            return;
        }

        m_painter.save();
        m_painter.setClipRect(m_scene.areaOf(*row) & m_scene.plotArea());
        m_painter.setBrush(Qt::NoBrush);
        m_painter.setPen(QPen(m_theme.text, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
        // The outline would hide a narrow item, so it stands off from one.
        const int standOff = box->width() < 4 ? 3 : 0;
        m_painter.drawRect(box->adjusted(-standOff, 0, standOff, 0));
        m_painter.restore();
    }

    void paintMoment(Nanos time)
    {
        m_painter.setPen(QPen(m_theme.text, 1, Qt::DashLine));
        rule(m_scene.xOf(time));
    }

    /// Lines across the rows would hide them where the matches are many, so those get only a notch.
    void paintMatches(const EventMatches& matches)
    {
        constexpr std::size_t mostLines = 100;
        constexpr int notchHeight = 7;
        const Session& session = m_scene.session;
        const auto columns =
            matches.columnsIn(session.workspace.traces(), session.viewport.range(), m_scene.plotArea().width());
        const QColor colour = m_theme.colourOf(SpanStyle::Boosted);
        QColor faint = colour;
        faint.setAlpha(110);
        for (const int column : columns) {
            const int x = m_scene.labelWidth + column;
            if (columns.size() <= mostLines)
                m_painter.fillRect(x, 0, 1, m_scene.size.height(), faint);
            m_painter.fillRect(x, m_tagHeight - notchHeight, 2, notchHeight, colour);
        }
    }

    void paintCursor(Nanos time)
    {
        QColor colour = m_theme.text;
        colour.setAlpha(110);
        m_painter.setPen(colour);
        rule(m_scene.xOf(time));
    }

private:
    double middleInView(double left, double right) const
    {
        return (std::max<double>(left, m_scene.labelWidth) + std::min<double>(right, m_scene.size.width())) / 2;
    }

    void rule(double x) { m_painter.drawLine(QLineF(std::floor(x), 0, std::floor(x), m_scene.size.height())); }

    /// `anchor` is the part of its width that lies left of x.
    void tag(const QString& text, double x, double anchor, const QColor& colour)
    {
        const double width = m_painter.fontMetrics().horizontalAdvance(text) + 10;
        const double left =
            std::max<double>(m_scene.labelWidth, std::min(x - anchor * width, m_scene.size.width() - width));
        const QRectF box(std::floor(left), 0, width, m_tagHeight);
        m_painter.fillRect(box, colour);
        m_painter.setPen(Theme::textOn(colour));
        m_painter.drawText(box, Qt::AlignCenter, text);
    }

    QPainter& m_painter;
    const Scene& m_scene;
    const Theme& m_theme;
    int m_tagHeight;
};

} // namespace

void paintOverlay(QPainter& painter, const Scene& scene, const Theme& theme, CursorLine cursor)
{
    const SelectionModel& selection = scene.session.selection;
    painter.save();

    painter.setClipRect(QRect(scene.labelWidth, 0, scene.plotArea().width(), scene.size.height()));
    Overlay overlay(painter, scene, theme);
    if (const auto& range = selection.range())
        overlay.paintRange(*range);
    if (const auto& matches = scene.session.filter.matches())
        overlay.paintMatches(*matches);
    if (const auto baseline = scene.session.workspace.baselineOnTimeline())
        overlay.paintBaseline(*baseline);
    for (const Bookmark& bookmark : scene.session.workspace.bookmarks())
        overlay.paintBookmark(bookmark);
    if (const auto& item = selection.item())
        overlay.paintItem(*item);
    else if (const auto& event = selection.currentEvent())
        overlay.paintMoment(event->time);
    if (const auto& time = selection.hover(); time && cursor == CursorLine::Shown)
        overlay.paintCursor(*time);
    painter.restore();
}

} // namespace tickscope
