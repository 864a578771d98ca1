#include "panels/detailshtml.h"

#include "common/strings.h"
#include "common/theme.h"
#include "export/escaping.h"

#include <QColor>
#include <QStringList>

#include <algorithm>
#include <cmath>
#include <string_view>
#include <vector>

namespace tickscope {

namespace {

/// A trace can hold texts of any length, and laying them out would stall the window. These are in bytes.
constexpr std::size_t longestFrame = 1000;
constexpr std::size_t longestValue = 4000;
constexpr std::size_t longestSource = 20'000;

/// The colours of the parts, which are those that they have on the timeline.
struct Look : Theme {
    Look(const QPalette& palette, const Colouring& ofNames)
        : Theme(palette)
        , colouring(ofNames)
    {
    }

    QColor of(const Explanation::Part& part) const
    {
        return part.style == SpanStyle::Named ? QColor(colouring.of(part.colourName))
                                              : colourOf(part.style, part.depth);
    }

    const Colouring& colouring;
};

QString factsHtml(const Theme& theme, const std::vector<Fact>& facts, bool followsOthers)
{
    QString html = QString("<table cellspacing=0 cellpadding=1 style='margin-top:%1px'>").arg(followsOthers ? 8 : 0);
    for (const Fact& fact : facts)
        html += "<tr><td style='white-space:pre; padding-right:8px; color:" + theme.faintText.name() + "'>"
              + escaped(excerpt(fact.name)) + "</td><td>" + escaped(fact.value.substr(0, longestValue)) + "</td></tr>";
    return html + "</table>";
}

QString barHtml(const Look& theme, const Explanation::Section& section)
{
    double total = 0;
    for (const Explanation::Part& part : section.parts)
        total += double(part.time);
    QString cells;
    for (const Explanation::Part& part : section.parts) {
        const double percent = total > 0 ? 100 * double(part.time) / total : 0;
        if (percent < 0.5)
            continue;
        cells += QString("<td width='%1%' bgcolor='%2' style='font-size:6px'>&nbsp;</td>")
                     .arg(std::max(1L, std::lround(percent)))
                     .arg(theme.of(part).name());
    }

    if (cells.isEmpty())
        return {};
    return "<table width='100%' cellspacing=0 cellpadding=0 style='margin:2px 0'><tr>" + cells + "</tr></table>";
}

/// The listed parts, and a sum of the rest. If they are few and make a whole, they share a line.
QString partsHtml(const Look& theme, const Explanation::Section& section, std::size_t index, TimeUnit unit)
{
    const ListedParts listed = listParts(section, unit);
    QStringList lines;
    for (const std::size_t place : listed.indexes) {
        const Explanation::Part& part = section.parts[place];

        const QString swatch = "<span style='color:" + theme.of(part).name() + "'>■</span>";
        const QString time = toDisplayText(formatDuration(part.time, unit)).replace(' ', "&nbsp;");
        // A short label stays on one line with its figure.
        constexpr std::size_t longestUnbroken = 40;
        QString label = escaped(part.label);
        if (part.label.size() <= longestUnbroken)
            label.replace(' ', "&nbsp;");
        if (part.location)
            label = QString("<a href='part:%1/%2'>").arg(index).arg(place) + label + "</a>";
        lines << swatch + "&nbsp;" + time + "&nbsp;" + label;
    }

    if (!listed.rest.empty())
        lines << escaped(listed.rest);
    constexpr std::size_t mostRunningOn = 4;
    const bool runOn = section.isWhole && section.parts.size() <= mostRunningOn;
    return "<p style='margin:0'>" + lines.join(runOn ? " &nbsp; " : "<br>") + "</p>";
}

QString sectionHtml(const Look& theme, const Explanation::Section& section, std::size_t index, TimeUnit unit)
{
    QString html = "<p style='margin:6px 0 0 0'><b>" + escaped(section.title) + "</b>";
    if (!section.sentence.empty())
        html += " &nbsp;" + escaped(section.sentence) + ':';
    if (section.table)
        html += QString(" &nbsp;<a href='table:%1'><small>CSV</small></a>").arg(index);
    html += "</p>";
    if (section.isWhole)
        html += barHtml(theme, section);
    html += partsHtml(theme, section, index, unit);
    if (!section.hint.empty())
        html += "<p style='margin:2px 0 0 0; color:" + theme.faintText.name() + "'>" + escaped(section.hint) + "</p>";
    return html;
}

QString stackHtml(const CodePlace& code)
{
    if (code.stack.empty())
        return {};
    QStringList frames;
    for (const std::string& frame : code.stack)
        frames << escaped(frame.substr(0, longestFrame));
    return "<p style='margin:8px 0 0 0'><b>" + escaped(code.stackTitle) + "</b></p><p style='margin:0'>"
         + frames.join("<br>") + "</p>";
}

QString sourceHtml(std::string_view source)
{
    QString html = "<p style='margin:8px 0 0 0'><b>Source</b></p>";
    for (const std::string_view line : split(source.substr(0, longestSource), '\n'))
        html += "<p style='margin:0; white-space:pre-wrap; font-family:monospace'>" + escaped(trimmed(line)) + "</p>";
    return html;
}

QString headlineHtml(const std::string& headline)
{
    if (headline.empty())
        return {};
    return "<p style='margin:0'>" + escaped(withUnbrokenFigures(headline.substr(0, longestValue))) + "</p>";
}

} // namespace

QString detailsHtml(const DetailsContent& content, TimeUnit unit, const QPalette& palette, const Colouring& colouring)
{
    const Look theme(palette, colouring);
    QString html = headlineHtml(content.headline);

    // The sections that say where the time went come before the facts, as the panel is low.
    const auto& sections = content.explanation.sections;
    std::size_t index = 0;
    for (; index < sections.size() && sections[index].isWhole; ++index)
        html += sectionHtml(theme, sections[index], index, unit);

    std::vector<Fact> facts = content.description.facts;
    if (!content.code.sourceLine.empty())
        facts.insert(facts.begin(), {"Defined at", content.code.sourceLine});
    html += factsHtml(theme, facts, !html.isEmpty());
    html += stackHtml(content.code);

    for (; index < sections.size(); ++index)
        html += sectionHtml(theme, sections[index], index, unit);
    if (!content.source.empty())
        html += sourceHtml(content.source);
    return html;
}

} // namespace tickscope
