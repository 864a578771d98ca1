#include "export/flamepicture.h"

#include "base/text.h"
#include "export/escaping.h"
#include "table/analysis.h"

#include <fmt/format.h>

#include <cmath>

namespace tickscope {

namespace {

/// Red is left to the findings.
constexpr Rgb colourOfMore = 0xe8890c;
constexpr Rgb colourOfLess = 0x3b82d6;

/// Twice as much and half as much have the full colour.
Rgb colourOfChange(std::optional<double> change, Rgb neutral)
{
    if (!change)
        return neutral;
    const double strength = std::min(1.0, std::abs(std::log2(1 + *change)));
    return mixed(neutral, *change > 0 ? colourOfMore : colourOfLess, strength);
}

constexpr double pictureWidth = 1200;
constexpr double margin = 10;
constexpr double levelHeight = 17;
constexpr double headingHeight = 44;
/// Of the monospace font, at the size that the picture sets.
constexpr double letterWidth = 6.7;
constexpr double textIndent = 3;

std::string labelOf(const FlameLook& look, const FlameBox& box)
{
    constexpr std::size_t fewestLetters = 3;
    const auto room = std::size_t(std::max(0.0, box.right - box.left - 2 * textIndent) / letterWidth);
    std::string name = printable(look.tree->nameOf(box.node));
    std::string whole = name + "  " + look.figureOf(box.node);
    if (codePointCount(whole) <= room)
        return whole;
    if (codePointCount(name) <= room)
        return name;
    return room < fewestLetters ? "" : std::string(firstCodePoints(name, room - 1)) + "…";
}

std::string boxSvg(const FlameLook& look, const FlameBox& box)
{
    const Rgb fill = look.fillOf(box.node, {});
    const double left = margin + box.left;
    const double top = headingHeight + levelHeight * look.tree->nodes[box.node].depth;
    std::string svg = fmt::format(
        R"(<g><title>{}</title><rect x="{:.1f}" y="{:.0f}" width="{:.1f}" height="{:.0f}" fill="#{:06x}"/>)",
        abridgedMarkup(printable(look.describe(box.node))), left, top, std::max(0.5, box.right - box.left - 1),
        levelHeight - 1, fill);
    if (const std::string label = labelOf(look, box); !label.empty())
        svg += fmt::format(R"(<text x="{:.1f}" y="{:.0f}" fill="#{:06x}">{}</text>)", left + textIndent,
                           top + levelHeight - 5, inkOn(fill), abridgedMarkup(label));
    return svg + "</g>\n";
}

} // namespace

Rgb FlameLook::fillOf(std::uint32_t node, const Palette& palette) const
{
    const Rgb neutral = mixed(palette.background, palette.text, 0.16);
    Rgb fill = node == MergedTree::root ? neutral : (*colours)[tree->nodes[node].function];
    if (changes)
        fill = colourOfChange(changes->changeOf(node, basis), neutral);

    // The callers of the focus are drawn as wide as it is, whatever they weigh.
    const bool isPale = matches ? !isMatch(node) : tree->nodes[node].depth < tree->nodes[focus].depth;
    return isPale ? mixed(fill, palette.background, 0.78) : fill;
}

std::string FlameLook::figureOf(std::uint32_t node) const
{
    return changes ? changes->changeText(node, basis) : tree->weightText(tree->nodes[node].total);
}

std::string FlameLook::describe(std::uint32_t node) const
{
    constexpr std::size_t longestName = 300;
    const std::string own =
        fmt::format("{}: {}", firstCodePoints(printable(tree->nameOf(node)), longestName), tree->describe(node));
    return changes ? fmt::format("{}; {}", own, changes->describe(node, basis)) : own;
}

std::string FlameLook::legend() const
{
    if (!changes)
        return {};
    return std::string(trimmed("Orange is more than in the baseline, and blue is less. " + changes->gone()));
}

std::shared_ptr<const std::vector<Rgb>> coloursOf(const MergedTree& tree, const Colouring& colouring)
{
    auto colours = std::make_shared<std::vector<Rgb>>();
    for (const std::string& name : tree.functions)
        colours->push_back(colouring.of(name));
    return colours;
}

std::string flameSvg(const FlameLook& look, std::string_view title)
{
    const double width = pictureWidth - 2 * margin;
    const std::uint32_t levels = countFlameLevels(*look.tree, look.focus, width);
    const double height = headingHeight + levelHeight * levels + margin;
    const std::string caveat = look.tree->isTimed() ? clockCaveat(*look.tree->trace) : "";

    std::string svg = fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" font-family="monospace" font-size="11">)",
        pictureWidth, height);
    svg += fmt::format("\n<rect width=\"{:.0f}\" height=\"{:.0f}\" fill=\"#ffffff\"/>\n", pictureWidth, height);
    svg += fmt::format("<text x=\"{}\" y=\"19\" font-size=\"13\" font-weight=\"bold\">{}</text>\n", margin,
                       abridgedMarkup(printable(title)));
    svg += fmt::format("<text x=\"{}\" y=\"35\">{}</text>\n", margin,
                       abridgedMarkup(trimmed(fmt::format("{} {} {}", look.legend(), look.tree->note, caveat))));
    for (const FlameBox& box : layOutFlame(*look.tree, {look.focus, width, 0, levels}))
        svg += boxSvg(look, box);
    return svg + "</svg>\n";
}

} // namespace tickscope
