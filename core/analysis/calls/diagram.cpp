#include "analysis/calls/diagram.h"

#include "base/text.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <map>
#include <string_view>

namespace tickscope {

namespace {

/// The hue is the name's CRC-32, at saturation 0.7 and value 0.95.
std::uint32_t fillFor(std::string_view name)
{
    constexpr unsigned degrees = 360;
    const auto checksum = crc32(0, reinterpret_cast<const Bytef*>(name.data()), uInt(name.size()));
    const double hue = double(checksum % degrees) / degrees;

    // The usual conversion from HSV to RGB, over the six sectors of the colour wheel.
    const auto sector = std::size_t(hue * 6);
    const double within = hue * 6 - double(sector);
    constexpr double saturation = 0.7;
    constexpr double top = 0.95;
    constexpr double bottom = top * (1 - saturation);
    const double falling = top * (1 - saturation * within);
    const double rising = top * (1 - saturation * (1 - within));
    const std::array<std::array<double, 3>, 6> channels{{{top, rising, bottom},
                                                         {falling, top, bottom},
                                                         {bottom, top, rising},
                                                         {bottom, falling, top},
                                                         {rising, bottom, top},
                                                         {top, bottom, falling}}};
    std::uint32_t fill = 0;
    for (const double channel : channels[sector])
        fill = fill << 8 | std::uint32_t(channel * 255);
    return fill;
}

std::pair<std::string, std::string> averageAndSpread(const Trace& trace, const Summary& ticks)
{
    if (!trace.callTicksPerSecond)
        return {"unknown", "unknown"};
    const Wide spread = ticks.count > 0 ? Wide(ticks.greatest) - ticks.least : 0;
    return {hundredthsOfMicros(trace, ticks.total, ticks.count) + " us", hundredthsOfMicros(trace, spread) + " us"};
}

/// How many nodes to keep at each depth: whole levels from the top, and the start of the one that does not fit.
std::vector<std::size_t> quotaByDepth(std::span<const ScenarioNode> nodes, std::size_t mostBoxes)
{
    constexpr std::size_t mostLevels = 40;
    std::vector<std::size_t> quota;
    for (const ScenarioNode& node : nodes) {
        quota.resize(std::max<std::size_t>(quota.size(), node.depth + 1));
        ++quota[node.depth];
    }

    if (nodes.size() <= mostBoxes)
        return quota;

    for (std::size_t depth = 0; depth < quota.size(); ++depth) {
        quota[depth] = depth < mostLevels ? std::min(quota[depth], mostBoxes) : 0;
        mostBoxes -= quota[depth];
    }

    return quota;
}

/// A scenario's diagram with its headings, and no boxes yet.
Diagram emptyDiagram(const ScenarioSet& scenarioSet, std::size_t index)
{
    const Trace& trace = *scenarioSet.trace;
    const Scenario& scenario = scenarioSet.scenarios[index];
    const auto [average, spread] = averageAndSpread(trace, scenario.spans);
    const std::string summary = fmt::format("Total Avg: {}, Spread: {}, Appearances: {}, N_nodes: {}", average, spread,
                                            scenario.appearances, scenario.nodeCount);

    Diagram diagram{scenario.number - 1, fmt::format("Scenario {}", scenario.number), summary};
    diagram.root = scenarioSet.rootOf(index);
    diagram.summary = fmt::format("{} of {} occurrences", groupDigits(scenario.appearances),
                                  groupDigits(std::ssize(scenarioSet.occurrences)));
    if (trace.callTicksPerSecond && scenario.spans.count > 0) {
        const Nanos mean = trace.callNanos(scenario.spans.total, scenario.spans.count);
        const Nanos longest = trace.callNanos(scenario.spans.greatest);
        diagram.summary += fmt::format(", {} on average and {} at most", formatDuration(mean, trace.unit),
                                       formatDuration(longest, trace.unit));
    }

    if (trace.cycleClock && trace.cycleClock->isAssumed)
        diagram.caveat = "Times " + trace.timeCaveat();
    return diagram;
}

Diagram::Box boxOf(const ScenarioSet& scenarioSet, const ScenarioNode& node, std::uint32_t index)
{
    const std::string_view name = scenarioSet.nameOf(node);
    const auto [average, spread] = averageAndSpread(*scenarioSet.trace, node.statistics.durations);
    return {.node = index,
            .lines = {std::string(name), "avg: " + average, "spread: " + spread},
            .fill = fillFor(name),
            .depth = node.depth};
}

} // namespace

Diagram makeDiagram(const ScenarioSet& scenarioSet, std::size_t scenario, std::size_t mostBoxes)
{
    Diagram diagram = emptyDiagram(scenarioSet, scenario);
    const auto nodes = scenarioSet.nodesOf(scenario);
    std::vector<std::size_t> quota = quotaByDepth(nodes, mostBoxes);

    // How many calls have been folded into each box.
    std::map<std::size_t, std::size_t> foldedInto;

    // The last box at each depth, down to the current node's parent or previous sibling.
    std::vector<std::size_t> path;
    for (std::uint32_t index = 0; index < nodes.size(); ++index) {
        const ScenarioNode& node = nodes[index];
        const bool isParentFolded = path.size() < node.depth;
        if (quota[node.depth] == 0 || isParentFolded) {
            path.resize(std::min<std::size_t>(path.size(), node.depth));
            ++diagram.folded;
            if (!path.empty())
                ++foldedInto[path.back()];
            continue;
        }

        --quota[node.depth];
        Diagram::Box box = boxOf(scenarioSet, node, index);
        if (path.size() > node.depth) {
            box.previousSibling = path[node.depth];
            box.position = diagram.boxes[path[node.depth]].position + 1;
        }

        path.resize(node.depth);
        if (!path.empty())
            box.parent = path.back();
        path.push_back(diagram.boxes.size());
        diagram.boxes.push_back(std::move(box));
    }

    for (const auto& [box, count] : foldedInto)
        diagram.boxes[box].lines.push_back(fmt::format("+ {} calls folded", count));
    return diagram;
}

} // namespace tickscope
