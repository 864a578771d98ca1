#include "base/hash.h"
#include "base/limits.h"
#include "base/text.h"
#include "trackers/linux/rules.h"

#include <fmt/format.h>

#include <array>

namespace tickscope::tracepoint {

using namespace kernel;

namespace {

namespace field {
const FieldName id{"id"};
const FieldName ret{"ret"};
const FieldName dev{"dev"};
const FieldName rwbs{"rwbs"};
const FieldName bytes{"bytes"};
const FieldName sector{"sector"};
const FieldName nrSector{"nr_sector"};
const FieldName driver{"driver"};
const FieldName device{"device"};
const FieldName reply{"reply"};
const FieldName flags{"flags"};
const FieldName code{"code"};
const FieldName probeIp{probedAddress};
const FieldName probeFunc{returningFunction};
const FieldName duration{"duration"};
const FieldName deltaNs{"delta_ns"};
const FieldName desc{"desc"};
const FieldName comm{"comm"};
const FieldName vector{"vector"};
const FieldName handler{"handler"};

/// Binder prints these two under other names than its records have.
const FieldName debugId{"debug_id"};
const FieldName transaction{"transaction"};
const FieldName toProc{"to_proc"};
const FieldName destProc{"dest_proc"};
} // namespace field

constexpr std::string_view enterPrefix = "sys_enter_";
constexpr std::string_view exitPrefix = "sys_exit_";

OperationEdge edgeOf(Family family, Edge edge, std::string_view name, const Input& event)
{
    return {.key = hashText(name), .group = {.name = event.names.intern(name)}, .family = family, .edge = edge};
}

Meaning leaveSyscall(std::string_view name, const Input& event)
{
    constexpr std::int64_t lastErrno = 4095;
    const auto result = event.fields.number<std::int64_t>(field::ret);
    if (!result)
        return std::nullopt;

    OperationEdge exit = edgeOf(Family::Syscall, Edge::End, name, event);
    if (*result < 0 && *result >= -lastErrno)
        exit.amount = std::uint32_t(-*result);
    return exit;
}

template <Edge edge>
Meaning rawSyscall(const Input& event)
{
    const auto number = event.fields.number<std::int64_t>(field::id);
    if (!number)
        return std::nullopt;

    const std::string name = fmt::format("NR {}", *number);
    return edge == Edge::End ? leaveSyscall(name, event) : edgeOf(Family::Syscall, edge, name, event);
}

Meaning enterNamedSyscall(const Input& event)
{
    return edgeOf(Family::Syscall, Edge::Begin, event.type.substr(enterPrefix.size()), event);
}

Meaning leaveNamedSyscall(const Input& event)
{
    return leaveSyscall(event.type.substr(exitPrefix.size()), event);
}

std::string_view requestOperation(std::string_view flags)
{
    if (contains(flags, "D"))
        return "discard";
    if (contains(flags, "W"))
        return "write";
    return contains(flags, "R") ? "read" : "flush";
}

template <Edge edge>
Meaning blockRequest(const Input& event)
{
    constexpr unsigned minorBits = 20;
    constexpr std::uint64_t sectorBytes = 512;
    const auto device = event.fields.number<std::uint32_t>(field::dev);
    const auto flags = event.fields.text(field::rwbs);
    const auto sector = event.fields.number<std::uint64_t>(field::sector);
    const auto sectors = event.fields.number<std::uint32_t>(field::nrSector);
    if (!device || !flags || !sector || !sectors)
        return std::nullopt;

    const std::string disk = fmt::format("{},{}", *device >> minorBits, *device & ((1U << minorBits) - 1));
    OperationEdge request = edgeOf(Family::BlockIo, edge, requestOperation(*flags), event);
    request.group.scope = event.names.intern(disk);
    // A flush has no length, and its two events disagree on its sector.
    request.key = combineHashes(request.key, *device, *sectors == 0, *sectors == 0 ? 0 : *sector);

    // Before 4.11, only a command that bypassed the file system had its bytes given.
    if (edge == Edge::Begin) {
        const std::uint32_t stated = event.fields.number<std::uint32_t>(field::bytes).value_or(0);
        request.amount = stated != 0 ? stated : std::uint32_t(*sectors * sectorBytes);
    }
    return request;
}

template <Edge edge>
Meaning deviceCallback(const Input& event)
{
    const auto driver = event.fields.text(field::driver);
    const auto device = event.fields.text(field::device);
    if (!driver || !device)
        return std::nullopt;
    return edgeOf(Family::DevicePm, edge, trimmed(fmt::format("{} {}", *driver, *device)), event);
}

template <typename T>
std::optional<T> numberInEither(const Input& event, const FieldName& recorded, const FieldName& printed)
{
    return event.fields.number<T>(event.fields.has(recorded) ? recorded : printed);
}

Meaning sendTransaction(const Input& event)
{
    constexpr std::uint32_t oneWayFlag = 0x01;
    const auto transaction = numberInEither<std::int32_t>(event, field::debugId, field::transaction);
    const auto process = numberInEither<EventPid>(event, field::toProc, field::destProc);
    const auto flags = event.fields.number<std::uint32_t>(field::flags);
    if (!transaction || !process || !flags)
        return std::nullopt;

    BinderStep sent{.transaction = std::uint32_t(*transaction),
                    .toProcess = *process,
                    .code = event.fields.number<std::uint32_t>(field::code).value_or(0),
                    .step = BinderStep::Step::Call};
    if (event.fields.number<int>(field::reply) == 1)
        sent.step = BinderStep::Step::Reply;
    else if ((*flags & oneWayFlag) != 0)
        sent.step = BinderStep::Step::OneWayCall;
    return sent;
}

Meaning receiveTransaction(const Input& event)
{
    const auto transaction = numberInEither<std::int32_t>(event, field::debugId, field::transaction);
    if (!transaction)
        return std::nullopt;
    return BinderStep{.transaction = std::uint32_t(*transaction), .step = BinderStep::Step::Receipt};
}

Meaning probe(const Input& event)
{
    if (const auto function = event.fields.text(field::probeFunc))
        return edgeOf(Family::Probe, Edge::End, bareSymbol(*function), event);

    // A landing pad for indirect branches may come before a function's first probed instruction.
    constexpr std::uint64_t latestEntry = 8;
    const std::string_view place = event.fields.text(field::probeIp).value_or("");
    const bool isAtEntry = integerAfter<std::uint64_t>(place, "+").value_or(0) <= latestEntry;
    if (place.empty() || !isAtEntry)
        return eventTick(event);
    return edgeOf(Family::Probe, Edge::Begin, bareSymbol(place), event);
}

/// What made the noise; empty for an NMI, which has no name.
std::string_view sourceOfNoise(const Input& event)
{
    if (event.type == "softirq_noise")
        return softirqName(event.fields.number<std::uint32_t>(field::vector).value_or(none));
    if (const auto handler = event.fields.text(field::handler))
        return bareSymbol(*handler);
    return trimmed(event.fields.text(event.fields.has(field::desc) ? field::desc : field::comm).value_or(""));
}

Meaning noise(const Input& event)
{
    const auto duration = numberInEither<Nanos>(event, field::duration, field::deltaNs);
    if (!duration || *duration < 0 || *duration > limits::offset)
        return std::nullopt;

    const std::string_view source = sourceOfNoise(event);
    return Noise{*duration, event.names.intern(event.type, source.empty() ? "" : fmt::format(":{}", source))};
}

constexpr std::array rules{
    Rule{"sys_enter", rawSyscall<Edge::Begin>},
    Rule{"sys_exit", rawSyscall<Edge::End>},
    Rule{"block_rq_issue", blockRequest<Edge::Begin>},
    Rule{"block_rq_complete", blockRequest<Edge::End>},
    Rule{"device_pm_callback_start", deviceCallback<Edge::Begin>},
    Rule{"device_pm_callback_end", deviceCallback<Edge::End>},
    Rule{"binder_transaction", sendTransaction, Rule::Reads::UniqueFields},
    Rule{"binder_transaction_received", receiveTransaction, Rule::Reads::UniqueFields},
    Rule{"irq_noise", noise, Rule::Reads::UniqueFields},
    Rule{"softirq_noise", noise, Rule::Reads::UniqueFields},
    Rule{"thread_noise", noise, Rule::Reads::UniqueFields},
    Rule{"nmi_noise", noise, Rule::Reads::UniqueFields},
    Rule{"nmi_handler", noise, Rule::Reads::UniqueFields},
};

} // namespace

std::span<const Rule> operationRules()
{
    return rules;
}

const Rule* findSyscallRule(std::string_view type)
{
    static constexpr Rule enter{.interpret = enterNamedSyscall, .reads = Rule::Reads::Nothing};
    static constexpr Rule exit{.interpret = leaveNamedSyscall};
    if (type.starts_with(enterPrefix))
        return &enter;
    return type.starts_with(exitPrefix) ? &exit : nullptr;
}

const Rule& probeRule()
{
    static constexpr Rule rule{.interpret = probe};
    return rule;
}

} // namespace tickscope::tracepoint
