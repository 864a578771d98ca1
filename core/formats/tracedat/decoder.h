#pragma once

#include "formats/ftrace/parsecache.h"
#include "formats/tracedat/printer.h"
#include "trackers/system/event.h"

#include <array>
#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

namespace tickscope::tracedat {

/// Turns records into kernel events. The commonest are read field by field; the rest are printed and then parsed
/// as text, so that every form of a trace goes by the same rules. One for each thread.
class Decoder {
public:
    Decoder(const Printer& printer, NameTable& names)
        : m_printer(printer)
        , m_names(names)
    {
    }

    /// Fills in the payload and the task. False for a type that the file does not describe.
    bool decode(const Record& record, kernel::Event& event);

private:
    enum class Method : std::uint8_t {
        Unplanned,
        Fixed,
        Printed,
        Switch,
        Wake,
        Idle,
        TimerStart,
        TimerExpiry,
        Graph,
        Latency
    };

    /// How to read one type of record.
    struct Plan {
        Method method = Method::Unplanned;
        const EventFormat* format = nullptr;
        /// Those that the method needs, in its order.
        std::array<const Field*, 7> fields{};
        /// What is the same in all of them.
        kernel::Payload fixed;
    };

    struct RecentTask {
        kernel::Pid pid = 0;
        NameId name = emptyName;
    };

    Plan planFor(const EventFormat& format);
    /// Writes in place, which is much faster than to copy what has just been written in parts.
    bool decodeCommonest(const Plan& plan, const Record& record, kernel::Payload& payload);
    kernel::Payload payloadOf(const Plan& plan, const Record& record);
    const kernel::Payload& parsePrinted(const Plan& plan, const Record& record);

    kernel::Payload decodeLatency(const Plan& plan, const Record& record);
    NameId nameIn(const Record& record, const Field& field);
    /// Both the function's name and "timer:" with it.
    const std::array<NameId, 2>& symbolIn(const Record& record, const Field& field);
    char stateOf(const EventFormat& format, std::uint64_t state);

    const Printer& m_printer;
    NameCache m_names;
    std::vector<Plan> m_plans;
    std::array<RecentTask, 1024> m_tasks{};
    /// By relocation, and then by address.
    std::map<std::uint64_t, std::unordered_map<std::uint64_t, std::array<NameId, 2>>> m_symbols;
    ftrace::Memo<NameId, 16, 2048> m_taskNames;
    ftrace::Memo<char, 8, 64> m_states;
    ftrace::Memo<kernel::Payload, 88, 1024> m_printed;
};

} // namespace tickscope::tracedat
