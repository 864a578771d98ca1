#include "trackers/system/operationtracker.h"

#include "base/hash.h"

#include <fmt/format.h>

#include <algorithm>

namespace tickscope::kernel {

std::uint32_t OperationTracker::groupOf(Family family, Operations::Group group)
{
    std::vector<Operations::Group>& groups = m_records.operationsOf(family).groups;
    const auto [entry, isNew] = m_groups[std::size_t(family)].try_emplace(group, std::uint32_t(groups.size()));
    if (isNew)
        groups.push_back(group);
    return entry->second;
}

Operation OperationTracker::begunBy(const Event& event, Family family, Operations::Group group)
{
    Operation operation;
    operation.start = event.time;
    operation.group = groupOf(family, group);
    operation.thread = m_builder.threadOf(event.context.pid);
    operation.cpu = event.context.cpu;
    return operation;
}

/// All idle tasks have pid 0, so each goes by its CPU.
std::uint64_t OperationTracker::keyInThread(const Context& context, std::uint64_t key)
{
    const ThreadId thread = m_builder.threadOf(context.pid);
    return combineHashes(key, thread, thread == none ? context.cpu : 0);
}

void OperationTracker::add(const Event& event, const OperationEdge& edge)
{
    const std::uint64_t key = edge.family == Family::BlockIo ? edge.key : keyInThread(event.context, edge.key);
    if (edge.edge == Edge::End) {
        if (Operation* ended = pairerOf(edge.family).end(key, event.time)) {
            ended->amount += edge.amount;
            ended->endCpu = event.context.cpu;
        }
        return;
    }

    Operations::Group group = edge.group;
    if (edge.family == Family::DevicePm && !m_phases.empty())
        group.scope = m_phases.back();
    Operation operation = begunBy(event, edge.family, group);
    operation.amount = edge.amount;
    pairerOf(edge.family).begin(key, operation);
}

void OperationTracker::follow(const SuspendStep& step)
{
    // A step that fails may log no end. Its next begin then ends it, with whatever began within it.
    constexpr std::size_t mostNested = 8;
    if (step.phase != SuspendStep::Phase::Devices)
        return;

    m_phases.erase(std::ranges::find(m_phases, step.action), m_phases.end());
    if (step.edge == Edge::Begin && m_phases.size() < mostNested)
        m_phases.push_back(step.action);
}

void OperationTracker::add(const Event& event, const BinderStep& step)
{
    if (step.step == BinderStep::Step::Receipt) {
        receive(event, step.transaction);
        return;
    }

    const ThreadId sender = m_builder.threadOf(event.context.pid);
    m_unreceived[step.transaction] = {event.time, sender, step.step == BinderStep::Step::Reply};
    if (step.step != BinderStep::Step::Call || sender == none)
        return;

    const NameId code = m_builder.trace().names().intern(fmt::format("code {:#x}", step.code));
    Operation call = begunBy(event, Family::Binder, {.name = code});
    call.amount = std::uint32_t(step.toProcess);
    const std::uint32_t depth = ++m_binderDepths[sender];
    pairerOf(Family::Binder).begin(combineHashes(sender, depth), call);
}

void OperationTracker::receive(const Event& event, std::uint32_t transaction)
{
    const auto sent = m_unreceived.extract(transaction);
    const ThreadId receiver = m_builder.threadOf(event.context.pid);
    if (!sent || receiver == none)
        return;

    const auto [time, sender, isReply] = sent.mapped();
    if (sender != none)
        m_records.transactions.append({{time, event.time}, sender, receiver});

    std::uint32_t& depth = m_binderDepths[receiver];
    if (isReply && depth > 0) {
        pairerOf(Family::Binder).end(combineHashes(receiver, depth), event.time);
        --depth;
    }
}

void OperationTracker::add(const Event& event, const Noise& noise)
{
    // Its length is in nanoseconds, which cannot be laid on a clock that counts ticks.
    if (m_builder.trace().draft().unit != TimeUnit::Nanoseconds)
        return;

    Operation operation = begunBy(event, Family::Noise, {.name = noise.name});
    operation.start = event.time - noise.duration;
    operation.end = event.time;
    operation.isMatched = true;
    m_records.operationsOf(Family::Noise).all.append(operation);
}

/// A call is named after the process that it went to, whose name only the whole trace gives.
void OperationTracker::nameBinderCalls()
{
    NameTable& names = m_builder.trace().names();
    Operations& calls = m_records.operationsOf(Family::Binder);
    const std::vector<Operations::Group> byCode = std::exchange(calls.groups, {});
    m_groups[std::size_t(Family::Binder)].clear();

    for (Operation& call : calls.all) {
        const Thread* server = m_records.threadWithPid(EventPid(call.amount), call.start);
        const std::string process = server ? std::string(names[server->name]) : fmt::format("process {}", call.amount);
        const NameId name = names.intern(fmt::format("{}, {}", process, names[byCode[call.group].name]));
        call.group = groupOf(Family::Binder, {.name = name});
    }
}

/// Most kprobes only log that a function was called, and were never meant to end.
void OperationTracker::dropProbesWithoutReturn()
{
    Operations& probes = m_records.operationsOf(Family::Probe);
    std::vector<bool> returns(probes.groups.size());
    for (const Operation& probe : probes.all)
        returns[probe.group] = returns[probe.group] || probe.isMatched;
    probes.all.removeIf([&](const Operation& probe) { return !returns[probe.group]; });
}

void OperationTracker::finish()
{
    for (const Family family : families) {
        Column<Operation>& all = m_records.operationsOf(family).all;
        if (family == Family::Noise)
            std::ranges::stable_sort(all, {}, &Operation::start);
        else
            all = pairerOf(family).finish(m_records.gaps);
    }
    nameBinderCalls();
    dropProbesWithoutReturn();
}

} // namespace tickscope::kernel
