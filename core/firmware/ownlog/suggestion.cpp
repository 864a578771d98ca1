#include "firmware/ownlog/suggestion.h"

#include "base/text.h"
#include "firmware/ownlog/words.h"
#include <fmt/format.h>
#include <map>
#include <set>

namespace tickscope::ownlog {

namespace {

/// The lines that split into the commonest number of cells.
struct Grid {
    char separator = ' ';
    std::size_t width = 0;
    std::vector<std::vector<std::string>> rows;
};

std::vector<std::string> cellsOf(std::string_view line, char separator)
{
    LineCells cells;
    cells.split(line, separator);
    return {cells.texts.begin(), cells.texts.end()};
}

Grid findGrid(std::span<const std::string> lines)
{
    Grid best;
    for (const char separator : separators) {
        std::map<std::size_t, Grid> byWidth;
        for (const std::string& line : lines) {
            std::vector<std::string> cells = cellsOf(line, separator);
            byWidth.try_emplace(cells.size(), Grid{separator, cells.size()}).first->second.rows.push_back(cells);
        }

        // Any text has blanks, so a later separator must do clearly better.
        for (auto& [width, grid] : byWidth) {
            const std::size_t toBeat = best.separator == separator ? best.rows.size() : best.rows.size() * 5 / 4;
            if (width > 1 && grid.rows.size() > toBeat)
                best = std::move(grid);
        }
    }
    return best;
}

/// What the cells of one column are like.
struct Profile {
    /// Each is true if it holds for most of the cells.
    bool isNumber = false;
    bool isRising = false;
    bool isAddress = false;
    bool isCallWord = false;
    /// Its texts, in the order of their first appearance.
    std::vector<std::string> texts;
};

Profile profileOf(const Grid& grid, std::size_t column)
{
    std::size_t numbers = 0;
    std::size_t rises = 0;
    std::size_t addresses = 0;
    std::size_t callWords = 0;
    std::set<std::string_view> seen;
    std::string_view previous;
    Profile profile;
    for (const std::vector<std::string>& row : grid.rows) {
        const std::string_view text = grid.separator == ' ' ? withoutPunctuation(row[column]) : row[column];
        const TimeSyntax anyTime{9, Comma::DecimalMark};
        const TimeSyntax anyCount{0, Comma::DecimalMark};
        numbers += mayBeTime(text) ? 1U : 0U;
        rises += std::pair(anyCount.parse(text), anyTime.parse(text))
                      >= std::pair(anyCount.parse(previous), anyTime.parse(previous))
                   ? 1U
                   : 0U;
        addresses += Layout().addressIn(text) ? 1U : 0U;
        callWords += isUsualCallWord(text) ? 1U : 0U;
        if (seen.insert(text).second)
            profile.texts.emplace_back(text);
        previous = text;
    }

    const std::size_t count = grid.rows.size();
    profile.isNumber = 2 * numbers > count;
    profile.isRising = profile.isNumber && 10 * rises >= 9 * (count - 1) && profile.texts.size() > 2;
    profile.isAddress = 2 * addresses > count;
    profile.isCallWord = 3 * callWords > count;
    return profile;
}

/// Gives the part to the first free column that passes, unless some column has it. Returns that column's profile.
const Profile* offer(Part part, std::span<const Profile> profiles, Suggestion& suggestion,
                     bool (*passes)(const Profile&))
{
    if (std::ranges::count(suggestion.columns, part) > 0)
        return nullptr;
    for (std::size_t column = 0; column < profiles.size(); ++column) {
        if (!suggestion.columns[column] && passes(profiles[column])) {
            suggestion.columns[column] = part;
            return &profiles[column];
        }
    }
    return nullptr;
}

void takeTitles(Grid& grid, Suggestion& suggestion)
{
    if (grid.rows.empty() || std::ranges::any_of(grid.rows.front(), [](const std::string& cell) {
            return mayBeTime(withoutPunctuation(cell));
        }))
        return;
    for (std::size_t column = 0; column < grid.width; ++column) {
        const auto heading = parseHeading(grid.rows.front()[column]);
        if (!heading)
            continue;
        suggestion.titled[column] = heading->part;
        if (std::ranges::count(suggestion.columns, heading->part) == 0)
            suggestion.columns[column] = heading->part;
    }
    grid.rows.erase(grid.rows.begin());
}

Suggestion suggestFor(std::string_view text)
{
    constexpr std::size_t mostShown = 60;
    constexpr std::size_t widest = 40;
    std::vector<std::string> lines;
    forEachLine(text, 0, 0, [&](const Line& line) {
        if (!trimmed(line.text).empty())
            lines.emplace_back(line.text);
    });

    Grid grid = findGrid(lines);
    Suggestion suggestion;
    for (const std::string& line : std::span(lines).first(std::min(lines.size(), mostShown))) {
        const std::vector<std::string> cells = cellsOf(line, grid.separator);
        suggestion.lines.push_back({line, cells.size() == grid.width ? cells : std::vector<std::string>()});
    }

    grid.width = std::min(grid.width, widest);
    suggestion.columns.resize(grid.width);
    suggestion.titled.resize(grid.width);
    takeTitles(grid, suggestion);
    std::vector<Profile> profiles;
    for (std::size_t column = 0; column < grid.width; ++column)
        profiles.push_back(profileOf(grid, column));

    offer(Part::Time, profiles, suggestion, [](const Profile& one) { return one.isRising; });
    offer(Part::Event, profiles, suggestion, [](const Profile& one) { return one.isCallWord; });
    const auto isPair = [](const Profile& one) { return !one.isNumber && one.texts.size() == 2; };
    if (const Profile* pair = offer(Part::Event, profiles, suggestion, isPair))
        suggestion.callWords = pair->texts.front() + ',' + pair->texts.back();
    offer(Part::Name, profiles, suggestion, [](const Profile& one) { return one.isAddress; });
    offer(Part::Name, profiles, suggestion, [](const Profile& one) { return !one.isNumber && one.texts.size() > 1; });
    return suggestion;
}

} // namespace

Suggestion suggestDescription(const std::string& path, Progress& progress)
{
    Input input(path, {}, progress);
    Suggestion suggestion = suggestFor(wholeLinesOfHead(input));
    if (std::ranges::count(suggestion.columns, Part::Time) > 0)
        return suggestion;
    input.keepMonitorStamps();
    return suggestFor(wholeLinesOfHead(input));
}

std::string columnsText(const Suggestion& suggestion, std::span<const std::optional<Part>> chosen,
                        std::string_view timeName)
{
    std::vector<std::string> items;
    for (const Part part : parts) {
        const std::string_view name = part == Part::Time ? timeName : nameOf(part);
        const auto column = std::size_t(std::ranges::find(chosen, part) - chosen.begin());
        if (column < chosen.size())
            items.push_back(fmt::format("{}={}", name, column + 1));
        else if (std::ranges::count(suggestion.titled, part) > 0)
            items.push_back(fmt::format("{}=none", name));
    }
    return fmt::format("{}", fmt::join(items, ","));
}

} // namespace tickscope::ownlog
