#include "analysis/power/idlestates.h"

#include "base/errors.h"
#include "base/text.h"
#include "model/trace.h"

#include <fmt/format.h>

namespace tickscope {

using namespace kernel;

namespace {

IdleStates parseGiven(std::string_view text)
{
    if (auto states = parseIdleStates(text))
        return std::move(*states);
    throw UsageError(
        fmt::format("--idle-states: '{}' is not a list of NAME or NAME:MICROSECONDS, with commas", excerpt(text)));
}

IdleState stateOf(const IdleStates& states, std::int64_t state)
{
    return state >= 0 && state < std::ssize(states) ? states[std::size_t(state)] : IdleState();
}

} // namespace

const OptionSpec idleStatesOption{.name = "idle-states",
                                  .label = "C-states",
                                  .help = "Names of the C-states from state 0 on, each with an optional target "
                                          "residency in microseconds: POLL,C1:2,C6:600",
                                  .check = [](std::string_view text) { parseGiven(text); },
                                  .example = "POLL,C1:2,C6:600",
                                  .recall = Recall::Offered,
                                  .valueName = "LIST"};

IdleStateNames::IdleStateNames(const Trace& trace, const Options& options)
    : m_given(parseGiven(options.text(idleStatesOption)))
{
    const Machine* machine = trace.records<Machine>();
    if (m_given.empty() && machine && !machine->idleStates.empty())
        m_recorded = &machine->idleStates;
}

IdleState IdleStateNames::at(CpuId cpu, std::int64_t state) const
{
    if (!m_recorded)
        return stateOf(m_given, state);
    const auto found = m_recorded->find(cpu);
    return found == m_recorded->end() ? IdleState() : stateOf(found->second, state);
}

std::string IdleStateNames::title(const std::vector<CpuId>& cpus, std::int64_t state) const
{
    const std::string name = cpus.empty() ? "" : at(cpus.front(), state).name;
    const bool isShared = std::ranges::all_of(cpus, [&](CpuId cpu) { return at(cpu, state).name == name; });
    return name.empty() || !isShared ? fmt::format("state {}", state) : fmt::format("state {} ({})", state, name);
}

} // namespace tickscope
