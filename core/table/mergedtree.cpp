#include "table/mergedtree.h"

#include "base/text.h"

#include <fmt/format.h>

namespace tickscope {

std::vector<std::string_view> MergedTree::pathOf(std::uint32_t node) const
{
    std::vector<std::string_view> path(nodes[node].depth);
    for (; node != root; node = nodes[node].parent)
        path[nodes[node].depth - 1] = nameOf(node);
    return path;
}

std::uint32_t MergedTree::nearest(std::span<const std::string> path) const
{
    std::uint32_t node = root;
    for (const std::string& name : path) {
        const std::uint32_t parent = node;
        forEachChild(parent, [&](std::uint32_t child) {
            if (nameOf(child) == name)
                node = child;
        });
        if (node == parent)
            break;
    }
    return node;
}

std::string_view MergedTree::countedThings() const
{
    constexpr std::array<std::string_view, 3> things{"calls", "samples", "blocks"};
    return things[std::size_t(weight)];
}

namespace {

std::string counted(std::int64_t count, std::string_view things)
{
    return fmt::format("{} {}", groupDigits(count), things.substr(0, things.size() - (count == 1 ? 1 : 0)));
}

} // namespace

std::string MergedTree::weightText(std::int64_t amount) const
{
    return isTimed() ? formatDuration(amount, trace->unit) : counted(amount, countedThings());
}

std::string MergedTree::describe(std::uint32_t node) const
{
    const Node& own = nodes[node];
    std::string text = weightText(own.total);
    if (node == root)
        return text;
    if (nodes[root].total > 0)
        text += fmt::format(" ({:.1f} %)", 100 * double(own.total) / double(nodes[root].total));
    if (own.count > 0)
        text += fmt::format(", {} of its own", weightText(own.self));
    if (own.count > 0 && isTimed())
        text += ", in " + counted(own.count, countedThings());
    if (own.total != own.measured)
        text += "; of an incomplete call, only the complete callees count";
    return text;
}

} // namespace tickscope
