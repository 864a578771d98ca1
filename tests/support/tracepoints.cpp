#include "support/tracepoints.h"

#include <fmt/format.h>

#include <vector>

namespace tickscope {

namespace {

/// A field's declaration and size, as DatField has them, and its value.
struct Recorded {
    std::string_view declaration;
    std::size_t size;
    DatValue value;
};

struct Tracepoint {
    std::string_view name;
    std::vector<Recorded> fields;

    /// As the kernel or trace-cmd prints it.
    std::string_view text;
};

constexpr int pid = 100;
constexpr std::uint64_t pointer = 0xd000;
constexpr std::uint8_t irqsOffAndSwitchDue = 0x05;

Recorded integer(std::string_view declaration, std::int64_t value)
{
    return {declaration, 4, std::uint64_t(value)};
}

Recorded wide(std::string_view declaration, std::uint64_t value)
{
    return {declaration, 8, value};
}

Recorded word(std::string_view declaration, std::uint64_t value)
{
    return {declaration, 1, value};
}

Recorded text(std::string_view declaration, std::string value)
{
    return {declaration, 16, std::move(value)};
}

std::vector<Recorded> woken(std::string comm, int wokenPid)
{
    return {text("char comm[16]", std::move(comm)), integer("pid_t pid", wokenPid), integer("int prio", 120),
            integer("int target_cpu", 0)};
}

std::vector<Tracepoint> schedulerEvents()
{
    return {
        {"sched_switch",
         {text("char prev_comm[16]", "swapper/0"), integer("pid_t prev_pid", 0), integer("int prev_prio", 120),
          word("long prev_state", 0), text("char next_comm[16]", "task 100"), integer("pid_t next_pid", pid),
          integer("int next_prio", -1)},
         "sched_switch: prev_comm=swapper/0 prev_pid=0 prev_prio=120 prev_state=R ==> next_comm=task 100 next_pid=100 "
         "next_prio=-1"},
        {"sched_waking", woken("a pid=7", 101), "sched_waking: comm=a pid=7 pid=101 prio=120 target_cpu=000"},
        {"sched_wakeup", woken("a pid=7", 101), "sched_wakeup: comm=a pid=7 pid=101 prio=120 target_cpu=000"},
        {"sched_process_fork",
         {text("char parent_comm[16]", "task 100"), integer("pid_t parent_pid", pid),
          text("char child_comm[16]", "child"), integer("pid_t child_pid", 102)},
         "sched_process_fork: comm=task 100 pid=100 child_comm=child child_pid=102"},
        {"task_newtask",
         {integer("pid_t pid", 102), text("char comm[16]", "child"), word("unsigned long clone_flags", 0)},
         "task_newtask: pid=102 comm=child clone_flags=0"},
        {"sched_wakeup_new", woken("child", 102), "sched_wakeup_new: comm=child pid=102 prio=120 target_cpu=000"},
        {"task_rename",
         {integer("pid_t pid", 102), text("char oldcomm[16]", "child"), text("char newcomm[16]", "grown up"),
          integer("int oom_score_adj", 0)},
         "task_rename: pid=102 oldcomm=child newcomm=grown up oom_score_adj=0"},
        {"sched_process_exec",
         {text("char filename[16]", "/bin/a b"), integer("pid_t pid", pid), integer("pid_t old_pid", pid)},
         "sched_process_exec: filename=/bin/a b pid=100 old_pid=100"},
        {"sched_migrate_task",
         {text("char comm[16]", "grown up"), integer("pid_t pid", 102), integer("int prio", 120),
          integer("int orig_cpu", 1), integer("int dest_cpu", 0)},
         "sched_migrate_task: comm=grown up pid=102 prio=120 orig_cpu=1 dest_cpu=0"},
        {"sched_blocked_reason",
         {integer("pid_t pid", 102), word("void * caller", address::probeDevice), integer("bool io_wait", 0)},
         "sched_blocked_reason: pid=102 iowait=0 caller=probe_device"},
        {"sched_pi_setprio",
         {text("char comm[16]", "grown up"), integer("pid_t pid", 102), integer("int oldprio", 120),
          integer("int newprio", 9)},
         "sched_pi_setprio: comm=grown up pid=102 oldprio=120 newprio=9"},
    };
}

std::vector<Tracepoint> interruptEvents()
{
    const Recorded reason = word("const char * reason", address::reasonString);
    return {
        {"irq_handler_entry",
         {integer("int irq", 9), {"__data_loc char[] name", 4, "acpi x=1"}},
         "irq_handler_entry: irq=9 name=acpi x=1"},
        {"irq_handler_exit", {integer("int irq", 9), integer("int ret", 1)}, "irq_handler_exit: irq=9 ret=handled"},
        {"softirq_entry", {integer("unsigned int vec", 9)}, "softirq_entry: vec=9 [action=RCU]"},
        {"softirq_exit", {integer("unsigned int vec", 9)}, "softirq_exit: vec=9 [action=RCU]"},
        {"local_timer_entry", {integer("int vector", 236)}, "local_timer_entry: vector=236"},
        {"local_timer_exit", {integer("int vector", 236)}, "local_timer_exit: vector=236"},
        {"ipi_raise",
         {wide("unsigned long target_cpus[1]", 0), reason},
         "ipi_raise: target_mask=00000000,00000000 (Rescheduling interrupts)"},
        {"ipi_send_cpu",
         {integer("unsigned int cpu", 0), word("void * callsite", address::probeDevice)},
         "ipi_send_cpu: cpu=0 callsite=probe_device"},
        {"ipi_send_cpumask",
         {wide("unsigned long cpumask[1]", 0x100000001)},
         "ipi_send_cpumask: cpumask=00000001,00000001"},
        {"ipi_entry", {reason}, "ipi_entry: (Rescheduling interrupts)"},
        {"ipi_exit", {reason}, "ipi_exit: (Rescheduling interrupts)"},
    };
}

std::vector<Tracepoint> powerEvents()
{
    const Recorded cpu = integer("u32 cpu_id", 0);
    const Recorded radio = text("char name[16]", "radio");
    const Recorded host = text("char name[16]", "host1");
    const Recorded action = word("const char * action", address::suspendString);
    const Tracepoint rpmReturn{"rpm_return_int",
                               {host, word("unsigned long ip", address::probeDevice), integer("int ret", -16)},
                               "rpm_return_int: probe_device:host1 ret=-16"};
    return {
        {"cpu_idle", {integer("u32 state", 2), cpu}, "cpu_idle: state=2 cpu_id=0"},
        {"cpu_idle", {integer("u32 state", -1), cpu}, "cpu_idle: state=4294967295 cpu_id=0"},
        {"cpu_frequency", {integer("u32 state", 600'000), cpu}, "cpu_frequency: state=600000 cpu_id=0"},
        {"cpu_frequency_devlib", {integer("u32 state", 900'000), cpu}, "cpu_frequency_devlib: state=900000 cpu_id=0"},
        {"power_start", {wide("u64 type", 1), wide("u64 state", 3)}, "power_start: type=1 state=3"},
        {"power_end", {cpu}, "power_end: cpu_id=0"},
        {"power_frequency", {wide("u64 type", 2), wide("u64 state", 800'000)}, "power_frequency: type=2 state=800000"},
        {"cpuhp_enter",
         {integer("unsigned int cpu", 1), integer("int target", 0), integer("int idx", 88),
          word("void * fun", address::takedownCpu)},
         "cpuhp_enter: cpu: 0001 target:   0 step:  88 (takedown_cpu)"},
        {"cpuhp_exit",
         {integer("unsigned int cpu", 1), integer("int state", 88), integer("int idx", 88), integer("int ret", 0)},
         "cpuhp_exit:  cpu: 0001  state:  88 step:  88 ret: 0"},
        {"clock_set_rate",
         {text("char name[16]", "gpu"), wide("u64 state", 300), cpu},
         "clock_set_rate: gpu state=300 cpu_id=0"},
        {"clk_set_rate", {text("char name[16]", "pll"), word("unsigned long rate", 400)}, "clk_set_rate: pll 400"},
        {"wakelock_lock", {radio, integer("int type", 0)}, "wakelock_lock: name=radio type=0"},
        {"wakelock_unlock", {radio}, "wakelock_unlock: name=radio"},
        {"wakeup_source_activate", {radio, wide("u64 state", 0x10001)}, "wakeup_source_activate: radio state=0x10001"},
        {"wakeup_source_deactivate",
         {radio, wide("u64 state", 0x20000)},
         "wakeup_source_deactivate: radio state=0x20000"},
        {"rpm_idle", {host}, "rpm_idle: host1 flags-4 cnt-1"},
        rpmReturn,
        {"rpm_suspend", {host}, "rpm_suspend: host1 flags-4 cnt-1"},
        rpmReturn,
        {"rpm_resume", {host}, "rpm_resume: host1 flags-4 cnt-1"},
        rpmReturn,
        {"runtime_pm_status",
         {text("char dev[16]", "host1"), text("char status[16]", "ACTIVE")},
         "runtime_pm_status: dev=host1 status=ACTIVE"},
        {"suspend_resume",
         {action, integer("int val", 3), integer("int start", 1)},
         "suspend_resume: dpm_suspend[3] begin"},
        {"suspend_resume",
         {action, integer("int val", 3), integer("int start", 0)},
         "suspend_resume: dpm_suspend[3] end"},
    };
}

std::vector<Tracepoint> activityEvents()
{
    const Recorded work = word("void * work", pointer);
    const Recorded probe = word("void * function", address::probeDevice);
    const Recorded hrtimer = word("void * hrtimer", pointer);
    const Recorded wakeup = word("void * function", address::hrtimerWakeup);
    const std::vector message{integer("int bus_num", 0), integer("int chip_select", 1),
                              word("struct spi_message * msg", pointer)};
    return {
        {"workqueue_execute_start",
         {work, probe},
         "workqueue_execute_start: work struct 0000d000: function probe_device"},
        {"workqueue_execute_end", {work}, "workqueue_execute_end: work struct 0000d000"},
        {"workqueue_execution",
         {word("work_func_t func", address::probeDevice)},
         "workqueue_execution: func=probe_device"},
        {"spi_message_start", message, "spi_message_start: spi0.1 0000d000"},
        {"spi_message_done", message, "spi_message_done: spi0.1 0000d000"},
        {"hrtimer_start",
         {hrtimer, wakeup, wide("s64 expires", 70'000)},
         "hrtimer_start: hrtimer=0000d000 function=hrtimer_wakeup expires=70000"},
        {"hrtimer_expire_entry",
         {hrtimer, wide("s64 now", 90'000), wakeup},
         "hrtimer_expire_entry: hrtimer=0000d000 function=hrtimer_wakeup now=90000"},
        {"hrtimer_expire_exit", {hrtimer}, "hrtimer_expire_exit: hrtimer=0000d000"},
        {"timer_expire_entry",
         {word("void * timer", pointer), probe},
         "timer_expire_entry: timer=0000d000 function=probe_device"},
        {"timer_expire_exit", {word("void * timer", pointer)}, "timer_expire_exit: timer=0000d000"},
        {"driver_event",
         {integer("int level", -3), text("char what[16]", "no rule")},
         "driver_event: level=-3 what=no rule"},
    };
}

std::vector<Tracepoint> tracerEvents()
{
    const Recorded writer = word("unsigned long ip", address::markWrite);
    const Recorded caller = word("unsigned long ip", address::probeDevice);
    const Recorded callee = word("unsigned long func", address::probeDevice);
    const Recorded frame = word("unsigned long caller[8]", address::probeDevice);
    return {
        {"print", {writer, {"char buf[]", 0, "B|100|draw\n"}}, "tracing_mark_write: B|100|draw"},
        {"print", {writer, {"char buf[]", 0, "E\n"}}, "tracing_mark_write: E"},
        {"bprint",
         {caller, word("const char * fmt", address::roundFormat), integer("u32 buf", 7)},
         "bprint: probe_device: round 7"},
        {"bputs", {caller, word("const char * str", address::readyString)}, "bputs: probe_device: ready"},
        {"function", {caller, word("unsigned long parent_ip", address::takedownCpu)}, "probe_device <-takedown_cpu"},
        {"funcgraph_entry", {callee, integer("int depth", 0)}, "funcgraph_entry: |probe_device() {"},
        {"funcgraph_exit",
         {callee, integer("int depth", 0), wide("u64 calltime", 10'000), wide("u64 rettime", 17'500)},
         "funcgraph_exit: 7.500 us |} /* probe_device */"},
        {"kernel_stack", {frame}, "<stack trace>\n => probe_device"},
        {"user_stack", {frame}, "<user stack trace>\n => probe_device"},
        {"timerlat",
         {integer("int context", 1), wide("u64 timer_latency", 1500)},
         "#1 context thread timer_latency 1500 ns"},
        {"hwlat", {wide("u64 duration", 3), wide("u64 outer_duration", 8)}, "#1 inner/outer(us): 3/8"},
        {"osnoise", {wide("u64 runtime", 1000), wide("u64 noise", 4)}, "1000 4 99.60000"},
    };
}

std::vector<Recorded> request(bool isIssue)
{
    std::vector<Recorded> fields{integer("dev_t dev", 8 << 20 | 16), text("char rwbs[16]", "WS"),
                                 text("char cmd[16]", ""), wide("u64 sector", 2048),
                                 integer("unsigned int nr_sector", 8)};
    if (isIssue)
        fields.insert(fields.end(), {integer("unsigned int bytes", 4096), text("char comm[16]", "dd")});
    else
        fields.push_back(integer("int error", -5));
    return fields;
}

std::vector<Recorded> noise(std::vector<Recorded> source)
{
    source.insert(source.end(), {wide("u64 start", 1'000'000'007), wide("u64 duration", 900)});
    return source;
}

std::vector<Tracepoint> operationEvents()
{
    const Recorded driver = text("char driver[16]", "i915");
    const Recorded device = text("char device[16]", "0000:00:02.0");
    return {
        {"sys_enter", {word("long id", 3)}, "sys_enter: NR 3 (b, 0, 0, 0, 0, 0)"},
        {"sys_exit", {word("long id", 3), word("long ret", std::uint64_t(-9))}, "sys_exit: NR 3 = -9"},
        {"sys_enter_close", {word("unsigned int fd", 11)}, "sys_close(fd: b)"},
        {"sys_exit_close", {word("long ret", std::uint64_t(-9))}, "sys_close -> 0xfffffffffffffff7"},
        {"block_rq_issue", request(true), "block_rq_issue: 8,16 WS 4096 () 2048 + 8 [dd]"},
        {"block_rq_complete", request(false), "block_rq_complete: 8,16 WS () 2048 + 8 [-5]"},
        {"device_pm_callback_start",
         {driver, device, text("char parent[16]", "pci0"), text("char pm_ops[16]", "bus "), integer("int event", 2)},
         "device_pm_callback_start: i915 0000:00:02.0, parent: pci0, bus [suspend]"},
        {"device_pm_callback_end",
         {driver, device, integer("int error", 0)},
         "device_pm_callback_end: i915 0000:00:02.0, err=0"},
        {"binder_transaction",
         {integer("int transaction", 7), integer("int dest_proc", 101), integer("int reply", 0),
          integer("unsigned int flags", 16), integer("unsigned int code", 3)},
         "binder_transaction: transaction=7 dest_proc=101 reply=0 flags=0x10 code=0x3"},
        {"binder_transaction_received", {integer("int transaction", 7)}, "binder_transaction_received: transaction=7"},
        {"irq_noise", noise({text("char desc[16]", "eth0"), integer("int vector", 30)}),
         "irq_noise: eth0:30 start 1.000000007 duration 900 ns"},
        {"thread_noise", noise({text("char comm[16]", "rcuc/1"), integer("pid_t pid", 27)}),
         "thread_noise:   rcuc/1:27 start 1.000000007 duration 900 ns"},
        {"softirq_noise", noise({text("char desc[16]", "RCU"), integer("int vector", 9)}),
         "softirq_noise:      RCU:9 start 1.000000007 duration 900 ns"},
        {"nmi_noise", noise({}), "nmi_noise: start 1.000000007 duration 900 ns"},
        {"nmi_handler",
         {word("void * handler", 0xc0002000), wide("s64 delta_ns", 1200), integer("int handled", 1)},
         "nmi_handler: probe_device() delta_ns: 1200 handled: 1"},
        {"sched_update_nr_running",
         {integer("int cpu", 0), integer("int nr_running", 3)},
         "sched_update_nr_running: cpu=0 nr_running=3"},
        {"tickscope_cut", {integer("int edge", 0)}, "tickscope_cut: edge=0"},
    };
}

Tracepoint lastSwitch()
{
    return {"sched_switch",
            {text("char prev_comm[16]", "task 100"), integer("pid_t prev_pid", pid), integer("int prev_prio", -1),
             word("long prev_state", 0x402), text("char next_comm[16]", "a pid=7"), integer("pid_t next_pid", 101),
             integer("int next_prio", 120)},
            "sched_switch: prev_comm=task 100 prev_pid=100 prev_prio=-1 prev_state=D|N ==> next_comm=a pid=7 "
            "next_pid=101 next_prio=120"};
}

struct Recording {
    std::vector<DatEventType> types;
    std::vector<DatEvent> events;

    /// Each event has a type of its own, which readers take as they would one that two subsystems declare.
    void add(const Tracepoint& tracepoint)
    {
        constexpr std::string_view stateNames = R"(, __print_flags(REC->prev_state, "|", { 2, "D" }, { 1024, "N" }))";
        DatEventType type{.name = tracepoint.name, .printFormat = stateNames};
        DatEvent event{.cpu = 0,
                       .time = nanosPerSecond + 10'000 * std::ssize(events),
                       .pid = events.empty() ? 0 : pid,
                       .type = types.size(),
                       .text = std::string(tracepoint.text),
                       .flags = irqsOffAndSwitchDue};
        for (const Recorded& field : tracepoint.fields) {
            type.fields.push_back({field.declaration, field.size});
            event.values.push_back(field.value);
        }
        types.push_back(std::move(type));
        events.push_back(std::move(event));
    }
};

Recording record()
{
    Recording recording;
    for (const auto& group :
         {schedulerEvents(), interruptEvents(), powerEvents(), activityEvents(), operationEvents(), tracerEvents()}) {
        for (const Tracepoint& tracepoint : group)
            recording.add(tracepoint);
    }
    recording.add(lastSwitch());
    return recording;
}

} // namespace

std::string everyTracepointAsDat(const DatLayout& layout)
{
    const Recording recording = record();
    return writeDat(layout, recording.types, recording.events);
}

std::string everyTracepointAsText()
{
    std::string lines;
    for (const DatEvent& event : record().events) {
        const std::string stamp = formatScaled(event.time + datTimeOffset, 9);
        lines += fmt::format("           <...>-{} [000] dn... {}: {}\n", event.pid, stamp, event.text);
    }
    return lines;
}

} // namespace tickscope
