#include "support/datwriter.h"

#include "base/text.h"
#include "base/time.h"

#include <fmt/format.h>
#include <zlib.h>

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace tickscope {

namespace {

const std::vector<DatEventType>& eventTypes()
{
    static const std::vector<DatEventType> types{
        {"sched_switch",
         {{"char prev_comm[16]", 16},
          {"pid_t prev_pid", 4},
          {"int prev_prio", 4},
          {"long prev_state", 1},
          {"char next_comm[16]", 16},
          {"pid_t next_pid", 4},
          {"int next_prio", 4}}},
        {"sched_waking", {{"char comm[16]", 16}, {"pid_t pid", 4}, {"int prio", 4}, {"int target_cpu", 4}}},
        {"irq_handler_entry", {{"int irq", 4}, {"__data_loc char[] name", 4}}},
        {"irq_handler_exit", {{"int irq", 4}, {"int ret", 4}}},
        {"cpu_idle", {{"u32 state", 4}, {"u32 cpu_id", 4}}},
        {"print", {{"unsigned long ip", 1}, {"char buf[]", 0}}},
        {"bprint", {{"unsigned long ip", 1}, {"const char * fmt", 1}, {"u32 buf", 4}}},
        {"funcgraph_entry", {{"unsigned long func", 1}, {"int depth", 4}}},
        {"funcgraph_exit", {{"unsigned long func", 1}, {"int depth", 4}, {"u64 calltime", 8}, {"u64 rettime", 8}}},
        {"hrtimer_start", {{"void * hrtimer", 1}, {"void * function", 1}, {"s64 expires", 8}}},
        {"hrtimer_expire_entry", {{"void * hrtimer", 1}, {"s64 now", 8}, {"void * function", 1}}},
        {"hrtimer_expire_exit", {{"void * hrtimer", 1}}},
        {"timerlat", {{"int context", 4}, {"u64 timer_latency", 8}}},
        {"hwlat", {{"u64 duration", 8}, {"u64 outer_duration", 8}}},
        {"osnoise", {{"u64 noise", 8}}},
        {"bputs", {{"unsigned long ip", 1}, {"const char * str", 1}}},
        // A second bprint, whose arguments are laid out as the kernel packs them.
        {"bprint",
         {{"unsigned long ip", 1},
          {"const char * fmt", 1},
          {"u32 buf", 4},
          {"char s[4]", 4},
          {"u64 x", 8},
          {"void * p", 1}}}};
    return types;
}

std::vector<DatEvent> sampleEvents()
{
    std::vector<DatEvent> events;
    Nanos time = 1'000'000'000;
    for (std::uint64_t round = 0; round < 24; ++round) {
        const std::uint64_t cpu = round % 2;
        const std::uint64_t pid = 100 + round % 3;
        const std::string name = fmt::format("task {}", pid);
        const std::string idle = fmt::format("swapper/{}", cpu);
        const std::string marker = fmt::format("B|{}|{}", pid, std::string(round % 5 == 0 ? 130 : 4, 'x'));
        const auto add = [&](Nanos delay, std::uint64_t by, std::size_t type, std::vector<DatValue> values,
                             std::string text) {
            events.push_back({cpu, time += delay, int(by), type, std::move(values), std::move(text)});
        };
        add(round % 4 == 0 ? 300'000'001 : 7001, 0, 4, {0xffffffffU, cpu},
            fmt::format("cpu_idle: state=4294967295 cpu_id={}", cpu));
        events.back().followsLoss = round == 13;
        add(1002, 0, 2, {9U, "acpi"}, "irq_handler_entry: irq=9 name=acpi");
        add(503, 0, 1, {name, pid, 120U, cpu},
            fmt::format("sched_waking: comm={} pid={} prio=120 target_cpu=00{}", name, pid, cpu));
        add(round == 6 ? 2'000'000 : 4004, 0, 3, {9U, 1U}, "irq_handler_exit: irq=9 ret=handled");
        add(905, 0, 0, {idle, 0U, 120U, 0U, name, pid, 120U},
            fmt::format("sched_switch: prev_comm={} prev_pid=0 prev_prio=120 prev_state=R ==> next_comm={} next_pid={} "
                        "next_prio=120",
                        idle, name, pid));
        add(2006, pid, 5, {0xc0001010, marker + '\n'}, "tracing_mark_write: " + marker);
        add(107, pid, 6, {0xc0002020, 0xc0009000, round}, fmt::format("probe_device: round {}", round));
        add(Nanos(round) * 1000 + 8, pid, 5, {0xc0001010, "E\n"}, "tracing_mark_write: E");
        add(3009, pid, 0, {name, pid, 120U, 2U, idle, 0U, 120U},
            fmt::format("sched_switch: prev_comm={} prev_pid={} prev_prio=120 prev_state=D ==> next_comm={} next_pid=0 "
                        "next_prio=120",
                        name, pid, idle));
        add(610, 0, 4, {round % 3, cpu}, fmt::format("cpu_idle: state={} cpu_id={}", round % 3, cpu));
    }

    return events;
}

std::vector<DatEvent> tracerEvents()
{
    constexpr std::uint64_t probe = 0xc0002000;
    constexpr std::uint64_t wakeup = 0xc0003000;
    constexpr std::uint64_t timer = 0xd000;
    std::vector<DatEvent> events;
    const auto add = [&](Nanos micros, int pid, std::string_view name, std::vector<DatValue> values) {
        std::size_t type = eventTypes().size() - 1;
        while (eventTypes()[type].name != name)
            --type;
        events.push_back({0, 1'000'000'000 + 1000 * micros, pid, type, std::move(values)});
    };
    add(0, 100, "bprint", {probe, 0xc0009100, std::uint64_t(-5), "abc", 0x1234567890U, wakeup});
    add(1, 100, "bputs", {probe, 0xc0009200});
    add(10, 100, "funcgraph_entry", {probe, 0U});
    add(18, 100, "funcgraph_exit", {probe, 0U, 10'000U, 17'500U});
    add(20, 100, "hrtimer_start", {timer, wakeup, 70'000U});
    add(30, 100, "sched_switch", {"task 100", 100U, 120U, 1U, "swapper/0", 0U, 120U});
    add(100, 0, "hrtimer_expire_entry", {timer, 100'000U, wakeup});
    add(101, 0, "sched_waking", {"task 100", 100U, 120U, 0U});
    add(102, 0, "hrtimer_expire_exit", {timer});
    add(105, 0, "sched_switch", {"swapper/0", 0U, 120U, 0U, "task 100", 100U, 120U});
    add(110, 100, "timerlat", {1U, 1500U});
    add(120, 100, "hwlat", {3U, 8U});
    add(130, 100, "osnoise", {4U});
    return events;
}

class DatWriter {
public:
    DatWriter(const DatLayout& layout, std::vector<DatEventType> types, std::vector<DatEvent> events)
        : m_layout(layout)
        , m_types(std::move(types))
        , m_events(std::move(events))
    {
    }

    std::string write() const
    {
        const std::string start = "\x17\x08\x44tracing" + word(std::to_string(m_layout.version))
                                + number(m_layout.isBigEndian, 1) + number(m_layout.longSize, 1)
                                + number(m_layout.pageSize, 4);
        return m_layout.version == 6 ? version6(start) : version7(start);
    }

private:
    std::string number(std::uint64_t value, std::size_t size) const
    {
        std::string bytes;
        for (std::size_t index = 0; index < size; ++index)
            bytes += char(value >> 8 * (m_layout.isBigEndian ? size - 1 - index : index));
        return bytes;
    }

    static std::string word(const std::string& text) { return text + '\0'; }
    std::string sized(const std::string& bytes, std::size_t size) const { return number(bytes.size(), size) + bytes; }
    std::string option(std::uint64_t id, const std::string& data) const { return number(id, 2) + sized(data, 4); }
    std::string commonOptions() const
    {
        return option(7, word(std::to_string(datTimeOffset))) + option(900, "who knows") + timeShiftOption();
    }

    /// The host's id and the flags; then for each CPU one correction, of a time, an offset and a scaling.
    std::string timeShiftOption() const
    {
        const std::string cpu = number(1, 4) + number(0, 8) + number(m_layout.guestShift, 8) + number(1, 8);
        return m_layout.guestShift == 0 ? "" : option(12, number(77, 8) + number(0, 4) + number(2, 4) + cpu + cpu);
    }
    std::size_t sizeOf(const DatField& field) const { return field.size == 1 ? m_layout.longSize : field.size; }
    void alignToPage(std::string& file) const
    {
        file.resize((file.size() / m_layout.pageSize + 1) * m_layout.pageSize);
    }

    std::string formatOf(std::size_t type) const
    {
        std::string text = fmt::format("name: {}\nID: {}\nformat:\n\tfield:unsigned short "
                                       "common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
                                       "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
                                       "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n",
                                       m_types[type].name, type + 10);
        std::size_t offset = 8;
        for (const DatField& field : m_types[type].fields) {
            const bool isUnsigned = field.declaration.starts_with('u') || contains(field.declaration, "*");
            text += fmt::format("\tfield:{};\toffset:{};\tsize:{};\tsigned:{};\n", field.declaration, offset,
                                sizeOf(field), isUnsigned ? 0 : 1);
            offset += sizeOf(field);
        }
        return fmt::format("{}\nprint fmt: \"\"{}\n", text, m_types[type].printFormat);
    }

    /// In the order of version 6, and of version 7's ids from 16 on.
    std::array<std::string, 6> sections() const
    {
        const std::string page = fmt::format(
            "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n\tfield: local_t "
            "commit;\toffset:8;\tsize:{0};\tsigned:1;\n\tfield: char data;\toffset:{1};\tsize:{2};\tsigned:1;\n",
            m_layout.longSize, 8 + m_layout.longSize, m_layout.pageSize - 8 - m_layout.longSize);
        std::string formats = number(1, 4) + word("all") + number(m_types.size(), 4);
        for (std::size_t type = 0; type < m_types.size(); ++type)
            formats += sized(formatOf(type), 8);
        return {word("header_page") + sized(page, 8) + word("header_event") + sized("", 8),
                number(0, 4),
                formats,
                sized("c0001000 t tracing_mark_write\nc0002000 t probe_device\nc0003000 t hrtimer_wakeup\n"
                      "c0004000 t takedown_cpu\n",
                      4),
                sized("0xc0009000 : \"round %d\\n\"\n0xc0009100 : \"%d%% %s %llx %pS\"\n0xc0009200 : \"ready\\n\"\n"
                      "0xc0009300 : \"Rescheduling interrupts\"\n0xc0009400 : \"dpm_suspend\"\n",
                      4),
                sized("100 task 100\n", 8)};
    }

    std::string recordOf(const DatEvent& event) const
    {
        std::string bytes =
            number(event.type + 10, 2) + number(event.flags, 1) + number(0, 1) + number(std::uint64_t(event.pid), 4);
        for (std::size_t index = 0; index < event.values.size(); ++index) {
            const DatField& field = m_types[event.type].fields[index];
            const auto* text = std::get_if<std::string>(&event.values[index]);
            if (!text)
                bytes += number(std::get<std::uint64_t>(event.values[index]), sizeOf(field));
            else if (field.declaration.starts_with("__data_loc"))
                bytes += number((text->size() + 1) << 16 | (bytes.size() + 4), 4) + word(*text);
            else if (field.size == 0)
                bytes += word(*text);
            else
                bytes += *text + std::string(field.size - text->size(), '\0');
        }

        bytes.resize((bytes.size() + 3) / 4 * 4);
        return bytes;
    }

    std::string header(std::uint64_t type, std::uint64_t delta) const
    {
        return number(m_layout.isBigEndian ? type << 27 | (delta & 0x7ffffff) : delta << 5 | type, 4);
    }

    /// Events of the types 3 and 1 get an absolute stamp and padding before them, so that a file has every kind of
    /// entry.
    std::string entryOf(const DatEvent& event, Nanos previous) const
    {
        constexpr std::uint64_t padding = 29;
        constexpr std::uint64_t timeExtend = 30;
        constexpr std::uint64_t absoluteStamp = 31;
        constexpr std::size_t longestShortRecord = 112;

        auto delta = std::uint64_t(event.time - previous);
        std::string bytes;
        if (event.type == 3)
            bytes = header(absoluteStamp, std::uint64_t(event.time)) + number(std::uint64_t(event.time) >> 27, 4);
        else if (delta >> 27 != 0)
            bytes = header(timeExtend, delta) + number(delta >> 27, 4);
        else if (event.type == 1 && delta > 0)
            bytes = header(padding, delta) + number(8, 4) + "junk";

        // Such an entry has taken the time, which leaves none for the record.
        if (!bytes.empty())
            delta = 0;

        const std::string record = recordOf(event);
        if (record.size() > longestShortRecord)
            return bytes + header(0, delta) + number(record.size() + 4, 4) + record;
        return bytes + header(record.size() / 4, delta) + record;
    }

    std::string pagesOf(std::size_t cpu) const
    {
        std::string pages;
        std::string page;
        Nanos stamp = 0;
        Nanos previous = 0;
        bool followsLoss = false;
        const auto endPage = [&] {
            pages += number(std::uint64_t(stamp), 8)
                   + number(page.size() | (followsLoss ? 1U << 31 : 0), m_layout.longSize) + page;
            page.clear();
            alignToPage(pages);
        };

        for (const DatEvent& event : m_events) {
            if (event.cpu != cpu)
                continue;
            if (event.followsLoss || page.size() + entryOf(event, previous).size() + 16 >= m_layout.pageSize)
                endPage();
            if (page.empty()) {
                stamp = previous = event.time;
                followsLoss = event.followsLoss;
            }

            page += entryOf(event, std::exchange(previous, event.time));
        }

        endPage();
        return pages;
    }

    std::string version6(std::string file) const
    {
        for (const std::string& section : sections())
            file += section;
        file += number(2, 4) + word("options  ") + commonOptions() + number(0, 2) + word("flyrecord");
        const std::size_t first = ((file.size() + 32) / m_layout.pageSize + 1) * m_layout.pageSize;
        file += number(first, 8) + number(pagesOf(0).size(), 8) + number(first + pagesOf(0).size(), 8)
              + number(pagesOf(1).size(), 8);
        alignToPage(file);
        return file + pagesOf(0) + pagesOf(1);
    }

    std::string block(const std::string& bytes) const
    {
        std::string packed(compressBound(bytes.size()), '\0');
        uLongf size = packed.size();
        compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(bytes.data()),
                 bytes.size());
        return number(size, 4) + number(bytes.size(), 4) + packed.substr(0, size);
    }

    std::string section(std::uint64_t id, bool isCompressed, const std::string& bytes) const
    {
        return number(id, 2) + number(isCompressed, 2) + number(0, 4) + sized(bytes, 8);
    }

    std::string version7(std::string file) const
    {
        const bool zlib = m_layout.usesZlib;
        file += word(zlib ? "zlib" : "none") + word("");
        const std::size_t link = file.size();
        file += number(0, 8);
        std::string options = commonOptions();
        std::uint64_t id = 16;
        for (const std::string& bytes : sections()) {
            options += option(id, number(file.size(), 8));
            file += section(id++, zlib, zlib ? block(bytes) : bytes);
        }

        std::string buffer =
            number(file.size(), 8) + word("") + word("local") + number(m_layout.pageSize, 4) + number(2, 4);
        file += section(3, zlib, "");
        for (std::size_t cpu = 0; cpu < 2; ++cpu) {
            alignToPage(file);
            const std::string pages = pagesOf(cpu);
            const std::string data =
                zlib ? number(2, 4) + block(pages.substr(0, m_layout.pageSize))
                           + block(pages.substr(m_layout.pageSize) + std::string(m_layout.pageSize, '\0'))
                     : pages;
            buffer += number(cpu, 4) + number(file.size(), 8) + number(data.size(), 8);
            file += data;
        }

        file.replace(link, 8, number(file.size(), 8));
        return file + section(0, false, options + option(3, buffer) + option(0, number(0, 8)));
    }

    DatLayout m_layout;
    std::vector<DatEventType> m_types;
    std::vector<DatEvent> m_events;
};

} // namespace

std::string writeDat(const DatLayout& layout, std::vector<DatEventType> types, std::vector<DatEvent> events)
{
    return DatWriter(layout, std::move(types), std::move(events)).write();
}

std::string sampleDat(const DatLayout& layout)
{
    return writeDat(layout, eventTypes(), sampleEvents());
}

std::string tracersDat(const DatLayout& layout)
{
    return writeDat(layout, eventTypes(), tracerEvents());
}

std::string sampleDatAsText()
{
    std::string text;
    for (const DatEvent& event : sampleEvents())
        text += fmt::format("{}           <...>-{} [00{}] {}: {}\n",
                            event.followsLoss ? fmt::format("CPU:{} [LOST EVENTS]\n", event.cpu) : "", event.pid,
                            event.cpu, formatScaled(event.time + datTimeOffset, 9), event.text);
    return text;
}

} // namespace tickscope
