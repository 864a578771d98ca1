#include "analysis/events/search.h"

#include "base/hash.h"
#include "base/parallel.h"
#include "base/pattern.h"
#include "base/text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace tickscope {

namespace {

/// For one thread.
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
        return m_ignoresCase ? containsInAnyCase(text)
                             : memmem(text.data(), text.size(), m_text.data(), m_text.size()) != nullptr;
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
            while (from < to && !isAt(from))
                ++from;
            return from < to;
        };

        if (places < sizeof(Bytes))
            return anyAt(0, places);
        const auto first = static_cast<unsigned char>(m_text.front() | caseBit);
        const auto last = static_cast<unsigned char>(m_text.back() | caseBit);
        for (std::size_t block = 0; block < places; block += sizeof(Bytes)) {
            const std::size_t from = std::min(block, places - sizeof(Bytes));
            const auto found = ((loadUnaligned<Bytes>(text.data() + from) | caseBit) == first)
                             & ((loadUnaligned<Bytes>(text.data() + from + m_text.size() - 1) | caseBit) == last);
            const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(found);
            if ((halves[0] | halves[1]) != 0 && anyAt(from, from + sizeof(Bytes)))
                return true;
        }

        return false;
    }

    std::string m_text;
    bool m_ignoresCase;
    std::optional<Pattern> m_expression;
};

void searchEvents(const PlacedTrace& placed, std::uint32_t trace, const std::function<Matcher()>& makeMatcher,
                  const Progress& progress, std::vector<EventReference>& hits)
{
    constexpr std::size_t eventsPerTask = 100'000;
    const EventIndex& events = placed.trace->events;
    std::vector<std::vector<EventReference>> parts((events.size() + eventsPerTask - 1) / eventsPerTask);
    forEachInParallel(parts.size(), events.size(), [&](std::size_t part) {
        const Matcher matcher = makeMatcher();
        const EventSource::Cursor textAt = placed.trace->source->cursor();
        std::size_t index = part * eventsPerTask;
        events.forEach(index, std::min(events.size(), index + eventsPerTask), [&](EventIndex::Entry entry) {
            progress.throwIfCancelled();
            if (matcher.matches(textAt(entry.place)))
                parts[part].push_back({entry.time + placed.offset, trace, std::uint32_t(index)});
            ++index;
        });
    });
    const auto earlier = std::ssize(hits);
    for (const auto& part : parts)
        hits.insert(hits.end(), part.begin(), part.end());
    std::inplace_merge(hits.begin(), hits.begin() + earlier, hits.end());
}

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
                for (const Span& span : layer.legend->describe ? layer.track->touching(traces[trace].trace->range)
                                                               : std::span<const Span>())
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
    const Matcher matcher = makeMatcher();
    for (std::uint32_t trace = 0; trace < traces.size(); ++trace) {
        if (traces[trace].trace->source)
            searchEvents(traces[trace], trace, makeMatcher, progress, result.hits);
    }

    if (result.hits.empty())
        searchRows(traces, matcher, progress, result);
    for (const EventReference& hit : result.hits)
        result.marks.appendTick(hit.time);
    result.marks.finish();
    return result;
}

} // namespace tickscope
