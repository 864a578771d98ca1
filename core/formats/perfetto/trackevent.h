#pragma once

#include "formats/perfetto/descriptors.h"
#include "formats/perfetto/wire.h"
#include "model/fields.h"

#include <optional>
#include <string>
#include <vector>

namespace tickscope::perfetto {

/// Which track an event is on: that with a uuid, or else that of a thread, or else its writer's own.
struct TrackKey {
    std::optional<std::uint64_t> uuid;
    Owner owner;
    std::uint32_t sequence = 0;

    auto operator<=>(const TrackKey&) const = default;
};

/// An event of an instrumented program, with its ids looked up and its sequence's defaults applied. It points into the
/// packet's bytes.
struct TrackEvent {
    enum class Type : std::uint8_t { Legacy, Begin, End, Instant, Counter, Unknown };

    /// What an event without a type has from Chrome's JSON.
    struct Legacy {
        char phase = 0;
        std::optional<std::int64_t> durationMicros;
        std::optional<std::uint64_t> id;
        /// Whether the id means something only within its process.
        bool isIdLocal = false;
        std::optional<std::int64_t> pid;
        std::optional<std::int64_t> tid;
    };

    struct FlowStep {
        std::uint64_t id = 0;
        bool begins = false;
        bool ends = false;
    };

    struct Sample {
        std::uint64_t track = 0;
        /// Before its track's multiplier, and its sum.
        double value = 0;
    };

    /// Throws Malformed.
    TrackEvent(std::string_view payload, PacketState& state);

    TrackKey trackIn(const Descriptors& descriptors, const PacketState& state, std::uint32_t sequence) const;
    /// What the list of events calls it.
    std::string_view title(const Descriptors& descriptors) const;
    /// Throws Malformed.
    void addAnnotationsTo(FieldList& fields, PacketState& state) const;

    Type type = Type::Legacy;
    std::string_view name;
    /// With commas between them.
    std::string categories;
    std::optional<std::uint64_t> track;
    Legacy legacy;
    /// An old writer's stamp, on the monotonic clock: all of it, or what it adds to the last.
    std::optional<std::int64_t> micros;
    std::optional<std::int64_t> addedMicros;
    /// That of a counter's event comes first.
    std::vector<Sample> samples;
    /// The values that it has for no track.
    std::size_t straySamples = 0;
    std::vector<FlowStep> flows;
    std::vector<std::string_view> annotations;

private:
    struct Values;

    void take(const Field& field, PacketState& state, Values& values);
    void readLegacy(const Message& message, PacketState& state);
    void addCategory(std::string_view category);
    void addSamples(const std::vector<double>& values, const std::vector<std::uint64_t>& tracks);
};

} // namespace tickscope::perfetto
