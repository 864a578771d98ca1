#include "export/graphviz.h"

#include "base/text.h"
#include "export/escaping.h"

#include <fmt/format.h>

#include <array>

namespace tickscope {

namespace {

void appendEscaped(std::string& text, std::string_view line)
{
    for (const char c : printable(line)) {
        if (c == '"' || c == '\\')
            text += {'\\', c};
        else if (c == '&')
            text += "&amp;";
        else
            text += c;
    }
}

std::string quotedLabel(std::span<const std::string> lines)
{
    std::string text = "\"";
    for (std::size_t index = 0; index < lines.size(); ++index) {
        if (index > 0)
            text += "\\n";
        appendEscaped(text, lines[index]);
    }
    return text + '"';
}

std::string clusterSource(const Diagram& diagram)
{
    const std::size_t number = diagram.scenario + 1;
    const auto idOf = [&](std::size_t box) { return fmt::format("s{}_n{}", number, diagram.boxes[box].node); };

    const std::string title = quotedLabel(std::array{diagram.title, diagram.figures});
    std::string text = fmt::format("\tsubgraph cluster_{} {{\n", number);
    text += fmt::format("\t\tcolor=lightgrey fontsize=12 label={} style=filled\n", title);

    for (std::size_t index = 0; index < diagram.boxes.size(); ++index) {
        const Diagram::Box& box = diagram.boxes[index];
        const std::string id = idOf(index);
        const std::string label = quotedLabel(box.lines);
        text += fmt::format("\t\t{} [label={} fillcolor=\"#{:06x}\" style=filled]\n", id, label, box.fill);
        if (box.parent)
            text += fmt::format("\t\t{} -> {}\n", idOf(*box.parent), id);
        if (box.previousSibling) {
            const std::string siblingId = idOf(*box.previousSibling);
            text += fmt::format("\t\t{} -> {} [label={} color=blue style=dashed]\n", siblingId, id, box.position);
        }
    }
    return text + "\t}\n";
}

std::string tableSource(std::span<const std::vector<std::string>> rows)
{
    std::string text = "\tglobal_debug_table [label=<<TABLE BORDER=\"0\" CELLBORDER=\"1\" CELLSPACING=\"0\">";

    text += "<TR>";
    for (const std::string& heading : rows.front())
        text += fmt::format("<TD BGCOLOR=\"lightgrey\"><B>{}</B></TD>", markupText(heading));
    text += "</TR>";

    for (const auto& row : rows.subspan(1)) {
        text += "<TR>";
        for (const std::string& cell : row)
            text += fmt::format("<TD>{}</TD>", markupText(cell));
        text += "</TR>";
    }
    return text + "</TABLE>> fontsize=20 shape=plaintext]\n";
}

} // namespace

std::string graphvizSource(std::span<const Diagram> diagrams, std::span<const std::vector<std::string>> functionTable)
{
    std::string text = fmt::format("{}digraph {{\n", graphvizFirstLine);
    if (!diagrams.empty() && !diagrams.front().caveat.empty())
        text += fmt::format("\tlabel={}\n", quotedLabel(std::array{diagrams.front().caveat}));

    for (const Diagram& diagram : diagrams)
        text += clusterSource(diagram);
    if (!functionTable.empty())
        text += tableSource(functionTable);
    return text + "}\n";
}

} // namespace tickscope
