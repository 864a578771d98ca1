#include "formats/ctf/source.h"

#include "base/errors.h"
#include "formats/ctf/fieldlister.h"
#include "formats/ctf/loggers.h"
#include "formats/ctf/packetreader.h"
#include "formats/ctf/zephyr.h"
#include "formats/fieldcursor.h"
#include "formats/ftrace/flags.h"

#include <algorithm>
#include <unordered_map>

namespace tickscope::ctf {

namespace {

class Cursor : public FieldCursor {
public:
    explicit Cursor(const Recording& recording)
        : m_recording(recording)
    {
    }

    const EventFields& fields(Place place) override
    {
        const Packet& packet = **std::prev(std::ranges::upper_bound(m_recording.packets, place, {}, &Packet::place));
        OpenFile& file = m_files[packet.file];
        if (file.packet != &packet)
            file.reader.open(packet);
        file.packet = &packet;
        if (file.reader.readEvent(place - packet.place, &m_lister) != PacketReader::Fault::None)
            throw FileError(fileHasChanged);

        const Known& known = knownOf(file.reader.event(), packet);
        m_typeName = known.typeName;
        m_fields = {.cpu = packet.cpu.value_or(0), .own = &m_lister.fields()};
        fillInLogger(known, file.reader.decoder());
        return m_fields;
    }

private:
    struct OpenFile {
        PacketReader reader;
        const Packet* packet = nullptr;
    };

    struct Known {
        std::string_view typeName;
        LoggerFields logger;
    };

    std::string_view typeName() const override { return m_typeName; }

    const Known& knownOf(const EventLayout& event, const Packet& packet)
    {
        const auto [entry, isNew] = m_known.try_emplace(&event);
        if (!isNew)
            return entry->second;

        const Tracer tracer = packet.file->domain->tracer;
        entry->second = {typeNameOf(event, tracer), LoggerFields::of(event, *packet.layout, tracer)};
        // Zephyr's other events name the thread that they are about, which may not be the one that logs them.
        const Meaning meaning = tracer == Tracer::Firmware ? Meaning::of(event) : Meaning();
        if (meaning.kind == Meaning::Kind::FunctionEntry || meaning.kind == Meaning::Kind::FunctionExit)
            entry->second.logger = {.pid = meaning.task, .name = meaning.taskName};
        return entry->second;
    }

    void fillInLogger(const Known& known, const Decoder& values)
    {
        const LoggerFields& logger = known.logger;
        if (logger.pid)
            m_fields.pid = std::int64_t(values[*logger.pid].bits);
        else
            m_fields.isOfRunningThread = true;
        if (logger.name)
            m_fields.task = values[*logger.name].text();
        if (logger.flags && logger.preemptCount) {
            m_flags = ftrace::flagLetters(values[*logger.flags].bits, values[*logger.preemptCount].bits);
            m_fields.flags = m_flags;
        }
    }

    const Recording& m_recording;
    std::unordered_map<const StreamFile*, OpenFile> m_files;
    std::unordered_map<const EventLayout*, Known> m_known;

    /// These are of the event that was read last.
    FieldLister m_lister;
    std::string_view m_typeName;
    std::string m_flags;
    EventFields m_fields;
};

class Source : public EventSource {
public:
    explicit Source(std::shared_ptr<const Recording> recording)
        : m_recording(std::move(recording))
    {
    }

    std::unique_ptr<EventCursor> cursor() const override { return std::make_unique<Cursor>(*m_recording); }

private:
    std::shared_ptr<const Recording> m_recording;
};

} // namespace

std::unique_ptr<EventSource> makeSource(std::shared_ptr<const Recording> recording)
{
    return std::make_unique<Source>(std::move(recording));
}

} // namespace tickscope::ctf
