#pragma once

#include "table/mergedtree.h"

namespace tickscope {

/// The part of a merged tree that is in sight. The root is on level 0.
struct FlameView {
    /// The node that fills the width, beneath its callers.
    std::uint32_t focus = MergedTree::root;
    double width = 0;
    std::uint32_t firstLevel = 0;
    std::uint32_t levelCount = 0;
};

struct FlameBox {
    std::uint32_t node = 0;
    double left = 0;
    double right = 0;
};

/// Leaves out what is narrower than a pixel, so it costs no more than there is to see.
std::vector<FlameBox> layOutFlame(const MergedTree& tree, const FlameView& view);
/// How many levels have a box, with that focus and that width.
std::uint32_t countFlameLevels(const MergedTree& tree, std::uint32_t focus, double width);

/// The functions whose name has a text in it, in upper or lower case.
struct FlameMatches {
    FlameMatches(const MergedTree& tree, std::string_view text);

    /// "3 frames match, with 12.40 ms (31.0 %)".
    std::string describe(const MergedTree& tree) const;

    /// One for each of the tree's functions.
    std::vector<bool> isMatch;
    /// The nodes that match, the heaviest first.
    std::vector<std::uint32_t> nodes;
    /// Their weight, in which a match beneath another counts once.
    std::int64_t weight = 0;
};

/// What a weight is divided by before it is held against the baseline's.
enum class ChangeBasis : std::uint8_t { Total, PerSecond, PerCall };

/// Each node of a tree beside the baseline's with the same path.
class FlameChanges {
public:
    FlameChanges(MergedTreePointer before, MergedTreePointer after, const Progress& progress);

    /// Whether only rates can be compared, as the two ranges differ in length.
    bool differInLength() const;
    /// 0.25 for a quarter more. Infinite for a new path, and unset where the basis gives no figure.
    std::optional<double> changeOf(std::uint32_t node, ChangeBasis basis) const;
    /// "+25 %" or "new". Empty with no figure.
    std::string changeText(std::uint32_t node, ChangeBasis basis) const;
    /// "+25 % each time; the baseline has 12.40 ms in 400 calls".
    std::string describe(std::uint32_t node, ChangeBasis basis) const;
    /// What the baseline alone has, which no box can show. Empty if there is nothing.
    const std::string& gone() const { return m_gone; }

private:
    MergedTreePointer m_before;
    MergedTreePointer m_after;
    /// One for each node of the later tree.
    std::vector<std::optional<std::uint32_t>> m_counterparts;
    std::string m_gone;
};

} // namespace tickscope
