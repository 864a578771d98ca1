#include "common/theme.h"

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

#include <cstdint>

namespace tickscope {

namespace {

QColor mix(const QColor& from, const QColor& to, double amount)
{
    return mixed(from.rgb(), to.rgb(), amount);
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
    , accent(colours().accent())
    , highlight(colours().highlight())
    , mark(colours().mark())
    , lesserHighlight(mix(background, highlight, 0.55))
    , baseline(isDark ? 0xc9a6ff : 0x7343c2)
{
}

QColor Theme::colourOf(SpanStyle style, float depth) const
{
    return colours().colourOf(style, depth);
}

QColor Theme::tinted(const QColor& colour, double amount) const
{
    return mix(background, colour, amount);
}

QColor Theme::textOn(const QColor& colour)
{
    return inkOn(colour.rgb());
}

QIcon themedIcon(const QString& name)
{
    QFile file(":/icons/" + name + ".svg");
    return file.open(QIODevice::ReadOnly) ? QIcon(new IconEngine(file.readAll())) : QIcon();
}

} // namespace tickscope
