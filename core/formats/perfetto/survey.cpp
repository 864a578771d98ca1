#include "formats/perfetto/bundle.h"
#include "formats/perfetto/faults.h"
#include "formats/perfetto/framing.h"
#include "formats/perfetto/recording.h"
#include "formats/perfetto/systemcounters.h"
#include "model/tracebuilder.h"

#include <fmt/format.h>

#include <set>
#include <utility>

namespace tickscope::perfetto {

namespace {

enum SystemField : std::uint8_t { Uname = 1 };
enum UnameField : std::uint8_t { Release = 3, Machine = 4 };

class Surveyor {
public:
    Surveyor(Recording& recording, ProblemLog& problems)
        : m_recording(recording)
        , m_faults(recording.content, problems)
    {
    }

    void take(const Packet& packet, Extent extent)
    {
        if (packet.isOfOtherMachine) {
            m_faults.note(otherMachine, extent.address, "is from another machine, and was skipped");
            return;
        }

        Writer& writer = writerOf(packet, extent.address);
        if (packet.needsState && !writer.isStateValid) {
            m_faults.note(skippedPacket, extent.address,
                          "was skipped, as the names and defaults that it needs were lost");
            skip(packet, extent.address, writer);
            return;
        }

        try {
            read(packet, extent, writer);
        } catch (const Malformed& fault) {
            m_faults.noteMalformed(extent.address, fault);
            skip(packet, extent.address, writer);
        }
    }

    /// Nothing says whose packets those were that could not be read, so every writer may have lost some.
    void takeDamage(Address address)
    {
        m_lastLoss = address;
        if (!m_cpus.empty())
            ++m_lossesOfBundles;
        for (Writer* writer : std::exchange(m_writersWithEvents, {}))
            addLoss(*writer, address);
    }

    void finish()
    {
        m_recording.clocks.finish();
        m_recording.states = TaskStates(m_recording.release);
        for (const auto& [id, cpu] : m_cpus) {
            if (!isInGap(cpu))
                continue;
            m_recording.cpusInGap.insert(id);
            noteGap(id, m_lastLoss);
        }
        noteUnread();
    }

private:
    /// What matters of a sequence only while its packets go by.
    struct Writer {
        std::uint32_t id;
        Sequence& state;
        bool isStateValid = false;
        bool hasBundles = false;
        /// Whether it has lost packets since its last one with events.
        bool isInLoss = false;
    };

    struct Cpu {
        /// How many losses of bundles there had been at its last events.
        std::uint64_t lossesSeen = 0;
        bool hasLostEvents = false;
    };

    struct Unread {
        std::uint64_t count = 0;
        Address first = 0;
    };

    bool isInGap(const Cpu& cpu) const { return cpu.hasLostEvents || cpu.lossesSeen != m_lossesOfBundles; }

    Writer& writerOf(const Packet& packet, Address address)
    {
        auto found = m_writers.find(packet.sequence);
        const bool isFirst = found == m_writers.end();
        if (isFirst) {
            TraceBuilder::checkRowCount(m_writers.size());
            Sequence& state = m_recording.sequences.try_emplace(packet.sequence, m_recording.texts).first->second;
            found = m_writers.emplace(packet.sequence, Writer{packet.sequence, state}).first;
        }

        Writer& writer = found->second;
        if (packet.followsDrop && !isFirst) {
            m_faults.note(lostPackets, address, "follows some that its writer lost; record with a larger buffer");
            addLoss(writer, address);
        }
        if (packet.clearsState)
            writer.state.clear(address);
        writer.isStateValid = packet.clearsState || (writer.isStateValid && !packet.followsDrop);
        return writer;
    }

    void skip(const Packet& packet, Address address, Writer& writer)
    {
        // A packet that we would not have read is no loss.
        if (!packet.kind)
            return;

        if (packet.kind == Payload::FtraceBundle)
            writer.hasBundles = true;
        else if (packet.kind == Payload::TrackEvent)
            m_recording.sequencesWithSkippedEvents.insert(writer.id);
        addLoss(writer, address);
    }

    /// Nothing says which CPUs the lost bundles were of.
    void addLoss(Writer& writer, Address address)
    {
        m_lastLoss = address;
        if (writer.hasBundles)
            ++m_lossesOfBundles;
        if (!writer.isInLoss)
            m_recording.eventPackets.append({{address, 0}, writer.id});
        writer.isInLoss = true;
    }

    void read(const Packet& packet, Extent extent, Writer& writer)
    {
        const Address address = extent.address;
        if (packet.defaults)
            writer.state.setDefaults(address, *packet.defaults);
        if (!packet.interned.empty())
            writer.state.addInterned(address, packet.interned);
        if (packet.unread != 0)
            ++m_unread.try_emplace(packet.unread, Unread{0, address}).first->second.count;

        // Every stamp moves an incremental clock on, whether or not its packet has an event.
        const std::uint32_t clockId = packet.clock != 0 ? packet.clock : writer.state.defaults(address).clock;
        const Stamp stamp = m_recording.clocks.read(packet.stamp.value_or(0), clockId, writer.id);
        if (packet.kind)
            readPayload(*packet.kind, packet.payload, {extent, writer.id, stamp}, writer);
    }

