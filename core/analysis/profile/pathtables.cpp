#include "analysis/profile/pathtables.h"

#include "analysis/calls/shaper.h"
#include "analysis/kernel/common.h"
#include "analysis/profile/treecolumns.h"
#include "analysis/profile/treetables.h"
#include "base/errors.h"
#include "base/hash.h"
#include "base/text.h"

#include <fmt/format.h>

namespace tickscope {

using namespace treecolumn;

namespace {

const OptionSpec functionOption{.name = "function",
                                .label = "Function",
                                .help = "The function whose callers and callees are listed",
                                .valueName = "NAME"};

const TableColumns mergedColumns{
    {"path", {"Path", "The names from the outermost call down to it"}, Unit::Text, Role::Key},
    {"calls", {"Calls", "Its complete calls that have time in the range"}, Unit::Count, Role::Sum},
    {"total_us", {"Total time", "Their time in the range"}, Unit::Duration, Role::Sum},
    {"self_us", {"Own time", "Their time, less that of their callees"}, Unit::Duration, Role::Sum}};
const TableColumns foldedColumns{
    {"stack", {"Stack", "The names from the outermost frame down"}, Unit::Text, Role::Key},
    {"weight", {"Weight", "What the innermost has of its own: samples, or nanoseconds"}, Unit::Count, Role::Sum}};

constexpr std::string_view callsHint =
    "The trace has no calls: use the function_graph tracer, or write B|pid|name and E to trace_marker.";
constexpr std::string_view samplesHint =
    "The trace has no samples: record with perf record -g, and open the output of perf script.";

/// Rows that are each one node of a tree, and are known by its path.
class PathRows : public ItemRows<std::uint32_t> {
public:
    /// Takes the nodes in which that figure is not 0.
    PathRows(MergedTreePointer tree, std::int64_t MergedTree::Node::*figure)
        : ItemRows(nodesWith(*tree, figure))
        , m_tree(std::move(tree))
    {
    }

    bool hasIdentities() const override { return true; }
    /// A comparison holds every row's at once, so a long path is known by its hash and its end.
    std::string identity(std::size_t row) const override
    {
        constexpr std::size_t longest = 400;
        std::string path = pathAt(row);
        if (path.size() <= longest)
            return path;
        return fmt::format("{:016x} ...{}", hashText(path),
                           validUtf8(std::string_view(path).substr(path.size() - longest)));
    }

protected:
    const MergedTree& tree() const { return *m_tree; }
    const MergedTree::Node& nodeAt(std::size_t row) const { return m_tree->nodes[item(row)]; }

    std::string pathAt(std::size_t row) const
    {
        std::string path;
        for (const std::string_view name : m_tree->pathOf(item(row))) {
            // A semicolon within a name would read as a further frame.
            std::ranges::replace_copy(name, std::back_inserter(path), ';', ':');
            path += ';';
        }
        path.pop_back();
        return path;
    }

private:
    static std::vector<std::uint32_t> nodesWith(const MergedTree& tree, std::int64_t MergedTree::Node::*figure)
    {
        std::vector<std::uint32_t> nodes;
        for (std::uint32_t node = 1; node < tree.nodes.size(); ++node) {
            if (tree.nodes[node].*figure != 0)
                nodes.push_back(node);
        }
        return nodes;
    }

    MergedTreePointer m_tree;
};

class MergedTreeRows : public PathRows {
public:
    using PathRows::PathRows;

    Cells cells(std::size_t row) const override
    {
        const MergedTree::Node& node = nodeAt(row);
        if (!tree().isTimed())
            return {pathAt(row), node.count, Cell(), Cell()};
        return {pathAt(row), node.count, node.measured, node.self};
    }
};

class FoldedRows : public PathRows {
public:
    using PathRows::PathRows;

