#include "table/compare.h"

#include "base/parallel.h"
#include "base/text.h"
#include "table/matching.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <mutex>
#include <numeric>

namespace tickscope {

namespace {

using Metric = Matching::Metric;
using Match = Matching::Match;
using Change = Matching::Change;
using MatchingPointer = std::shared_ptr<const Matching>;

const TableColumns figureColumns{comparison::key,
                                 {"metric", {"Figure", "The column that is compared"}},
                                 {"before", {"Before", "The figure in the baseline"}, Unit::Real},
                                 {"after", {"After", "The figure in the later trace or range"}, Unit::Real},
                                 {"delta", {"Change", "After, less before"}, Unit::Real},
                                 {"delta_pct", {"Change (%)", "The change, as a share of before"}, Unit::Real}};

std::string presenceOf(const Match& match)
{
    return match.after ? "new" : "gone";
}

/// A row for each figure of each thing, as files have it.
class FigureRows : public TableRows {
public:
    explicit FigureRows(MatchingPointer matching)
        : m_matching(std::move(matching))
    {
    }

    std::size_t size() const override { return m_matching->figureCount; }

    Cells cells(std::size_t row) const override
    {
        // Every comparison has these rows to export, and most never need them.
        std::call_once(m_isSorted, [this] { sort(); });
        const Change change = m_matching->changeOf(m_figures[row].match, m_figures[row].metric);
        const Match& match = m_matching->matches[change.match];
        const Metric& metric = m_matching->metrics[change.metric];

        Cell percent;
        if (!match.isOnBothSides())
            percent = presenceOf(match);
        else if (change.percent())
            percent = *change.percent();
        return {m_matching->keyOf(match),      metric.name, metric.cellOf(change.before), metric.cellOf(change.after),
                metric.cellOf(change.delta()), percent};
    }

private:
    struct Figure {
        std::uint32_t match;
        std::uint16_t metric;
        Metric::Rank rank;
        double size;
    };

    /// What did not change comes last. The rest go by their metric's rank, and then the largest first.
    void sort() const
    {
        m_figures.reserve(size());
        for (std::uint32_t match = 0; match < m_matching->matches.size(); ++match) {
            for (std::size_t metric = 0; metric < m_matching->metrics.size(); ++metric) {
                if (const Change change = m_matching->changeOf(match, metric); change.hasValue()) {
                    const Metric::Rank rank = m_matching->metrics[metric].rank;
                    m_figures.push_back({match, std::uint16_t(metric), rank, m_matching->sizeOf(change)});
                }
            }
        }

        const auto placeOf = [](const Figure& figure) {
            return std::tuple(figure.size == 0, figure.rank, -figure.size, figure.match, figure.metric);
        };
        if (!std::ranges::is_sorted(m_figures, {}, placeOf))
            std::ranges::sort(m_figures, {}, placeOf);
    }

    MatchingPointer m_matching;
    mutable std::once_flag m_isSorted;
    mutable std::vector<Figure> m_figures;
};

/// "▲ +1.2 ms (+12 %)". A share changes by points, as a percentage of a percentage would mislead.
std::string changeText(const Metric& metric, const Change& change)
{
    const double delta = change.delta().value_or(0);
    if (delta == 0)
        return change.delta() ? "=" : "";

    const std::string_view direction = delta > 0 ? "▲ +" : "▼ ";

    // A change that is too small for two decimals would read as none.
    constexpr double leastWithTwoDecimals = 0.005;
    if (metric.format.unit == Unit::Percent)
        return fmt::format("{}{:.{}f} points", direction, delta, std::abs(delta) < leastWithTwoDecimals ? 3 : 2);

    const auto percent = change.percent();
    const int decimals = std::abs(percent.value_or(0)) < 10 ? 1 : 0;
    const std::string share = percent ? fmt::format(" ({:+.{}f} %)", *percent, decimals) : "";
    return fmt::format("{}{}{}", direction, metric.format.readableText(metric.cellOf(delta)), share);
}

/// A row for each thing: its key, and then three columns for each metric.
class SideBySideRows : public TableRows {
public:
    /// `order` has the indexes of the metrics, from left to right.
    SideBySideRows(MatchingPointer matching, std::vector<std::size_t> order)
        : m_matching(std::move(matching))
        , m_order(std::move(order))
    {
        std::vector<std::pair<Weight, std::uint32_t>> weighed;
        weighed.reserve(m_matching->matches.size());
        for (std::uint32_t match = 0; match < m_matching->matches.size(); ++match)
            weighed.emplace_back(weightOf(match), match);
        std::ranges::stable_sort(weighed, std::greater(), &std::pair<Weight, std::uint32_t>::first);

        m_matches.reserve(weighed.size());
        for (const auto& [weight, match] : weighed)
            m_matches.push_back(match);
    }

    const Matching& matching() const { return *m_matching; }
    bool hasChanged(std::size_t row) const { return m_matching->hasChanged(m_matches[row]); }

    std::size_t size() const override { return m_matches.size(); }

    Cells cells(std::size_t row) const override
    {
        Cells cells{m_matching->keyOf(matchOf(row))};
        for (const std::size_t index : m_order) {
            const Metric& metric = m_matching->metrics[index];
            const Change change = m_matching->changeOf(m_matches[row], index);
            const Cell delta = matchOf(row).isOnBothSides() ? metric.cellOf(change.delta()) : presenceOf(matchOf(row));
            cells.insert(cells.end(), {metric.cellOf(change.before), metric.cellOf(change.after), delta});
        }
        return cells;
    }

    Link link(std::size_t row) const override { return m_matching->linkOf(matchOf(row)); }

