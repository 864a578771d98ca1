#include "formats/perfetto/descriptors.h"

#include "formats/perfetto/wire.h"
#include "model/tracebuilder.h"

namespace tickscope::perfetto {

namespace {

namespace oftrack {
enum : std::uint8_t {
    Uuid = 1,
    Name = 2,
    Process = 3,
    Thread = 4,
    Parent = 5,
    Counter = 8,
    StaticName = 10,
    AtraceName = 13
};
}
namespace ofcounter {
enum : std::uint8_t { Type = 1, Unit = 3, Multiplier = 4, IsIncremental = 5 };
}
namespace ofthread {
enum : std::uint8_t { Pid = 1, Tid = 2, Name = 5, StartMicros = 6 };
}
namespace ofprocess {
enum : std::uint8_t { Pid = 1, CommandLine = 2, Name = 6 };
}
namespace oftree {
enum : std::uint8_t { Process = 1, Thread = 2 };
enum : std::uint8_t { Pid = 1, Arguments = 3 };
enum : std::uint8_t { Tid = 1, Name = 2, Tgid = 3 };
} // namespace oftree

void describeCounter(TrackDescriptor& described, const Message& message)
{
    constexpr std::uint64_t threadTimeType = 1;
    constexpr std::uint64_t instructionsType = 2;
    constexpr std::uint64_t nanosecondsUnit = 1;
    const std::uint64_t type = message.number(ofcounter::Type);
    const auto multiplier = std::int64_t(message.number(ofcounter::Multiplier));
    described.multiplier = multiplier != 0 ? multiplier : 1;
    described.isIncremental = message.number(ofcounter::IsIncremental) != 0;
    if (type == threadTimeType || message.number(ofcounter::Unit) == nanosecondsUnit)
        described.unit = ValueUnit::Nanoseconds;

    // Chrome's two counters for each thread have a type in the place of a name.
    if (described.name.empty() && type == threadTimeType)
        described.name = "thread time";
    else if (described.name.empty() && type == instructionsType)
        described.name = "thread instructions";
}

std::string_view firstText(const Message& message, std::uint32_t id)
{
    for (const Field& field : message) {
        if (field.id() == id)
            return field.bytes();
    }
    return {};
}

} // namespace

std::optional<DescribedThread> Descriptors::addTrack(std::string_view bytes)
{
    const Message message(bytes);
    const std::uint64_t uuid = message.number(oftrack::Uuid);
    TraceBuilder::checkRowCount(m_tracks.size());
    TrackDescriptor& described = m_tracks[uuid];
    std::optional<DescribedThread> ownThread;
    for (const Field& field : message) {
        const bool isName =
            field.id() == oftrack::Name || field.id() == oftrack::StaticName || field.id() == oftrack::AtraceName;
        if (isName && !field.bytes().empty())
            described.name = field.bytes();
        else if (field.id() == oftrack::Parent)
            described.parent = field.number();
        else if (field.id() == oftrack::Process)
            described.pid = addProcess(field.bytes());
        else if (field.id() == oftrack::Thread)
            ownThread = addThread(field.bytes());
        else if (field.id() == oftrack::Counter)
            describeCounter(described, Message(field));
    }

    if (ownThread) {
        described.pid = ownThread->pid;
        described.tid = ownThread->tid;
        ownThread->track = uuid;
        m_trackOfThread.try_emplace({described.pid, described.tid}, uuid);
    }
    return ownThread;
}

DescribedThread Descriptors::addThread(std::string_view bytes)
{
    const Message message(bytes);
    DescribedThread described{.pid = std::int64_t(message.number(ofthread::Pid)),
                              .tid = std::int64_t(message.number(ofthread::Tid))};
    if (const auto start = message.find(ofthread::StartMicros))
        described.startMicros = start->signedNumber();
    nameThread(described.pid, described.tid, message.text(ofthread::Name));
    return described;
}

std::int64_t Descriptors::addProcess(std::string_view bytes)
{
    const Message message(bytes);
    const auto pid = std::int64_t(message.number(ofprocess::Pid));
    if (!m_processNames.contains(pid))
        nameProcess(pid, firstText(message, ofprocess::CommandLine));
    nameProcess(pid, message.text(ofprocess::Name));
    return pid;
}

void Descriptors::addProcessTree(std::string_view bytes)
{
    const auto add = [this](std::int64_t tid, std::int64_t tgid, std::string_view name) {
        TreeThread& known = m_tree[tid];
        known.tgid = tgid;
        if (!name.empty())
            known.name = name;
    };

    for (const Field& field : Message(bytes)) {
        if (field.id() == oftree::Process) {
            const Message entry(field);
            const auto pid = std::int64_t(entry.number(oftree::Pid));
            const std::string_view program = firstText(entry, oftree::Arguments);
            nameProcess(pid, program);
            add(pid, pid, {});
        } else if (field.id() == oftree::Thread) {
            const Message entry(field);
            add(std::int64_t(entry.number(oftree::Tid)), std::int64_t(entry.number(oftree::Tgid)),
                entry.text(oftree::Name));
        }
    }
}

void Descriptors::nameProcess(std::int64_t pid, std::string_view name)
{
    if (!name.empty())
        m_processNames[pid] = name;
}

void Descriptors::nameThread(std::int64_t pid, std::int64_t tid, std::string_view name)
{
    std::string& known = m_threadNames[{pid, tid}];
    if (!name.empty())
        known = name;
}

const TrackDescriptor& Descriptors::track(std::uint64_t uuid) const
{
    static const TrackDescriptor undescribed;
    const auto found = m_tracks.find(uuid);
    return found == m_tracks.end() ? undescribed : found->second;
}

Owner Descriptors::ownerOf(std::uint64_t uuid) const
{
    // Parents may go round in a circle.
    constexpr int mostAncestors = 64;
    const TrackDescriptor* described = &track(uuid);
    for (int level = 0; level < mostAncestors && !described->pid && described->parent != 0; ++level)
        described = &track(described->parent);
    return {described->pid, described->tid};
}

std::optional<std::uint64_t> Descriptors::trackOf(const Owner& thread) const
{
    const auto found = m_trackOfThread.find(thread);
    return found == m_trackOfThread.end() ? std::nullopt : std::optional(found->second);
}

std::string_view Descriptors::threadName(const Owner& thread) const
{
    if (const auto found = m_threadNames.find(thread); found != m_threadNames.end() && !found->second.empty())
        return found->second;
    if (!thread.tid)
        return {};
    if (const auto found = m_tree.find(*thread.tid); found != m_tree.end() && !found->second.name.empty())
        return found->second.name;
    const auto process = m_processNames.find(*thread.tid);
    return process == m_processNames.end() ? std::string_view() : process->second;
}

} // namespace tickscope::perfetto
