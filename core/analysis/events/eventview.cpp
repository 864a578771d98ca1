#include "analysis/events/eventview.h"

#include "base/errors.h"
#include "base/hash.h"
#include "base/text.h"
#include "model/kernel/records.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tickscope {

namespace {

using Common = FieldReference::Common;

const kernel::Thread* threadOf(const Trace& trace, const EventFields& event, Nanos time)
{
    // Only JSON's own events have a process, and their ids are not those of the kernel's text beside them.
    const auto* records = trace.records<kernel::Records>();
    if (!records || !event.pid || !event.process.empty())
        return nullptr;
    return records->threadWithPid(kernel::Pid(*event.pid), time);
}

/// An event is logged by whoever had the CPU up to it, which for a switch is the thread that leaves.
void fillInLogger(const Trace& trace, Nanos time, EventFields& event)
{
    const auto* records = trace.records<kernel::Records>();
    const auto found = records->cpus.find(kernel::CpuId(event.cpu.value_or(0)));
    if (found == records->cpus.end())
        return;

    const kernel::Cpu& cpu = found->second;
    const TimeRange justBefore{time - 1, time};
    const auto leadsUpToEvent = [time](const kernel::Run& run) { return run.start < time && time <= run.end; };
    if (const auto run = cpu.runs.touching(justBefore).findIf(leadsUpToEvent)) {
        event.pid = records->threads[run->thread].pid;
        return;
    }
    const bool isUnknown =
        time <= trace.range.begin || cpu.unknownRuns.cutsInto(justBefore) || cpu.switching.cutsInto(justBefore);
    if (!isUnknown)
        event.pid = 0;
}

bool isIdle(const Trace& trace, const EventFields& event)
{
    return event.pid == 0 && event.process.empty() && trace.records<kernel::Records>();
}

} // namespace

FieldReference::FieldReference(std::string_view name)
    : m_name(name)
{
    // The kernel takes these two in capitals as well.
    const std::string plain = name == "CPU" || name == "COMM" ? lowerCase(name) : std::string(name);
    Scanner scanner(plain);
    scanner.skip("common_");
    const auto* found = std::ranges::find(commonFieldNames, scanner.rest());
    if (found != commonFieldNames.end())
        m_common = Common(found - commonFieldNames.begin());
}

EventView::EventView(const Trace& trace)
    : m_trace(trace)
    , m_cursor(trace.source ? trace.source->cursor() : nullptr)
{
    if (!m_cursor)
        throw FileError("the events of this trace cannot be read back");
}

const EventFields& EventView::fields()
{
    if (m_fields)
        return *m_fields;

    m_fields = &m_cursor->fields(m_entry.place);
    if (m_fields->isOfRunningThread) {
        m_completed = *m_fields;
        fillInLogger(m_trace, time(), m_completed);
        m_fields = &m_completed;
    }
    return *m_fields;
}

EventText EventView::words()
{
    m_fields = nullptr;
    return m_cursor->text(m_entry.place);
}

std::string_view EventView::comm()
{
    if (isIdle(m_trace, fields()))
        return "<idle>";
    const kernel::Thread* thread = threadOf(m_trace, fields(), time());
    return thread ? m_trace.names[thread->name] : fields().task;
}

std::string EventView::threadTitle()
{
    const auto pid = fields().pid;
    if (!pid || (isIdle(m_trace, fields()) && !kernel::profileOf(m_trace).hasTracepoints))
        return std::string(comm());
    return comm().empty() ? fmt::format("thread {}", *pid) : kernel::profileOf(m_trace).titleOf(comm(), *pid);
}

std::uint64_t EventView::threadKey()
{
    // A pid comes back for another thread, and all idle tasks share one.
    const EventFields& event = fields();
    if (const kernel::Thread* thread = threadOf(m_trace, event, time()))
        return combineHashes(thread->pid, thread->reusedPidAt.value_or(0));
    if (isIdle(m_trace, event) || !event.pid)
        return combineHashes(event.cpu.value_or(0), hashText(event.pid ? "" : event.task), hashText(event.process));
    return combineHashes(*event.pid, hashText(event.process));
}

std::optional<std::int64_t> EventView::commonNumber(Common field)
{
    if (field == Common::Cpu)
        return fields().cpu;
    return field == Common::Pid ? fields().pid : std::nullopt;
}

std::optional<std::string_view> EventView::text(const FieldReference& field)
{
    if (const auto own = fields().own->text(field.name()))
        return own;
    if (!field.common())
        return std::nullopt;

    if (const auto number = commonNumber(*field.common())) {
        m_digits = std::to_string(*number);
        return m_digits;
    }
    if (field.common() == Common::Comm && !comm().empty())
        return comm();
    if (field.common() == Common::Flags && !fields().flags.empty())
        return fields().flags;
    return std::nullopt;
}

std::optional<Number> EventView::number(const FieldReference& field)
{
    if (const auto index = fields().own->find(field.name()))
        return fields().own->valueAt(*index);
    return field.common() ? commonNumber(*field.common()) : std::nullopt;
}

} // namespace tickscope
