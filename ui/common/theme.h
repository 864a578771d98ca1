#pragma once

#include "model/row.h"
#include "timeline/palette.h"

#include <QColor>
#include <QIcon>
#include <QPalette>
#include <QString>

#include <string_view>

namespace tickscope {

/// "light", "dark", or anything else for the desktop's own palette.
void applyTheme(const QString& name);

/// The colours of what is drawn, for a light or a dark palette.
class Theme {
public:
    explicit Theme(const QPalette& palette);

    /// The colour of a style of span. `depth`, from 0 to 1, picks a shade of SpanStyle::Idle or SpanStyle::Named.
    QColor colourOf(SpanStyle style, float depth = 0) const;

    /// The background, with a little of a colour.
    QColor tinted(const QColor& colour, double amount) const;
    static QColor textOn(const QColor& colour);
    Palette colours() const { return {isDark, background.rgb(), text.rgb()}; }

    bool isDark;
    QColor background;
    QColor text;
    QColor faintText;
    QColor line;
    QColor accent;
    QColor highlight;
    QColor mark;

    /// Of the highlights that are not among the worst.
    QColor lesserHighlight;
    QColor baseline;
};

/// One of resources/icons, in the colour of the palette's text.
QIcon themedIcon(const QString& name);

} // namespace tickscope
