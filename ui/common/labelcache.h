#pragma once

#include <QFont>
#include <QImage>
#include <QRect>
#include <QRgb>
#include <QString>

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>

class QPainter;

namespace tickscope {

/// Draws short texts from pictures that it keeps, as laying out a thousand labels costs more than all the rest
/// of a frame.
class LabelCache {
public:
    enum class Style : std::uint8_t { Plain, Bold, Small };

    struct Label {
        std::string text;
        QRect box;
        QRgb colour = 0;
        Style style = Style::Plain;
        Qt::AlignmentFlag alignment = Qt::AlignLeft;
        /// A number is left out rather than shortened.
        bool mayBeElided = true;
        /// Painted behind the text, where that would otherwise lie across a line.
        std::optional<QRgb> backdrop;
    };

    void setFont(const QFont& font);
    QFont font(Style style) const;
    int widthOf(const std::string& text, Style style);
    /// A text that is too long is elided, or left out if too little of it would remain. `asText` is for vector output.
    void draw(QPainter& painter, const Label& label, bool asText);

private:
    QString fitted(const Label& label, int width) const;

    QFont m_font;
    qreal m_pixelRatio = 1;
    std::unordered_map<std::string, int> m_widths;
    std::unordered_map<std::string, QImage> m_pictures;
};

} // namespace tickscope
