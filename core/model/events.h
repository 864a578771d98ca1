#pragma once

#include "base/column.h"
#include "base/time.h"
#include "model/fields.h"

#include <functional>
#include <string>
#include <vector>

namespace tickscope {

/// Where an event is in its source. Only the format's EventSource knows how to read it.
using Place = std::uint64_t;

/// Every event's time and place, in time order, in 8 bytes each: as deltas from the first of a block.
class EventIndex {
public:
    struct Entry {
        Nanos time;
        Place place;
    };

    void append(Nanos time, Place place)
    {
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

private:
    struct Block {
        Entry base;
        std::size_t firstEvent;
    };
    struct Delta {
        std::uint32_t time;
        std::int32_t place;
    };

    void startBlock(Entry base);
    std::size_t blockOf(std::size_t index) const;
    std::size_t firstAtOrAfter(Nanos time) const;
    Entry decode(const Block& block, std::size_t index) const
    {
        return {block.base.time + m_deltas[index].time, block.base.place + Place(std::int64_t(m_deltas[index].place))};
    }

    Column<Block> m_blocks;
    Column<Delta> m_deltas;
    Entry m_base{};
    Nanos m_lastTime = std::numeric_limits<Nanos>::min();
    bool m_ordered = true;
};

struct EventText {
    std::optional<std::uint32_t> cpu;
    std::string task;
    std::string name;
    /// What follows the name.
    std::string text;
    /// The whole event as its source has it.
    std::string source;
    /// Named values that the source spells in a way too hard to read.
    std::vector<std::pair<std::string, std::string>> arguments;
    /// Set where the source has the task's pid, but only a placeholder such as "<...>" for its name.
    std::optional<std::int32_t> unnamedPid;
};

/// An event as a filter or a rule sees it. It is the same for every form in which a recording can be saved.
struct EventFields {
    std::string type;

    /// As the kernel prints them, like "d.h2.". Empty where the source has none.
    std::string flags;
    FieldList fields;

    /// The functions of its stack trace, the innermost first.
    std::vector<std::string> stack;
};

/// Reads events' text back, which a trace does not keep in memory. Any thread may ask.
class EventSource {
public:
    virtual ~EventSource() = default;

    /// Throws FileError if the file is no longer the one that was loaded.
    virtual EventText read(Place place) const = 0;

    /// Throws likewise. Unless a format knows better, the fields are its EventText::arguments.
    virtual EventFields readFields(Place place) const;

    /// Gives each event's EventText::source, for one thread that goes through many. A text lasts until the next call.
    using Cursor = std::function<std::string_view(Place)>;
    virtual Cursor cursor() const;
};

} // namespace tickscope
