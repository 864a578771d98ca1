#include "formats/tracex/eventtypes.h"

#include <fmt/format.h>

#include <algorithm>

namespace tickscope::tracex {

namespace {

struct Type {
    std::uint32_t id;
    std::string_view name;
    std::array<std::string_view, 4> fields;
};

/// The ids are those of ThreadX's tx_trace.h, in rising order.
constexpr std::array types{
    Type{1, "thread_resume", {"thread", "state", "stack", "next_thread"}},
    Type{2, "thread_suspend", {"thread", "state", "stack", "next_thread"}},
    Type{3, "isr_enter", {"stack", "isr", "system_state", "preempt_disable"}},
    Type{4, "isr_exit", {"stack", "isr", "system_state", "preempt_disable"}},
    Type{5, "time_slice", {"next_thread", "system_state", "preempt_disable", "stack"}},
    Type{6, "running"},
    Type{10, "block_allocate", {"pool", "memory", "wait", "remaining"}},
    Type{11, "block_pool_create", {"pool", "memory", "blocks", "block_size"}},
    Type{12, "block_pool_delete", {"pool", "stack"}},
    Type{13, "block_pool_info_get", {"pool"}},
    Type{14, "block_pool_performance_info_get", {"pool"}},
    Type{15, "block_pool_performance_system_info_get"},
    Type{16, "block_pool_prioritize", {"pool", "suspended", "stack"}},
    Type{17, "block_release", {"pool", "memory", "suspended", "stack"}},
    Type{20, "byte_allocate", {"pool", "memory", "size", "wait"}},
    Type{21, "byte_pool_create", {"pool", "memory", "size", "stack"}},
    Type{22, "byte_pool_delete", {"pool", "stack"}},
    Type{23, "byte_pool_info_get", {"pool"}},
    Type{24, "byte_pool_performance_info_get", {"pool"}},
    Type{25, "byte_pool_performance_system_info_get"},
    Type{26, "byte_pool_prioritize", {"pool", "suspended", "stack"}},
    Type{27, "byte_release", {"pool", "memory", "suspended", "available"}},
    Type{30, "event_flags_create", {"group", "stack"}},
    Type{31, "event_flags_delete", {"group", "stack"}},
    Type{32, "event_flags_get", {"group", "requested", "current", "option"}},
    Type{33, "event_flags_info_get", {"group"}},
    Type{34, "event_flags_performance_info_get", {"group"}},
    Type{35, "event_flags_performance_system_info_get"},
    Type{36, "event_flags_set", {"group", "set", "option", "suspended"}},
    Type{37, "event_flags_set_notify", {"group"}},
    Type{40, "interrupt_control", {"posture", "stack"}},
    Type{50, "mutex_create", {"mutex", "inheritance", "stack"}},
    Type{51, "mutex_delete", {"mutex", "stack"}},
    Type{52, "mutex_get", {"mutex", "wait", "owner", "count"}},
    Type{53, "mutex_info_get", {"mutex"}},
    Type{54, "mutex_performance_info_get", {"mutex"}},
    Type{55, "mutex_performance_system_info_get"},
    Type{56, "mutex_prioritize", {"mutex", "suspended", "stack"}},
    Type{57, "mutex_put", {"mutex", "owner", "count", "stack"}},
    Type{60, "queue_create", {"queue", "message_size", "memory", "size"}},
    Type{61, "queue_delete", {"queue", "stack"}},
    Type{62, "queue_flush", {"queue", "stack"}},
    Type{63, "queue_front_send", {"queue", "memory", "wait", "enqueued"}},
    Type{64, "queue_info_get", {"queue"}},
    Type{65, "queue_performance_info_get", {"queue"}},
    Type{66, "queue_performance_system_info_get"},
    Type{67, "queue_prioritize", {"queue", "suspended", "stack"}},
    Type{68, "queue_receive", {"queue", "memory", "wait", "enqueued"}},
    Type{69, "queue_send", {"queue", "memory", "wait", "enqueued"}},
    Type{70, "queue_send_notify", {"queue"}},
    Type{80, "semaphore_ceiling_put", {"semaphore", "count", "suspended", "ceiling"}},
    Type{81, "semaphore_create", {"semaphore", "count", "stack"}},
    Type{82, "semaphore_delete", {"semaphore", "stack"}},
    Type{83, "semaphore_get", {"semaphore", "wait", "count", "stack"}},
    Type{84, "semaphore_info_get", {"semaphore"}},
    Type{85, "semaphore_performance_info_get", {"semaphore"}},
    Type{86, "semaphore_performance_system_info_get"},
    Type{87, "semaphore_prioritize", {"semaphore", "suspended", "stack"}},
    Type{88, "semaphore_put", {"semaphore", "count", "suspended", "stack"}},
    Type{89, "semaphore_put_notify", {"semaphore"}},
    Type{100, "thread_create", {"thread", "priority", "stack", "stack_size"}},
    Type{101, "thread_delete", {"thread", "stack"}},
    Type{102, "thread_entry_exit_notify", {"thread", "state", "stack"}},
    Type{103, "thread_identify"},
    Type{104, "thread_info_get", {"thread", "state"}},
    Type{105, "thread_performance_info_get", {"thread", "state"}},
    Type{106, "thread_performance_system_info_get"},
    Type{107, "thread_preemption_change", {"thread", "threshold", "old_threshold", "state"}},
    Type{108, "thread_priority_change", {"thread", "priority", "old_priority", "state"}},
    Type{109, "thread_relinquish", {"stack", "next_thread"}},
    Type{110, "thread_reset", {"thread", "state"}},
    Type{111, "thread_resume_api", {"thread", "state", "stack"}},
    Type{112, "thread_sleep", {"ticks", "state", "stack"}},
    Type{113, "thread_stack_error_notify"},
    Type{114, "thread_suspend_api", {"thread", "state", "stack"}},
    Type{115, "thread_terminate", {"thread", "state", "stack"}},
    Type{116, "thread_time_slice_change", {"thread", "ticks", "old_ticks"}},
    Type{117, "thread_wait_abort", {"thread", "state", "stack"}},
    Type{120, "time_get", {"ticks", "stack"}},
    Type{121, "time_set", {"ticks"}},
    Type{122, "timer_activate", {"timer"}},
    Type{123, "timer_change", {"timer", "ticks", "period"}},
    Type{124, "timer_create", {"timer", "ticks", "period", "enable"}},
    Type{125, "timer_deactivate", {"timer", "stack"}},
    Type{126, "timer_delete", {"timer"}},
    Type{127, "timer_info_get", {"timer", "stack"}},
    Type{128, "timer_performance_info_get", {"timer"}},
    Type{129, "timer_performance_system_info_get"},
};

const Type* findType(std::uint32_t id)
{
    const auto* found = std::ranges::lower_bound(types, id, {}, &Type::id);
    return found != types.end() && found->id == id ? found : nullptr;
}

enum State : std::uint8_t {
    Ready,
    Completed,
    Terminated,
    Suspended,
    Sleep,
    Queue,
    Semaphore,
    EventFlags,
    BlockPool,
    BytePool,
    Driver,
    File,
    Network,
    Mutex
};

} // namespace

std::string nameOfEvent(std::uint32_t id)
{
    if (const Type* type = findType(id))
        return std::string(type->name);

    // Each library has a range of ids, given here by its first.
    constexpr std::array<std::pair<std::uint32_t, std::string_view>, 6> ranges{
        {{0, ""}, {200, "FileX "}, {300, "NetX "}, {600, "USBX "}, {1000, ""}, {4096, "user "}}};
    const auto* range = std::ranges::upper_bound(ranges, id, {}, [](const auto& known) { return known.first; }) - 1;
    return fmt::format("{}event {}", range->second, id);
}

std::array<std::string_view, 4> namesOfFields(std::uint32_t id)
{
    const Type* type = findType(id);
    return type ? type->fields : std::array<std::string_view, 4>{"i1", "i2", "i3", "i4"};
}

bool isAddressField(std::string_view name)
{
    constexpr std::array<std::string_view, 11> names{"thread", "next_thread", "owner", "stack",     "memory", "pool",
                                                     "group",  "mutex",       "queue", "semaphore", "timer"};
    return std::ranges::count(names, name) > 0;
}

std::uint32_t stateOfWaitingFor(std::uint32_t id)
{
    constexpr std::array<std::pair<std::string_view, State>, 8> calls{{{"block_allocate", BlockPool},
                                                                       {"byte_allocate", BytePool},
                                                                       {"event_flags_get", EventFlags},
                                                                       {"mutex_get", Mutex},
                                                                       {"queue_front_send", Queue},
                                                                       {"queue_receive", Queue},
                                                                       {"queue_send", Queue},
                                                                       {"semaphore_get", Semaphore}}};
    const Type* type = findType(id);
    for (const auto& [name, state] : calls) {
        if (type && type->name == name)
            return state;
    }
    return Ready;
}

std::string_view nameOfState(std::uint32_t state)
{
    constexpr std::array<std::string_view, Mutex + 1> names{
        "",           "",          "",       "suspension", "sleep",   "queue", "semaphore", "event flags",
        "block pool", "byte pool", "driver", "file",       "network", "mutex"};
    return state < names.size() ? names[state] : "";
}

bool isEndState(std::uint32_t state)
{
    return state == Completed || state == Terminated;
}

} // namespace tickscope::tracex
