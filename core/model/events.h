#pragma once

#include "base/column.h"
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

/// Every event's time, place and type, in time order, in 10 bytes each. The first two are deltas from the first of a
/// block.
class EventIndex {
public:
    struct Entry {
        Nanos time;
        Place place;
    };

    void append(Nanos time, Place place, NameId typeName)
    {
        appendType(typeName);
        const auto timeDelta = std::uint64_t(time - m_base.time);
        const auto placeDelta = std::int64_t(place - m_base.place);
        m_ordered = m_ordered && time >= m_lastTime;
        m_lastTime = time;

        const bool fitsBlock =
            !m_blocks.empty() && timeDelta == std::uint32_t(timeDelta) && placeDelta == std::int32_t(placeDelta);
        if (!fitsBlock) [[unlikely]]
            startBlock({time, place});
        else
            m_deltas.append({std::uint32_t(timeDelta), std::int32_t(placeDelta)});
    }

    /// Sorts stably, if events came out of order.
    void finish();

    /// Takes in the events of another index. Both must be finished. Of two with one stamp, its own comes first.
    void merge(const EventIndex& other);

    std::size_t size() const { return m_deltas.size(); }
    bool empty() const { return m_deltas.empty(); }
    Entry operator[](std::size_t index) const;

    /// From the first event to the last. It is empty, and at 0, if there are none.
    TimeRange range() const;

    /// The indexes [first, last) of the events in the range.
    std::pair<std::size_t, std::size_t> indexesIn(TimeRange range) const;

    /// Visits the events [first, last) in order, faster than by index.
    template <typename Visitor>
    void forEach(std::size_t first, std::size_t last, Visitor visit) const
    {
        for (std::size_t block = blockOf(first); first < last; ++first) {
            while (block + 1 < m_blocks.size() && m_blocks[block + 1].firstEvent <= first)
                ++block;
            visit(decode(m_blocks[block], first));
        }
    }

    /// In the order of each type's first event.
    const std::vector<NameId>& typeNames() const { return m_typeNames; }
    std::size_t firstOfType(EventType type) const { return m_firstOfType[type]; }
    EventType typeAt(std::size_t index) const
    {
        return m_types[index] != outOfRange ? m_types[index] : largeTypeAt(index);
    }

    /// Calls `visit(index, entry)` for those of the events [first, last) whose type is chosen.
    template <typename Visitor>
    void forEachOf(const TypeChoice& chosen, std::size_t first, std::size_t last, Visitor visit) const
    {
        for (std::size_t block = blockOf(first); first < last; ++first) {
            if (chosen[typeAt(first)] == 0)
                continue;
            while (block + 1 < m_blocks.size() && m_blocks[block + 1].firstEvent <= first)
                ++block;
            visit(first, decode(m_blocks[block], first));
        }
    }

private:
    /// Stands in m_types for a type whose number needs more than 16 bits, as where each event has a name of its own.
    static constexpr std::uint16_t outOfRange = 0xffff;

    struct LargeType {
        std::uint32_t event;
        EventType type;
    };
    struct Block {
        Entry base;
        std::size_t firstEvent;
    };
    struct Delta {
        std::uint32_t time;
        std::int32_t place;
    };

    void appendType(NameId name)
    {
        // One is added, so that 0 can stand for a name that is no type yet.
        const EventType typePlusOne = name < m_typePlusOneByName.size() ? m_typePlusOneByName[name] : 0;
        if (typePlusOne == 0 || typePlusOne > outOfRange) [[unlikely]]
            appendUnusualType(name);
        else
            m_types.append(std::uint16_t(typePlusOne - 1));
    }

    void appendUnusualType(NameId name);
    EventType largeTypeAt(std::size_t index) const;
    void startBlock(Entry base);
    std::size_t blockOf(std::size_t index) const;
    std::size_t firstAtOrAfter(Nanos time) const;
    Entry decode(const Block& block, std::size_t index) const
    {
        return {block.base.time + m_deltas[index].time, block.base.place + Place(std::int64_t(m_deltas[index].place))};
    }

    Column<Block> m_blocks;
    Column<Delta> m_deltas;
    Column<std::uint16_t> m_types;
    Column<LargeType> m_largeTypes;
    std::vector<NameId> m_typeNames;
    std::vector<std::uint32_t> m_firstOfType;
    std::vector<EventType> m_typePlusOneByName;
    Entry m_base{};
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
