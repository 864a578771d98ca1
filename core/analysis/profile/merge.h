#pragma once

#include "analysis/profile/rowchoice.h"
#include "table/mergedtree.h"

namespace tickscope {

extern const OptionSpec weightOption;
extern const OptionSpec sampleEventOption;

/// What is folded into a tree, beside the query's range.
struct MergeChoice {
    Weight weight = Weight::Calls;
    RowChoice rows;
};

/// Whether the chosen rows have anything of that weight, at any time.
bool hasWeight(const Trace& trace, const MergeChoice& choice);
/// Whether a flame graph of it would name any function.
bool namesFunctions(const Trace& trace, Weight weight);
/// The one that --weight gives, and else the first of samples, calls and blocked time that the trace has.
Weight weightFor(const Trace& trace, const Options& options);

MergedTreePointer mergeTree(const Query& query, const MergeChoice& choice);

/// Picks nodes of a tree that is made with the same query and choice.
struct NodePattern {
    /// From the outermost function on. With `isAtAnyDepth`, it is how a path ends instead.
    std::vector<std::string> path;
    bool isAtAnyDepth = false;
};

/// The calls, samples or blocks that those nodes sum up.
Distribution instancesOf(const Query& query, const MergeChoice& choice, const NodePattern& pattern);

} // namespace tickscope
