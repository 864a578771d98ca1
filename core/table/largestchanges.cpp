#include "base/text.h"
#include "table/compare.h"
#include "table/matching.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

namespace tickscope {

namespace {

using Metric = Matching::Metric;
using Match = Matching::Match;
using Change = Matching::Change;

/// "Own time" as "own time", and "CPU share" as it is.
std::string inSentence(std::string title)
{
    const bool isAcronym = title.size() > 1 && title[1] != lowerLetter(title[1]);
    if (!title.empty() && !isAcronym)
        title[0] = lowerLetter(title[0]);
    return title;
}

std::string sentenceOf(const Matching& matching, const Change& change)
{
    const Match& match = matching.matches[change.match];
    const Metric& metric = matching.metrics[change.metric];
    const std::string thing = excerpt(matching.readableKeyOf(match));
    // A unit that the cells lack is in the title's brackets, and a sentence has it after each figure.
    const std::string_view title = metric.words.title;
    const std::string figure = inSentence(std::string(before(title, " (")));
    const auto textOf = [&](std::optional<double> value) {
        const std::string_view unit = before(after(title, " (").value_or(""), ")");
        if (unit.empty())
            return metric.format.readableText(metric.cellOf(value));
        return fmt::format("{} {}", formatValue(value.value_or(0), ValueUnit::None), unit);
    };
    const std::string from = textOf(change.before);
    const std::string to = textOf(change.after);

    if (!match.before)
        return fmt::format("{} is new: its {} is {}.", thing, figure, to);
    if (!match.after)
        return fmt::format("{} is gone: its {} was {}.", thing, figure, from);

    const bool hasPercent = metric.format.unit != Unit::Percent && change.percent();
    const std::string percent = hasPercent ? fmt::format(" ({:+.0f} %)", *change.percent()) : "";
    const std::string_view verb = change.delta() > 0 ? "rose" : "fell";
    return fmt::format("{}: {} {} from {} to {}{}.", thing, figure, verb, from, to, percent);
}

/// Whether a change of this figure tells of the machine, however large it is.
bool isWorthTelling(const Matching& matching, const Change& change)
{
    const Metric& metric = matching.metrics[change.metric];
    const Match& match = matching.matches[change.match];
    const Table& side = match.after ? matching.after : matching.before;
    const std::size_t row = match.firstRow();
    const std::size_t column = match.after ? metric.afterColumn : metric.beforeColumn;

    // More time that is unknown is a change in the recording, and none in the machine.
    if (side.rows->barPart(row) == BarPart::Unknown)
        return false;

    // A row that counts in no total, such as a marker, lies over time that other rows have.
    if (side.rows->hasTotals() && !side.rows->totalGroup(row))
        return false;

    // What came or went is told by its amount, and not by its longest instance.
    return match.isOnBothSides() || side.columns[column].role != Role::Greatest;
}

/// A change is large beside both its own earlier value and the table's largest, or it is noise.
bool isLarge(const Matching& matching, const Change& change)
{
    constexpr double leastSize = 0.05;
    constexpr double leastPercent = 10;
    if (matching.sizeOf(change) < leastSize)
        return false;
    return std::abs(change.percent().value_or(leastPercent)) >= leastPercent;
}

/// The largest first, and one for each thing.
std::vector<LargeChange> findLargeChanges(const Analysis& analysis, const Matching& matching, std::size_t most)
{
    std::vector<Change> large;
    for (std::size_t metric = 0; metric < matching.metrics.size(); ++metric) {
        if (!matching.metrics[metric].isHeadline || matching.metrics[metric].rank == Metric::Rank::Last)
            continue;
        for (std::size_t match = 0; match < matching.matches.size(); ++match) {
            const Change change = matching.changeOf(match, metric);
            if (isLarge(matching, change) && isWorthTelling(matching, change))
                large.push_back(change);
        }
    }

    const auto placeOf = [&](const Change& change) {
        return std::tuple(-matching.sizeOf(change), matching.metrics[change.metric].rank, change.match, change.metric);
    };
    std::vector<LargeChange> found;
    while (found.size() < most && !large.empty()) {
        const Change change = std::ranges::min(large, {}, placeOf);
        found.push_back({&analysis, sentenceOf(matching, change), matching.linkOf(matching.matches[change.match])});
        std::erase_if(large, [&](const Change& other) { return other.match == change.match; });
    }
    return found;
}

} // namespace

LargestChanges findLargestChanges(Analyses tables, const TraceScope& before, const TraceScope& after,
                                  const Options& options, const Progress& progress)
{
    return findLargestChanges(tables, before, after, [&](const Analysis& analysis) {
        const BothSides sides = computeBothSides(analysis, before, after, options, progress);
        return compareSideBySide(sides.before, sides.after);
    });
}

LargestChanges findLargestChanges(Analyses tables, const TraceScope& before, const TraceScope& after,
                                  const std::function<Table(const Analysis&)>& sideBySideOf)
{
    constexpr std::size_t mostInAll = 6;
    constexpr std::size_t mostOfOneTable = 3;

    if (sharedUnit(before.traces) != sharedUnit(after.traces))
        return {.note = "One side's clock counts ticks and the other's seconds, so nothing can be compared."};

    std::vector<std::vector<LargeChange>> byTable;
    for (const Analysis* analysis : comparableAnalyses(tables, before, after)) {
        // What one side did not record has not changed, as far as anyone knows.
        const bool isOnBothSides = analysis->isOfferedForAny(before.traces) && analysis->isOfferedForAny(after.traces);
        if (!isOnBothSides || std::ranges::none_of(analysis->columns, &TableColumn::isHeadline))
            continue;

        const Table compared = sideBySideOf(*analysis);
        byTable.push_back(findLargeChanges(*analysis, matchingOf(compared), mostOfOneTable));
    }

    if (byTable.empty())
        return {.note = "The two sides have none of the main figures in common."};

    // Figures of different tables have no common measure, so the tables take turns.
    std::vector<LargeChange> largest;
    for (std::size_t place = 0; place < mostOfOneTable; ++place) {
        for (const std::vector<LargeChange>& changes : byTable) {
            if (place < changes.size() && largest.size() < mostInAll)
                largest.push_back(changes[place]);
        }
    }
    return {largest, largest.empty() ? "None of the main figures changed much." : ""};
}

} // namespace tickscope
