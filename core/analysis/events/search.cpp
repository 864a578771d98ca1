#include "analysis/events/search.h"

#include "base/parallel.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/unaligned.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace tickscope {

namespace {

/// Tests texts against a pattern. Each thread makes its own, so that none waits for the cache of a shared expression.
class Matcher {
public:
    Matcher(std::string_view pattern, bool isExpression)
        : m_text(pattern)
        , m_ignoresCase(lowerCase(pattern) == pattern)
    {
        if (isExpression)
            m_expression.emplace(pattern, m_ignoresCase);
    }

    bool matches(std::string_view text) const
    {
        if (m_expression)
            return m_expression->isFoundIn(text);
        if (m_ignoresCase)
            return containsInAnyCase(text);
        return memmem(text.data(), text.size(), m_text.data(), m_text.size()) != nullptr;
    }

private:
    /// Tests 16 places at once for the pattern's first and last byte, and only then looks closer.
    bool containsInAnyCase(std::string_view text) const
    {
        using Bytes = unsigned char __attribute__((vector_size(16)));
        constexpr unsigned char caseBit = 0x20;
        if (text.size() < m_text.size())
            return false;
        const std::size_t places = text.size() - m_text.size() + 1;
        const auto isAt = [&](std::size_t place) {
            return std::ranges::equal(text.substr(place, m_text.size()), m_text, {}, lowerLetter);
        };
        const auto anyAt = [&](std::size_t from, std::size_t to) {
            for (std::size_t place = from; place < to; ++place) {
                if (isAt(place))
                    return true;
            }
            return false;
        };

        if (places < sizeof(Bytes))
            return anyAt(0, places);
        // Setting the case bit also confuses some bytes that are not letters, which the closer look sorts out.
        const auto first = static_cast<unsigned char>(m_text.front() | caseBit);
        const auto last = static_cast<unsigned char>(m_text.back() | caseBit);
        for (std::size_t block = 0; block < places; block += sizeof(Bytes)) {
            // The last block overlaps the one before it, so as not to read past the text.
            const std::size_t from = std::min(block, places - sizeof(Bytes));
            const Bytes starts = loadUnaligned<Bytes>(text.data() + from) | caseBit;
            const Bytes ends = loadUnaligned<Bytes>(text.data() + from + m_text.size() - 1) | caseBit;
            const auto candidates = std::bit_cast<std::array<std::uint64_t, 2>>((starts == first) & (ends == last));
            const bool hasCandidate = (candidates[0] | candidates[1]) != 0;
            if (hasCandidate && anyAt(from, from + sizeof(Bytes)))
                return true;
        }

        return false;
    }

    std::string m_text;
    bool m_ignoresCase;
    std::optional<Pattern> m_expression;
};

/// The hits of each of the tasks that searched one trace. One after another, they are in time order.
using HitsByTask = std::vector<std::vector<EventReference>>;

/// `trace` is the index of `placed` among the traces that are searched.
HitsByTask searchEvents(const PlacedTrace& placed, std::uint32_t trace, const std::function<Matcher()>& makeMatcher,
                        const Progress& progress)
{
    constexpr std::size_t eventsPerTask = 100'000;
    const EventIndex& events = placed.trace->events;
    HitsByTask parts((events.size() + eventsPerTask - 1) / eventsPerTask);
    forEachInParallel(parts.size(), events.size(), [&](std::size_t part) {
        const Matcher matcher = makeMatcher();
        const auto cursor = placed.trace->source->cursor();
        std::size_t index = part * eventsPerTask;
        const std::size_t end = std::min(events.size(), index + eventsPerTask);
        events.forEach(index, end, [&](EventIndex::Entry entry) {
            progress.throwIfCancelled();
            if (matcher.matches(cursor->searchedText(entry.place)))
                parts[part].push_back({entry.time + placed.offset, trace, std::uint32_t(index)});
            ++index;
        });
    });
    return parts;
}

void mergeHits(std::vector<EventReference>& hits, const HitsByTask& parts)
{
    const auto earlier = std::ssize(hits);
    for (const auto& part : parts)
        hits.insert(hits.end(), part.begin(), part.end());
    std::inplace_merge(hits.begin(), hits.begin() + earlier, hits.end());
}

/// Makes a hit of each span on the rows whose title matches.
void searchRows(std::span<const PlacedTrace> traces, const Matcher& matcher, const Progress& progress,
                SearchResult& result)
{
    std::vector<std::pair<EventReference, Location>> found;
    for (std::uint32_t trace = 0; trace < traces.size(); ++trace) {
        const std::vector<Row>& rows = traces[trace].trace->rows;
        for (RowId id = 0; id < rows.size(); ++id) {
            progress.throwIfCancelled();
            if (!matcher.matches(rows[id].title()))
                continue;
            for (const Layer& layer : rows[id].layers) {
                // A layer that cannot describe its spans has nothing that could be selected.
                if (!layer.legend->describe)
                    continue;
                for (const Span& span : layer.track->touching(traces[trace].trace->range))
                    found.push_back({{span.start + traces[trace].offset, trace}, {span.range(), id}});
            }
        }
    }

    std::ranges::stable_sort(found, {}, [](const auto& entry) { return entry.first.time; });
    for (const auto& [hit, location] : found) {
        result.hits.push_back(hit);
        result.items.push_back(location);
    }
}

} // namespace

SearchResult search(std::span<const PlacedTrace> traces, std::string_view pattern, bool isExpression,
                    const Progress& progress)
{
    SearchResult result;
    if (pattern.empty())
        return result;
    const auto makeMatcher = [&] { return Matcher(pattern, isExpression); };
    // This one is made first, so that a bad expression is reported even if there are no events.
    const Matcher matcher = makeMatcher();

    for (std::uint32_t trace = 0; trace < traces.size(); ++trace) {
        if (traces[trace].trace->source)
            mergeHits(result.hits, searchEvents(traces[trace], trace, makeMatcher, progress));
    }

    if (result.hits.empty())
        searchRows(traces, matcher, progress, result);
    for (const EventReference& hit : result.hits)
        result.marks.appendTick(hit.time);
    result.marks.finish();
    return result;
}

} // namespace tickscope
