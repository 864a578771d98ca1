#include "formats/perfetto/bundlecursor.h"

#include "base/errors.h"
#include "base/text.h"
#include "formats/ftrace/flags.h"
#include "formats/messagefields.h"
#include "formats/perfetto/packet.h"
#include "io/file.h"
#include "model/kernel/records.h"

#include <algorithm>

namespace tickscope::perfetto {

using namespace kernel;

namespace {

using Form = BundleEvents::Entry::Form;

const FieldName previousPidField{"prev_pid"};
const FieldName previousPriorityField{"prev_prio"};

std::string_view nameAt(const BundleEvents::Compact& lists, std::uint64_t index)
{
    return index < lists.names.size() ? lists.names[index] : unnamedThread;
}

} // namespace

const BundleCursor::OpenBundle& BundleCursor::open(const Bundle& bundle)
{
    const Address address = bundle.packet.address;
    if (const auto found = m_open.find(address); found != m_open.end())
        return found->second;

    // It joins the others only once it is whole. As a node, it keeps the address that its events point into.
    std::map<Address, OpenBundle> fresh;
    OpenBundle& opened = fresh[address];
    opened.bytes = m_reader.read(bundle.packet);
    opened.events.read(Packet(opened.bytes).payload);
    const auto& entries = opened.events.entries();
    if (entries.empty())
        throw FileError(fileHasChanged);

    opened.range = {m_recording.timeOf(bundle, entries.front().stamp),
                    m_recording.timeOf(bundle, entries.back().stamp)};
    if (!std::ranges::all_of(entries, &BundleEvents::Entry::hasPid))
        opened.loggers = replay(bundle);

    // To look through all at each new one would take long where very many overlap.
    if (m_open.size() >= 2 * m_keptAtLastSweep) {
        std::erase_if(m_open, [&](const auto& other) {
            return other.second.range.end < opened.range.begin || other.second.range.begin > opened.range.end;
        });
        m_keptAtLastSweep = m_open.size();
    }

    m_open.merge(fresh);
    return opened;
}

std::vector<Occupant> BundleCursor::replay(const Bundle& bundle)
{
    ProblemLog unheard;
    Faults faults(m_recording.content, unheard);

    std::vector<Occupant> loggers;
    Occupant occupant;
    auto known = m_recording.occupants.lower_bound(bundle.packet.address);
    for (Event& event : m_decoder.decode(bundle, faults)) {
        if (std::holds_alternative<LostEvents>(event.payload))
            continue;
        if (known != m_recording.occupants.end() && known->first == event.place) {
            occupant = known->second;
            ++known;
        }

        loggers.push_back(occupant);
        occupant.follow(event);
    }

    return loggers;
}

const EventFields& BundleCursor::fields(const Bundle& bundle, Place place)
{
    const OpenBundle& opened = open(bundle);
    const std::size_t number = place - bundle.packet.address;
    if (number >= opened.events.entries().size())
        throw FileError(fileHasChanged);

    const BundleEvents::Entry& entry = opened.events.entries()[number];
    const BundleEvents::Compact& lists = opened.events.compact();
    Occupant logger = number < opened.loggers.size() ? opened.loggers[number] : Occupant();
    m_time = m_recording.timeOf(bundle, entry.stamp);
    m_fields = {.cpu = bundle.cpu, .own = &m_own.fields()};

    if (entry.form == Form::Plain) {
        PacketState state = m_recording.stateAt(bundle.sequence, bundle.packet.address);
        m_own.read(entry.type, entry.payload, state);
        if (entry.hasPid())
            logger.pid = entry.pid;
    } else if (entry.form == Form::CompactSwitch) {
        readCompactSwitch(lists, entry.index, logger);
    } else {
        readCompactWaking(lists, entry.index);
    }

    if (logger.pid != runningTask)
        m_fields.pid = logger.pid;

    if (m_own.title() == markerEvent)
        m_fields.own = &withFieldsOfMessage(m_own.fields(), m_withMessage);
    return m_fields;
}

void BundleCursor::readCompactSwitch(const BundleEvents::Compact& lists, std::uint32_t index, const Occupant& previous)
{
    m_own.begin("sched_switch");
    if (previous.pid != runningTask) {
        FieldList& fields = m_own.fields();
        fields.add("prev_comm",
                   previous.name != none ? m_trace.names[previous.name] : fields.keep(taskName(previous.pid)));
        m_own.addNumber("prev_pid", previous.pid);
    }

    if (previous.priority != unknownPriority)
        m_own.addNumber("prev_prio", previous.priority);
    m_own.addNumber("prev_state", lists.prevStates[index]);
    m_own.fields().add("next_comm", nameAt(lists, lists.nextNames[index]));
    m_own.addNumber("next_pid", lists.nextPids[index]);
    m_own.addNumber("next_prio", std::int32_t(lists.nextPriorities[index]));
}

void BundleCursor::readCompactWaking(const BundleEvents::Compact& lists, std::uint32_t index)
{
    m_own.begin("sched_waking");
    m_own.fields().add("comm", nameAt(lists, lists.wokenNames[index]));
    m_own.addNumber("pid", lists.wokenPids[index]);
    m_own.addNumber("prio", std::int32_t(lists.wokenPriorities[index]));
    m_own.addNumber("target_cpu", std::int32_t(lists.targetCpus[index]));
    if (lists.wakingFlags.empty())
        return;

    m_flags = ftrace::flagLetters(lists.wakingFlags[index], 0);
    m_fields.flags = m_flags;
}

std::string BundleCursor::taskName(EventPid pid) const
{
    if (pid == 0)
        return fmt::format("swapper/{}", m_fields.cpu.value_or(0));
    const Thread* thread = m_trace.records<Records>()->threadWithPid(pid, m_time);
    return std::string(thread ? m_trace.names[thread->name] : unnamedThread);
}

/// Ftrace text cannot leave out whom a switch is from, or its priority. It then has the idle task, which gives no
/// thread time that it did not have, and the usual priority.
std::string BundleCursor::kernelText()
{
    std::string text = m_own.kernelText();
    if (m_own.name() != "sched_switch" || m_own.fields().has(previousPriorityField))
        return text;

    const std::size_t state = text.find("prev_state=");
    const std::size_t next = text.find(" ==> ");
    if (state == npos || next == npos)
        return text;
    if (m_own.fields().has(previousPidField))
        return text.insert(state, "prev_prio=120 ");
    return "sched_switch: prev_comm=swapper prev_pid=0 prev_prio=120 prev_state=R" + text.substr(next);
}

EventText BundleCursor::text(const Bundle& bundle, Place place)
{
    const auto pid = fields(bundle, place).pid;
    const std::string task = pid ? fmt::format("{}-{}", taskName(EventPid(*pid)), *pid) : std::string(unnamedThread);

    EventText event{.text = m_own.text(), .kernelText = kernelText()};
    event.source =
        fmt::format("{} [{:03}] {}: {}: {}", task, bundle.cpu, formatScaled(m_time, 9), m_own.title(), event.text);
    return event;
}

} // namespace tickscope::perfetto
