#pragma once

#include "analysis/profile/merge.h"

namespace tickscope {

/// The tables of a merged tree, whatever its weight. A row of each stands for some of the tree's nodes.
class MergedRows : public TableRows {
public:
    virtual NodePattern patternOf(std::size_t row) const = 0;
};

/// Row n is node n + 1.
Table topDownTable(const MergedTreePointer& tree);
/// Each function's own weight, and beneath it the callers that led there.
Table bottomUpTable(const MergedTreePointer& tree, const Progress& progress);
/// Each function once, the heaviest by its own weight first. Recursion counts once in a total.
Table functionTotalsTable(const MergedTreePointer& tree);
/// A function's callers and callees, each with the weight that passes between the two.
Table neighboursTable(const MergedTreePointer& tree, const std::string& function);

} // namespace tickscope
