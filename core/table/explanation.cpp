#include "table/explanation.h"

#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace tickscope {

namespace {

std::string sectionText(const Explanation::Section& section, TimeUnit unit)
{
    std::string text = '\n' + printable(section.title);
    if (!section.sentence.empty())
        text += ": " + printable(section.sentence);
    text += '\n';

    const ListedParts listed = listParts(section, unit);
    for (const std::size_t index : listed.indexes) {
        const Explanation::Part& part = section.parts[index];
        text += fmt::format("  {:>9}  {}\n", formatDuration(part.time, unit), printable(part.label));
    }
    for (const std::string& remark : {listed.rest, section.hint}) {
        if (!remark.empty())
            text += "  " + printable(remark) + '\n';
    }
    return text;
}

} // namespace

ListedParts listParts(const Explanation::Section& section, TimeUnit unit)
{
    constexpr std::size_t mostParts = 12;
    std::vector<std::size_t> indexes(section.parts.size());
    std::iota(indexes.begin(), indexes.end(), 0);
    if (indexes.size() <= mostParts)
        return {indexes};

    if (section.isWhole)
        std::ranges::stable_sort(indexes, std::greater(), [&](std::size_t part) { return section.parts[part].time; });

    Nanos restTime = 0;
    for (const std::size_t part : std::span(indexes).subspan(mostParts))
        restTime = saturatingSum(restTime, section.parts[part].time);
    const std::string time = section.isWhole ? formatDuration(restTime, unit) + " in " : "";
    const std::string count = groupDigits(std::int64_t(indexes.size() - mostParts));

    indexes.resize(mostParts);
    std::ranges::sort(indexes);
    return {indexes, fmt::format("and {}{} more", time, count)};
}

std::string whereAndWhen(const Story& story)
{
    const Trace& trace = *story.placed.trace;
    const TimeRange range = story.location.range.shifted(story.placed.offset);
    std::string text = fmt::format("{}, {}", story.placed.name(), formatTime(range.begin, trace.unit));
    if (range.length() > 0)
        text += " to " + formatTime(range.end, trace.unit);
    if (const std::string caveat = trace.timeCaveat(); !caveat.empty())
        text += fmt::format(" (times are {})", caveat);
    return text;
}

std::string plainText(const Story& story, std::span<const Fact> facts)
{
    std::string text = fmt::format("{}\n{}\n", printable(story.headline), printable(whereAndWhen(story)));
    for (const Explanation::Section& section : story.explanation.sections)
        text += sectionText(section, story.placed.trace->unit);

    if (!facts.empty())
        text += '\n';
    for (const Fact& fact : facts)
        text += fmt::format("{}: {}\n", printable(fact.name), printable(fact.value));
    return text;
}

} // namespace tickscope
