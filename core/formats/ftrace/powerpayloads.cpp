#include "formats/ftrace/payloads.h"

#include "base/limits.h"

#include <fmt/format.h>

namespace tickscope::ftrace {

using namespace kernel;

namespace {

/// The old events may leave the CPU out.
std::optional<CpuId> targetCpu(Body event, bool isLegacy)
{
    if (isLegacy && !contains(event.fields, "cpu_id="))
        return loggingCpu;
    const auto cpu = integerAfter<std::uint32_t>(event.fields, "cpu_id=");
    return cpu && *cpu < limits::cpus ? std::optional(CpuId(*cpu)) : std::nullopt;
}

std::optional<Payload> idleChange(Body event, bool isLegacy, std::optional<std::int64_t> state)
{
    const auto cpu = targetCpu(event, isLegacy);
    if (state == 0xffffffff || contains(event.fields, "state=18446744073709551615"))
        state = activeState;
    if (!cpu || !state || *state < activeState || *state > deepestIdleState)
        return std::nullopt;
    return IdleChange{*cpu, isLegacy, std::int32_t(*state)};
}

std::optional<Payload> frequencyChange(Body event, bool isLegacy)
{
    const auto cpu = targetCpu(event, isLegacy);
    const auto kilohertz = integerAfter<std::uint32_t>(event.fields, "state=");
    if (!cpu || !kilohertz)
        return std::nullopt;
    return FrequencyChange{*cpu, isLegacy, *kilohertz};
}

std::optional<Payload> parseIdle(Body event, NameCache&)
{
    return idleChange(event, false, integerAfter<std::int64_t>(event.fields, "state="));
}

std::optional<Payload> parseLegacyPower(Body event, NameCache& names)
{
    const auto type = integerAfter<int>(event.fields, "type=");
    if (event.name == "power_end")
        return idleChange(event, true, activeState);
    if (event.name == "power_start" && type == 1)
        return idleChange(event, true, integerAfter<std::int64_t>(event.fields, "state="));
    if (event.name == "power_frequency" && type == 2)
        return frequencyChange(event, true);
    return eventTick(event.name, names);
}

/// The first word, or the value of the raw form's "name=".
std::string_view subject(Body event)
{
    Scanner scanner(event.fields);
    scanner.skip("name=");
    return scanner.word();
}

/// "perfcl_clk state=300000000 cpu_id=7", or clk_set_rate's "pll 300000000".
std::optional<Payload> parseClockRate(Body event, NameCache& names)
{
    const std::string_view rest = after(event.fields, " ").value_or("");
    const auto rate = Scanner(after(rest, "=").value_or(rest)).number<std::uint64_t>();
    if (!rate)
        return std::nullopt;
    return Sample{double(*rate), names.intern("clock:", subject(event)), SampleUnit::Hertz};
}

SpanEdge powerEdge(Pairing pairing, bool isStart, NameId row)
{
    return {Kind::Power, pairing, isStart, row, row};
}

/// "name=radio type=0", "name=radio" or "radio state=0x10001".
std::optional<Payload> parseWakelock(Body event, NameCache& names)
{
    Scanner scanner(trimmedEnd(event.fields));
    scanner.skip("name=");
    const std::string_view name = before(before(scanner.rest(), " type="), " state=");
    const bool isStart = event.name.ends_with("_lock") || event.name.ends_with("_activate");
    return powerEdge(Pairing::Hold, isStart, names.intern("wakelock:", name));
}

/// "host1 flags-4 cnt-1 ...", until "rpm_idle+0x15d/0x1a5:host1 ret=-16".
std::optional<Payload> parseRuntimePm(Body event, NameCache& names)
{
    if (event.name != "rpm_return_int")
        return powerEdge(Pairing::NestedPerThread, true, names.intern("rpm:", subject(event)));
    const auto device = after(event.fields, event.fields.starts_with("name=") ? "name=" : ":");
    if (!device)
        return std::nullopt;
    return powerEdge(Pairing::NestedPerThread, false, names.intern("rpm:", Scanner(*device).word()));
}

/// "driver=d dev=host1 status=ACTIVE". The span is the time that the device is not suspended. The calls of runtime
/// PM lie within it, so it has a row apart from theirs.
std::optional<Payload> parseRuntimeStatus(Body event, NameCache& names)
{
    const std::string_view status = wordAfter(event.fields, "status=");
    if (status.empty())
        return std::nullopt;
    return powerEdge(Pairing::Hold, !status.ends_with("SUSPENDED"),
                     names.intern(fmt::format("rpm:{} active", wordAfter(event.fields, "dev="))));
}

/// "suspend_enter[3] begin", or the raw "action=suspend_enter val=3 start=1".
std::optional<Payload> parseSuspend(Body event, NameCache& names)
{
    const std::string_view fields = trimmedEnd(event.fields);
    const bool isRaw = fields.starts_with("action=");
    const bool isStart = fields.ends_with(isRaw ? "start=1" : " begin");
    if (!isStart && !fields.ends_with(isRaw ? "start=0" : " end"))
        return std::nullopt;
    const std::string_view action = isRaw ? wordAfter(fields, "action=") : before(fields, "[");
    const auto value = integerAfter<CpuId>(fields, isRaw ? " val=" : "[");
    SuspendStep step{SuspendStep::Phase::Other, isStart, value.value_or(0), names.intern("suspend:", action)};
    if (action == "machine_suspend")
        step.phase = SuspendStep::Phase::Machine;
    else if (action == "CPU_OFF" && value && *value < limits::cpus)
        step.phase = SuspendStep::Phase::CpuOff;
    return step;
}

/// "cpu: 0001 target: 0 step: 88 (takedown_cpu)" and "cpu: 0001 state: 88 step: 88 ret: 0", or the raw "cpu=1 ...".
std::optional<Payload> parseHotplug(Body event, NameCache& names)
{
    const auto numberAfter = [&](std::string_view key) {
        Scanner scanner(after(event.fields, key).value_or(""));
        scanner.takeWhile([](char c) { return c == ':' || c == '=' || isBlank(c); });
        return scanner.integer<std::int32_t>();
    };

    const Tick tick = eventTick(event.name, names);
    const auto cpu = numberAfter("cpu");
    if (!cpu || std::uint32_t(*cpu) >= limits::cpus)
        return tick;
    if (event.name == "cpuhp_exit") {
        const auto edge = numberAfter(" ret") == 0 ? HotplugStep::Edge::Succeed : HotplugStep::Edge::Fail;
        return HotplugStep{CpuId(*cpu), edge, tick.row};
    }
    if (!contains(event.fields, "takedown_cpu"))
        return tick;
    return HotplugStep{CpuId(*cpu), HotplugStep::Edge::EnterTakedown, tick.row};
}

} // namespace

std::optional<Payload> parseFrequency(Body event, NameCache&)
{
    return frequencyChange(event, false);
}

std::span<const EventParser> powerParsers()
{
    static constexpr std::array<EventParser, 20> parsers{{{"cpu_idle", parseIdle},
                                                          {"cpu_frequency", parseFrequency},
                                                          {"cpu_frequency_devlib", parseFrequency},
                                                          {"cpuhp_enter", parseHotplug},
                                                          {"cpuhp_exit", parseHotplug},
                                                          {"power_start", parseLegacyPower},
                                                          {"power_end", parseLegacyPower},
                                                          {"power_frequency", parseLegacyPower},
                                                          {"clock_set_rate", parseClockRate},
                                                          {"clk_set_rate", parseClockRate},
                                                          {"wakelock_lock", parseWakelock},
                                                          {"wakelock_unlock", parseWakelock},
                                                          {"wakeup_source_activate", parseWakelock},
                                                          {"wakeup_source_deactivate", parseWakelock},
                                                          {"rpm_idle", parseRuntimePm},
                                                          {"rpm_resume", parseRuntimePm},
                                                          {"rpm_suspend", parseRuntimePm},
                                                          {"rpm_return_int", parseRuntimePm},
                                                          {"runtime_pm_status", parseRuntimeStatus},
                                                          {"suspend_resume", parseSuspend}}};
    return parsers;
}

} // namespace tickscope::ftrace
