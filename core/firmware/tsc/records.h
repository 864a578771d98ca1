#pragma once

#include "base/column.h"
#include "model/row.h"

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope::tsc {

/// A kind of work that the log times, from one of its start events to one of its end events.
struct Category {
    std::string_view name;

    /// The names of its start and end events begin with these.
    std::string_view start;
    std::string_view end;

    /// Whether the report has a block for each pair of events, beside the aggregate.
    bool listsPairs;
};

/// The indexes in `categories` of those that are treated specially.
enum CategoryId : std::uint8_t { CallCategory = 0, EvalCompileCategory = 5, FlushCategory = 6 };

constexpr std::array<Category, 7> categories{{{"call", "CALL_START_", "CALL_ENTER_", true},
                                              {"exception", "EXCEPT_RAISE_", "EXCEPT_CATCH_", true},
                                              {"load_global", "LOAD_GLOBAL_ENTER_", "LOAD_GLOBAL_EXIT_", true},
                                              {"llvm_compile", "LLVM_COMPILE_START", "LLVM_COMPILE_END", false},
                                              {"jit", "JIT_START", "JIT_END", false},
                                              {"eval_compile", "EVAL_COMPILE_START", "EVAL_COMPILE_END", false},
                                              {"flush", "FLUSH_START", "FLUSH_END", false}}};

/// A start event with the end event that followed it.
struct TimedPair {
    TimeRange range;

    /// The ticks between the two, less the log's flushes and, for a call, any compilation in the eval loop.
    std::int64_t delta;

    /// The index of its thread in Records::rows.
    std::uint32_t thread;
};

/// All the pairs that have the same names for their start and end events.
struct Transition {
    std::size_t category;
    std::string start;
    std::string end;
    Column<TimedPair> pairs;
};

/// Why an event is in no pair.
enum class MissReason : std::uint8_t { NoStart, NoEnd, Unknown };

struct MissedEvent {
    MissReason reason;
    std::vector<Nanos> times;
};

struct Records {
    std::deque<Transition> transitions;

    /// The events that are in no pair, by their names.
    std::map<std::string, MissedEvent> missed;

    /// rows[thread][category] is the row of the timeline that shows those pairs, if there are any.
    std::vector<std::array<std::optional<RowId>, categories.size()>> rows;
};

} // namespace tickscope::tsc
