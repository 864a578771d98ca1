#include "firmware/tsc/blocks.h"

#include "base/parallel.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>

namespace tickscope::tsc {

namespace {

using Deltas = std::vector<std::int64_t>;

double sampleDeviation(std::span<const std::int64_t> values, double mean)
{
    if (values.size() < 2)
        return 0;

    double squares = 0;
    for (const std::int64_t value : values)
        squares += (double(value) - mean) * (double(value) - mean);
    return std::sqrt(squares / double(values.size() - 1));
}

void summarise(Block& block, const Deltas& sorted)
{
    block.count = sorted.size();
    if (sorted.empty())
        return;

    block.middle = {sorted[(sorted.size() - 1) / 2], sorted[sorted.size() / 2]};
    block.least = sorted.front();
    block.greatest = sorted.back();

    const std::size_t tenth = sorted.size() / 10;
    const auto interDecile = std::span(sorted).subspan(tenth, sorted.size() - 2 * tenth);
    const Wide total = std::accumulate(interDecile.begin(), interDecile.end(), Wide(0));
    block.mean = double(total) / double(interDecile.size());
    block.deviation = sampleDeviation(interDecile, block.mean);
}

/// Of pairs with equal deltas, the first stays the slowest.
void keepIfSlowest(Block& block, const TimedPair& pair)
{
    if (!block.slowest || pair.delta > block.slowest->delta)
        block.slowest = &pair;
}

/// Returns the sorted deltas of the transition's pairs that begin in the range, and notes the slowest in the block.
Deltas collectDeltas(const Transition& transition, TimeRange range, Block& block)
{
    Deltas deltas;
    for (const TimedPair& pair : transition.pairs) {
        if (!range.contains(pair.range.begin))
            continue;
        deltas.push_back(pair.delta);
        keepIfSlowest(block, pair);
    }

    std::ranges::sort(deltas);
    return deltas;
}

/// Returns the category's transitions in the order of their events' names.
std::vector<const Transition*> transitionsOf(std::size_t category, const Records& records)
{
    std::vector<const Transition*> transitions;
    for (const Transition& transition : records.transitions) {
        if (transition.category == category)
            transitions.push_back(&transition);
    }

    const auto namesOf = [](const Transition* transition) { return std::tie(transition->start, transition->end); };
    std::ranges::sort(transitions, {}, namesOf);
    return transitions;
}

std::vector<Block> blocksOf(std::size_t category, const Query& query)
{
    Block aggregate{.category = category,
                    .isAggregate = true,
                    .start = std::string(categories[category].start) + '*',
                    .end = std::string(categories[category].end) + '*',
                    .transitions = transitionsOf(category, *query.trace.records<Records>())};

    // Merging a few sorted lists is faster than sorting them all again, but each merge passes over all the deltas so
    // far.
    constexpr std::size_t mostMerged = 16;
    const bool mergesEach = aggregate.transitions.size() <= mostMerged;

    std::vector<Block> blocks;
    Deltas allDeltas;
    for (const Transition* transition : aggregate.transitions) {
        query.progress.throwIfCancelled();
        Block block{
            .category = category, .start = transition->start, .end = transition->end, .transitions = {transition}};
        const Deltas deltas = collectDeltas(*transition, query.range, block);
        if (deltas.empty())
            continue;

        keepIfSlowest(aggregate, *block.slowest);
        const auto added = allDeltas.insert(allDeltas.end(), deltas.begin(), deltas.end());
        if (mergesEach)
            std::inplace_merge(allDeltas.begin(), added, allDeltas.end());

        if (categories[category].listsPairs) {
            summarise(block, deltas);
            blocks.push_back(std::move(block));
        }
    }

    if (!mergesEach)
        std::ranges::sort(allDeltas);
    summarise(aggregate, allDeltas);
    blocks.push_back(std::move(aggregate));
    return blocks;
}

} // namespace

std::vector<Block> findBlocks(const Query& query)
{
    std::array<std::vector<Block>, categories.size()> byCategory;
    forEachInParallel(categories.size(), query.trace.events.size(),
                      [&](std::size_t category) { byCategory[category] = blocksOf(category, query); });

    std::vector<Block> blocks;
    for (auto& ofCategory : byCategory)
        std::ranges::move(ofCategory, std::back_inserter(blocks));
    return blocks;
}

} // namespace tickscope::tsc
