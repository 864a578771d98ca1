#include "common/theme.h"

#include "base/hash.h"

#include <QApplication>
#include <QByteArray>
#include <QFile>
#include <QIODevice>
#include <QIconEngine>
#include <QPainter>
#include <QPixmap>
#include <QProxyStyle>
#include <QRect>
#include <QRgb>
#include <QSize>
#include <QStyle>
#include <QStyleOption>
#include <QSvgRenderer>
#include <QToolTip>
#include <QWidget>

#include <cmath>
#include <cstdint>

namespace tickscope {

namespace {

QColor mix(const QColor& from, const QColor& to, double amount)
{
    const auto channel = [&](int a, int b) { return a + int(std::lround((b - a) * amount)); };
    return {channel(from.red(), to.red()), channel(from.green(), to.green()), channel(from.blue(), to.blue())};
}

QPalette paletteFor(bool isDark)
{
    const QColor window = isDark ? QColor(0x2d3036) : QColor(0xf0f1f3);
    const QColor base = isDark ? QColor(0x1d1f23) : QColor(Qt::white);
    const QColor text = isDark ? QColor(0xe2e5ea) : QColor(0x1d232b);
    QPalette palette(isDark ? QColor(0x3a3e46) : window, window);
    palette.setColor(QPalette::Base, base);
    palette.setColor(QPalette::AlternateBase, mix(base, text, 0.035));
    palette.setColor(QPalette::ToolTipBase, base);
    palette.setColor(QPalette::Highlight, QColor(0x3574c9));
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, isDark ? QColor(0x7db3ff) : QColor(0x1b5fbd));
    palette.setColor(QPalette::PlaceholderText, mix(base, text, 0.55));
    for (const auto role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, text);
        palette.setColor(QPalette::Disabled, role, mix(window, text, 0.42));
    }

    return palette;
}

/// Fusion outlines a box in a darker shade of the window, which a dark window hides.
class OutlinedStyle : public QProxyStyle {
public:
    OutlinedStyle()
        : QProxyStyle("fusion")
    {
    }

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override
    {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        if (const Theme theme(option->palette); element == PE_IndicatorCheckBox && theme.isDark) {
            painter->save();
            painter->setPen(option->state.testFlag(State_HasFocus) ? theme.accent : theme.faintText);
            painter->setBrush(Qt::NoBrush);
            painter->drawRect(option->rect.adjusted(0, 0, -1, -1));
            painter->restore();
        }
    }
};

/// Draws at the size and in the palette of the moment.
class IconEngine : public QIconEngine {
public:
    explicit IconEngine(QByteArray source)
        : m_source(std::move(source))
    {
    }

    QIconEngine* clone() const override { return new IconEngine(m_source); }
    void paint(QPainter* painter, const QRect& area, QIcon::Mode mode, QIcon::State) override
    {
        const QColor colour = QApplication::palette().color(
            mode == QIcon::Disabled ? QPalette::Disabled : QPalette::Active, QPalette::WindowText);
        QSvgRenderer(QByteArray(m_source).replace("currentColor", colour.name().toLatin1())).render(painter, area);
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override
    {
        QPixmap pixmap(size);
        pixmap.fill(Qt::transparent);
        QPainter painter(&pixmap);
        paint(&painter, pixmap.rect(), mode, state);
        return pixmap;
    }

private:
    QByteArray m_source;
};

} // namespace

void applyTheme(const QString& name)
{
    static const QPalette desktopPalette = QApplication::palette();
    static const QString desktopStyle = QApplication::style()->name();
    // A desktop's own style may ignore the palette.
    const bool isOurs = name == "light" || name == "dark";
    const bool hasOurStyle = dynamic_cast<OutlinedStyle*>(QApplication::style()) != nullptr;
    if (isOurs && !hasOurStyle)
        QApplication::setStyle(new OutlinedStyle);
    else if (!isOurs && hasOurStyle)
        QApplication::setStyle(desktopStyle);
    QApplication::setPalette(isOurs ? paletteFor(name == "dark") : desktopPalette);
    QToolTip::setPalette(QApplication::palette());
}

Theme::Theme(const QPalette& palette)
    : isDark(palette.color(QPalette::Active, QPalette::Base).lightness() < 128)
    , background(palette.color(QPalette::Active, QPalette::Base))
    , text(palette.color(QPalette::Active, QPalette::Text))
    , faintText(mix(background, text, 0.64))
    , line(mix(background, text, 0.11))
    , accent(isDark ? 0x62a5ff : 0x1f6fe0)
    , highlight(isDark ? 0xff4545 : 0xe01616)
    , mark(isDark ? 0xf2c12e : 0xb87a00)
{
}

QColor Theme::colourOf(SpanStyle style, float depth) const
{
    const auto pick = [this](QRgb light, QRgb dark) { return QColor(isDark ? dark : light); };
    switch (style) {
    case SpanStyle::Named:
        return mix(pick(0xc3e8d0, 0x24503a), pick(0x14683c, 0x7fe0a8), depth);
    case SpanStyle::Running:
        return pick(0x2f9657, 0x47b873);
    case SpanStyle::Waiting:
        return pick(0x6fa3ee, 0x5b8fdc);
    case SpanStyle::Blocked:
    case SpanStyle::Warning:
        return pick(0xe07b00, 0xf0962e);
    case SpanStyle::Interrupted:
        return pick(0x4b2182, 0xd3b5ff);
    case SpanStyle::Boosted:
        return pick(0xd61fa3, 0xff6fd6);
    case SpanStyle::Irq:
        return pick(0x7343c2, 0xa782ea);
    case SpanStyle::Softirq:
        return pick(0x0e8f9c, 0x35bcc9);
    case SpanStyle::Active:
        return pick(0xf3d9a4, 0x9a7a3a);
    case SpanStyle::Idle:
        return mix(pick(0xc5dbf5, 0x86aee0), pick(0x1c3f7c, 0x1e3a70), depth);
    case SpanStyle::Unknown:
        return mix(background, text, 0.16);
    case SpanStyle::Gap:
        return tinted(mark, 0.3);
    case SpanStyle::Error:
        return highlight;
    default:
        return mix(background, text, 0.8);
    }
}

QColor Theme::named(std::string_view name) const
{
    // Red is left to the highlights.
    const std::uint64_t hash = hashText(name);
    constexpr int firstHue = 24;
    constexpr int hueCount = 300;
    const int hue = firstHue + int(hash % hueCount);
    const int shade = int(hash >> 32 & 3);
    return isDark ? QColor::fromHsl(hue, 115, 92 + 11 * shade) : QColor::fromHsl(hue, 140, 142 + 13 * shade);
}

QColor Theme::tinted(const QColor& colour, double amount) const
{
    return mix(background, colour, amount);
}

QColor Theme::textOn(const QColor& colour)
{
    // The weights are those of BT.601 luma, in thousandths.
    const int luma = 299 * colour.red() + 587 * colour.green() + 114 * colour.blue();
    const bool isLight = luma > 135'000;
    return isLight ? QColor(0x14181d) : QColor(Qt::white);
}

QIcon themedIcon(const QString& name)
{
    QFile file(":/icons/" + name + ".svg");
    return file.open(QIODevice::ReadOnly) ? QIcon(new IconEngine(file.readAll())) : QIcon();
}

} // namespace tickscope
