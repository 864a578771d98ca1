#include "formats/ownlog/description.h"

#include "base/errors.h"
#include "base/text.h"
#include "formats/format.h"
#include "symbols/symbols.h"

#include <fmt/format.h>

#include <set>

namespace tickscope::ownlog {

namespace {

void checkCounterBits(std::string_view text)
{
    constexpr int fewest = 8;
    constexpr int most = 64;
    if (const auto bits = parseScaled(text, 0); bits < fewest || bits > most)
        throw UsageError(
            fmt::format("--counter-bits takes a number from {} to {}, not '{}'", fewest, most, excerpt(text)));
}

struct KnownName {
    std::string_view name;
    Part part;
};

/// The first name of each part is its own.
constexpr std::array<KnownName, 19> knownNames{{
    {"time", Part::Time},  {"timestamp", Part::Time}, {"ts", Part::Time},     {"cycles", Part::Time},
    {"ticks", Part::Time}, {"event", Part::Event},    {"type", Part::Event},  {"phase", Part::Event},
    {"name", Part::Name},  {"function", Part::Name},  {"func", Part::Name},   {"address", Part::Name},
    {"addr", Part::Name},  {"task", Part::Task},      {"thread", Part::Task}, {"tid", Part::Task},
    {"cpu", Part::Cpu},    {"core", Part::Cpu},       {"value", Part::Value},
}};

std::optional<int> decimalsOfUnit(std::string_view unit)
{
    constexpr std::array<std::pair<std::string_view, int>, 7> units{
        {{"s", 9}, {"sec", 9}, {"ms", 6}, {"us", 3}, {"µs", 3}, {"\u03bcs", 3}, {"ns", 0}}};
    const auto* found = std::ranges::find(units, unit, [](const auto& known) { return known.first; });
    return found == units.end() ? std::nullopt : std::optional(found->second);
}

[[noreturn]] void refuseColumns(std::string_view item, std::string_view cause)
{
    throw UsageError(
        fmt::format("--columns takes a list like time=3,event=1,name=2, and '{}' {}", excerpt(item), cause));
}

ColumnChoice parseChoice(std::string_view item)
{
    const auto heading = parseHeading(before(item, "="));
    const std::string_view column = trimmed(after(item, "=").value_or(""));
    if (!heading)
        refuseColumns(item,
                      "names none of time (or time_s, time_ms, time_us, time_ns), event, name, address, task, cpu "
                      "and value");
    if (column.empty())
        refuseColumns(item, "has no column's number or title");

    const auto number = parseInteger<std::uint16_t>(column);
    if (number == 0)
        refuseColumns(item, "does not count its column from 1");
    if (number)
        return {*heading, std::size_t(*number - 1)};
    return {*heading, std::nullopt, column == "none" ? "" : std::string(column)};
}

/// Perl, JavaScript and .NET write a named group as "(?<time>", which this version of RE2 knows only as "(?P<time>".
std::string withPythonGroups(std::string_view text)
{
    std::string converted;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const std::string_view rest = text.substr(at);
        const bool opensGroup = rest.starts_with("(?<") && rest.size() > 3 && isLetter(rest[3]);
        const std::size_t length = opensGroup || rest.starts_with('\\') ? 2 : 1;
        converted += rest.substr(0, length);
        if (opensGroup)
            converted += 'P';
        at += length - 1;
    }
    return converted;
}

} // namespace

const OptionSpec columnsOption{.name = "columns",
                               .label = "Log columns",
                               .help = "Which columns of your own log hold what, by number or title",
                               .check = [](std::string_view text) { parseColumns(text); },
                               .example = "time=3,event=1,name=2",
                               .valueName = "LIST"};
const OptionSpec patternOption{.name = "pattern",
                               .label = "Log pattern",
                               .help = "A regular expression whose named groups are the columns of your own log",
                               .check = [](std::string_view text) { parsePattern(text); },
                               .example = R"((?P<time>\d+) (?P<event>\w+) (?P<name>\S+))",
                               .valueName = "REGEX"};
const OptionSpec callWordsOption{.name = "call-words",
                                 .label = "Log's words for calls",
                                 .help =
                                     "Your own log's words for an entry and an exit, if they are not the usual ones",
                                 .check = [](std::string_view text) { parseCallWords(text); },
                                 .example = "in,out",
                                 .valueName = "IN,OUT"};
