#pragma once

#include "model/row.h"
#include "timeline/palette.h"
#include "timeline/pixels.h"

#include <QImage>
#include <QRgb>

#include <array>
#include <span>
#include <vector>

namespace tickscope {

/// Mixes two colours. `amount` is the share of `over`, from 0 to 256.
inline QRgb blend(QRgb under, QRgb over, unsigned amount)
{
    const unsigned redAndBlue = ((under & 0xff00ff) * (256 - amount) + (over & 0xff00ff) * amount) >> 8;
    const unsigned green = ((under & 0xff00) * (256 - amount) + (over & 0xff00) * amount) >> 8;
    return 0xff000000 | (redAndBlue & 0xff00ff) | (green & 0xff00);
}

/// One row of spans as a few scanlines, each of which is copied to a band of the row's height. That is many times
/// faster than a rectangle for each pixel column.
class Strip {
public:
    using Shape = SpanShape;
    static constexpr std::size_t bandCount = Shape::bandCount;

    void clear(int width, QRgb background);
    /// A column that is partly covered is paler, but never invisible.
    void add(const PixelRun& run, QRgb colour, Shape shape);
    /// `colourOf(value)` gives a column's colour. None is drawn paler than if it had the coverage `least`.
    template <typename ColourOf>
    void add(std::span<const ThinColumn> columns, Shape shape, float least, ColourOf colourOf)
    {
        const int leastCoverage = int(least * ThinColumn::full);
        for (const ThinColumn& column : columns) {
            const unsigned amount = amountOf(std::max(column.coverage, leastCoverage));
            const QRgb colour = colourOf(column.value);
            for (std::size_t band = shape.first; band <= shape.last; ++band) {
                QRgb& pixel = m_bands[band][std::size_t(column.x)];
                pixel = blend(pixel, colour, amount);
            }
        }
    }
    /// Adds one of several layers that share every column. The result is their mean, weighted by coverage.
    void addShare(const PixelRun& run, QRgb colour);
    void fill(int left, int right, QRgb colour, Shape shape);
    void hatch(const PixelRun& run, QRgb colour);
    /// Fades everything but the runs.
    void dimExcept(std::span<const PixelRun> lit, QRgb background);

    /// The colour of a column in its middle band.
    QRgb colourAt(int x) const { return m_bands[bandCount / 2][std::size_t(x)]; }
    /// Fills the rows [top, bottom) of the image from `left` on, as far as they are within it.
    void copyTo(QImage& image, int left, int top, int bottom) const;

private:
    /// From 0 to 256.
    static unsigned amountOf(int coverage)
    {
        constexpr unsigned faintest = 82;
        return faintest + (256 - faintest) * unsigned(coverage) / ThinColumn::full;
    }

    struct Hatch {
        int left;
        int right;
        QRgb colour;
    };

    std::array<std::vector<QRgb>, bandCount> m_bands;
    std::vector<float> m_shared;
    std::vector<bool> m_isLit;
    std::vector<Hatch> m_hatches;
};

} // namespace tickscope
