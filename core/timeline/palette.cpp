#include "timeline/palette.h"

#include <cmath>

namespace tickscope {

namespace {

int channelOf(Rgb colour, unsigned shift)
{
    return int(colour >> shift & 0xff);
}

} // namespace

Rgb mixed(Rgb from, Rgb to, double amount)
{
    Rgb result = 0;
    for (const unsigned shift : {16U, 8U, 0U}) {
        const int start = channelOf(from, shift);
        result |= Rgb(start + std::lround((channelOf(to, shift) - start) * amount)) << shift;
    }
    return result;
}

Rgb inkOn(Rgb colour)
{
    // The weights are those of BT.601 luma, in thousandths.
    const int luma = 299 * channelOf(colour, 16) + 587 * channelOf(colour, 8) + 114 * channelOf(colour, 0);
    const bool isLight = luma > 135'000;
    return isLight ? 0x14181d : 0xffffff;
}

Rgb Palette::colourOf(SpanStyle style, float depth) const
{
    const auto pick = [this](Rgb light, Rgb dark) { return isDark ? dark : light; };
    switch (style) {
    case SpanStyle::Named:
        return mixed(pick(0xc3e8d0, 0x24503a), pick(0x14683c, 0x7fe0a8), depth);
    case SpanStyle::Running:
        return pick(0x1b9e77, 0x3cc79c);
    case SpanStyle::Waiting:
        return pick(0x8ab8f5, 0x4f7fd6);
    case SpanStyle::TimerLate:
        return pick(0xf5cf52, 0xf5d875);
    case SpanStyle::Delivery:
        return pick(0x24478f, 0xc2dcff);
    case SpanStyle::Blocked:
    case SpanStyle::Warning:
        return pick(0xe69f00, 0xe8a420);
    case SpanStyle::Interrupted:
        return pick(0x4b2182, 0xe0caff);
    case SpanStyle::Boosted:
        return pick(0xd61fa3, 0xff6fd6);
    case SpanStyle::Irq:
        return pick(0x7343c2, 0xa782ea);
    case SpanStyle::Softirq:
        return pick(0x0e8f9c, 0x35bcc9);
    case SpanStyle::Active:
        return pick(0xf3d9a4, 0x9a7a3a);
    case SpanStyle::Idle:
        return mixed(pick(0xc5dbf5, 0x86aee0), pick(0x1c3f7c, 0x1e3a70), depth);
    case SpanStyle::Asleep:
        return mixed(background, text, 0.22);
    case SpanStyle::Unknown:
        return mixed(background, text, 0.16);
    case SpanStyle::Gap:
        return mixed(background, mark(), 0.3);
    case SpanStyle::Error:
        return highlight();
    default:
        return mixed(background, text, 0.8);
    }
}

SpanShape shapeOf(SpanStyle style)
{
    switch (style) {
    case SpanStyle::Waiting:
    case SpanStyle::Tick:
        return {1, 3};
    case SpanStyle::Asleep:
    case SpanStyle::Blocked:
        return {2, 2};
    case SpanStyle::Interrupted:
        return {3, 4};
    case SpanStyle::Boosted:
        return {0, 0};
    default:
        return {};
    }
}

} // namespace tickscope
