#include "timeline/strip.h"

#include <algorithm>

namespace tickscope {

void Strip::clear(int width, QRgb background)
{
    m_bands.front().assign(std::size_t(width), background);
    std::fill(m_bands.begin() + 1, m_bands.end(), m_bands.front());
    m_shared.clear();
    m_hatches.clear();
}

void Strip::add(const PixelRun& run, QRgb colour, Shape shape)
{
    if (run.coverage >= 1) {
        fill(run.left, run.right, colour, shape);
        return;
    }

    const unsigned amount = amountOf(int(run.coverage * ThinColumn::full));
    for (auto x = std::size_t(run.left); x < std::size_t(run.right); ++x) {
        for (std::size_t band = shape.first; band <= shape.last; ++band)
            m_bands[band][x] = blend(m_bands[band][x], colour, amount);
    }
}

void Strip::addShare(const PixelRun& run, QRgb colour)
{
    constexpr float leastShare = 0.06F;
    const float share = std::max(leastShare, run.coverage);
    m_shared.resize(m_bands[0].size());
    for (auto x = std::size_t(run.left); x < std::size_t(run.right); ++x) {
        m_shared[x] += share;
        const QRgb mean = blend(m_bands[0][x], colour, unsigned(256 * share / m_shared[x]));
        for (auto& band : m_bands)
            band[x] = mean;
    }
}

void Strip::fill(int left, int right, QRgb colour, Shape shape)
{
    left = std::max(left, 0);
    right = std::min(right, int(m_bands[0].size()));
    for (std::size_t band = shape.first; band <= shape.last && left < right; ++band)
        std::fill(m_bands[band].begin() + left, m_bands[band].begin() + right, colour);
}

void Strip::hatch(const PixelRun& run, QRgb colour)
{
    m_hatches.push_back({run.left, run.right, colour});
}

void Strip::dimExcept(std::span<const PixelRun> lit, QRgb background)
{
    constexpr unsigned fade = 185;
    m_isLit.assign(m_bands[0].size(), false);
    for (const PixelRun& run : lit)
        std::fill(m_isLit.begin() + run.left, m_isLit.begin() + run.right, true);
    for (auto& band : m_bands) {
        for (std::size_t x = 0; x < band.size(); ++x)
            band[x] = m_isLit[x] ? band[x] : blend(band[x], background, fade);
    }
}

void Strip::copyTo(QImage& image, int left, int top, int bottom) const
{
    const int pitch = std::max(6, (bottom - top) / 2);
    for (int y = std::max(0, top); y < std::min(bottom, image.height()); ++y) {
        QRgb* pixels = reinterpret_cast<QRgb*>(image.scanLine(y)) + left;
        // The band is the one under the scanline's middle, which is why both lengths are doubled.
        const std::size_t band = std::size_t(2 * (y - top) + 1) * bandCount / std::size_t(2 * (bottom - top));
        std::ranges::copy(m_bands[band], pixels);

        // The stripes are the diagonals on which x + y is a multiple of the pitch.
        for (const Hatch& hatch : m_hatches) {
            const int toFirstStripe = (pitch - (hatch.left + y) % pitch) % pitch;
            for (int x = hatch.left + toFirstStripe; x < hatch.right; x += pitch)
                pixels[x] = hatch.colour;
        }
    }
}

} // namespace tickscope
