#pragma once

#include "model/trace.h"

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace tickscope {

/// The fields that every event has. An event's own field hides one of these, which "common_" before it then reaches.
constexpr std::array<std::string_view, 4> commonFieldNames{"cpu", "pid", "comm", "flags"};

/// A field as a user names it.
class FieldReference {
public:
    /// In the order of commonFieldNames.
    enum class Common : std::uint8_t { Cpu, Pid, Comm, Flags };

    explicit FieldReference(std::string_view name);

    const FieldName& name() const { return m_name; }
    std::optional<Common> common() const { return m_common; }

private:
    FieldName m_name;
    std::optional<Common> m_common;
};

/// Looks at one event of a trace after another, and reads of each only what is asked for. For one thread. A text lasts
/// until the next moveTo() or words(). Anything that reads throws FileError if the file has changed.
class EventView {
public:
    /// Throws FileError if the trace was loaded without its source.
    explicit EventView(const Trace& trace);

    void moveTo(std::size_t index) { moveTo(index, m_trace.events[index]); }
    void moveTo(std::size_t index, EventIndex::Entry entry)
    {
        m_index = index;
        m_entry = entry;
        m_fields = nullptr;
    }

    std::size_t index() const { return m_index; }
    Nanos time() const { return m_entry.time; }
    EventType type() const { return m_trace.events.typeAt(m_index); }
    std::string_view typeName() const { return m_trace.names[m_trace.events.typeNames()[type()]]; }

    const EventFields& fields();
    EventText words();

    /// The thread's last name, as every table has it.
    std::string_view comm();

    /// "cyclictest:165". Empty if the event has no thread.
    std::string threadTitle();

    /// The same for the events of one thread, and for no other's.
    std::uint64_t threadKey();

    /// Each is unset if the event lacks the field, and the second also if its value is no number.
    std::optional<std::string_view> text(const FieldReference& field);
    std::optional<Number> number(const FieldReference& field);

private:
    std::optional<std::int64_t> commonNumber(FieldReference::Common field);

    const Trace& m_trace;
    std::unique_ptr<EventCursor> m_cursor;
    std::size_t m_index = 0;
    EventIndex::Entry m_entry{};

    /// Null until they are asked for.
    const EventFields* m_fields = nullptr;
    EventFields m_completed;
    std::string m_digits;
};

} // namespace tickscope
