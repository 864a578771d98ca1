#include "formats/tracedat/source.h"

#include "formats/tracedat/recordfields.h"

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
class Reader {
public:
    explicit Reader(const Recording& recording)
        : m_recording(recording)
    {
    }

    EventText read(Place place)
    {
        const Position& position = seek(place);
        const Record record = position.cursor.record();
        const Printer& printer = m_recording.printer;
        const EventFormat* format = printer.formatOf(record);
        if (!format)
            return {};

        const CpuData& cpu = m_recording.dat.cpus[position.page.address.stream];
        const auto pid = std::int32_t(record.number(format->pid));
        std::string_view task = pid == 0 ? "<idle>" : printer.taskName(pid);
        EventText event{.cpu = cpu.cpu, .name = format->name, .text = printer.fields(*format, record)};
        if (task.empty()) {
            task = "<...>";
            event.unnamedPid = pid;
        }

        const std::string instance = cpu.instance.empty() ? "" : cpu.instance + ": ";
        event.task = fmt::format("{}:{}", task, pid);
        event.source = fmt::format("{}{}-{} [{:03}] {}: {}: {}", instance, task, pid, cpu.cpu,
                                   stampText(position.cursor.stamp()), event.name, event.text);
        return event;
    }

    EventFields readFields(Place place)
    {
        const Record record = seek(place).cursor.record();
        const Printer& printer = m_recording.printer;
        const EventFormat* format = printer.formatOf(record);
        if (!format)
            return {};

        RecordFields fields(printer, *format);
        fields.setRecord(record);
        EventFields event{format->name, flagLetters(*format, record), FieldList::copyOf(fields)};
        const auto stack = std::ranges::find(format->fields, Field::Type::Stack, &Field::type);
        if (stack != format->fields.end())
            event.stack = printer.stack(*stack, record);
        return event;
    }

private:
    struct Position {
        Page page;
        std::size_t number = 0;
        RecordCursor cursor;
        Place place = 0;
    };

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
            throw FileError("The file has changed since it was loaded. Reload it to see its text.");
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
};

class Source : public EventSource {
public:
    explicit Source(std::shared_ptr<const Recording> recording)
        : m_recording(std::move(recording))
    {
    }

    EventText read(Place place) const override { return Reader(*m_recording).read(place); }
    EventFields readFields(Place place) const override { return Reader(*m_recording).readFields(place); }

    Cursor cursor() const override
    {
        return [reader = Reader(*m_recording), text = std::string()](Place place) mutable -> std::string_view {
            return text = reader.read(place).source;
        };
    }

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
