#include "analysis/power/idlestates.h"

#include "base/errors.h"
#include "base/text.h"

#include <fmt/format.h>

namespace tickscope {

const OptionSpec idleStatesOption{.name = "idle-states",
                                  .label = "C-states",
                                  .help = "Names of the C-states from state 0 on, each with an optional target "
                                          "residency in microseconds: POLL,C1:2,C6:600",
                                  .check = [](std::string_view text) { parseIdleStates(text); },
                                  .example = "POLL,C1:2,C6:600",
                                  .recall = Recall::Offered};

std::vector<IdleState> parseIdleStates(std::string_view text)
{
    constexpr int decimalsOfMicrosecond = 3;
    std::vector<IdleState> states;
    if (text.empty())
        return states;
    for (const std::string_view item : split(text, ',')) {
        IdleState& state = states.emplace_back(IdleState{std::string(trimmed(before(item, ":")))});
        if (const auto residency = after(item, ":")) {
            state.targetResidency = parseScaled(trimmed(*residency), decimalsOfMicrosecond);
            if (!state.targetResidency || *state.targetResidency < 0)
                throw UsageError(fmt::format("--idle-states: '{}' is not NAME or NAME:MICROSECONDS", excerpt(item)));
        }
    }
    return states;
}

IdleState idleStateAt(const std::vector<IdleState>& described, std::int64_t state)
{
    if (state < 0 || state >= std::ssize(described))
        return {};
    return described[std::size_t(state)];
}

std::string stateTitle(const Options& options, std::int64_t state)
{
    const std::string name = idleStateAt(parseIdleStates(options.text(idleStatesOption)), state).name;
    return name.empty() ? fmt::format("state {}", state) : fmt::format("state {} ({})", state, name);
}

} // namespace tickscope
