#include "table/flamegraph.h"

#include "base/text.h"

#include <fmt/format.h>

#include <cmath>
#include <unordered_map>

namespace tickscope {

namespace {

/// Calls `visit(box)` for the focus, and for each node beneath it that has a pixel, down to that level.
template <typename Visitor>
void forEachBox(const MergedTree& tree, std::uint32_t focus, double width, std::uint32_t lastLevel, Visitor visit)
{
    const double scale = width / double(std::max<std::int64_t>(1, tree.nodes[focus].total));
    std::vector<FlameBox> pending{{focus, 0, width}};
    while (!pending.empty()) {
        const FlameBox box = pending.back();
        pending.pop_back();
        visit(box);

        const MergedTree::Node& node = tree.nodes[box.node];
        double left = box.left;
        for (std::uint32_t child = box.node + 1; child < node.end && node.depth < lastLevel;
             child = tree.nodes[child].end) {
            // Stamps can be coarser than durations, so callees may seem to outlast their caller.
            const double right = std::min(box.right, left + double(tree.nodes[child].total) * scale);
            if (right - left < 1)
                break;
            pending.push_back({child, left, right});
            left = right;
        }
    }
}

/// Unset where the basis has nothing to divide by.
std::optional<double> figureOf(const MergedTree& tree, std::uint32_t node, ChangeBasis basis)
{
    const MergedTree::Node& own = tree.nodes[node];
    if (basis == ChangeBasis::Total)
        return double(own.total);
    if (basis == ChangeBasis::PerCall)
        return own.count > 0 && tree.isTimed() ? std::optional(double(own.measured) / double(own.count)) : std::nullopt;
    const bool hasLength = tree.trace->hasStamps && tree.range.length() > 0;
    return hasLength ? std::optional(double(own.total) / double(tree.range.length())) : std::nullopt;
}

} // namespace

std::vector<FlameBox> layOutFlame(const MergedTree& tree, const FlameView& view)
{
    const std::uint32_t endLevel = view.firstLevel + view.levelCount;
    std::vector<FlameBox> boxes;
    const auto addIfInSight = [&](const FlameBox& box) {
        const std::uint32_t level = tree.nodes[box.node].depth;
        if (view.firstLevel <= level && level < endLevel)
            boxes.push_back(box);
    };
    for (std::uint32_t node = view.focus; node != MergedTree::root;) {
        node = tree.nodes[node].parent;
        addIfInSight({node, 0, view.width});
    }
    forEachBox(tree, view.focus, view.width, endLevel, addIfInSight);
    return boxes;
}

std::uint32_t countFlameLevels(const MergedTree& tree, std::uint32_t focus, double width)
{
    std::uint32_t deepest = 0;
    forEachBox(tree, focus, width, std::numeric_limits<std::uint32_t>::max(),
               [&](const FlameBox& box) { deepest = std::max(deepest, tree.nodes[box.node].depth); });
    return deepest + 1;
}

FlameMatches::FlameMatches(const MergedTree& tree, std::string_view text)
{
    const std::string wanted = lowerCase(text);
    for (const std::string& name : tree.functions)
        isMatch.push_back(contains(lowerCase(name), wanted));
    // The root has a name, but is no function.
    isMatch[tree.nodes[MergedTree::root].function] = false;

    RecursionGuard guard;
    for (std::uint32_t node = 1; node < tree.nodes.size(); ++node) {
        if (!isMatch[tree.nodes[node].function])
            continue;
        nodes.push_back(node);
        if (guard.isOutermost(tree, node))
            weight = saturatingSum(weight, tree.nodes[node].total);
    }
    std::ranges::stable_sort(nodes, std::greater(), [&](std::uint32_t node) { return tree.nodes[node].total; });
}

std::string FlameMatches::describe(const MergedTree& tree) const
{
    if (nodes.empty())
        return "No frame matches";
    const std::string frames = nodes.size() == 1 ? "1 frame matches" : groupDigits(std::ssize(nodes)) + " frames match";
    const double whole = double(std::max<std::int64_t>(1, tree.nodes[MergedTree::root].total));
    return fmt::format("{}, with {} ({:.1f} %)", frames, tree.weightText(weight), 100 * double(weight) / whole);
}

FlameChanges::FlameChanges(MergedTreePointer before, MergedTreePointer after, const Progress& progress)
    : m_before(std::move(before))
    , m_after(std::move(after))
    , m_counterparts(m_after->nodes.size())
{
    m_counterparts[MergedTree::root] = MergedTree::root;
    std::size_t goneCount = 0;
    std::optional<std::uint32_t> heaviestGone;
    for (std::uint32_t node = 0; node < m_after->nodes.size(); ++node) {
        progress.throwIfCancelled();
        if (!m_counterparts[node])
            continue;
        std::unordered_map<std::string_view, std::uint32_t> children;
        m_after->forEachChild(node, [&](std::uint32_t child) { children[m_after->nameOf(child)] = child; });
        m_before->forEachChild(*m_counterparts[node], [&](std::uint32_t earlier) {
            if (const auto same = children.find(m_before->nameOf(earlier)); same != children.end()) {
                m_counterparts[same->second] = earlier;
                return;
            }
            ++goneCount;
            if (!heaviestGone || m_before->nodes[earlier].total > m_before->nodes[*heaviestGone].total)
                heaviestGone = earlier;
        });
    }

    if (heaviestGone) {
        const std::string others =
            goneCount > 1 ? fmt::format(", and {} more", groupDigits(std::int64_t(goneCount - 1))) : "";
        m_gone = fmt::format("Gone: {} ({}){}.", excerpt(m_before->nameOf(*heaviestGone)),
                             m_before->weightText(m_before->nodes[*heaviestGone].total), others);
    }
}

bool FlameChanges::differInLength() const
{
    const bool haveLengths = figureOf(*m_before, MergedTree::root, ChangeBasis::PerSecond)
                          && figureOf(*m_after, MergedTree::root, ChangeBasis::PerSecond);
    return haveLengths && m_before->range.length() != m_after->range.length();
}

std::optional<double> FlameChanges::changeOf(std::uint32_t node, ChangeBasis basis) const
{
    if (!m_counterparts[node])
        return std::numeric_limits<double>::infinity();
    const auto before = figureOf(*m_before, *m_counterparts[node], basis);
    const auto after = figureOf(*m_after, node, basis);
    if (!before || !after || *before <= 0)
        return std::nullopt;
    return *after / *before - 1;
}

std::string FlameChanges::changeText(std::uint32_t node, ChangeBasis basis) const
{
    const auto change = changeOf(node, basis);
    if (!change)
        return {};
    return std::isinf(*change) ? "new" : fmt::format("{:+} %", std::llround(100 * std::min(*change, 1e12)));
}

std::string FlameChanges::describe(std::uint32_t node, ChangeBasis basis) const
{
    if (!m_counterparts[node])
        return "new: the baseline lacks this path";
    constexpr std::array<std::string_view, 3> bases{"in total", "per second", "each time"};
    const std::string change = changeText(node, basis);
    const std::string earlier = "the baseline has " + m_before->describe(*m_counterparts[node]);
    return change.empty() ? earlier : fmt::format("{} {}; {}", change, bases[std::size_t(basis)], earlier);
}

} // namespace tickscope
