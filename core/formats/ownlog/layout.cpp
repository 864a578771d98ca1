#include "formats/ownlog/layout.h"

#include "base/text.h"
#include "formats/addressnames.h"
#include "io/lines.h"

#include <fmt/format.h>

namespace tickscope::ownlog {

namespace {

struct Header {
    std::uint64_t line = 0;
    std::string text;
    std::vector<std::string> titles;
};

/// Some write their header as a comment. A line of JSON is none, though its keys may be "ts" and "name".
std::vector<std::string> titlesOf(std::string_view line, char separator)
{
    if (contains(line, "\":"))
        return {};
    return cellsOf(line.substr(line.starts_with('#') ? 1 : 0), separator);
}

std::optional<std::size_t> findTitle(const std::vector<std::string>& titles, const std::string& wanted)
{
    const auto found =
        std::ranges::find(titles, lowerCase(wanted), [](const std::string& title) { return lowerCase(title); });
    return found == titles.end() ? std::nullopt : std::optional(std::size_t(found - titles.begin()));
}

bool hasPart(const std::vector<std::string>& titles, Part part)
{
    return std::ranges::any_of(titles, [part](const std::string& title) {
        const auto heading = parseHeading(title);
        return heading && heading->part == part;
    });
}

/// Whether the titles have all that the user has not given by number.
bool completes(const std::vector<std::string>& titles, std::span<const ColumnChoice> choices, char separator)
{
    const auto isMissing = [&](const ColumnChoice& choice) {
        return !choice.title.empty() && !findTitle(titles, choice.title);
    };
    const auto has = [&](Part part) {
        const auto choice = std::ranges::find(choices, part, [](const ColumnChoice& one) { return one.heading.part; });
        return choice == choices.end() ? hasPart(titles, part) : choice->index || !choice->title.empty();
    };

    // Any sentence can have the words "time" and "name" in it.
    const auto isKnown = [](const std::string& title) { return parseHeading(title).has_value(); };
    if (separator == ' ' && choices.empty() && !std::ranges::all_of(titles, isKnown))
        return false;
    return std::ranges::none_of(choices, isMissing) && has(Part::Time) && (has(Part::Event) || has(Part::Name));
}

std::optional<Header> findHeaderByTitles(std::string_view text, std::span<const ColumnChoice> choices, char separator)
{
    std::optional<Header> header;
    forEachLine(text, 0, 0, [&](const Line& line) {
        if (header || !contains(line.text, {&separator, 1}))
            return;
        if (auto titles = titlesOf(line.text, separator); completes(titles, choices, separator))
            header = {line.number, std::string(line.text), std::move(titles)};
    });
    return header;
}

/// Where the user has said which column has the time, a header is the line before the first event, if it is as wide.
std::optional<Header> findHeaderByPlace(std::string_view text, std::size_t timeIndex, char separator)
{
    std::optional<Header> header;
    bool hasMetEvent = false;
    forEachLine(text, 0, 0, [&](const Line& line) {
        if (hasMetEvent || !std::ranges::any_of(line.text, isWordCharacter))
            return;
        std::vector<std::string> titles = titlesOf(line.text, separator);
        hasMetEvent = timeIndex < titles.size() && mayBeTime(withoutPunctuation(titles[timeIndex]));
        if (!hasMetEvent)
            header = {line.number, std::string(line.text), std::move(titles)};
        else if (header && header->titles.size() != titles.size())
            header.reset();
    });
    const bool mayBeSentence = separator == ' ' && header && !hasPart(header->titles, Part::Time);
    return hasMetEvent && !mayBeSentence ? header : std::nullopt;
}

void assign(Layout& layout, const Heading& heading, std::size_t index)
{
    layout.indexes[std::size_t(heading.part)] = index;

    // A choice like "time=3" leaves it to the column's own title to give the unit.
    const Heading titled =
        (index < layout.titles.size() ? parseHeading(layout.titles[index]) : std::nullopt).value_or(heading);
    if (heading.part == Part::Time)
        layout.time.decimals = heading.decimals ? heading.decimals : titled.decimals;
    if (heading.part == Part::Name)
        layout.namesAreAddresses = heading.isAddress || titled.isAddress;
}

/// Gives each part that the user has not chosen a column for to the one that has its title.
void assignByTitles(Layout& layout, std::span<const ColumnChoice> choices)
{
    for (std::size_t index = 0; index < layout.titles.size(); ++index) {
        const auto heading = parseHeading(layout.titles[index]);
        const auto isOfPart = [&](const ColumnChoice& choice) { return choice.heading.part == heading->part; };
        if (!heading || layout.partAt(index) || std::ranges::any_of(choices, isOfPart))
            continue;
        if (const auto other = layout.indexOf(heading->part)) {
            const std::string_view part = nameOf(heading->part);
            throw FileError(
                fmt::format("line {}: the header is ambiguous, as both '{}' and '{}' could be the {}: choose "
                            "with --columns {}={} or --columns {}={}",
                            layout.headerLine, excerpt(layout.titles[*other]), excerpt(layout.titles[index]), part,
                            part, *other + 1, part, index + 1));
        }
        assign(layout, *heading, index);
    }
}

/// Unset if the text has no header that it needs.
std::optional<Layout> layoutWith(char separator, std::string_view text, std::span<const ColumnChoice> choices)
{
    const auto isTimeByNumber = [](const ColumnChoice& choice) {
        return choice.heading.part == Part::Time && choice.index;
    };
    const auto time = std::ranges::find_if(choices, isTimeByNumber);
    const bool needsHeader = !completes({}, choices, separator);
    const auto header =
        needsHeader ? findHeaderByTitles(text, choices, separator) : findHeaderByPlace(text, *time->index, separator);
    if (needsHeader && !header)
        return std::nullopt;

    Layout layout{.separator = separator};
    if (header) {
        layout.titles = header->titles;
        layout.header = header->text;
        layout.headerLine = header->line;
    }
    for (const ColumnChoice& choice : choices) {
        if (const auto index = choice.title.empty() ? choice.index : findTitle(layout.titles, choice.title))
            assign(layout, choice.heading, *index);
    }
    assignByTitles(layout, choices);
    return layout;
}

/// The times of the lines that have one, and something beside it.
std::vector<std::string> timesIn(std::string_view text, const Layout& layout)
{
    std::vector<std::string> times;
    LineCells cells;
    forEachLine(text, 0, 0, [&](const Line& line) {
        if (line.number <= layout.headerLine || !layout.split(line.text, cells))
            return;
        const bool hasSubject = !layout.textOf(Part::Event, cells).empty() || !layout.textOf(Part::Name, cells).empty();
        const std::string_view time = layout.textOf(Part::Time, cells);
        if (hasSubject && (mayBeTime(time) || isBareHexadecimal(time)))
            times.emplace_back(time);
    });
    return times;
}

Layout layoutOfPattern(std::string_view expression)
{
    Layout layout{.pattern = parsePattern(expression)};
    layout.titles = layout.pattern->groupNames();
    assignByTitles(layout, {});
    return layout;
}

/// The separator is the one with which the most lines are events.
std::optional<Layout> layoutOfColumns(std::string_view text, std::span<const ColumnChoice> choices)
{
    std::optional<Layout> best;
    for (const char separator : separators) {
        auto layout = layoutWith(separator, text, choices);
        if (layout)
            layout->eventCount = timesIn(text, *layout).size();
        if (layout && (!best || layout->eventCount > best->eventCount))
            best = std::move(layout);
    }
    return best;
}

[[noreturn]] void refuseEventless(const Layout& layout, const Options& options)
{
    if (layout.pattern)
        throw FileError("has no line in which --pattern finds a time, and an event or a name");
    if (!layout.indexOf(Part::Time) && !describesLog(options))
        throw FileError("has no header with a time, and an event or a name: describe it with --columns or --pattern");
    if (!layout.indexOf(Part::Time))
        throw FileError(
            "has no header with the titles that --columns leaves to it: it needs a time, and an event or a name");
    throw FileError(
        fmt::format("has no line with a time in column {}, and an event or a name", *layout.indexOf(Part::Time) + 1));
}

/// With no events if the text has no header that it needs.
Layout layoutOf(std::string_view text, const Options& options)
{
    const std::string_view expression = options.text(patternOption);
    if (!expression.empty() && !options.text(columnsOption).empty())
        throw UsageError("--pattern and --columns each describe a log: give one of them");

    auto layout = expression.empty() ? layoutOfColumns(text, parseColumns(options.text(columnsOption)))
                                     : layoutOfPattern(expression);
    if (!layout)
        return {};
    const std::vector<std::string> times = timesIn(text, *layout);
    layout->eventCount = times.size();
    layout->time = findTimeSyntax(times, layout->time.decimals, layout->separator);
    return *layout;
}

} // namespace

bool Layout::split(std::string_view line, LineCells& cells) const
{
    if (!pattern) {
        cells.split(line, separator);
        return true;
    }
    if (!pattern->capture(line, cells.texts))
        return false;
    std::ranges::transform(cells.texts, cells.texts.begin(), trimmed);
    return true;
}

std::optional<Part> Layout::partAt(std::size_t index) const
{
    const auto* found = std::ranges::find(indexes, std::optional(index));
    return found == indexes.end() ? std::nullopt : std::optional(Part(found - indexes.begin()));
}

std::optional<std::uint64_t> Layout::addressIn(std::string_view name) const
{
    if (const auto address = parseAddress(name))
        return address;

    // No function's name begins with a digit, and "%08x" and "%016lx" are how addresses are printed.
    const bool isPrintedLikeOne = (name.size() == 8 && isDigit(name.front())) || name.size() == 16;
    return namesAreAddresses || isPrintedLikeOne ? parseInteger<std::uint64_t>(name, 16) : std::nullopt;
}

bool hasHeader(std::string_view text)
{
    return std::ranges::any_of(separators,
                               [text](char separator) { return findHeaderByTitles(text, {}, separator).has_value(); });
}

Layout findLayout(Input& input, const Options& options)
{
    Layout layout = layoutOf(wholeLinesOfHead(input), options);

    // A terminal log can hold a long session before the first event.
    if (layout.eventCount == 0 && input.head().size() == Input::headBytes)
        layout = layoutOf(input.lookAhead(), options);
    if (layout.eventCount == 0 && describesLog(options)) {
        input.keepMonitorStamps();
        layout = layoutOf(wholeLinesOfHead(input), options);
    }
    if (layout.eventCount == 0)
        refuseEventless(layout, options);
    return layout;
}

std::string_view wholeLinesOfHead(const Input& input)
{
    const std::string_view head = input.head();
    return head.size() < Input::headBytes ? head : head.substr(0, head.rfind('\n') + 1);
}

} // namespace tickscope::ownlog
