#pragma once

#include "base/time.h"
#include "model/fields.h"

#include <optional>
#include <span>
#include <string_view>

/// The spellings of the events that kernels and tools do not print as plain "name=value". A dialect only finds the
/// fields, under the names that a binary record has. What they mean is up to the rules in trackers/linux.
namespace tickscope::ftrace {

/// An event's text, taken apart.
struct TextEvent {
    /// The tracepoint's name, which is not always the one that was printed.
    std::string_view type;
    FieldList fields;
};

struct Dialect {
    std::string_view printedName;

    /// Adds the fields that it finds in what follows the name.
    void (*read)(std::string_view text, TextEvent& event);

    /// Whether the text is a user's own, in which nothing may be rewritten.
    bool isUsersText = false;
};

std::span<const Dialect> schedulerDialects();
std::span<const Dialect> deviceDialects();
std::span<const Dialect> callDialects();
std::span<const Dialect> operationDialects();

/// For "sys_enter_NAME" and "sys_exit_NAME". Null for any other type.
const Dialect* findSyscallDialect(std::string_view type);

/// A kprobe's "(f+0x0/0x90) x=1", or its return's "(caller+0x20/0x30 <- f) arg1=0x0". False for any other text.
bool readProbe(std::string_view text, TextEvent& event);

/// For a line with no name, as the tracers write them. False if it is of none of them.
bool readNameless(std::string_view body, TextEvent& event);

/// The duration column of function_graph, like "  + 29.815 us".
struct GraphDuration {
    /// Unset if the column is blank.
    std::optional<Nanos> nanos;
};

/// Unset if the text is no such column.
std::optional<GraphDuration> parseGraphDuration(std::string_view column);

/// "    f() {", "    f();" or "  } /* f */", with its indentation. False if it is none of them.
bool readGraphCall(std::string_view text, std::optional<Nanos> duration, TextEvent& event);

} // namespace tickscope::ftrace
