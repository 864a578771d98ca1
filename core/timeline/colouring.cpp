#include "timeline/colouring.h"

#include "base/hash.h"
#include "base/text.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace tickscope {

namespace {

/// How many spans are looked at, each with its neighbours, in all the traces together.
constexpr std::size_t mostPairs = 30'000;

/// The colour that a name takes unless a neighbour has it, so that it is mostly the same in the next recording.
std::size_t favouriteOf(std::string_view name)
{
    return hashText(name) % nameColours.size();
}

/// "hackbench" for the thread "hackbench:185", and any other name itself.
std::string_view withoutPid(std::string_view name)
{
    const std::size_t colon = name.rfind(':');
    if (colon == npos)
        return name;
    const std::string_view id = name.substr(colon + 1);
    const bool isPid = std::ranges::all_of(id, isDigit) || id.starts_with("0x");
    return isPid ? name.substr(0, colon) : name;
}

/// Counts how often each two names lie side by side, or one above the other.
class Neighbourhood {
public:
    struct Name {
        std::string text;
        std::map<std::size_t, std::size_t> neighbours;
        std::size_t sightings = 0;
    };

    explicit Neighbourhood(std::size_t pairsPerTrack)
        : m_pairsPerTrack(pairsPerTrack)
    {
    }

    void addRow(const Trace& trace, const Row& row)
    {
        for (const Layer& layer : row.layers) {
            if (layer.legend->style == SpanStyle::Named && layer.legend->colourName)
                addTrack(*layer.track, nullptr, layer.legend, layer.legend->colourName);
        }

        const auto nameOf = [&](NameId name) { return std::string(trace.names[name]); };
        const SpanTrack* callers = nullptr;
        for (std::size_t depth = 0; row.calls && depth < row.calls->lanes().size(); ++depth) {
            addTrack(row.calls->lanes()[depth], callers, &trace, nameOf);
            callers = &row.calls->lanes()[depth];
        }
    }

    std::vector<Name> names;

private:
    /// `owner` is whatever gives the values their meaning.
    template <typename NameOf>
    void addTrack(const SpanTrack& track, const SpanTrack* above, const void* owner, const NameOf& nameOf)
    {
        const auto indexOf = [&](const Span& span) {
            const auto [entry, isNew] = m_byValue.try_emplace({owner, span.value});
            if (isNew)
                entry->second = intern(nameOf(span.value));
            return entry->second;
        };

        // An odd step does not fall in with a pattern of two or four, and so miss half of it.
        const std::size_t step = track.size() / m_pairsPerTrack | 1;
        for (std::size_t index = 0; index < track.size() && m_pairs < mostPairs; index += step, ++m_pairs) {
            const SpanCursor<> at = track.all().begin().next(index);
            const std::size_t own = indexOf(*at);
            ++names[own].sightings;
            if (!at.next().atEnd())
                join(own, indexOf(*at.next()));
            if (const auto caller = above ? above->at((*at).range().middle()) : std::nullopt)
                join(own, indexOf(*caller));
        }
    }

    std::size_t intern(const std::string& text)
    {
        const auto [entry, isNew] = m_byText.try_emplace(text, names.size());
        if (isNew)
            names.push_back({text});
        return entry->second;
    }

    void join(std::size_t first, std::size_t second)
    {
        if (first == second)
            return;
        ++names[first].neighbours[second];
        ++names[second].neighbours[first];
    }

    std::size_t m_pairsPerTrack;
    std::size_t m_pairs = 0;
    std::map<std::pair<const void*, std::uint32_t>, std::size_t> m_byValue;
    std::unordered_map<std::string, std::size_t> m_byText;
};

std::size_t countNamedTracks(const Trace& trace)
{
    std::size_t count = 0;
    for (const Row& row : trace.rows) {
        count += row.calls ? row.calls->lanes().size() : 0;
        for (const Layer& layer : row.layers)
            count += layer.legend->style == SpanStyle::Named ? 1U : 0U;
    }
    return count;
}

std::vector<Neighbourhood::Name> sampleNames(std::span<const Trace* const> traces)
{
    std::size_t tracks = 1;
    for (const Trace* trace : traces)
        tracks += countNamedTracks(*trace);

    Neighbourhood neighbourhood(mostPairs / 2 / tracks + 1);
    for (const Trace* trace : traces) {
        for (const Row& row : trace->rows)
            neighbourhood.addRow(*trace, row);
    }
    return std::move(neighbourhood.names);
}

} // namespace

Colouring::Colouring(std::span<const Trace* const> traces)
{
    // The names that are seen the most choose first.
    const std::vector<Neighbourhood::Name> names = sampleNames(traces);
    std::vector<std::size_t> order(names.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t name) { return names[name].sightings; });

    using PerColour = std::array<std::size_t, nameColours.size()>;
    std::vector<std::optional<std::size_t>> chosen(names.size());
    std::unordered_map<std::string_view, PerColour> namesakes;
    PerColour users{};
    for (const std::size_t name : order) {
        PerColour clashes{};
        for (const auto& [neighbour, count] : names[name].neighbours) {
            if (chosen[neighbour])
                clashes[*chosen[neighbour]] += count;
        }

        const std::string_view stem = withoutPid(names[name].text);
        PerColour& ofNamesakes = namesakes[stem];
        // The worst is the colour of a neighbour, then that of a thread of the same name, and then any that is in use.
        const auto costOf = [&](std::size_t colour) {
            const std::size_t fromFavourite = (colour + nameColours.size() - favouriteOf(stem)) % nameColours.size();
            return std::tuple(clashes[colour], ofNamesakes[colour], users[colour] > 0, fromFavourite);
        };

        std::size_t best = 0;
        for (std::size_t colour = 1; colour < nameColours.size(); ++colour) {
            if (costOf(colour) < costOf(best))
                best = colour;
        }

        chosen[name] = best;
        ++ofNamesakes[best];
        ++users[best];
        m_colours[names[name].text] = nameColours[best];
    }
}

Rgb Colouring::of(std::string_view name) const
{
    const auto known = m_colours.find(std::string(name));
    return known == m_colours.end() ? nameColours[favouriteOf(name)] : known->second;
}

Rgb Colouring::of(const Legend& legend, std::uint32_t value) const
{
    return legend.colourName ? of(legend.colourName(value)) : nameColours[value % nameColours.size()];
}

} // namespace tickscope
