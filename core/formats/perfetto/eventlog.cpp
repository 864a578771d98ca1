#include "formats/perfetto/eventlog.h"
#include "formats/format.h"

#include <algorithm>

namespace tickscope::perfetto {

Nanos EventLog::timeOf(const Stamp& stamp, const EventPacket& packet)
{
    if (const auto time = m_recording.clocks.convert(stamp))
        return *time;

    m_faults.note(unconvertedStamp, packet.packet.address,
                  "is on a clock that no snapshot relates to the trace's, so its stamp was used as it is", stamp.nanos);
    return stamp.nanos;
}

void EventLog::add(const EventPacket& packet, TimeRange lasting, NameId type, std::size_t item)
{
    checkEventCount(m_trace.events().size() + m_index.size() + 1);
    m_index.append(lasting.begin, packet.packet.address + item, type);
    m_covered = lasting.united(m_covered.value_or(lasting));

    Writer& writer = m_writers[packet.sequence];
    if (writer.isInLoss)
        endLoss(writer, lasting.begin);
    writer.lastTime = lasting.begin;
}

void EventLog::addUndrawn(const EventPacket& packet, Nanos time, NameId type)
{
    m_undrawn.push_back({{time, packet.packet.address}, type});
}

std::optional<Nanos> EventLog::addLoss(std::uint32_t sequence)
{
    Writer& writer = m_writers[sequence];
    writer.isInLoss = true;
    return writer.lastTime;
}

void EventLog::endLoss(Writer& writer, Nanos time)
{
    writer.isInLoss = false;
    const Nanos from = writer.lastTime.value_or(-limits::nanos);
    const TimeRange extent = from == time ? Loss::moment(time) : TimeRange{std::min(from, time), std::max(from, time)};

    // With neither problem, the cause is a damaged packet, which has put the whole trace in doubt already.
    ProblemLog& problems = m_faults.log();
    if (problems.find(lostPackets))
        problems.addLoss({lostPackets, extent});
    else if (problems.find(skippedPacket))
        problems.addLoss({skippedPacket, extent});
}

Nanos EventLog::finish()
{
    // A writer that never had an event of ours, such as that of a heap profile, has lost none.
    for (auto& [sequence, writer] : m_writers) {
        if (writer.isInLoss && (writer.lastTime || m_recording.sequencesWithSkippedEvents.contains(sequence)))
            endLoss(writer, limits::nanos);
    }

    const bool hasFtraceEvents = !m_trace.events().empty();
    if (!hasFtraceEvents && !m_covered)
        return 0;

    const TimeRange range = hasFtraceEvents ? m_trace.draft().range : *m_covered;
    for (const auto& [entry, type] : m_undrawn)
        m_index.append(std::clamp(entry.time, range.begin, range.end), entry.place, type);
    m_index.finish();

    if (hasFtraceEvents) {
        noteOutside(range);
        m_trace.events().merge(m_index);
    } else {
        m_trace.extendRange(range);
        m_trace.events() = std::move(m_index);
    }

    return std::max(range.end, m_covered.value_or(range).end);
}

void EventLog::noteOutside(TimeRange range)
{
    const auto [first, last] = m_index.indexesIn(range);
    const std::size_t count = m_index.size() - (last - first);
    if (count == 0)
        return;

    const Place place = m_index[first > 0 ? 0 : last].place;
    const Address packet = findHolder(m_recording.eventPackets, place)->packet.address;
    m_faults.log().add({.kind = outsideTrace,
                        .count = count,
                        .message = m_faults.describe(packet, "has an event before the first ftrace event or after the "
                                                             "last; what lies wholly outside those is in no table")});
}

} // namespace tickscope::perfetto
