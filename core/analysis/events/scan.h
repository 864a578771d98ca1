#pragma once

#include "analysis/events/eventview.h"
#include "base/parallel.h"
#include "base/progress.h"

#include <algorithm>
#include <vector>

namespace tickscope {

/// The events [first, last).
using EventIndexes = std::pair<std::size_t, std::size_t>;

/// Goes through the events of the chosen types on all cores. `collect(part, event)` sees the events of one part in
/// order, on any thread. `fold(part)` then sees the parts in order, on this one.
template <typename Part, typename Collect, typename Fold>
void scanEvents(const Trace& trace, const TypeChoice& types, EventIndexes indexes, const Progress& progress,
                Collect collect, Fold fold)
{
    // Only one round's parts are in memory at a time.
    constexpr std::size_t eventsInPart = 32 << 10;
    constexpr std::size_t eventsInRound = 32 * eventsInPart;
    for (std::size_t first = indexes.first; first < indexes.second; first += eventsInRound) {
        const std::size_t count = std::min(eventsInRound, indexes.second - first);
        std::vector<Part> parts((count + eventsInPart - 1) / eventsInPart);
        forEachInParallel(parts.size(), count, [&](std::size_t number) {
            progress.throwIfCancelled();
            const std::size_t start = first + number * eventsInPart;
            const std::size_t end = std::min(start + eventsInPart, first + count);

            // Neighbours in the list would share a cache line while they grow.
            Part part{};
            EventView event(trace);
            trace.events.forEachOf(types, start, end, [&](std::size_t index, EventIndex::Entry entry) {
                event.moveTo(index, entry);
                collect(part, event);
            });
            parts[number] = std::move(part);
        });

        for (Part& part : parts)
            fold(part);
    }
}

} // namespace tickscope
