#include "base/text.h"
#include "firmware/tsc/blocks.h"
#include "firmware/tsc/records.h"
#include "formats/format.h"
#include "table/analysis.h"
#include "table/findings.h"
#include "table/statistics.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

namespace tickscope {

namespace tsc {
namespace {

constexpr TablePanel panel{.id = "Transitions", .title = "Transitions"};

const TableColumns missedColumns{{"event", {"Event", "The event's name"}, Unit::Text, Role::Key},
                                 {"reason", {"Reason", "Whether it has no start, no end, or no known meaning"}},
                                 {"count", {"Count", "How many there are"}, Unit::Count, Role::Sum}};

const TableColumns statisticsColumns{
    {"category", {"Category", "The kind of work that is timed"}, Unit::Text, Role::Key},
    {"start_event", {"From", "The event that begins the pair"}, Unit::Text, Role::Key},
    {"end_event", {"To", "The event that ends the pair"}, Unit::Text, Role::Key},
    {"count", {"Count", "How many there are"}, Unit::Count, Role::Sum},
    {.name = "median_ticks",
     .words = {"Median (ticks)", "The median of the ticks between the two"},
     .unit = Unit::Real,
     .role = Role::Unmergeable,
     .isHeadline = true},
    {"interdecile_mean_ticks",
     {"Trimmed mean (ticks)", "The mean, without the lowest and the highest tenth"},
     Unit::Real,
     Role::Unmergeable},
    {"min_ticks", {"Minimum (ticks)", "The fewest ticks between the two"}, Unit::Count, Role::Least},
    {.name = "max_ticks",
     .words = {"Maximum (ticks)", "The most ticks between the two"},
     .unit = Unit::Count,
     .role = Role::Greatest,
     .isHeadline = true},
    {"interdecile_stddev_ticks",
     {"Deviation (ticks)", "The standard deviation, without the lowest and the highest tenth"},
     Unit::Real,
     Role::Unmergeable}};

Distribution deltasOf(const Block& block, const Records& records, TimeRange range)
{
    Distribution deltas{block.start + " to " + block.end, {TimeUnit::Ticks}};
    for (const Transition* transition : block.transitions) {
        for (const TimedPair& pair : transition->pairs) {
            if (!range.contains(pair.range.begin))
                continue;
            const auto row = records.rows[pair.thread][block.category];
            deltas.samples.push_back({pair.delta, {pair.range, row}});
        }
    }
    sortByTime(deltas);
    return deltas;
}

class BlockRows : public ItemRows<Block> {
public:
    BlockRows(std::vector<Block> items, const Records& records, TimeRange range)
        : ItemRows(std::move(items))
        , m_records(records)
        , m_range(range)
    {
    }

    Cells cells(std::size_t row) const override
    {
        const Block& block = item(row);
        Cells cells{textCell(categories[block.category].name), block.start, block.end, integerCell(block.count)};
        if (block.count > 0)
            cells.insert(cells.end(), {block.median(), block.mean, block.least, block.greatest, block.deviation});

        // A block with no pairs leaves the columns of its statistics empty.
        cells.resize(statisticsColumns.size());
        return cells;
    }

    Link link(std::size_t row) const override
    {
        const Block& block = item(row);
        if (!block.slowest)
            return {};
        return {m_records.rows[block.slowest->thread][block.category], block.slowest->range};
    }

    bool hasDistributions() const override { return true; }

    Distribution distribution(std::size_t row, const Progress&) const override
    {
        return deltasOf(item(row), m_records, m_range);
    }

private:
    const Records& m_records;
    TimeRange m_range;
};

Table computeStatistics(const Query& query)
{
    const Records& records = *query.trace.records<Records>();
    return {.columns = statisticsColumns, .rows = std::make_shared<BlockRows>(findBlocks(query), records, query.range)};
}

std::string_view reasonName(MissReason reason)
{
    switch (reason) {
    case MissReason::NoStart:
        return "no_start";
    case MissReason::NoEnd:
        return "no_end";
    case MissReason::Unknown:
        break;
    }
    return "unknown";
}

Table computeMissed(const Query& query)
{
    const auto isInRange = [&](Nanos time) { return query.range.contains(time); };
    std::vector<Cells> rows;
    for (const auto& [name, missed] : query.trace.records<Records>()->missed) {
        const auto count = std::ranges::count_if(missed.times, isInRange);
        if (count > 0)
            rows.push_back({name, textCell(reasonName(missed.reason)), integerCell(count)});
    }

    Table table{.columns = missedColumns};
    table.setRows(std::move(rows));
    return table;
}

/// As for any slow call, what is usual is taken from the whole log.
std::optional<Finding> findSlowPair(const Transition& transition, const Records& records, const Query& query)
{
    // About 20 microseconds, at the rates that such counters have.
    constexpr std::int64_t leastExcess = 50'000;

    std::vector<std::int64_t> deltas;
    const TimedPair* slowest = nullptr;
    for (const TimedPair& pair : transition.pairs) {
        deltas.push_back(pair.delta);
        if (reachesInto(pair.range, query.range) && (!slowest || pair.delta > slowest->delta))
            slowest = &pair;
    }

    const auto norm = normOf(deltas);
    if (!norm || !slowest || slowest->delta < std::max(norm->outlierFrom, saturatingSum(norm->median, leastExcess)))
        return std::nullopt;

    const auto hertz = query.trace.unit == TimeUnit::Ticks ? std::nullopt : query.options.hertz(clockHzOption);
    const std::string subject = transition.start + " to " + transition.end;
    return Finding{.urgency = Urgency::Outlier,
                   .severity = double(slowest->delta) - double(norm->median),
                   .subject = subject,
                   .text = fmt::format("{} took {} ticks of its own, against a median of {} over its {} pairs.",
                                       excerpt(subject), groupDigits(slowest->delta), groupDigits(norm->median),
                                       groupDigits(std::ssize(deltas))),
                   .location = Location{slowest->range, records.rows[slowest->thread][transition.category]},
                   .duration = hertz ? ticksToNanos(slowest->delta, *hertz) : slowest->delta};
}

std::vector<Finding> findSlowPairs(const Query& query)
{
    const Records& records = *query.trace.records<Records>();
    std::vector<Finding> findings;
    for (const Transition& transition : records.transitions) {
        query.progress.throwIfCancelled();
        if (auto finding = findSlowPair(transition, records, query))
            findings.push_back(std::move(*finding));
    }
    return findings;
}

bool isTscLog(const Trace& trace)
{
    return trace.records<Records>() != nullptr;
}

} // namespace

} // namespace tsc

extern const Analysis tscAnalysis{.name = "tsc",
                                  .title = "Transitions",
                                  .panel = &tsc::panel,
                                  .help = "the ticks between each pair of events",
                                  .appliesTo = tsc::isTscLog,
                                  .compute = tsc::computeStatistics,
                                  .columns = tsc::statisticsColumns};

extern const Analysis tscMissedAnalysis{.name = "tsc-missed",
                                        .title = "Missed events",
                                        .panel = &tsc::panel,
                                        .help = "the events that are in no pair",
                                        .appliesTo = tsc::isTscLog,
                                        .compute = tsc::computeMissed,
                                        .columns = tsc::missedColumns};

extern const FindingRule slowTransitionRule{.kind = "slow-call",
                                            .title = "Slow call",
                                            .sought = "slow calls",
                                            .canLook = tsc::isTscLog,
                                            .find = tsc::findSlowPairs};

} // namespace tickscope
