#pragma once

#include "table/analysis.h"

#include <functional>

namespace tickscope {

/// One run of something that can have a deadline.
struct TimedRun {
    /// The number that the chooser gave its name.
    std::uint32_t subject = 0;
    Nanos duration = 0;
    Location location;
    /// A second row that shows it, such as the CPU's for an interrupt.
    std::optional<RowId> alsoOn;
};

enum class TimedKind : std::uint8_t { Call, Interrupt, Span, Response };
std::string_view kindName(TimedKind kind);

/// Gives a name a number if its runs are wanted. It may be asked several times about one.
using TimedChooser = std::function<std::optional<std::uint32_t>(TimedKind kind, std::string_view name)>;

/// The name by which a deadline would know what is at that place. Empty if it cannot have one.
std::string timedNameAt(const Trace& trace, const Location& item, const Options& options, const Progress& progress);

/// Visits the incomplete calls and responses that begin in the range. A duration is then for how long each was open.
void forEachUnfinishedRun(const Query& query, const TimedChooser& choose,
                          const std::function<void(const TimedRun&)>& visit);

/// Visits the complete calls, dumps, interrupts, spans and responses that begin in the range, in any order.
void forEachTimedRun(const Query& query, const TimedChooser& choose, const std::function<void(const TimedRun&)>& visit);

} // namespace tickscope
