#pragma once

#include "model/row.h"

#include <array>
#include <cstdint>

namespace tickscope {

/// 0xRRGGBB.
using Rgb = std::uint32_t;

/// `amount` is the share of `to`, from 0 to 1.
Rgb mixed(Rgb from, Rgb to, double amount);

/// Black or white, whichever can be read on that colour.
Rgb inkOn(Rgb colour);

/// The colours of names. Any two can be told apart with red-green colour blindness too, and none is red, which is left
/// to the highlights. They are in an order in which neighbours differ the most.
constexpr std::array<Rgb, 10> nameColours{0x4fcb90, 0x5050a7, 0xdba92c, 0x94e0ed, 0x18904e,
                                          0xb2a9f1, 0x1c717d, 0xc8e580, 0x7e76d5, 0x599ead};

/// The colours of what is drawn, in the window and in a picture to send. By default they are for paper.
struct Palette {
    bool isDark = false;
    Rgb background = 0xffffff;
    Rgb text = 0x1d232b;

    /// `depth`, from 0 to 1, picks a shade of SpanStyle::Idle or SpanStyle::Named.
    Rgb colourOf(SpanStyle style, float depth = 0) const;

    Rgb accent() const { return isDark ? 0x62a5ff : 0x1f6fe0; }
    Rgb highlight() const { return isDark ? 0xff4545 : 0xe01616; }
    Rgb mark() const { return isDark ? 0xf2c12e : 0xb87a00; }
};

/// The bands [first, last] of a row that a kind of span fills, so that shape tells kinds apart as well as colour.
struct SpanShape {
    static constexpr std::size_t bandCount = 5;

    std::size_t first = 0;
    std::size_t last = bandCount - 1;
};

SpanShape shapeOf(SpanStyle style);

} // namespace tickscope
