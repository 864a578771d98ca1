#pragma once

#include "base/options.h"

namespace tickscope {

extern const OptionSpec idleStatesOption;

/// What the user has said of a C-state: the trace has only its number.
struct IdleState {
    std::string name;
    /// A shorter stay costs more energy than it saves.
    std::optional<Nanos> targetResidency;
};

/// "POLL,C1:2,C6:600", by state number, with microseconds. Throws UsageError.
std::vector<IdleState> parseIdleStates(std::string_view text);
/// With no name and no target, if the list does not reach that state.
IdleState idleStateAt(const std::vector<IdleState>& described, std::int64_t state);
/// "state 2", or "state 2 (C6)" if the user has named it.
std::string stateTitle(const Options& options, std::int64_t state);

} // namespace tickscope
