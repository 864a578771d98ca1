#include "firmware/tsc/blocks.h"

#include "base/parallel.h"
#include "table/statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <tuple>

namespace tickscope {

namespace tsc {
namespace {

const std::vector<TableColumn> missedColumns{
    {"event", Unit::Text, Role::Key}, {"reason"}, {"count", Unit::Count, Role::Sum}};

const std::vector<TableColumn> statisticsColumns{{"category", Unit::Text, Role::Key},
                                                 {"start_event", Unit::Text, Role::Key},
                                                 {"end_event", Unit::Text, Role::Key},
                                                 {"count", Unit::Count, Role::Sum},
                                                 {"median_ticks", Unit::Real, Role::Unmergeable},
                                                 {"interdecile_mean_ticks", Unit::Real, Role::Unmergeable},
                                                 {"min_ticks", Unit::Count, Role::Least},
                                                 {"max_ticks", Unit::Count, Role::Greatest},
                                                 {"interdecile_stddev_ticks", Unit::Real, Role::Unmergeable}};

void summarise(Block& block, const std::vector<std::int64_t>& sorted)
{
    block.count = sorted.size();
    if (sorted.empty())
        return;
    block.middle = {sorted[(sorted.size() - 1) / 2], sorted[sorted.size() / 2]};
    block.least = sorted.front();
    block.greatest = sorted.back();
    const auto core = std::span(sorted).subspan(sorted.size() / 10, sorted.size() - sorted.size() / 10 * 2);
    block.mean = double(std::accumulate(core.begin(), core.end(), Wide(0))) / double(core.size());
    double squares = 0;
    for (const std::int64_t value : core)
        squares += (double(value) - block.mean) * (double(value) - block.mean);
    block.deviation = core.size() > 1 ? std::sqrt(squares / double(core.size() - 1)) : 0;
}

std::vector<Block> blocksOf(std::size_t category, const Query& query)
{
    Block all{category, true, std::string(categories[category].start) + '*',
              std::string(categories[category].end) + '*'};
    for (const Transition& transition : query.trace.records<Records>()->transitions) {
        if (transition.category == category)
            all.transitions.push_back(&transition);
    }

    std::ranges::sort(all.transitions, {},
                      [](const Transition* transition) { return std::tie(transition->start, transition->end); });

    constexpr std::size_t mostMerged = 16;
    std::vector<Block> blocks;
    std::vector<std::int64_t> everyDelta;
    for (const Transition* transition : all.transitions) {
        query.progress.throwIfCancelled();
        std::vector<std::int64_t> deltas;
        Block block{category, false, transition->start, transition->end, {transition}};
        for (const TimedPair& pair : transition->pairs) {
            if (!query.range.contains(pair.range.begin))
                continue;
            deltas.push_back(pair.delta);
            for (const TimedPair** slowest : {&block.slowest, &all.slowest})
                *slowest = !*slowest || pair.delta > (*slowest)->delta ? &pair : *slowest;
        }

        std::ranges::sort(deltas);
        if (categories[category].listsPairs && !deltas.empty())
            summarise(blocks.emplace_back(std::move(block)), deltas);
        const auto added = everyDelta.insert(everyDelta.end(), deltas.begin(), deltas.end());
        if (all.transitions.size() <= mostMerged)
            std::inplace_merge(everyDelta.begin(), added, everyDelta.end());
    }

    if (all.transitions.size() > mostMerged)
        std::ranges::sort(everyDelta);
    summarise(blocks.emplace_back(std::move(all)), everyDelta);
    return blocks;
}

Distribution deltasOf(const Block& block, const Records& records, TimeRange range)
{
    Distribution deltas{block.start + " to " + block.end, TimeUnit::Ticks};
    for (const Transition* transition : block.transitions) {
        for (const TimedPair& pair : transition->pairs) {
            if (range.contains(pair.range.begin))
                deltas.samples.push_back({pair.delta, {pair.range, records.rows[pair.thread][block.category]}});
        }
    }
    sortByTime(deltas);
    return deltas;
}

Table computeStatistics(const Query& query)
{
    const Records& records = *query.trace.records<Records>();
    Table table{.columns = statisticsColumns};
    const auto& blocks = table.setItems(findBlocks(query), [](const Block& block) {
        Cells cells{textCell(categories[block.category].name), block.start, block.end, integerCell(block.count)};
        if (block.count > 0)
            cells.insert(cells.end(), {block.median(), block.mean, block.least, block.greatest, block.deviation});
        cells.resize(9);
        return cells;
    });
    table.distribution = [&, range = query.range](std::size_t row, const Progress&) {
        return deltasOf(blocks[row], records, range);
    };
    table.link = [&](std::size_t row) {
        const Block& block = blocks[row];
        return block.slowest ? Link{records.rows[block.slowest->thread][block.category], block.slowest->range} : Link{};
    };

    return table;
}

Table computeMissed(const Query& query)
{
    std::vector<Cells> rows;
    for (const auto& [name, missed] : query.trace.records<Records>()->missed) {
        if (const auto count =
                std::ranges::count_if(missed.times, [&](Nanos time) { return query.range.contains(time); });
            count > 0)
            rows.push_back({name, textCell(missed.reason), integerCell(count)});
    }

    Table table{.columns = missedColumns};
    table.setRows(std::move(rows));
    return table;
}

bool isTscLog(const Trace& trace)
{
    return trace.records<Records>() != nullptr;
}

} // namespace

std::vector<Block> findBlocks(const Query& query)
{
    std::array<std::vector<Block>, categories.size()> byCategory;
    forEachInParallel(categories.size(), query.trace.events.size(),
                      [&](std::size_t category) { byCategory[category] = blocksOf(category, query); });
    std::vector<Block> blocks;
    for (auto& some : byCategory)
        std::ranges::move(some, std::back_inserter(blocks));
    return blocks;
}

} // namespace tsc

extern const Analysis tscAnalysis{.name = "tsc",
                                  .title = "Transitions",
                                  .panel = "Transitions",
                                  .help = "the ticks between each pair of events",
                                  .appliesTo = tsc::isTscLog,
                                  .compute = tsc::computeStatistics,
                                  .columns = tsc::statisticsColumns};
extern const Analysis tscMissedAnalysis{.name = "tsc-missed",
                                        .title = "Missed events",
                                        .panel = "Transitions",
                                        .help = "the events that are in no pair",
                                        .appliesTo = tsc::isTscLog,
                                        .compute = tsc::computeMissed,
                                        .columns = tsc::missedColumns};

} // namespace tickscope
