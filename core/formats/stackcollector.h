#pragma once

#include "formats/addressnames.h"

#include <limits>

namespace tickscope {

/// The frames that a part of a file held, in the file's order.
struct FrameBatch {
    /// These stand for the event of a frame at the part's start, and of one whose event is damaged.
    static constexpr Place earlierEvent = std::numeric_limits<Place>::max();
    static constexpr Place noEvent = earlierEvent - 1;

    struct Entry {
        Place event = noEvent;
        Frame frame;
        /// The shared library that an unnamed frame is in, if the file says. Its address may be an offset into that.
        NameId library = emptyName;
        /// A sample without a call chain has its one frame on its own line. A call chain takes that one's place.
        bool isOnEventsLine = false;
    };

    std::vector<Entry> entries;
    /// Whose frames the next part begins with.
    Place lastEvent = earlierEvent;
};

/// Makes stacks of the frames, and attaches each to its event.
class StackCollector {
public:
    /// `symbols` may be null.
    StackCollector(TraceBuilder& trace, const Symbols* symbols)
        : m_trace(trace)
        , m_symbols(symbols)
        , m_addresses(symbols, trace.names())
    {
    }

    /// Takes the batches in the file's order, and leaves each empty.
    void add(FrameBatch& batch);
    void finish();

private:
    Frame named(const FrameBatch::Entry& entry);
    void endStack();

    TraceBuilder& m_trace;
    const Symbols* m_symbols;
    AddressNames m_addresses;
    Place m_lastEvent = FrameBatch::noEvent;

    /// The stack that is being collected.
    Place m_event = FrameBatch::noEvent;
    std::vector<Frame> m_frames;
    bool m_isOfEventsLine = false;
};

} // namespace tickscope