    void readPayload(Payload kind, std::string_view bytes, const EventPacket& packet, Writer& writer)
    {
        Descriptors& descriptors = m_recording.descriptors;
        switch (kind) {
        case Payload::FtraceBundle:
            addBundle(BundleHeader(bytes, m_recording.types), packet.packet, writer);
            break;
        case Payload::ClockSnapshot:
            m_recording.clocks.addSnapshot(bytes, writer.id);
            break;
        case Payload::TrackDescriptor:
            if (const auto thread = descriptors.addTrack(bytes))
                writer.state.describeThread(packet.packet.address, *thread);
            break;
        case Payload::ThreadDescriptor:
            writer.state.describeThread(packet.packet.address, descriptors.addThread(bytes));
            break;
        case Payload::ProcessDescriptor:
            descriptors.addProcess(bytes);
            break;
        case Payload::ProcessTree:
            descriptors.addProcessTree(bytes);
            break;
        case Payload::SystemInfo:
            readSystemInfo(Message(bytes).message(Uname));
            break;
        default:
            if (kind == Payload::PowerRails)
                readRailNames(bytes, m_recording.railNames);
            m_recording.eventPackets.append(packet);
            writer.isInLoss = false;
            m_writersWithEvents.insert(&writer);
        }
    }

    void readSystemInfo(const Message& uname)
    {
        if (uname.text(Release).empty())
            return;
        m_recording.release = uname.text(Release);
        m_recording.architecture = uname.text(Machine);
    }

    void addBundle(const BundleHeader& header, Extent extent, Writer& writer)
    {
        if (!std::exchange(writer.hasBundles, true) && writer.isInLoss)
            ++m_lossesOfBundles;
        if (!m_recording.toBootTime)
            m_recording.toBootTime = header.toBootTime;

        // A ring buffer drops the oldest bundles, and the first that is left says that it was not the first.
        const auto [entry, isFirst] = m_cpus.try_emplace(header.cpu);
        Cpu& cpu = entry->second;
        if (header.followsOverrun || (isFirst && header.hasPredecessor)) {
            cpu.hasLostEvents = true;
            m_lastLoss = extent.address;
        }

        if (!header.firstStamp)
            return;

        const Bundle bundle{extent,     *header.firstStamp, writer.id,
                            header.cpu, isInGap(cpu),       header.toBootTime.has_value()};
        if (bundle.followsGap)
            noteGap(header.cpu, extent.address);
        m_recording.bundles.push_back(bundle);
        cpu = {.lossesSeen = m_lossesOfBundles};
    }

    void noteGap(kernel::CpuId cpu, Address packet)
    {
        m_faults.note(problem::lostEvents, packet, fmt::format("follows events that were lost on cpu{}", cpu));
    }

    /// Each kind of payload is a kind of problem, so that one does not hide another.
    void noteUnread()
    {
        constexpr std::size_t mostKinds = 64;
        static NameTable kinds;
        std::size_t namelessKinds = 0;
        for (const auto& [field, unread] : m_unread) {
            const std::string_view name = nameOfUnread(field);
            const std::string what =
                name.empty() ? fmt::format("field {}", field) : fmt::format("{} (field {})", name, field);
            if (name.empty())
                ++namelessKinds;
            const bool isOneTooMany = name.empty() && namelessKinds > mostKinds;
            const std::string kind = isOneTooMany ? "unread-other" : fmt::format("unread-{}", field);
            m_recording.unread.push_back(what);
            m_faults.log().add({.kind = ProblemKind(kinds[kinds.intern(kind)]),
                                .count = unread.count,
                                .message = m_faults.describe(
                                    unread.first, fmt::format("has {}, which Tickscope does not read", what))});
        }
    }

    Recording& m_recording;
    Faults m_faults;
    std::map<std::uint32_t, Writer> m_writers;
    /// Those that have had any other than bundles since the last damage.
    std::set<Writer*> m_writersWithEvents;
    std::map<kernel::CpuId, Cpu> m_cpus;
    Address m_lastLoss = 0;
    std::uint64_t m_lossesOfBundles = 0;
    std::map<std::uint32_t, Unread> m_unread;
};

} // namespace

std::unique_ptr<Recording> survey(std::shared_ptr<const File> file, ProblemLog& problems, Progress& progress)
{
    auto recording = std::make_unique<Recording>(std::move(file));
    Surveyor surveyor(*recording, problems);
    const PacketVisitor visitor{.take = [&](const Packet& packet, Extent extent) { surveyor.take(packet, extent); },
                                .takeDamage = [&](Address address) { surveyor.takeDamage(address); }};
    forEachPacket(recording->content, problems, progress, visitor);
    surveyor.finish();
    return recording;
}

} // namespace tickscope::perfetto