    std::optional<std::string> readableText(std::size_t row, std::size_t column) const override
    {
        if (column == 0)
            return m_matching->readableKeyOf(matchOf(row));
        if (column % columnsPerFigure != 0 || !matchOf(row).isOnBothSides())
            return std::nullopt;

        const std::size_t metric = m_order[column / columnsPerFigure - 1];
        return changeText(m_matching->metrics[metric], m_matching->changeOf(m_matches[row], metric));
    }

private:
    using Weight = std::pair<double, double>;

    const Match& matchOf(std::size_t row) const { return m_matching->matches[m_matches[row]]; }

    /// The rows go by the figure that is in sight first, and where that is alike, by the largest of the others.
    Weight weightOf(std::size_t match) const
    {
        double largest = 0;
        for (const std::size_t metric : m_order)
            largest = std::max(largest, m_matching->sizeOf(m_matching->changeOf(match, metric)));
        return {m_matching->sizeOf(m_matching->changeOf(match, m_order.front())), largest};
    }

    MatchingPointer m_matching;
    std::vector<std::size_t> m_order;

    /// The index of each row's match.
    std::vector<std::uint32_t> m_matches;
};

/// The headlines come first, and sums that only reflect the sides' lengths last.
std::vector<std::size_t> orderMetrics(const Matching& matching)
{
    std::vector<std::size_t> order(matching.metrics.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t index) {
        const Metric& metric = matching.metrics[index];
        return std::pair(metric.rank == Metric::Rank::Last, !metric.isHeadline);
    });
    return order;
}

TableColumns sideBySideColumns(const Metric& metric)
{
    const auto column = [&](std::string_view side, std::string title) {
        return TableColumn{fmt::format("{}_{}", side, metric.name),
                           {std::move(title), metric.words.definition, metric.words.title},
                           metric.format.unit,
                           Role::Unmergeable};
    };
    return {column("before", "before"), column("after", "after"), column("delta", "change")};
}

std::string noteOnLengths(const Table& before, const Table& after)
{
    if (!differInLength(before, after))
        return {};
    const TimeUnit unit = after.timeUnit;
    const std::string_view order = unit == TimeUnit::Ticks ? "sums come last" : "shares and rates come first";
    return fmt::format("The sides differ in length ({} before, {} after), so {}.",
                       formatDuration(lengthOf(before), unit), formatDuration(lengthOf(after), unit), order);
}

Table tableOfFigures(const MatchingPointer& matching)
{
    const Table& before = matching->before;
    const Table& after = matching->after;
    return {.name = after.name,
            .columns = figureColumns,
            .rows = std::make_shared<FigureRows>(matching),
            .timeUnit = after.timeUnit,
            .range = after.range,
            .note = noteOnLengths(before, after),
            .caveat = after.caveat.empty() ? before.caveat : after.caveat};
}

const SideBySideRows& rowsOf(const Table& sideBySide)
{
    return dynamic_cast<const SideBySideRows&>(*sideBySide.rows);
}

std::size_t eventsIn(const TraceScope& side)
{
    std::size_t events = 0;
    for (const PlacedTrace& placed : side.traces)
        events += placed.trace->events.size();
    return events;
}

} // namespace

Table compareTables(const Table& before, const Table& after)
{
    return tableOfFigures(std::make_shared<const Matching>(before, after));
}

Table compareSideBySide(const Table& before, const Table& after)
{
    const auto matching = std::make_shared<const Matching>(before, after);
    const std::vector<std::size_t> order = orderMetrics(*matching);

    Table table = tableOfFigures(matching);
    table.exported = std::make_shared<const Table>(table);
    table.columns = {comparison::key};
    for (const std::size_t metric : order)
        table.columns = joined(std::move(table.columns), sideBySideColumns(matching->metrics[metric]));
    table.rows = std::make_shared<SideBySideRows>(matching, order);

    if (table.rowCount() == 0) {
        table.note = after.note;
        table.wider = after.wider;
    }
    return table;
}

BothSides computeBothSides(const Analysis& analysis, const TraceScope& before, const TraceScope& after,
                           const Options& options, const Progress& progress)
{
    BothSides tables;
    std::exception_ptr failureOfBefore;
    forEachInParallel(2, eventsIn(before) + eventsIn(after), [&](std::size_t side) {
        if (side == 0) {
            tables.after = computeTable(analysis, after, options, progress);
            return;
        }
        // If both fail, the error must not depend on which was faster.
        try {
            tables.before = computeTable(analysis, before, options, progress);
        } catch (...) {
            failureOfBefore = std::current_exception();
        }
    });
    if (failureOfBefore)
        std::rethrow_exception(failureOfBefore);
    return tables;
}

const Matching& matchingOf(const Table& sideBySide)
{
    return rowsOf(sideBySide).matching();
}

bool isChange(const Table& sideBySide, std::size_t row)
{
    return rowsOf(sideBySide).hasChanged(row);
}

bool isComparable(const Analysis& analysis, const TraceScope& side)
{
    return !analysis.isList && analysis.appliesToAny(side.traces);
}

std::vector<const Analysis*> comparableAnalyses(Analyses candidates, const TraceScope& before, const TraceScope& after)
{
    std::vector<const Analysis*> comparable;
    for (const Analysis* analysis : candidates) {
        const bool appliesToBoth = isComparable(*analysis, before) && isComparable(*analysis, after);
        const bool hasData = analysis->isOfferedForAny(before.traces) || analysis->isOfferedForAny(after.traces);
        if (analysis->panel && appliesToBoth && hasData)
            comparable.push_back(analysis);
    }
    return comparable;
}

} // namespace tickscope
