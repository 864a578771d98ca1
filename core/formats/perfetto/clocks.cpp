#include "formats/perfetto/clocks.h"

#include <algorithm>
#include <utility>

namespace tickscope::perfetto {

namespace {

enum SnapshotField : std::uint8_t { OneClock = 1, TraceClock = 2 };
enum ClockField : std::uint8_t { Id = 1, Value = 2, IsIncremental = 3, UnitNanos = 4 };

ClockKey keyOf(std::uint32_t id, std::uint32_t sequence)
{
    constexpr std::uint32_t firstPrivate = 64;
    constexpr std::uint32_t lastPrivate = 127;
    const bool isPrivate = id >= firstPrivate && id <= lastPrivate;
    return isPrivate ? ClockKey(sequence) << 32 | id : id;
}

/// A clock that we cannot follow, such as a counter of cycles, must not cost the snapshot its others.
std::optional<Nanos> nanosOf(std::uint64_t value, std::uint64_t unit)
{
    const auto most = std::uint64_t(limits::nanos);
    return unit <= most && value <= most / unit ? std::optional(Nanos(value * unit)) : std::nullopt;
}

} // namespace

void Clocks::addSnapshot(std::string_view bytes, std::uint32_t sequence)
{
    const auto number = std::uint32_t(m_snapshots.size());
    // All of it is read before any is kept, so that a malformed snapshot leaves nothing behind.
    std::optional<ClockKey> traceClock = m_traceClock;
    std::vector<std::pair<ClockKey, Scale>> scales;
    for (const Field& field : Message(bytes)) {
        if (field.id() == TraceClock && !traceClock && field.number() != 0)
            traceClock = keyOf(std::uint32_t(field.number()), sequence);
        if (field.id() != OneClock)
            continue;
        const Message clock(field);
        const ClockKey key = keyOf(std::uint32_t(clock.number(Id)), sequence);
        const std::uint64_t unit = std::max<std::uint64_t>(1, clock.number(UnitNanos));
        const auto nanos = nanosOf(clock.number(Value), unit);
        if (!nanos || key == clock::ofTrace)
            continue;
        Scale scale{.unit = Nanos(unit), .last = *nanos};
        if (clock.number(IsIncremental) != 0)
            scale.snapshot = number;
        scales.emplace_back(key, scale);
    }

    m_traceClock = traceClock;
    Snapshot& snapshot = m_snapshots.emplace_back();
    for (const auto& [key, scale] : scales) {
        snapshot.push_back({key, scale.last});
        m_scales[key] = scale;
        m_firstScales.try_emplace(key, scale);
    }
    std::ranges::stable_sort(snapshot, {}, &Reading::clock);
}

Stamp Clocks::read(std::uint64_t value, std::uint32_t clockId, std::uint32_t sequence)
{
    const ClockKey key = keyOf(clockId, sequence);
    const auto found = m_scales.find(key);
    if (found == m_scales.end())
        return {.nanos = checkedTime(value), .clock = key, .isInUnits = true};

    // A step back on an incremental clock is a negative number.
    Scale& scale = found->second;
    const Wide nanos = Wide(std::int64_t(value)) * scale.unit;
    if (!scale.snapshot)
        return {checkedTime(nanos), key};
    scale.last = checkedTime(scale.last + nanos);
    return {scale.last, key, scale.snapshot};
}

void Clocks::finish()
{
    const auto link = [this](Links& links, const auto& isAnchor) {
        for (std::size_t number = 0; number < m_snapshots.size(); ++number) {
            const Snapshot& snapshot = m_snapshots[number];
            const auto anchor = std::ranges::find_if(snapshot, isAnchor);
            if (m_anchors[number] || anchor == snapshot.end())
                continue;
            m_anchors[number] = *anchor;
            for (const Reading& reading : snapshot)
                links[reading.clock].push_back({reading.nanos, *anchor});
        }
        for (auto& [clock, ofClock] : links)
            std::ranges::stable_sort(ofClock, {}, &Link::from);
    };

    m_anchors.resize(m_snapshots.size());
    link(m_toTrace, [this](const Reading& reading) { return reading.clock == traceClock(); });
    link(m_toThirdClock, [this](const Reading& reading) { return m_toTrace.contains(reading.clock); });
}

/// Goes by the latest link at or before the reading, or else by the first.
std::optional<Clocks::Reading> Clocks::follow(const Links& links, Reading reading)
{
    const auto found = links.find(reading.clock);
    if (found == links.end())
        return std::nullopt;
    const std::vector<Link>& all = found->second;
    const auto next = std::ranges::upper_bound(all, reading.nanos, {}, &Link::from);
    const Link& link = next == all.begin() ? *next : *std::prev(next);
    return Reading{link.to.clock, checkedTime(Wide(reading.nanos) - link.from + link.to.nanos)};
}

std::optional<Nanos> Clocks::convertDirectly(Reading reading) const
{
    if (reading.clock == clock::ofTrace || reading.clock == traceClock())
        return reading.nanos;
    const auto converted = follow(m_toTrace, reading);
    return converted ? std::optional(converted->nanos) : std::nullopt;
}

std::optional<Nanos> Clocks::convert(const Stamp& stamp) const
{
    if (const auto anchor = stamp.snapshot ? m_anchors[*stamp.snapshot] : std::nullopt) {
        const Nanos start =
            std::ranges::lower_bound(m_snapshots[*stamp.snapshot], stamp.clock, {}, &Reading::clock)->nanos;
        return convertDirectly({anchor->clock, checkedTime(Wide(stamp.nanos) - start + anchor->nanos)});
    }

    Reading reading{stamp.clock, stamp.nanos};
    if (const auto first = m_firstScales.find(stamp.clock); stamp.isInUnits && first != m_firstScales.end()) {
        // A step of an incremental clock has nothing to count from before the first snapshot.
        if (first->second.snapshot)
            return std::nullopt;
        reading.nanos = checkedTime(Wide(stamp.nanos) * first->second.unit);
    }

    if (const auto nanos = convertDirectly(reading))
        return nanos;
    const auto third = follow(m_toThirdClock, reading);
    return third ? convertDirectly(*third) : std::nullopt;
}

} // namespace tickscope::perfetto
