#include "base/text.h"
#include "trackers/linux/rules.h"

#include <fmt/format.h>

#include <array>
#include <limits>

namespace tickscope::tracepoint {

using namespace kernel;

namespace {

namespace field {
const FieldName cpuId{"cpu_id"};
const FieldName state{"state"};
const FieldName type{"type"};
const FieldName name{"name"};
const FieldName rate{"rate"};
const FieldName dev{"dev"};
const FieldName status{"status"};
const FieldName action{"action"};
const FieldName val{"val"};
const FieldName start{"start"};
const FieldName cpu{"cpu"};
const FieldName ret{"ret"};
const FieldName fun{"fun"};
} // namespace field

/// The old power_* events may leave the CPU out.
std::optional<CpuId> targetCpu(const Input& event, PowerApi api)
{
    if (api == PowerApi::Legacy && !event.fields.has(field::cpuId))
        return loggingCpu;
    return cpuIn(event, field::cpuId);
}

std::optional<std::int32_t> idleStateIn(const Input& event)
{
    // The end of idle is state -1, which kernels keep in an unsigned field of 32 or 64 bits.
    const auto bits = event.fields.number<std::uint64_t>(field::state);
    if (bits == std::numeric_limits<std::uint32_t>::max() || bits == std::numeric_limits<std::uint64_t>::max())
        return activeState;

    const auto state = event.fields.number<std::int32_t>(field::state);
    return state >= activeState && state <= deepestIdleState ? state : std::nullopt;
}

Meaning idleChange(const Input& event, PowerApi api, std::optional<std::int32_t> state)
{
    const auto cpu = targetCpu(event, api);
    if (!cpu || !state)
        return std::nullopt;
    return IdleChange{*cpu, api, *state};
}

Meaning frequencyChange(const Input& event, PowerApi api)
{
    const auto cpu = targetCpu(event, api);
    const auto kilohertz = event.fields.number<std::uint32_t>(field::state);
    if (!cpu || !kilohertz)
        return std::nullopt;
    return FrequencyChange{*cpu, api, *kilohertz};
}

Meaning cpuIdle(const Input& event)
{
    return idleChange(event, PowerApi::Current, idleStateIn(event));
}

Meaning cpuFrequency(const Input& event)
{
    return frequencyChange(event, PowerApi::Current);
}

Meaning legacyIdleStart(const Input& event)
{
    constexpr int cstateType = 1;
    if (event.fields.number<int>(field::type) != cstateType)
        return eventTick(event);
    return idleChange(event, PowerApi::Legacy, idleStateIn(event));
}

Meaning legacyIdleEnd(const Input& event)
{
    return idleChange(event, PowerApi::Legacy, activeState);
}

Meaning legacyFrequency(const Input& event)
{
    constexpr int pstateType = 2;
    if (event.fields.number<int>(field::type) != pstateType)
        return eventTick(event);
    return frequencyChange(event, PowerApi::Legacy);
}

/// The text does not show where a name with blanks ends, so every form of a trace goes by the first word.
std::string_view wordIn(const Input& event, const FieldName& name)
{
    return firstWord(event.fields.text(name).value_or(""));
}

/// clk_set_rate calls the rate what it is, and clock_set_rate calls it the state.
Meaning clockRate(const Input& event)
{
    const FieldName& rate = event.fields.has(field::rate) ? field::rate : field::state;
    const auto hertz = event.fields.number<std::uint64_t>(rate);
    if (!hertz)
        return std::nullopt;
    return Sample{double(*hertz), event.names.intern("clock:", wordIn(event, field::name)), SampleUnit::Hertz};
}

SpanEdge powerEdge(Pairing pairing, Edge edge, NameId row)
{
    return {.kind = Kind::Power, .pairing = pairing, .edge = edge, .row = row, .key = row};
}

template <Edge edge>
Meaning wakelock(const Input& event)
{
    const std::string_view name = event.fields.text(field::name).value_or("");
    return powerEdge(Pairing::Hold, edge, event.names.intern("wakelock:", name));
}

/// rpm_idle, rpm_resume and rpm_suspend each last until the rpm_return_int of their device.
template <Edge edge>
Meaning runtimePmCall(const Input& event)
{
    if (!event.fields.has(field::name))
        return std::nullopt;
    return powerEdge(Pairing::NestedPerThread, edge, event.names.intern("rpm:", wordIn(event, field::name)));
}

/// The span is the time that the device is not suspended. The calls of runtime PM lie within it, so it has a row
/// apart from theirs.
Meaning runtimePmStatus(const Input& event)
{
    const std::string_view status = wordIn(event, field::status);
    if (status.empty())
        return std::nullopt;

    const Edge edge = status.ends_with("SUSPENDED") ? Edge::End : Edge::Begin;
    const NameId row = event.names.intern(fmt::format("rpm:{} active", wordIn(event, field::dev)));
    return powerEdge(Pairing::Hold, edge, row);
}

Meaning suspendResume(const Input& event)
{
    const auto isStart = event.fields.number<bool>(field::start);
    if (!isStart)
        return std::nullopt;

    const std::string_view action = event.fields.text(field::action).value_or("");
    SuspendStep step{.edge = *isStart ? Edge::Begin : Edge::End,
                     .row = event.names.intern("suspend:", action),
                     .action = event.names.intern(action)};
    const auto cpu = cpuIn(event, field::val);
    if (action == "machine_suspend") {
        step.phase = SuspendStep::Phase::Machine;
    } else if (action == "CPU_OFF" && cpu) {
        step.phase = SuspendStep::Phase::CpuOff;
        step.cpu = *cpu;
    } else if (action.starts_with("dpm_")) {
        step.phase = SuspendStep::Phase::Devices;
    }
    return step;
}

/// Of all the steps of hotplug, only the one that stops the CPU matters.
Meaning enterHotplugStep(const Input& event)
{
    const Tick tick = eventTick(event);
    const auto cpu = cpuIn(event, field::cpu);
    if (!cpu || !contains(event.fields.text(field::fun).value_or(""), "takedown_cpu"))
        return tick;
    return HotplugStep{*cpu, HotplugStep::Stage::EnterTakedown, tick.row};
}

Meaning leaveHotplugStep(const Input& event)
{
    const Tick tick = eventTick(event);
    const auto cpu = cpuIn(event, field::cpu);
    if (!cpu)
        return tick;
    const bool hasSucceeded = event.fields.number<int>(field::ret) == 0;
    return HotplugStep{*cpu, hasSucceeded ? HotplugStep::Stage::Succeed : HotplugStep::Stage::Fail, tick.row};
}

constexpr std::array rules{
    Rule{"cpu_idle", cpuIdle},
    Rule{"cpu_frequency", cpuFrequency},
    Rule{"cpu_frequency_devlib", cpuFrequency},
    Rule{"cpuhp_enter", enterHotplugStep},
    Rule{"cpuhp_exit", leaveHotplugStep},
    Rule{"power_start", legacyIdleStart},
    Rule{"power_end", legacyIdleEnd},
    Rule{"power_frequency", legacyFrequency},
    Rule{"clock_set_rate", clockRate},
    Rule{"clk_set_rate", clockRate},
    Rule{"wakelock_lock", wakelock<Edge::Begin>},
    Rule{"wakelock_unlock", wakelock<Edge::End>},
    Rule{"wakeup_source_activate", wakelock<Edge::Begin>},
    Rule{"wakeup_source_deactivate", wakelock<Edge::End>},
    Rule{"rpm_idle", runtimePmCall<Edge::Begin>},
    Rule{"rpm_resume", runtimePmCall<Edge::Begin>},
    Rule{"rpm_suspend", runtimePmCall<Edge::Begin>},
    Rule{"rpm_return_int", runtimePmCall<Edge::End>},
    Rule{"runtime_pm_status", runtimePmStatus},
    Rule{"suspend_resume", suspendResume},
};

} // namespace

std::span<const Rule> powerRules()
{
    return rules;
}

} // namespace tickscope::tracepoint