    Cells cells(std::size_t row) const override { return {pathAt(row), nodeAt(row).self}; }
};

MergedTreePointer treeOf(const Query& query, Weight weight)
{
    return mergeTree(query, {weight, RowChoice(query)});
}

MergedTreePointer chosenTree(const Query& query)
{
    const Weight weight = weightFor(query.trace, query.options);
    if (!hasWeight(query.trace, {weight}) && !query.options.text(weightOption).empty())
        throw MissingName(
            fmt::format("the trace has nothing to weigh by --weight {}", query.options.text(weightOption)));
    return treeOf(query, weight);
}

Table computeMergedTree(const Query& query)
{
    const MergedTreePointer tree = treeOf(query, Weight::Calls);
    return {.columns = mergedColumns,
            .rows = std::make_shared<MergedTreeRows>(tree, &MergedTree::Node::count),
            .note = tree->note};
}

Table computeCallers(const Query& query)
{
    const std::string function(query.options.text(functionOption));
    if (function.empty())
        throw UsageError("the table callers needs --function NAME");
    const MergedTreePointer tree = chosenTree(query);
    if (std::ranges::count(tree->functions, function) == 0)
        throw MissingName(fmt::format("no function in the range is named '{}'", excerpt(function)));
    return neighboursTable(tree, function);
}

bool hasAnyWeight(const Trace& trace)
{
    return namesFunctions(trace, Weight::Calls) || namesFunctions(trace, Weight::Samples)
        || namesFunctions(trace, Weight::Blocked);
}

bool always(const Trace&)
{
    return true;
}

} // namespace

Table foldedTable(const MergedTreePointer& tree)
{
    return {.columns = foldedColumns,
            .rows = std::make_shared<FoldedRows>(tree, &MergedTree::Node::self),
            .note = tree->note};
}

extern const Analysis mergedTreeAnalysis{
    .name = "merged-tree",
    .title = "Merged tree",
    .panel = &flamePanel,
    .help = "each path of calls, with its time in the range",
    .appliesTo = always,
    .hasData = [](const Trace& trace) { return hasWeight(trace, {Weight::Calls}); },
    .compute = computeMergedTree,
    .columns = mergedColumns,
    .options = {&threadOption, &ignoreNumbersOption},
    .hint = callsHint,
    .isOnRequest = true,
    .doubtedBy = Loss::Of::Calls};

extern const Analysis profileAnalysis{
    .name = "profile",
    .title = "Profile",
    .panel = &flamePanel,
    .help = "each function's samples",
    .appliesTo = always,
    .hasData = [](const Trace& trace) { return hasWeight(trace, {Weight::Samples}); },
    .compute = [](const Query& query) { return functionTotalsTable(treeOf(query, Weight::Samples)); },
    .columns = {functionColumn, ownCount, totalCount, shareColumn},
    .options = {&threadOption, &sampleEventOption},
    .hint = samplesHint};

const Analysis foldedAnalysis{.name = "folded",
                              .title = "Folded stacks",
                              .panel = &flamePanel,
                              .help = "each stack and its weight, as flame graph tools read them",
                              .appliesTo = always,
                              .hasData = hasAnyWeight,
                              .compute = [](const Query& query) { return foldedTable(chosenTree(query)); },
                              .columns = foldedColumns,
                              .options = {&weightOption, &threadOption, &sampleEventOption, &ignoreNumbersOption},
                              .hint = callsHint,
                              .isOnRequest = true,
                              .doubtedBy = Loss::Of::Calls};

extern const Analysis bottomUpAnalysis{
    .name = "bottom-up",
    .title = "Bottom-up",
    .panel = &flamePanel,
    .help = "each function's own weight, and the callers that led to it",
    .appliesTo = always,
    .hasData = hasAnyWeight,
    .compute = [](const Query& query) { return bottomUpTable(chosenTree(query), query.progress); },
    .columns = {functionColumn, ownTime, ownCount, ownCalls, shareColumn, depthColumn},
    .options = {&weightOption, &threadOption, &sampleEventOption, &ignoreNumbersOption},
    .hint = callsHint,
    .isList = true,
    .isOnRequest = true,
    .doubtedBy = Loss::Of::Calls};

extern const Analysis callersAnalysis{
    .name = "callers",
    .title = "Callers and callees",
    .help = "with --function: who calls it, and whom it calls",
    .appliesTo = always,
    .hasData = hasAnyWeight,
    .compute = computeCallers,
    .columns = {relationColumn, functionColumn, totalTime, totalCount, totalCalls, shareColumn, countColumn},
    .options = {&functionOption, &weightOption, &threadOption, &sampleEventOption, &ignoreNumbersOption},
    .hint = callsHint,
    .doubtedBy = Loss::Of::Calls};

} // namespace tickscope
