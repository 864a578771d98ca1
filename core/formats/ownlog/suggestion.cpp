#include "formats/ownlog/suggestion.h"

#include "base/text.h"
#include "formats/ownlog/words.h"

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

/// Orders times whose unit is not known: by their whole part, and then by their decimals. As nanoseconds alone, a large
/// count would not fit.
auto timeOrderOf(std::string_view text)
{
    const TimeSyntax asCount{0, Comma::DecimalMark};
    const TimeSyntax asSeconds{9, Comma::DecimalMark};
    return std::pair(asCount.parse(text), asSeconds.parse(text));
}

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

        numbers += mayBeTime(text) ? 1U : 0U;
        rises += timeOrderOf(text) >= timeOrderOf(previous) ? 1U : 0U;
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

std::vector<Profile> profilesOf(const Grid& grid)
{
    std::vector<Profile> profiles;
    for (std::size_t column = 0; column < grid.width; ++column)
        profiles.push_back(profileOf(grid, column));
    return profiles;
}

/// Past the last if no column has that part.
std::size_t columnOf(Part part, const Suggestion& suggestion)
{
    return std::size_t(std::ranges::find(suggestion.columns, part) - suggestion.columns.begin());
}

/// A ring can begin with an exit. But most calls have no callees, so an entry is mostly followed by its own name.
std::string findCallWords(const Grid& grid, std::span<const Profile> profiles, const Suggestion& suggestion)
{
    const std::size_t event = columnOf(Part::Event, suggestion);
    const std::size_t name = columnOf(Part::Name, suggestion);
    const std::vector<std::string>& words = profiles[event].texts;
    std::ptrdiff_t leadOfFirst = 0;
    for (std::size_t row = 1; row < grid.rows.size() && name < grid.width; ++row) {
        const std::vector<std::string>& earlier = grid.rows[row - 1];
        if (earlier[name] == grid.rows[row][name])
            leadOfFirst += withoutPunctuation(earlier[event]) == words.front() ? 1 : -1;
    }
    return leadOfFirst >= 0 ? words.front() + ',' + words.back() : words.back() + ',' + words.front();
}

/// Gives the part to the first free column that passes, unless some column has it. Returns whether it did.
bool offer(Part part, std::span<const Profile> profiles, Suggestion& suggestion, bool (*passes)(const Profile&))
{
    if (std::ranges::count(suggestion.columns, part) > 0)
        return false;
    for (std::size_t column = 0; column < profiles.size(); ++column) {
        if (!suggestion.columns[column] && passes(profiles[column])) {
            suggestion.columns[column] = part;
            return true;
        }
    }
    return false;
}

void takeTitles(Grid& grid, Suggestion& suggestion)
{
    // A first row with a time in it is an event, and no header.
    const auto isTime = [](const std::string& cell) { return mayBeTime(withoutPunctuation(cell)); };
    if (grid.rows.empty() || std::ranges::any_of(grid.rows.front(), isTime))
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
    offer(Part::Time, profilesOf(grid), suggestion, [](const Profile& one) { return one.isRising; });

    // The firmware's own output can happen to have as many words as an event.
    if (const std::size_t time = columnOf(Part::Time, suggestion); time < grid.width)
        std::erase_if(grid.rows,
                      [&](const std::vector<std::string>& row) { return !mayBeTime(withoutPunctuation(row[time])); });
    const std::vector<Profile> profiles = profilesOf(grid);
    offer(Part::Event, profiles, suggestion, [](const Profile& one) { return one.isCallWord; });
    const auto isPair = [](const Profile& one) { return !one.isNumber && one.texts.size() == 2; };
    const bool hasOwnWords = offer(Part::Event, profiles, suggestion, isPair);
    offer(Part::Name, profiles, suggestion, [](const Profile& one) { return one.isAddress; });
    offer(Part::Name, profiles, suggestion, [](const Profile& one) { return !one.isNumber && one.texts.size() > 1; });
    if (hasOwnWords)
        suggestion.callWords = findCallWords(grid, profiles, suggestion);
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
