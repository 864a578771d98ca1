#include "export/diagram.h"

#include "base/text.h"
#include "export/tableformats.h"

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
    const double hue = double(crc32(0, reinterpret_cast<const Bytef*>(name.data()), uInt(name.size())) % 360) / 360;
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

    const bool fits = nodes.size() <= mostBoxes;
    for (std::size_t depth = 0; !fits && depth < quota.size(); ++depth) {
        quota[depth] = depth < mostLevels ? std::min(quota[depth], mostBoxes) : 0;
        mostBoxes -= quota[depth];
    }

    return quota;
}

std::string quoted(std::span<const std::string> lines)
{
    std::string text = "\"";
    for (const std::string& line : lines) {
        text += &line == lines.data() ? "" : "\\n";
        for (const char c : printable(line))
            text += c == '"' ? "\\\"" : c == '\\' ? "\\\\" : c == '&' ? "&amp;" : std::string(1, c);
    }

    return text + '"';
}

} // namespace

Diagram makeDiagram(const ScenarioSet& scenarioSet, std::size_t scenario, std::size_t mostBoxes)
{
    const Trace& trace = *scenarioSet.trace;
    const auto nodes = scenarioSet.nodesOf(scenario);
    const Summary& spans = scenarioSet.scenarios[scenario].spans;
    const auto [average, spread] = averageAndSpread(trace, spans);
    const std::size_t number = scenarioSet.scenarios[scenario].number;
    Diagram diagram{number - 1, fmt::format("Scenario {}", number),
                    fmt::format("Total Avg: {}, Spread: {}, Appearances: {}, N_nodes: {}", average, spread,
                                scenarioSet.scenarios[scenario].appearances, nodes.size())};
    if (trace.cycleClock && trace.cycleClock->isAssumed)
        diagram.caveat = "Times " + trace.timeCaveat();

    std::vector<std::size_t> quota = quotaByDepth(nodes, mostBoxes);
    std::map<std::size_t, std::size_t> foldedInto;
    // The last box at each depth, down to the current node's parent or previous sibling.
    std::vector<std::size_t> path;
    for (std::uint32_t index = 0; index < nodes.size(); ++index) {
        const ScenarioNode& node = nodes[index];
        if (quota[node.depth] == 0 || path.size() < node.depth) {
            path.resize(std::min<std::size_t>(path.size(), node.depth));
            ++diagram.folded;
            if (!path.empty())
                ++foldedInto[path.back()];
            continue;
        }

        --quota[node.depth];
        const auto [ownAverage, ownSpread] = averageAndSpread(trace, node.statistics.durations);
        Diagram::Box box{.node = index,
                         .lines = {std::string(scenarioSet.nameOf(node)), "avg: " + ownAverage, "spread: " + ownSpread},
                         .fill = fillFor(scenarioSet.nameOf(node)),
                         .depth = node.depth};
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

std::string graphvizSource(std::span<const Diagram> diagrams, std::span<const std::vector<std::string>> functionTable)
{
    std::string text = fmt::format("{}digraph {{\n", graphvizFirstLine);
    if (!diagrams.empty() && !diagrams.front().caveat.empty())
        text += fmt::format("\tlabel={}\n", quoted({&diagrams.front().caveat, 1}));
    for (const Diagram& diagram : diagrams) {
        const auto idOf = [&](std::size_t box) {
            return fmt::format("s{}_n{}", diagram.scenario + 1, diagram.boxes[box].node);
        };
        text += fmt::format("\tsubgraph cluster_{} {{\n\t\tcolor=lightgrey fontsize=12 label={} style=filled\n",
                            diagram.scenario + 1, quoted(std::array{diagram.title, diagram.figures}));
        for (std::size_t index = 0; index < diagram.boxes.size(); ++index) {
            const Diagram::Box& box = diagram.boxes[index];
            text += fmt::format("\t\t{} [label={} fillcolor=\"#{:06x}\" style=filled]\n", idOf(index),
                                quoted(box.lines), box.fill);
            if (box.parent)
                text += fmt::format("\t\t{} -> {}\n", idOf(*box.parent), idOf(index));
            if (box.previousSibling)
                text += fmt::format("\t\t{} -> {} [label={} color=blue style=dashed]\n", idOf(*box.previousSibling),
                                    idOf(index), box.position);
        }

        text += "\t}\n";
    }

    if (!functionTable.empty()) {
        text += "\tglobal_debug_table [label=<<TABLE BORDER=\"0\" CELLBORDER=\"1\" CELLSPACING=\"0\">";
        for (const auto& row : functionTable) {
            text += "<TR>";
            for (const std::string& cell : row)
                text += &row == functionTable.data()
                          ? fmt::format("<TD BGCOLOR=\"lightgrey\"><B>{}</B></TD>", markupText(cell))
                          : fmt::format("<TD>{}</TD>", markupText(cell));
            text += "</TR>";
        }

        text += "</TABLE>> fontsize=20 shape=plaintext]\n";
    }

    return text + "}\n";
}

} // namespace tickscope
