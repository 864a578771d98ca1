#pragma once

#include "formats/ftrace/dialects/dialect.h"
#include "formats/ftrace/prefix.h"
#include "trackers/system/event.h"

#include <cstdint>
#include <optional>
#include <string_view>

namespace tickscope::ftrace {

/// A line of the function_graph tracer. Any of its columns can be switched off:
///
///     8.780505 |   0)  my read-139   |  d..1. | + 29.815 us   |      __rcu_read_lock();
struct GraphLine {
    struct Task {
        std::string_view name;
        kernel::EventPid pid = 0;
    };

    std::optional<Nanos> time;
    std::optional<std::uint32_t> cpu;
    std::optional<Task> task;
    kernel::Level level = kernel::Level::Task;
    /// Unset if the line has no such column.
    std::optional<GraphDuration> duration;
    /// What follows the columns, with the indentation that gives its depth.
    std::string_view body;

    /// The text of "/* ... */", which is an ordinary event.
    std::optional<std::string_view> comment() const;
    /// The task that leaves and the one that comes, from " 1)  ping-1922  =>  ksoftir-21".
    std::optional<std::pair<Task, Task>> taskChange() const;
    /// Whether the line is a rule of dashes, or an arrow that marks an interrupt.
    bool isDecoration() const;
};

GraphLine parseGraphLine(std::string_view text);

/// The kernel prints a stack trace among the calls as it does without them, with the usual prefix. Unset for any
/// other line.
std::optional<Prefix> prefixOfStack(std::string_view line);

} // namespace tickscope::ftrace
