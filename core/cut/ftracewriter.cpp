#include "cut/ftracewriter.h"

#include "analysis/kernel/common.h"
#include "base/text.h"
#include "model/kernel/machine.h"

#include <fmt/format.h>

#include <algorithm>

namespace tickscope {

using namespace kernel;

FtraceWriter::FtraceWriter(const Trace& trace, bool hasNanoseconds, Output& output)
    : m_trace(trace)
    , m_records(kernelRecords(trace))
    , m_hasNanoseconds(hasNanoseconds)
    , m_hasTgids(std::ranges::any_of(m_records.threads, &Thread::tgid))
    , m_output(output)
{
}

std::string FtraceWriter::stampOf(Nanos time) const
{
    if (m_trace.unit == TimeUnit::Ticks)
        return std::to_string(time);
    return m_hasNanoseconds ? formatScaled(time, 9) : formatScaled(time / 1000, 6);
}

void FtraceWriter::writeHeader(TimeRange range)
{
    m_output.write(fmt::format(
        "# tracer: nop\n#\n# Cut by Tickscope, from {} to {}. The events before the first tickscope_cut and\n"
        "# after the second were added: they begin and end what was under way at those times.\n",
        stampOf(range.begin), stampOf(range.end)));
    writeMachine(range);
    m_output.write("#\n");
}

void FtraceWriter::writeMachine(TimeRange range)
{
    const auto writeComment = [this](std::string_view key, std::string_view value) {
        if (!value.empty())
            m_output.write(fmt::format("# {} : {}\n", key, printable(value)));
    };
    writeComment("arch", m_records.architecture);

    std::vector<std::string> clusters;
    std::ranges::transform(m_records.clusters, std::back_inserter(clusters), cpuListText);
    writeComment("clusters", fmt::format("{}", fmt::join(clusters, " ")));

    const Machine* machine = m_trace.records<Machine>();
    if (!machine)
        return;
    writeComment("kernel", machine->kernel);

    // Any later cut has its frequencies among the events that begin it.
    std::vector<std::string> frequencies;
    for (const auto& [cpu, kilohertz] : machine->firstFrequencies)
        frequencies.push_back(fmt::format("{}={}", cpu, kilohertz));
    if (range.begin <= m_trace.range.begin)
        writeComment("frequencies", fmt::format("{}", fmt::join(frequencies, " ")));

    std::map<std::string, std::vector<CpuId>> cpusByStates;
    for (const auto& [cpu, states] : machine->idleStates)
        cpusByStates[idleStatesText(states)].push_back(cpu);
    for (const auto& [states, cpus] : cpusByStates)
        writeComment("idle-states " + cpuListText(cpus), states);
}

void FtraceWriter::write(Nanos time, const KernelLine& line)
{
    const Thread* thread = line.pid == 0 ? nullptr : m_records.threadWithPid(line.pid, time);
    if (thread)
        m_threads.insert(thread);

    std::string_view comm = line.pid == 0 ? "<idle>" : "<...>";
    if (thread && !m_trace.names[thread->name].empty())
        comm = m_trace.names[thread->name];

    std::string text = fmt::format("{:>16}-{:<7} ", oneLineOf(std::string(comm)), line.pid);
    if (m_hasTgids)
        text += thread && thread->tgid != 0 ? fmt::format("({:7}) ", thread->tgid) : "(-------) ";
    text += fmt::format("[{:03}] {} {:>12}: {}\n", line.cpu, line.flags.empty() ? "....." : line.flags, stampOf(time),
                        line.text);
    m_output.write(text);
}

std::string FtraceWriter::describe(std::string_view prefix, CpuId cpu, SwitchedTask task)
{
    constexpr int usualPriority = 120;
    const int idlePriority = m_records.profile->urgent == Profile::Urgent::Larger ? 0 : usualPriority;
    if (!task.thread)
        return fmt::format("{0}_comm=swapper/{1} {0}_pid=0 {0}_prio={2}", prefix, cpu, idlePriority);

    m_threads.insert(task.thread);
    const std::string comm = oneLineOf(std::string(m_trace.names[task.thread->name]));
    const int priority = task.priority == unknownPriority ? usualPriority : task.priority;
    return fmt::format("{0}_comm={1} {0}_pid={2} {0}_prio={3}", prefix, comm, task.thread->pid, priority);
}

void FtraceWriter::writeSwitch(Nanos time, CpuId cpu, SwitchedTask previous, char state, SwitchedTask next)
{
    const std::string text = fmt::format("sched_switch: {} prev_state={} ==> {}", describe("prev", cpu, previous),
                                         state, describe("next", cpu, next));
    write(time, {cpu, previous.thread ? previous.thread->pid : 0, text});
}

void FtraceWriter::writeLoss(CpuId cpu)
{
    m_output.write(fmt::format("CPU:{} [LOST EVENTS]\n", cpu));
}

} // namespace tickscope
