#include "formats/tracedat/decoder.h"

#include "formats/ftrace/flags.h"

#include <algorithm>

namespace tickscope::tracedat {

using namespace kernel;
using Reads = tracepoint::Rule::Reads;

bool Decoder::decode(const Record& record, Event& event)
{
    const std::uint16_t type = record.type();
    Plan* plan = type < m_plans.size() ? m_plans[type].get() : nullptr;
    if (!plan) [[unlikely]] {
        plan = addPlan(record);
        if (!plan)
            return false;
    }

    event.type = plan->type;
    readContext(plan->format, record, event.context);
    readPayload(*plan, record, event.payload);
    return true;
}

void Decoder::addFrames(const Record& record, Place place, FrameBatch& frames)
{
    for (const std::uint64_t address : m_printer.stackAddresses(record))
        frames.entries.push_back({place, {address, m_names.intern(m_printer.functionAt(address, record))}});
}

Decoder::Plan* Decoder::addPlan(const Record& record)
{
    const EventFormat* format = m_printer.formatOf(record);
    if (!format)
        return nullptr;

    const bool isProbe = format->find(tracepoint::probedAddress) || format->find(tracepoint::returningFunction);
    const tracepoint::Rule* rule = isProbe ? &tracepoint::probeRule() : tracepoint::findRule(format->name);
    const NameId type = m_names.intern(format->name);
    auto plan = std::make_unique<Plan>(Plan{*format, type, rule, RecordFields(m_printer, *format)});
    if (!rule || rule->reads == Reads::Nothing)
        plan->constant = applyRule(*plan, record);
    if (m_usesFastPath)
        plan->fastLayout = FastPath::layoutOf(*format);

    m_plans.resize(std::max<std::size_t>(m_plans.size(), record.type() + 1U));
    m_plans[record.type()] = std::move(plan);
    return m_plans[record.type()].get();
}

inline void Decoder::readContext(const EventFormat& format, const Record& record, Context& context)
{
    const EventPid pid = std::max(0, EventPid(record.number(format.pid)));
    RecentTask& task = m_tasks[std::size_t(pid) % m_tasks.size()];
    if (task.pid != pid) [[unlikely]]
        task = {pid, m_names.intern(m_printer.taskName(pid))};

    context.pid = pid;
    context.task = task.name;
    context.level = ftrace::levelOfFlags(record.bits(format.flags));
}

inline void Decoder::readPayload(Plan& plan, const Record& record, Payload& payload)
{
    if (plan.constant) {
        payload = *plan.constant;
        return;
    }
    if (record.bytes.size() < plan.format.leastSize) [[unlikely]] {
        payload = Malformed{tracepoint::eventTick(plan.format.name, m_names).row};
        return;
    }
    if (m_fastPath.read(plan.fastLayout, record, payload))
        return;

    // The same bytes name other functions in a buffer from another boot.
    const bool isWorthRemembering = plan.rule->reads == Reads::RecurringFields && record.relocation == 0;
    if (!isWorthRemembering || !m_usesFastPath) {
        payload = applyRule(plan, record);
        return;
    }

    // No rule sees the type, the flags and the pid that every record begins with.
    constexpr std::size_t commonBytes = 8;
    const std::string_view ownBytes = record.bytes.substr(std::min(commonBytes, record.bytes.size()));
    const auto interpret = [&] { return applyRule(plan, record); };
    payload = m_payloads.get(ownBytes, interpret, record.type());
}

Payload Decoder::applyRule(Plan& plan, const Record& record)
{
    plan.fields.setRecord(record);
    return tracepoint::interpret(plan.rule, {plan.format.name, plan.fields, m_names});
}

} // namespace tickscope::tracedat
