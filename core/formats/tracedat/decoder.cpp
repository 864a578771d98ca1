#include "formats/tracedat/decoder.h"

#include "base/limits.h"
#include "base/text.h"
#include "formats/ftrace/payloads.h"
#include "formats/ftrace/prefix.h"

#include <algorithm>
#include <string>
#include <string_view>

namespace tickscope::tracedat {

using namespace kernel;

bool Decoder::decode(const Record& record, Event& event)
{
    const std::uint16_t type = record.type();
    if (type >= m_plans.size() || !m_plans[type].format) [[unlikely]] {
        const EventFormat* format = m_printer.formatOf(record);
        if (!format)
            return false;
        m_plans.resize(std::max<std::size_t>(m_plans.size(), type + 1U));
        m_plans[type] = planFor(*format);
    }

    const Plan& plan = m_plans[type];
    const Pid pid = std::max(0, Pid(record.number(plan.format->pid)));
    RecentTask& task = m_tasks[std::size_t(pid) % m_tasks.size()];
    if (task.pid != pid) [[unlikely]]
        task = {pid, m_names.intern(m_printer.taskName(pid))};
    event.context.pid = pid;
    event.context.task = task.name;
    event.context.level = ftrace::levelOfFlags(record.bits(plan.format->flags));
    if (record.bytes.size() < plan.format->leastSize && plan.method != Method::Fixed) [[unlikely]]
        event.payload = Malformed{ftrace::eventTick(plan.format->name, m_names).row};
    else if (!decodeCommonest(plan, record, event.payload))
        event.payload = payloadOf(plan, record);
    return true;
}

Decoder::Plan Decoder::planFor(const EventFormat& format)
{
    const std::string& name = format.name;
    Plan plan{Method::Printed, &format, {}, ftrace::eventTick(name, m_names)};
    const auto use = [&](Method method, std::initializer_list<std::string_view> names) {
        std::ranges::transform(names, plan.fields.begin(), [&](std::string_view field) { return format.find(field); });
        if (std::all_of(plan.fields.begin(), plan.fields.begin() + std::ssize(names),
                        [](const Field* field) { return field != nullptr; }))
            plan.method = method;
    };

    if (name == "sched_switch") {
        use(Method::Switch, {"prev_pid", "next_pid", "prev_comm", "next_comm", "prev_prio", "next_prio", "prev_state"});
    } else if (name == "sched_waking" || name == "sched_wakeup" || name == "sched_wakeup_new") {
        use(Method::Wake, {"pid", "comm", "prio"});
        plan.fields[3] = format.find("success");
        plan.fixed = Wake{.kind = name == "sched_waking" ? WakeKind::Waking
                                : name == "sched_wakeup" ? WakeKind::Wakeup
                                                         : WakeKind::WakeupNew};
    } else if (name == "cpu_idle") {
        use(Method::Idle, {"cpu_id", "state"});
    } else if (name == "hrtimer_start") {
        use(Method::TimerStart, {"function", "expires", "hrtimer"});
    } else if (name == "hrtimer_expire_entry") {
        use(Method::TimerExpiry, {"function", "now", "hrtimer"});
    } else if (name == "funcgraph_entry") {
        use(Method::Graph, {"func", "depth"});
    } else if (name == "funcgraph_exit") {
        use(Method::Graph, {"func", "depth", "calltime", "rettime"});
    } else if (name == "timerlat") {
        use(Method::Latency, {"timer_latency", "context"});
    } else if (name == "osnoise" || name == "hwlat") {
        name == "hwlat" ? use(Method::Latency, {"duration", "outer_duration"}) : use(Method::Latency, {"noise"});
    } else if (name.ends_with("timer_expire_exit") || name.ends_with("_stack")) {
        plan.method = Method::Fixed;
        plan.fixed = ftrace::parseEvent({name, ""}, m_names);
    } else if (!ftrace::hasParser(name) && !(format.fields.size() == 1 && format.find("vector"))) {
        plan.method = Method::Fixed;
    }

    return plan;
}

NameId Decoder::nameIn(const Record& record, const Field& field)
{
    const std::string_view bytes = record.data(field);
    return m_taskNames.get(bytes, [&] { return m_names.intern(untilNul(bytes)); });
}

/// The numbers of the states have changed several times, so the file's own names for them come first.
char Decoder::stateOf(const EventFormat& format, std::uint64_t state)
{
    if (state == 0 || format.flagNames.empty())
        return ftrace::stateLetter(state);
    return m_states.get({reinterpret_cast<const char*>(&state), sizeof(state)}, [&] {
        std::string printed;
        for (const auto& [bits, name] : format.flagNames) {
            if ((state & bits) != 0)
                printed += name;
        }
        // The bit that has no name says that the task was preempted.
        return ftrace::stateLetter(printed.empty() ? "R" : printed);
    });
}

const std::array<NameId, 2>& Decoder::symbolIn(const Record& record, const Field& field)
{
    const std::uint64_t address = record.bits(field);
    const auto [entry, isNew] = m_symbols[record.relocation].try_emplace(address);
    if (isNew) {
        const std::string name = m_printer.symbol(address, record);
        entry->second = {m_names.intern(name), m_names.intern("timer:", name)};
    }

    return entry->second;
}

bool Decoder::decodeCommonest(const Plan& plan, const Record& record, Payload& payload)
{
    const auto number = [&](std::size_t field) { return std::int32_t(record.bits(*plan.fields[field])); };
    if (plan.method == Method::Idle) {
        IdleChange& change = payload.emplace<IdleChange>();
        change.cpu = CpuId(number(0));
        change.state = number(1);
        return std::uint32_t(number(0)) < limits::cpus && change.state >= activeState
            && change.state <= deepestIdleState;
    }
    if (plan.method == Method::Switch) {
        Switch& change = payload.emplace<Switch>();
        change.prevPid = number(0);
        change.nextPid = number(1);
        change.prevName = nameIn(record, *plan.fields[2]);
        change.nextName = nameIn(record, *plan.fields[3]);
        change.prevPriority = std::int16_t(number(4));
        change.nextPriority = std::int16_t(number(5));
        change.prevState = stateOf(*plan.format, record.bits(*plan.fields[6]));
        return change.prevPid >= 0 && change.nextPid >= 0;
    }
    if (plan.method == Method::Wake) {
        Wake& wake = payload.emplace<Wake>();
        wake.pid = number(0);
        wake.name = nameIn(record, *plan.fields[1]);
        wake.priority = std::int16_t(number(2));
        wake.kind = std::get<Wake>(plan.fixed).kind;
        wake.success = !plan.fields[3] || number(3) != 0;
        return wake.pid >= 0;
    }
    if (plan.method == Method::Printed || plan.method == Method::Fixed) {
        payload = plan.method == Method::Fixed ? plan.fixed : parsePrinted(plan, record);
        return true;
    }
    return false;
}

Payload Decoder::payloadOf(const Plan& plan, const Record& record)
{
    const auto number = [&](std::size_t field) { return record.number(*plan.fields[field]); };
    const auto bits = [&](std::size_t field) { return record.bits(*plan.fields[field]); };
    const auto function = [&]() -> const auto& { return symbolIn(record, *plan.fields[0]); };
    const auto endsSleep = [&] { return m_names[function()[0]] == "hrtimer_wakeup"; };
    switch (plan.method) {
    case Method::TimerStart:
        return endsSleep() ? SleepTimer{number(1), bits(2), std::get<Tick>(plan.fixed).row} : plan.fixed;
    case Method::TimerExpiry:
        return TimerEdge{number(1), bits(2), function()[1], true, true, endsSleep()};
    case Method::Graph:
        if (!plan.fields[3])
            return GraphCall{-1, function()[0], std::int32_t(number(1)), GraphCall::Edge::Entry};
        if (bits(3) - bits(2) <= limits::nanos)
            return GraphCall{Nanos(bits(3) - bits(2)), function()[0], std::int32_t(number(1)), GraphCall::Edge::Exit};
        break;
    case Method::Latency:
        return decodeLatency(plan, record);
    default:
        break;
    }

    return Malformed{ftrace::eventTick(plan.format->name, m_names).row};
}

Payload Decoder::decodeLatency(const Plan& plan, const Record& record)
{
    const auto value = [&](std::size_t field) { return double(record.bits(*plan.fields[field])); };
    const std::string& tracer = plan.format->name;
    if (tracer == "timerlat")
        return Sample{value(0),
                      m_names.intern("timerlat ", value(1) == 0   ? "irq"
                                                  : value(1) == 1 ? "thread"
                                                                  : "user-ret"),
                      SampleUnit::NanosOnCpu};
    const double micros = tracer == "hwlat" ? std::max(value(0), value(1)) : value(0);
    return Sample{1000 * micros, m_names.intern(tracer), SampleUnit::NanosOnCpu};
}

const Payload& Decoder::parsePrinted(const Plan& plan, const Record& record)
{
    const auto parse = [&] {
        const std::string fields = m_printer.fields(*plan.format, record);
        return ftrace::parseEvent({plan.format->name, before(fields, "\n")}, m_names);
    };

    // The flags and the pid that every record begins with change nothing that is printed.
    constexpr std::size_t commonBytes = 8;
    if (record.relocation != 0) [[unlikely]]
        return m_printed.get({}, parse);
    return m_printed.get(record.bytes.substr(std::min(commonBytes, record.bytes.size())), parse, record.type());
}

} // namespace tickscope::tracedat
