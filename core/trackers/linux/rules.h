#pragma once

#include "base/limits.h"
#include "model/fields.h"
#include "trackers/system/event.h"

#include <optional>
#include <span>
#include <string_view>
#include <vector>

/// What Linux's tracepoints mean. Each has one rule, which holds for every format that can carry it.
namespace tickscope::tracepoint {

/// One event, as a format hands it to a rule.
struct Input {
    /// The tracepoint's name, without its subsystem.
    std::string_view type;
    const Fields& fields;
    NameTable& names;
};

/// Unset if a field that the rule needs is missing or makes no sense.
using Meaning = std::optional<kernel::Payload>;

struct Rule {
    /// Tells a format how much of its work it can spare.
    enum class Reads : std::uint8_t {
        /// The same values come again and again, so results are worth remembering.
        RecurringFields,
        /// One of the fields is a time, so no two events are alike.
        UniqueFields,
        Nothing
    };

    std::string_view type;

    /// Depends on nothing but its input, so it may run on any thread, in any order.
    Meaning (*interpret)(const Input& event);

    Reads reads = Reads::RecurringFields;
};

/// Each subsystem's file lists its own rules.
std::span<const Rule> schedulerRules();
std::span<const Rule> interruptRules();
std::span<const Rule> powerRules();
std::span<const Rule> activityRules();
std::span<const Rule> callRules();
std::span<const Rule> latencyTracerRules();
std::span<const Rule> operationRules();

std::vector<std::span<const Rule>> rulesBySubsystem();

/// For x86's "NAME_entry" and "NAME_exit" with a vector, whose names are too many to list.
const Rule& vectorRule();

/// For "sys_enter_NAME" and "sys_exit_NAME". Null for any other type.
const Rule* findSyscallRule(std::string_view type);

/// For "tickscope_irq_N" and "tickscope_wakeup_N", where N tells one recorder's from another's. Null for any other.
const Rule* findTriggerRule(std::string_view type);

/// For a kprobe, which has whatever name its user gave it. A format knows one by these fields.
const Rule& probeRule();
constexpr std::string_view probedAddress = "__probe_ip";
constexpr std::string_view returningFunction = "__probe_func";

/// The kernel's name for a softirq's number; empty if it has none.
std::string_view softirqName(std::uint32_t number);

/// Whether a subsystem lists that type by its name.
bool isListed(std::string_view type);

/// Null for a type of event that is only a tick.
const Rule* findRule(std::string_view type);

/// What the event means by its rule. With no rule it is a tick, and if the rule cannot read it, it is malformed.
kernel::Payload interpret(const Rule* rule, const Input& event);

/// A tick on the row of that type of event.
kernel::Tick eventTick(std::string_view type, NameTable& names);

inline kernel::Tick eventTick(const Input& event)
{
    return eventTick(event.type, event.names);
}

/// Unset if the field is missing, or past the limit of CPUs.
inline std::optional<kernel::CpuId> cpuIn(const Input& event, const FieldName& name)
{
    const auto cpu = event.fields.number<kernel::CpuId>(name);
    return cpu && *cpu < limits::cpus ? cpu : std::nullopt;
}

/// "f+0x10/0x90 [module]" and "f(x=1)" as "f".
std::string_view bareSymbol(std::string_view symbol);

} // namespace tickscope::tracepoint
