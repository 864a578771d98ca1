#include "formats/systemview/recording.h"

#include "base/errors.h"
#include "base/limits.h"
#include "base/text.h"
#include "formats/format.h"
#include "io/lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace tickscope::systemview {

namespace {

void readHeaderLine(std::string_view line, Header& header)
{
    Scanner scanner(line.substr(1));
    scanner.skipBlanks();
    const std::string_view key = scanner.word();
    scanner.skipBlanks();
    const std::string_view first = scanner.word();
    scanner.skipBlanks();
    if (key == "Author" && first == "Espressif")
        header.isEspressifs = true;

    const auto core = Scanner(first).field<std::uint32_t>("Core");
    const auto offset = scanner.integer<std::uint64_t>();
    if (key == "Offset" && core && offset)
        header.coreOffsets[*core] = *offset;
}

/// Takes down what the packets that give names say.
class Survey {
public:
    Survey(Recording& recording, NameTable& names)
        : m_recording(recording)
        , m_names(names)
    {
    }

    void add(const Packet& packet, const Setup& setup)
    {
        PayloadReader reader(packet.payload);
        switch (packet.id) {
        case TaskInfo:
            describeTask(reader, setup);
            break;
        case SysDesc:
            describeSystem(reader.string());
            break;
        case NameResource: {
            const rtos::Address object = setup.addressOf(reader.number());
            m_recording.roster.objects[object] = intern(reader.string());
            break;
        }
        case EndCall:
            m_recording.endedCalls.insert(reader.number());
            break;
        case Extended:
            addExtended(reader);
            break;
        default:
            break;
        }
    }

private:
    /// Some ports send a name with the zeros that end or pad it.
    NameId intern(std::string_view name) { return m_names.intern(before(name, {"\0", 1})); }

    void describeTask(PayloadReader& reader, const Setup& setup)
    {
        rtos::Roster::Task& task = m_recording.roster.task(setup.addressOf(reader.number()));
        const std::int64_t priority = priorityOf(reader.number());
        if (!task.priority)
            task.priority = priority;
        if (const NameId name = intern(reader.string()); name != emptyName)
            task.name = name;
    }

    void describeSystem(std::string_view text)
    {
        for (const std::string_view item : split(before(text, {"\0", 1}), ',')) {
            const std::string_view key = trimmed(before(item, "="));
            const std::string_view value = trimmed(after(item, "=").value_or(""));
            if (const auto number = Scanner(key).field<std::uint64_t>("I#"))
                m_recording.interruptNames[*number] = value;
            else
                m_recording.description[std::string(key)] = value;
        }
    }

    void addExtended(PayloadReader& reader)
    {
        const std::uint64_t extension = reader.number();
        const std::uint64_t id = reader.number();
        const std::string_view name = reader.string();
        if (reader.hasFailed())
            return;

        if (extension == NameMarker) {
            m_recording.markerNames[id] = intern(name);
        } else if (extension == RegisterData) {
            const std::uint64_t type = reader.number();
            const bool isKnown = type <= std::uint64_t(Counter::Type::Float);
            m_recording.counters[id] = {intern(name), isKnown ? Counter::Type(type) : Counter::Type::Unsigned};
        }
    }

    Recording& m_recording;
    NameTable& m_names;
};

} // namespace

Header Header::of(std::string_view file)
{
    Header header;
    // A ring's dump can begin with a semicolon by chance, so a line must end before the first sync to count.
    std::string_view rest = file.substr(0, findSync(file, 0));
    while (rest.starts_with(';') && contains(rest, "\n")) {
        const std::string_view line = before(rest, "\n");
        readHeaderLine(trimmedEnd(line), header);
        rest.remove_prefix(line.size() + 1);
        header.size += line.size() + 1;
    }
    return header;
}

