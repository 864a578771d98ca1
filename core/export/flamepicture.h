#pragma once

#include "table/flamegraph.h"
#include "timeline/colouring.h"

namespace tickscope {

/// How a flame graph looks, in the window and in a file alike. It shares all that it points to.
struct FlameLook {
    MergedTreePointer tree;
    /// One for each of the tree's functions: the colour that it has on the timeline.
    std::shared_ptr<const std::vector<Rgb>> colours;
    /// Null without a baseline. With one, a frame has the colour of its change.
    std::shared_ptr<const FlameChanges> changes;
    ChangeBasis basis = ChangeBasis::Total;
    /// Null without a search. With one, all other frames are pale.
    std::shared_ptr<const FlameMatches> matches;
    std::uint32_t focus = MergedTree::root;

    Rgb fillOf(std::uint32_t node, const Palette& palette) const;
    bool isMatch(std::uint32_t node) const { return matches && matches->isMatch[tree->nodes[node].function]; }
    /// What follows the name on a frame that has room: its weight, or its change.
    std::string figureOf(std::uint32_t node) const;
    /// Its name and all its figures, in one line.
    std::string describe(std::uint32_t node) const;
    /// What the colours mean, where they are not the names'. Else empty.
    std::string legend() const;
};

std::shared_ptr<const std::vector<Rgb>> coloursOf(const MergedTree& tree, const Colouring& colouring);

/// Plain SVG on white, in which each frame has its figures as a tooltip.
std::string flameSvg(const FlameLook& look, std::string_view title);

} // namespace tickscope
