#include "formats/tracedat/source.h"

#include "base/text.h"
#include "formats/messagefields.h"
#include "formats/tracedat/printedfields.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>

namespace tickscope::tracedat {

namespace {

/// Keeps its place in each CPU's current page, so that going through the events in order reads each page once.
class Reader : public EventCursor {
public:
    explicit Reader(const Recording& recording)
        : m_recording(recording)
    {
    }

    EventText text(Place place) override
    {
        const Record record = seek(place).cursor.record();
        const EventFormat& format = formatOf(record);
        EventText event{.text = m_recording.printer.text(format, record),
                        .kernelText = m_recording.printer.kernelText(format, record)};
        event.source = lineOf(seek(place), event.text);
        return event;
    }

    std::string_view searchedText(Place place) override
    {
        const Position& position = seek(place);
        const Record record = position.cursor.record();
        m_line = lineOf(position, m_recording.printer.text(formatOf(record), record));
        return m_line;
    }

    const EventFields& fields(Place place) override
    {
        const Position& position = seek(place);
        const Record record = position.cursor.record();
        const Printer& printer = m_recording.printer;
        const EventFormat& format = formatOf(record);
        PrintedFields& own = m_printed.try_emplace(format.id, printer, format).first->second;
        own.setRecord(record);

        const auto pid = std::int32_t(record.number(format.pid));
        m_flags = flagLetters(format, record);
        m_fields = {.cpu = m_recording.dat.cpus[position.page.address.stream].cpu,
                    .pid = pid,
                    .task = printer.taskName(pid),
                    .flags = m_flags,
                    .own = &own};
        if (format.printk || format.name == "print")
            m_fields.own = &withFieldsOfMessage(own, m_message);
        return m_fields;
    }

private:
    struct Position {
        Page page;
        std::size_t number = 0;
        RecordCursor cursor;
        Place place = 0;
    };

    /// Only a record of a known type became an event, so any other was not there when the file was loaded.
    const EventFormat& formatOf(const Record& record) const
    {
        const EventFormat* format = m_recording.printer.formatOf(record);
        if (!format)
            throw FileError(fileHasChanged);
        return *format;
    }

    /// As `trace-cmd report` has it.
    std::string lineOf(const Position& position, std::string_view text) const
    {
        const Record record = position.cursor.record();
        const EventFormat& format = formatOf(record);
        const CpuData& cpu = m_recording.dat.cpus[position.page.address.stream];
        const auto pid = std::int32_t(record.number(format.pid));
        const std::string_view task = pid == 0 ? "<idle>" : m_recording.printer.taskName(pid);
        const std::string instance = cpu.instance.empty() ? "" : cpu.instance + ": ";
        return fmt::format("{}{}-{} [{:03}] {}: {}: {}", instance, task.empty() ? "<...>" : task, pid, cpu.cpu,
                           stampText(position.cursor.stamp()), format.name, text);
    }

    const Position& seek(Place place)
    {
        const std::size_t number = place >> m_recording.offsetBits;
        Position& position = m_positions[m_recording.pages[number].stream];
        if (!position.page.block || position.number != number || position.place > place)
            open(position, number);
        while (position.place != place && position.cursor.advance())
            position.place = m_recording.placeOf(number, position.cursor.offset());
        return position;
    }

    std::string stampText(std::uint64_t stamp) const
    {
        const Clock& clock = m_recording.clock;
        return clock.countsTicks() ? std::to_string(stamp) : formatScaled(clock.timeOf(stamp), 9);
    }

    void open(Position& position, std::size_t number) const
    {
        const DatFile& dat = m_recording.dat;
        const PageAddress address = m_recording.pages[number];
        if (dat.file->wasModified())
            throw FileError(fileHasChanged);
        Page& page = position.page;
        if (page.block && page.address.offset == address.offset)
            page.bytes = std::string_view(*page.block).substr(address.withinBlock, dat.cpus[address.stream].pageSize);
        else
            page = readPage(dat, address);
        position.number = number;
        position.cursor = RecordCursor(dat, page);
        position.place = m_recording.placeOf(number, 0);
    }

    const Recording& m_recording;
    std::unordered_map<std::uint32_t, Position> m_positions;
    std::unordered_map<std::uint32_t, PrintedFields> m_printed;
    FieldList m_message;
    std::string m_flags;
    std::string m_line;
    EventFields m_fields;
};

class Source : public EventSource {
public:
    explicit Source(std::shared_ptr<const Recording> recording)
        : m_recording(std::move(recording))
    {
    }

    std::unique_ptr<EventCursor> cursor() const override { return std::make_unique<Reader>(*m_recording); }

private:
    std::shared_ptr<const Recording> m_recording;
};

} // namespace

Recording::Recording(DatFile file)
    : dat(std::move(file))
{
    for (const CpuData& cpu : dat.cpus)
        offsetBits = std::max(offsetBits, unsigned(std::bit_width((cpu.pageSize - 1) >> 2)));
}

std::unique_ptr<EventSource> makeSource(std::shared_ptr<const Recording> recording)
{
    return std::make_unique<Source>(std::move(recording));
}

} // namespace tickscope::tracedat
