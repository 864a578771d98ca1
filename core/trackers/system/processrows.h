#pragma once

#include "model/tracebuilder.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace tickscope {

/// Gives each process a group of rows, for a trace that knows its processes.
class ProcessRows {
public:
    /// The ranks of what is beneath a process.
    static constexpr std::int8_t framesRank = -1;
    static constexpr std::int8_t spansRank = 1;
    static constexpr std::int8_t countersRank = 2;

    explicit ProcessRows(TraceBuilder& trace)
        : m_trace(trace)
    {
    }

    /// The first name that a process is given stands.
    void suggestName(std::int64_t pid, std::string_view name);

    /// The group of all the processes, and of the threads whose process is not known.
    RowId groupOfAll();

    /// Makes the group with its first row, so that none is empty.
    RowId groupOf(std::int64_t pid);

private:
    struct Process {
        std::string name;
        std::optional<RowId> group;
    };

    TraceBuilder& m_trace;
    std::optional<RowId> m_groupOfAll;
    std::map<std::int64_t, Process> m_processes;
};

} // namespace tickscope
