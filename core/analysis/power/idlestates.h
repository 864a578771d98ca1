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

/// Reads a list like "POLL,C1:2,C6:600", which starts at state 0 and is in microseconds. Throws UsageError.
std::vector<IdleState> parseIdleStates(std::string_view text);
/// A state that the list does not reach has no name and no target.
IdleState idleStateAt(const std::vector<IdleState>& described, std::int64_t state);
/// "state 2", or "state 2 (C6)" if the user has named it.
std::string stateTitle(const Options& options, std::int64_t state);

} // namespace tickscope
