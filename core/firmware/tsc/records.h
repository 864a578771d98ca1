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

struct Category {
    std::string_view name;
    /// What its events' names begin with.
    std::string_view start;
    std::string_view end;
    /// Whether the report has a block for each pair of events, beside the aggregate.
    bool listsPairs;
};

enum CategoryId : std::uint8_t { CallCategory = 0, EvalCompileCategory = 5, FlushCategory = 6 };

constexpr std::array<Category, 7> categories{{{"call", "CALL_START_", "CALL_ENTER_", true},
                                              {"exception", "EXCEPT_RAISE_", "EXCEPT_CATCH_", true},
                                              {"load_global", "LOAD_GLOBAL_ENTER_", "LOAD_GLOBAL_EXIT_", true},
                                              {"llvm_compile", "LLVM_COMPILE_START", "LLVM_COMPILE_END", false},
                                              {"jit", "JIT_START", "JIT_END", false},
                                              {"eval_compile", "EVAL_COMPILE_START", "EVAL_COMPILE_END", false},
                                              {"flush", "FLUSH_START", "FLUSH_END", false}}};

struct TimedPair {
    TimeRange range;
    /// In ticks, less the deductions.
    std::int64_t delta;
    /// Into Records::rows.
    std::uint32_t thread;
};

/// The pairs between one pair of events.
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
    std::map<std::string, MissedEvent> missed;
    /// By thread, and then by category.
    std::vector<std::array<std::optional<RowId>, categories.size()>> rows;
};

} // namespace tickscope::tsc
