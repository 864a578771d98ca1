#pragma once

#include "formats/perfetto/recording.h"
#include "formats/perfetto/trackevent.h"
#include "trackers/slices/asyncspans.h"
#include "trackers/slices/slices.h"
#include "trackers/system/processrows.h"

#include <map>
#include <optional>
#include <string>

namespace tickscope::perfetto {

/// The calls and the ticks of one track.
struct EventTrack {
    Slices slices;
    Column<Span> instants;
    /// The time and the name of its first event that has one, which a track without a name goes by.
    Nanos firstTime = 0;
    NameId firstName = emptyName;
    std::optional<RowId> row;
};

/// A track's counter has a uuid, and that of a legacy event a name.
struct CounterKey {
    Owner owner;
    std::string name;
    std::uint64_t uuid = 0;

    auto operator<=>(const CounterKey&) const = default;
};

/// All that a recording's track events have made.
struct Tracks {
    /// Stands for the pid of an async span that is of no process.
    static constexpr std::int64_t noProcess = -1;

    std::map<TrackKey, EventTrack> ofEvents;
    std::map<CounterKey, CounterTrack*> counters;
    /// Their owners are pids.
    AsyncSpans asyncSpans;
};

/// Gives the tracks their rows, beneath their processes. Calls that have no end last until `traceEnd`.
void addTrackRows(Tracks& tracks, Recording& recording, Nanos traceEnd, ProcessRows& processes, TraceBuilder& trace);

} // namespace tickscope::perfetto
