#pragma once

#include "formats/streammerger.h"
#include "formats/systemview/byid.h"
#include "formats/systemview/recording.h"

#include <string>
#include <vector>

namespace tickscope::systemview {

/// A packet with its numbers read, and its id looked up.
struct Event {
    /// What an id from firstCall on is.
    enum class Call : std::uint8_t { None, Begin, Unended };

    Nanos time = 0;

    /// Its first number. That of a task, a timer or a call's object is the whole address.
    std::uint64_t first = 0;
    std::uint64_t second = 0;

    /// The name of its type; for an EndCall, that of the call.
    NameId name = emptyName;
    kernel::CpuId cpu = 0;

    /// It is Nop for a call.
    Id id = Nop;
    Call call : 2 = Call::None;
    bool takesObject : 1 = false;
};

/// Where a core's events break off.
struct Break {
    enum class Kind : std::uint8_t { Gap, FinalGap, End };

    /// It comes before the event with this index.
    std::size_t before = 0;
    Kind kind = Kind::Gap;
    rtos::Moment at;
    ProblemKind problem = problem::lostEvents;
    std::string message;
};

struct EventPiece {
    std::vector<Event> events;
    std::vector<Break> breaks;
};

/// Reads all cores' packets in order of time, and adds each to the trace's index of events.
class EventReader {
public:
    /// Notes what is wrong with the start of each core.
    EventReader(const Recording& recording, TraceBuilder& trace);

    /// Returns false at the end.
    bool next(EventPiece& piece, std::size_t count, Progress& progress);

private:
    struct CoreInMerge : CoreStream {
        const Core& core;
        /// Whether its last packet said that the recording stops.
        bool isStopped = false;
    };

    struct Type {
        NameId name = emptyName;
        bool isEverEnded = false;
        bool takesObject = false;
    };

    const Type& typeOf(std::uint64_t id);
    void take(CoreInMerge& stream, EventPiece& piece);
    static void addGaps(const CoreInMerge& stream, EventPiece& piece);
    static void addEnd(const CoreInMerge& stream, EventPiece& piece);

    const Recording& m_recording;
    NameTable& m_names;
    EventIndex& m_index;
    StreamMerger<CoreInMerge> m_merger;
    ById<Type> m_types;
    /// How far the core that was read last has come.
    std::size_t m_offset = 0;
    std::size_t m_size = 0;
};

} // namespace tickscope::systemview
