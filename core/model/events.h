#pragma once

#include "base/packedcolumn.h"
#include "base/time.h"
#include "model/fields.h"
#include "model/names.h"

#include <memory>
#include <string>
#include <vector>

namespace tickscope {

/// Where an event is in its source. Only the format's EventSource knows how to read it.
using Place = std::uint64_t;

/// An index into EventIndex::typeNames().
using EventType = std::uint32_t;

/// Which types of event are wanted, by EventType. Bytes, as a filter tests one for each event.
using TypeChoice = std::vector<std::uint8_t>;

/// What an event is called that has no name.
constexpr std::string_view unnamedEvent = "(unnamed)";

/// What the kernel's text calls a write to trace_marker. Its record is called "print".
constexpr std::string_view markerEvent = "tracing_mark_write";

/// What the index has of one event.
struct IndexedEvent {
    Nanos time;
    Place place;
    EventType type;
};

template <>
struct Packing<IndexedEvent> {
    using Numbers = std::array<std::int64_t, 3>;

    static Numbers numbersOf(const IndexedEvent& event) { return {event.time, std::int64_t(event.place), event.type}; }
    static IndexedEvent itemOf(const Numbers& numbers)
    {
        return {numbers[0], Place(numbers[1]), EventType(numbers[2])};
    }
};

/// Every event's time, place and type, in time order, in about 7 bytes each.
class EventIndex {
public:
    struct Entry {
        Nanos time;
        Place place;
    };

    void append(Nanos time, Place place, NameId typeName)
    {
        m_ordered &= time >= m_lastTime;
        m_lastTime = time;
        m_events.append({time, place, typeNamed(typeName)});
    }

    /// Sorts stably, if events came out of order.
    void finish();

    /// Takes in the events of another index. Both must be finished. Of two with one stamp, its own comes first.
    void merge(const EventIndex& other);

    std::size_t size() const { return m_events.size(); }
    bool empty() const { return m_events.empty(); }
    Entry operator[](std::size_t index) const;

    /// From the first event to the last. It is empty, and at 0, if there are none.
    TimeRange range() const;

    /// The indexes [first, last) of the events in the range.
    std::pair<std::size_t, std::size_t> indexesIn(TimeRange range) const;

    /// Visits the events [first, last) in order, faster than by index.
    template <typename Visitor>
    void forEach(std::size_t first, std::size_t last, Visitor visit) const
    {
        m_events.forEach(first, last, [&](const IndexedEvent& event) { visit(Entry{event.time, event.place}); });
    }

    /// In the order of each type's first event.
    const std::vector<NameId>& typeNames() const { return m_typeNames; }
    std::size_t firstOfType(EventType type) const { return m_firstOfType[type]; }
    EventType typeAt(std::size_t index) const { return m_events[index].type; }

    /// Calls `visit(index, entry)` for those of the events [first, last) whose type is chosen.
    template <typename Visitor>
    void forEachOf(const TypeChoice& chosen, std::size_t first, std::size_t last, Visitor visit) const
    {
        m_events.forEach(first, last, [&, index = first](const IndexedEvent& event) mutable {
            if (chosen[event.type] != 0)
                visit(index, Entry{event.time, event.place});
            ++index;
        });
    }

private:
    EventType typeNamed(NameId name)
    {
        // One is added, so that 0 can stand for a name that is no type yet.
        const EventType typePlusOne = name < m_typePlusOneByName.size() ? m_typePlusOneByName[name] : 0;
        return typePlusOne != 0 ? typePlusOne - 1 : addType(name);
    }

    EventType addType(NameId name);
    void appendFrom(const EventIndex& other, const IndexedEvent& event);

    PackedColumn<IndexedEvent> m_events;
    std::vector<NameId> m_typeNames;
    std::vector<std::uint32_t> m_firstOfType;
    std::vector<EventType> m_typePlusOneByName;
    Nanos m_lastTime = std::numeric_limits<Nanos>::min();
    bool m_ordered = true;
};

/// An event in words.
struct EventText {
    /// What follows the name. A stack has a line for each frame.
    std::string text;

    /// The whole event as its source has it.
    std::string source;

    /// The event as ftrace prints it after the stamp. Empty unless it is a kernel's.
    std::string kernelText;
};

/// An event as a filter sees it. It is the same for every form in which a recording can be saved.
struct EventFields {
    std::optional<std::uint32_t> cpu;

    /// The id of the thread that logged it.
    std::optional<std::int64_t> pid;

    /// That thread's name. Empty if the source has none, or only a placeholder such as "<...>".
    std::string_view task;

    /// Tells threads apart, where the same id can be in several processes.
    std::string_view process;

    /// As the kernel prints them, like "d.h2.". Empty where the source has none.
    std::string_view flags;

    /// The function that a firmware's entry or exit is of, and its address if there are symbols to look it up in.
    std::string_view function;
    std::optional<std::uint64_t> address;
    /// Never null.
    const Fields* own = nullptr;

    /// Whether it was logged by whoever had its CPU, which its source does not name. The tracks then give its pid.
    bool isOfRunningThread = false;
};

/// Reads events back for one thread, fastest in their order. What it returns lasts until its next call. Each call
/// throws FileError if the file is no longer the one that was loaded.
class EventCursor {
public:
    virtual ~EventCursor() = default;

    virtual EventText text(Place place) = 0;
    virtual const EventFields& fields(Place place) = 0;

    /// What a search looks through: EventText::source, or its first line if the rest would cost more to read.
    virtual std::string_view searchedText(Place place) = 0;
};

/// Reads events back, which a trace does not keep in memory. Any thread may ask.
class EventSource {
public:
    virtual ~EventSource() = default;

    virtual std::unique_ptr<EventCursor> cursor() const = 0;
};

} // namespace tickscope
