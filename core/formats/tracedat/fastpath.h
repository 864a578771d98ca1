#pragma once

#include "formats/parsecache.h"
#include "formats/tracedat/eventformat.h"
#include "trackers/system/event.h"

#include <cstdint>
#include <variant>

namespace tickscope::tracedat {

/// Reads switches, wakeups and changes of idle state, which are most of a trace, with no call to their rules. It
/// takes only records on which it must agree with the rule, and a test holds the two to the same result.
/// One for each thread.
class FastPath {
public:
    struct TaskLayout {
        Field comm;
        Field pid;
        Field priority;
    };

    struct SwitchLayout {
        const EventFormat* format;
        TaskLayout prev;
        TaskLayout next;
        Field state;
    };

    struct WakeLayout {
        TaskLayout task;
        Field targetCpu;
        kernel::WakeKind kind;
    };

    struct IdleLayout {
        Field cpu;
        Field state;
    };

    /// Where the fields are in one type of record. Empty for a type that has no fast path.
    using Layout = std::variant<std::monostate, SwitchLayout, WakeLayout, IdleLayout>;

    static Layout layoutOf(const EventFormat& format);

    explicit FastPath(NameTable& names)
        : m_names(names)
    {
    }

    /// False if the record is left to its rule. It writes in place, which is much faster than to copy what has just
    /// been written in parts.
    bool read(const Layout& layout, const Record& record, kernel::Payload& payload);

private:
    bool readSwitch(const SwitchLayout& layout, const Record& record, kernel::Switch& change);
    bool readWake(const WakeLayout& layout, const Record& record, kernel::Wake& wake);
    NameId commIn(const Record& record, const Field& field);

    NameTable& m_names;
    ParseCache<NameId, 16, 2048> m_comms;
    ParseCache<char, 8, 64> m_stateLetters;
};

} // namespace tickscope::tracedat