const OptionSpec counterBitsOption{.name = "counter-bits",
                                   .type = OptionType::Count,
                                   .label = "Log's counter bits",
                                   .help = "The width of your own log's time counter, which wraps; 32 if all times fit",
                                   .check = checkCounterBits,
                                   .example = "32"};

std::string_view nameOf(Part part)
{
    return std::ranges::find(knownNames, part, &KnownName::part)->name;
}

std::optional<Heading> parseHeading(std::string_view text)
{
    const std::string lower = lowerCase(trimmed(text));
    Scanner scanner(lower);
    const std::string_view name = scanner.takeWhile(isLetter);
    const auto* known = std::ranges::find(knownNames, name, &KnownName::name);
    if (known == knownNames.end())
        return std::nullopt;
    if (scanner.atEnd())
        return Heading{.part = known->part, .isAddress = name.starts_with("addr")};

    const bool isSetApart = !scanner.takeWhile([](char c) { return isOneOf(c, "_-/ (["); }).empty();
    const std::string_view unit = beforeAnyOf(scanner.rest(), ")]");
    const auto decimals = decimalsOfUnit(unit);
    if (known->part != Part::Time || !isSetApart || !(decimals || unit == "ticks" || unit == "cycles"))
        return std::nullopt;
    return Heading{Part::Time, decimals};
}

std::vector<ColumnChoice> parseColumns(std::string_view text)
{
    std::vector<ColumnChoice> choices;
    for (const std::string_view item : split(text, ',')) {
        if (trimmed(item).empty())
            continue;
        const ColumnChoice choice = parseChoice(trimmed(item));
        for (const ColumnChoice& earlier : choices) {
            if (earlier.heading.part == choice.heading.part)
                refuseColumns(item, fmt::format("is a second {}", nameOf(choice.heading.part)));
            if (choice.index && earlier.index == choice.index)
                refuseColumns(item, "names a column that is taken");
        }
        choices.push_back(choice);
    }
    return choices;
}

Pattern parsePattern(std::string_view text)
{
    Pattern pattern(withPythonGroups(text));
    std::set<Part> found;
    for (const std::string& group : pattern.groupNames()) {
        const auto heading = parseHeading(group);
        if (heading && !found.insert(heading->part).second)
            throw UsageError(
                fmt::format("--pattern is ambiguous: the group '{}' is a second {}", group, nameOf(heading->part)));
    }
    if (!found.contains(Part::Time))
        throw UsageError(R"(--pattern has no group named time: add one like (?P<time>\d+))");
    if (!found.contains(Part::Event) && !found.contains(Part::Name))
        throw UsageError(R"(--pattern has no group named event or name: add them like (?P<event>\w+) (?P<name>\S+))");
    return pattern;
}

std::pair<std::string, std::string> parseCallWords(std::string_view text)
{
    const std::string entry = lowerCase(trimmed(before(text, ",")));
    const std::string exit = lowerCase(trimmed(after(text, ",").value_or("")));
    if (entry.empty() || exit.empty() || entry == exit || contains(exit, ","))
        throw UsageError(fmt::format("--call-words takes two words, like in,out, not '{}'", excerpt(text)));
    return {entry, exit};
}

bool describesLog(const Options& options)
{
    return !options.text(columnsOption).empty() || !options.text(patternOption).empty();
}

std::string flagsOf(const Options& options)
{
    std::vector<std::string> flags;
    for (const OptionSpec* option :
         {&columnsOption, &patternOption, &callWordsOption, &clockHzOption, &counterBitsOption}) {
        // A value that begins with a dash would be taken for a flag.
        const std::string_view value = options.text(*option);
        if (!value.empty())
            flags.push_back(
                fmt::format("--{}{}{}", option->name, value.starts_with('-') ? '=' : ' ', shellWord(value)));
    }
    for (const std::string_view file : options.list(symbolsOption))
        flags.push_back(fmt::format("--{} {}", symbolsOption.name, shellWord(file)));
    return fmt::format("{}", fmt::join(flags, " "));
}

} // namespace tickscope::ownlog