void Recording::addFile(Stream& file)
{
    const std::size_t start = bytes.size();
    std::string buffer(ChunkReader::defaultBytes, '\0');
    while (const std::size_t count = file.read(buffer.data(), buffer.size()))
        bytes.append(buffer, 0, count);

    const std::string_view content = std::string_view(bytes).substr(start);
    if (findSync(content, 0) == npos)
        throw FileError("is no SystemView recording, or lacks its start: it has no sync of ten zero bytes, 0A and 18");
    Header header = Header::of(content);
    isEspressifs = isEspressifs || header.isEspressifs;
    if (header.coreOffsets.empty())
        header.coreOffsets[std::uint32_t(cores.size())] = 0;

    // A core's packets end where the next in the file begin.
    std::vector<std::pair<std::uint64_t, std::uint32_t>> starts;
    for (const auto& [core, offset] : header.coreOffsets) {
        if (core >= limits::cpus)
            throw FileError(fmt::format("its header names core {}, past the limit of {} CPUs", core, limits::cpus));
        starts.emplace_back(header.size + std::min<std::uint64_t>(offset, content.size() - header.size), core);
    }
    std::ranges::sort(starts);
    for (std::size_t index = 0; index < starts.size(); ++index) {
        const auto [offset, core] = starts[index];
        const std::size_t end = index + 1 < starts.size() ? starts[index + 1].first : content.size();
        cores.push_back({kernel::CpuId(core), start + offset, end - offset, offset});
    }
}

void Recording::survey(NameTable& names, Progress& progress)
{
    Survey survey(*this, names);
    std::uint64_t packets = 0;
    for (const Core& core : cores) {
        CoreStream stream = streamOf(core);
        if (!stream.hasEvent())
            continue;
        Setup setup = setups[core.offset] = stream.setup();
        for (; stream.hasEvent(); stream.skip()) {
            checkEventCount(++packets);
            progress.throwIfCancelled();
            if (stream.packet().id == Init && stream.setup() != setup)
                setup = setups[core.offset + stream.offset()] = stream.setup();
            survey.add(stream.packet(), setup);
        }
    }
    if (const auto system = description.find("O"); system != description.end())
        roster.profile = &kernel::profile::ofRtos(system->second);
}

std::string Recording::nameOfInterrupt(std::uint64_t number) const
{
    const auto found = interruptNames.find(number);
    if (found == interruptNames.end() || found->second.empty())
        return fmt::format("irq{}", number);
    return fmt::format("irq{}:{}", number, found->second);
}

std::string Recording::nameOfMarker(std::uint64_t marker, const NameTable& names) const
{
    const auto found = markerNames.find(marker);
    const bool isNamed = found != markerNames.end() && found->second != emptyName;
    return isNamed ? std::string(names[found->second]) : fmt::format("marker {}", marker);
}

std::string Recording::nameOfCounter(std::uint64_t counter, const NameTable& names) const
{
    const auto found = counters.find(counter);
    const bool isNamed = found != counters.end() && found->second.name != emptyName;
    return isNamed ? std::string(names[found->second.name]) : fmt::format("data {}", counter);
}

std::string Recording::nameOfType(std::uint64_t id) const
{
    constexpr std::array<std::string_view, firstCall> own{"nop",
                                                          "overflow",
                                                          "isr_enter",
                                                          "isr_exit",
                                                          "task_start_exec",
                                                          "task_stop_exec",
                                                          "task_start_ready",
                                                          "task_stop_ready",
                                                          "task_create",
                                                          "task_info",
                                                          "trace_start",
                                                          "trace_stop",
                                                          "systime_cycles",
                                                          "systime_us",
                                                          "sysdesc",
                                                          "mark_start",
                                                          "mark_stop",
                                                          "idle",
                                                          "isr_to_scheduler",
                                                          "timer_enter",
                                                          "timer_exit",
                                                          "stack_info",
                                                          "moduledesc",
                                                          "data_sample",
                                                          "init",
                                                          "name_resource",
                                                          "print_formatted",
                                                          "nummodules",
                                                          "end_call",
                                                          "task_terminate",
                                                          "packet 30",
                                                          "extended"};
    if (id < firstCall)
        return std::string(own[id]);
    const auto found = api.find(id);
    return found != api.end() ? found->second.name : fmt::format("api {}", id);
}

double Recording::valueOfSample(std::uint64_t counter, std::uint64_t raw) const
{
    const auto found = counters.find(counter);
    switch (found != counters.end() ? found->second.type : Counter::Type::Unsigned) {
    case Counter::Type::Signed:
        return std::int32_t(raw);
    case Counter::Type::Float:
        return std::bit_cast<float>(std::uint32_t(raw));
    default:
        return double(raw);
    }
}

} // namespace tickscope::systemview
