#include "common/labelcache.h"

#include "common/strings.h"

#include <QColor>
#include <QFontInfo>
#include <QFontMetrics>
#include <QPainter>
#include <QSize>

#include <algorithm>
#include <array>
#include <utility>

namespace tickscope {

namespace {

constexpr std::size_t mostEntries = 6000;
constexpr std::size_t longestText = 200;

/// The fewest characters, the ellipsis included, that still read as a name when its middle or its end is left out.
constexpr qsizetype shortestWithoutMiddle = 9;
constexpr qsizetype shortestWithoutEnd = 5;

} // namespace

void LabelCache::setFont(const QFont& font)
{
    m_font = font;
    m_widths.clear();
    m_pictures.clear();
}

QFont LabelCache::font(Style style) const
{
    QFont font = m_font;
    font.setBold(style == Style::Bold);
    if (style == Style::Small)
        font.setPixelSize(std::max(9, QFontInfo(m_font).pixelSize() * 5 / 6));
    return font;
}

int LabelCache::widthOf(const std::string& text, Style style)
{
    if (m_widths.size() > mostEntries)
        m_widths.clear();
    const auto [entry, isNew] = m_widths.try_emplace(char(style) + text.substr(0, longestText));
    if (isNew)
        entry->second = QFontMetrics(font(style)).horizontalAdvance(toDisplayText(text.substr(0, longestText))) + 1;
    return entry->second;
}

QString LabelCache::fitted(const Label& label, int width) const
{
    const QString whole = toDisplayText(label.text.substr(0, longestText));
    const QFontMetrics metrics(font(label.style));
    // What tells a name from its neighbours is often at its end: a pid, a number, "peak".
    if (QString text = metrics.elidedText(whole, Qt::ElideMiddle, width);
        text == whole || text.size() >= shortestWithoutMiddle)
        return text;
    // Two stumps would read as nothing, so the start is kept. Where only a number tells spans apart, as in "state 3",
    // the start says nothing either.
    const QString lastWord = whole.section(' ', -1);
    if (!lastWord.isEmpty() && std::ranges::all_of(lastWord, [](QChar c) { return c.isDigit(); }))
        return {};
    const QString start = metrics.elidedText(whole, Qt::ElideRight, width);
    return start.size() < shortestWithoutEnd ? QString() : start;
}

void LabelCache::draw(QPainter& painter, const Label& label, bool asText)
{
    // Steps of width keep the pictures few while a span grows under the zoom.
    constexpr int widthStep = 10;
    const int wholeWidth = widthOf(label.text, label.style);
    const int width = wholeWidth <= label.box.width() ? wholeWidth : label.box.width() / widthStep * widthStep;
    if (width <= 0 || (width < wholeWidth && !label.mayBeElided))
        return;
    const int left = label.alignment == Qt::AlignRight ? label.box.right() + 1 - width : label.box.left();
    if (label.backdrop)
        painter.fillRect(QRect(left, label.box.top(), width, label.box.height()).adjusted(-2, 2, 1, -2),
                         QColor(*label.backdrop));

    const auto write = [&](QPainter& target, const QRect& box) {
        target.setFont(font(label.style));
        target.setPen(QColor(label.colour));
        target.drawText(box, Qt::AlignVCenter | Qt::TextSingleLine | Qt::TextDontClip, fitted(label, width));
    };

    if (asText) {
        write(painter, {left, label.box.top(), width, label.box.height()});
        return;
    }

    const qreal ratio = painter.device()->devicePixelRatioF();
    if (m_pictures.size() > mostEntries || ratio != m_pixelRatio)
        m_pictures.clear();
    m_pixelRatio = ratio;

    const std::array<std::uint32_t, 4> look{label.colour, std::uint32_t(width), std::uint32_t(label.box.height()),
                                            std::uint32_t(label.style)};
    std::string key(reinterpret_cast<const char*>(look.data()), sizeof look);
    key.append(label.text, 0, longestText);

    QImage& picture = m_pictures[std::move(key)];
    if (picture.isNull()) {
        picture = QImage(QSize(width, label.box.height()) * ratio, QImage::Format_ARGB32_Premultiplied);
        picture.setDevicePixelRatio(ratio);
        picture.fill(Qt::transparent);
        QPainter own(&picture);
        write(own, {0, 0, width, label.box.height()});
    }

    painter.drawImage(left, label.box.top(), picture);
}

} // namespace tickscope
