#include "formats/tracedat/datfile.h"

#include "base/limits.h"
#include "base/text.h"
#include "formats/tracedat/datcursor.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>
#include <string_view>
#include <utility>

namespace tickscope::tracedat {

// The layout is in trace-cmd.dat.v6(5) and trace-cmd.dat.v7(5). Beyond what version 7's page says, a section's
// size takes 8 bytes, and a buffer's option has its page size before its count of CPUs.

namespace {

enum Option : std::uint8_t {
    Done = 0,
    Date = 1,
    CpuStatistics = 2,
    Buffer = 3,
    TraceClock = 4,
    Uname = 5,
    Offset = 7,
    GuestTimeShift = 12,
    TscToNanos = 14,
    HeaderInfo = 16,
    FtraceEvents = 17,
    EventFormats = 18,
    Symbols = 19,
    Printk = 20,
    TaskNames = 21,
    BufferText = 22,
    LastBoot = 24
};

constexpr ProblemKind unknownSymbols{"unknown-symbols"};

/// In version 6, a tag such as "flyrecord" says what comes next.
constexpr std::size_t tagBytes = 10;
/// In version 7, the sections that hold options have this id.
constexpr std::uint64_t optionsSection = 0;

constexpr std::size_t smallestPage = 64;
constexpr std::size_t largestPage = 1 << 20;
constexpr std::size_t largestEventId = 0xffff;
constexpr std::size_t mostStreams = 65'536;

[[noreturn]] void refuseLatencyText(const std::string& path)
{
    throw FileError(fmt::format(
        "holds a latency tracer's text, not events. Convert it: trace-cmd report -i {} > trace.txt", shellWord(path)));
}

/// Reads a decimal or hexadecimal number that trace-cmd wrote, as strtoll with base 0 would.
Wide parseOffset(std::string_view text)
{
    Scanner scanner(trimmed(untilNul(text)));
    const bool isNegative = scanner.skip('-');
    const int base = scanner.skip("0x") ? 16 : 10;
    const auto value = std::int64_t(scanner.integer<std::uint64_t>(base).value_or(0));
    return isNegative ? -Wide(value) : Wide(value);
}

/// The hexadecimal number at the start of the line that has the position `at`.
std::optional<std::uint64_t> addressOnLine(std::string_view text, std::size_t at)
{
    const std::size_t lineStart = text.rfind('\n', at) + 1;
    return Scanner(text.substr(lineStart)).integer<std::uint64_t>(16);
}

class HeaderReader {
public:
    HeaderReader(DatFile& dat, std::string path, ProblemLog& problems)
        : m_dat(dat)
        , m_path(std::move(path))
        , m_problems(problems)
    {
    }

    void read()
    {
        DatCursor cursor(m_dat, 0);
        if (cursor.take(magic.size()) != magic)
            throw FileError("does not begin as a trace.dat file does");

        const std::string version = cursor.word();
        m_dat.version = parseInteger<int>(version).value_or(0);
        if (m_dat.version != 6 && m_dat.version != 7)
            throw FileError(fmt::format("is a trace.dat of version {}, and Tickscope reads 6 and 7. Convert it: "
                                        "trace-cmd convert -i {} -o converted.dat --file-version 7",
                                        excerpt(version), shellWord(m_path)));

        m_dat.isBigEndian = cursor.number(1) != 0;
        m_dat.longSize = cursor.number(1) == 4 ? 4 : 8;
        m_dat.pageSize = checkedPageSize(cursor);
        if (m_dat.version == 6)
            readVersion6(cursor);
        else
            readVersion7(cursor);

        for (const std::string& info : m_lastBoots)
            relocate(info);
    }

private:
    static std::size_t checkedPageSize(DatCursor& cursor)
    {
        const std::uint64_t size = cursor.number(4);
        if (size < smallestPage || size > largestPage)
            refuse(cursor.offset(), fmt::format("a page cannot have {} bytes; the limit is 1 MiB", size));
        return size;
    }

    void readHeaderInfo(DatCursor& cursor)
    {
        if (cursor.word() != "header_page")
            refuse(cursor.offset(), "header_page should be here");
        const EventFormat page = parseEventFormat(cursor.sized(8));
        if (const Field* commit = page.find("commit"))
            m_dat.longSize = commit->size == 4 ? 4 : 8;

        // "header_event" describes the first word of a record, which is the same in every kernel.
        cursor.word();
        cursor.sized(8);
    }

    void readFormats(DatCursor& cursor)
    {
        for (std::uint64_t count = cursor.number(4); count > 0; --count) {
            if (m_dat.formats.size() > largestEventId)
                refuse(cursor.offset(), "there are more event formats than ids");
            m_dat.formats.push_back(parseEventFormat(cursor.sized(8)));
        }
    }

    void readSystems(DatCursor& cursor)
    {
        for (std::uint64_t count = cursor.number(4); count > 0; --count) {
            cursor.word(); // the system's name
            readFormats(cursor);
        }
    }

    void addCpu(CpuData data, std::uint64_t offset)
    {
        if (data.cpu >= limits::cpus || m_dat.cpus.size() >= mostStreams)
            refuse(offset, fmt::format("there are more CPUs than the limit of {}", limits::cpus));
        if (data.size > 0)
            m_dat.cpus.push_back(std::move(data));
    }

    /// The chosen clock is the one in brackets: "local [global] counter".
    void takeClock(std::string_view list)
    {
        if (const auto chosen = after(untilNul(list), "["))
            m_dat.clock = before(*chosen, "]");
    }

    /// Reads an option that both versions have.
    void readCommonOption(std::uint64_t id, std::string_view data, std::uint64_t offset)
    {
        constexpr Wide nanosPerMicro = 1000;
        switch (id) {
        case Date:
            m_dat.timeOffset = saturate(m_dat.timeOffset + parseOffset(data) * nanosPerMicro);
            break;
        case Offset:
            m_dat.timeOffset = saturate(m_dat.timeOffset + parseOffset(data));
            break;
        case TraceClock:
            takeClock(data);
            break;
        case Uname:
            m_dat.uname = untilNul(data);
            break;
        case TscToNanos:
            readTscConversion(DatCursor(m_dat, offset, std::string(data)));
            break;
        case GuestTimeShift:
            readTimeShift(DatCursor(m_dat, offset, std::string(data)));
            break;
        case CpuStatistics:
            takeStatistics(data);
            break;
        case LastBoot:
            m_lastBoots.emplace_back(untilNul(data));
            break;
        default:
            break;
        }
    }

    void readTscConversion(DatCursor option)
    {
        constexpr std::uint32_t shiftMask = 63;
        m_dat.tscMultiplier = std::uint32_t(option.number(4));
        m_dat.tscShift = std::uint32_t(option.number(4)) & shiftMask;
    }

    void readTimeShift(DatCursor option)
    {
        using Correction = TimeShift::Correction;
        constexpr std::uint64_t interpolationFlag = 1;
        TimeShift shift;
        option.number(8); // the host trace's id
        shift.interpolates = (option.number(4) & interpolationFlag) != 0;
        for (std::uint64_t cpus = option.number(4); cpus > 0; --cpus) {
            std::vector<Correction>& corrections = shift.cpus.emplace_back();
            for (std::uint64_t count = option.number(4); count > 0; --count)
                corrections.push_back({.time = std::int64_t(option.number(8))});
            for (Correction& correction : corrections)
                correction.offset = std::int64_t(option.number(8));
            for (Correction& correction : corrections)
                correction.scaling = option.number(8);
        }

        const bool hasFractions = !option.isAtEnd();
        for (std::vector<Correction>& corrections : shift.cpus) {
            for (Correction& correction : corrections)
                correction.fractionBits = hasFractions ? option.number(8) : 0;
            std::ranges::stable_sort(corrections, {}, &Correction::time);
            const auto repeats = std::ranges::unique(corrections, {}, &Correction::time);
            corrections.erase(repeats.begin(), repeats.end());
        }
        m_dat.timeShift = std::move(shift);
    }

    /// The text is a copy of tracefs's per_cpu/cpuN/stats, under the line "CPU: N".
    void takeStatistics(std::string_view text)
    {
        const auto cpu = integerAfter<std::uint32_t>(text, "CPU: ");
        const auto dropped = integerAfter<std::uint64_t>(text, "dropped events: ").value_or(0);
        if (cpu && *cpu < limits::cpus && dropped > 0)
            m_dat.droppedEvents[*cpu] += dropped;
    }

    /// The address of the kernel's first instruction in the boot that wrote the file.
    std::optional<std::uint64_t> textStart() const
    {
        const std::string_view symbols = m_dat.symbols;
        const std::size_t at = symbols.find(" _text\n");
        if (at == npos)
            return std::nullopt;
        return addressOnLine(symbols, at);
    }

    /// Notes how far the kernel has moved since an earlier boot wrote an instance. The option is
    /// "INSTANCE:" and then tracefs's last_boot_info: "ffffffff81200000\t[kernel]", or in 6.12 "text delta:\t-2097152".
    void relocate(std::string_view option)
    {
        const std::string_view instance = before(option, ":");
        const std::string_view info = after(option, ":").value_or("");
        const std::int64_t textDelta = integerAfter<std::int64_t>(info, "text delta:\t").value_or(0);
        std::uint64_t relocation = 0 - std::uint64_t(textDelta);
        if (const std::size_t at = info.find("\t[kernel]"); at != npos) {
            const auto oldStart = addressOnLine(info, at);
            const auto newStart = textStart();
            if (oldStart && newStart) {
                relocation = *oldStart - *newStart;
            } else {
                m_problems.note(unknownSymbols, 0,
                                "a buffer is from an earlier boot whose addresses cannot be matched with the file's "
                                "symbols, so functions are shown as addresses");
                m_dat.symbols.clear();
            }
        }

        // An instance that was extracted alone is the file's top buffer, which has no name.
        const bool isNamed = std::ranges::count(m_dat.cpus, instance, &CpuData::instance) > 0;
        const std::string_view nameInFile = isNamed ? instance : "";
        for (CpuData& cpu : m_dat.cpus) {
            if (cpu.instance == nameInFile)
                cpu.relocation = relocation;
        }
    }

    void readCpuTable(DatCursor& cursor, const std::string& instance, std::uint64_t cpuCount)
    {
        for (std::uint32_t cpu = 0; cpu < cpuCount; ++cpu) {
            CpuData data{.instance = instance, .cpu = cpu, .pageSize = m_dat.pageSize};
            data.offset = cursor.number(8);
            const std::uint64_t entryOffset = cursor.offset();
            data.size = cursor.number(8);
            addCpu(std::move(data), entryOffset);
        }
    }

    /// What the options of version 6 say of the rest of the file.
    struct Version6Options {
        struct Instance {
            std::uint64_t tableOffset;
            std::string name;
        };

        std::vector<Instance> instances;
        /// Whether a list of clocks follows the table of CPUs.
        bool hasClock = false;
    };

    Version6Options readVersion6Options(DatCursor& cursor)
    {
        Version6Options options;
        while (const std::uint64_t id = cursor.number(2)) {
            const std::string_view data = cursor.sized(4);
            if (id == TraceClock)
                options.hasClock = true;
            if (id == Buffer && data.size() > 8) {
                const std::uint64_t tableOffset = loadNumber(data.data(), 8, m_dat.isBigEndian);
                options.instances.push_back({tableOffset, std::string(untilNul(data.substr(8)))});
            }

            readCommonOption(id, data, cursor.offset());
        }

        return options;
    }

    void readInstance(const Version6Options::Instance& instance, std::uint64_t cpuCount)
    {
        DatCursor table(m_dat, instance.tableOffset);
        if (!table.take(tagBytes).starts_with("flyrecord"))
            refuse(instance.tableOffset, "an instance's table of CPUs should be here");
        readCpuTable(table, instance.name, cpuCount);
    }

    void readVersion6(DatCursor& cursor)
    {
        readHeaderInfo(cursor);
        readFormats(cursor);
        readSystems(cursor);
        m_dat.symbols = cursor.sized(4);
        m_dat.printkFormats = cursor.sized(4);
        m_dat.taskNames = cursor.sized(8);
        const std::uint64_t cpuCount = cursor.number(4);

        Version6Options options;
        std::string tag(cursor.take(tagBytes));
        if (tag.starts_with("options")) {
            options = readVersion6Options(cursor);
            tag = cursor.take(tagBytes);
        }

        if (tag.starts_with("latency"))
            refuseLatencyText(m_path);
        if (!tag.starts_with("flyrecord"))
            refuse(cursor.offset(), "the table of CPUs should be here");
        readCpuTable(cursor, {}, cpuCount);

        if (options.hasClock && m_dat.clock.empty()) {
            constexpr std::uint64_t longestClockList = 256;
            const std::uint64_t length = std::min(cursor.number(8), longestClockList);
            takeClock(cursor.take(length));
        }

        for (const Version6Options::Instance& instance : options.instances)
            tolerate([&] { readInstance(instance, cpuCount); });
    }

    /// Damage is fatal only while there are no events to keep.
    void tolerate(const std::function<void()>& step)
    {
        try {
            step();
        } catch (const FileError& error) {
            if (m_dat.cpus.empty())
                throw;
            m_problems.noteLoss({problem::damagedFile, Loss::Anywhere()}, fmt::format("the file {}", error.what()));
        }
    }

    bool isSectionCompressed(std::uint64_t offset) const
    {
        constexpr std::uint64_t compressedFlag = 1;
        DatCursor header(m_dat, offset);
        header.number(2); // the section's id
        return (header.number(2) & compressedFlag) != 0;
    }

    DatCursor openSection(std::uint64_t offset, std::uint64_t id) const
    {
        DatCursor header(m_dat, offset);
        if (header.number(2) != id)
            refuse(offset, fmt::format("section {} should be here", id));
        header.take(2 + 4 + 8); // the section's flags, description and size
        if (!isSectionCompressed(offset))
            return header;
        std::uint64_t block = header.offset();
        return {m_dat, offset, readCompressedBlock(m_dat, block)};
    }

    void readBuffer(DatCursor& option)
    {
        const bool isCompressed = isSectionCompressed(option.number(8));
        const std::string instance = option.word();
        const std::string clock = option.word();
        if (instance.empty() || m_dat.clock.empty())
            m_dat.clock = clock;
        const std::size_t pageSize = checkedPageSize(option);
        for (std::uint64_t count = option.number(4); count > 0; --count) {
            m_dat.clocksOfBuffers.insert(clock);
            CpuData data{.instance = instance, .pageSize = pageSize, .isCompressed = isCompressed};
            data.cpu = std::uint32_t(option.number(4));
            data.offset = option.number(8);
            data.size = option.number(8);
            addCpu(std::move(data), option.offset());
        }
    }

    void readSection(std::uint64_t id, std::uint64_t offset)
    {
        const bool isFirstOfItsKind = m_readSections.insert(id).second;
        if (!isFirstOfItsKind)
            return;

        DatCursor section = openSection(offset, id);
        if (id == HeaderInfo)
            readHeaderInfo(section);
        else if (id == FtraceEvents)
            readFormats(section);
        else if (id == EventFormats)
            readSystems(section);
        else if (id == Symbols)
            m_dat.symbols = section.sized(4);
        else if (id == Printk)
            m_dat.printkFormats = section.sized(4);
        else
            m_dat.taskNames = section.sized(8);
    }

    /// Returns where the next section of options is.
    std::uint64_t readOptions(std::uint64_t offset)
    {
        DatCursor options = openSection(offset, optionsSection);
        while (true) {
            const std::uint64_t id = options.number(2);
            const std::string data(options.sized(4));
            DatCursor option(m_dat, options.offset(), data);
            if (id == Done)
                return option.number(8);
            if (id == BufferText)
                refuseLatencyText(m_path);
            if (id == Buffer)
                readBuffer(option);
            else if (id >= HeaderInfo && id <= TaskNames)
                readSection(id, option.number(8));
            else
                readCommonOption(id, data, options.offset());
        }
    }

    void readCompression(DatCursor& cursor)
    {
        const std::string name = cursor.word();
        cursor.word(); // the library's version
        if (name == "zstd")
            m_dat.compression = Compression::Zstd;
        else if (name == "zlib")
            m_dat.compression = Compression::Zlib;
        else if (name != "none")
            throw FileError(fmt::format("is compressed with '{}', and Tickscope reads zstd and zlib", excerpt(name)));
    }

    /// Each section of options ends with the offset of the next, or with 0.
    void readOptionChain(std::uint64_t firstOffset)
    {
        constexpr std::size_t mostOptionSections = 4096;
        std::set<std::uint64_t> seen;
        for (std::uint64_t offset = firstOffset; offset != 0; offset = readOptions(offset)) {
            const bool isNew = seen.insert(offset).second;
            if (!isNew || seen.size() > mostOptionSections)
                refuse(offset, "the options lead in a circle");
        }
    }

    void readVersion7(DatCursor& cursor)
    {
        readCompression(cursor);
        tolerate([&] { readOptionChain(cursor.number(8)); });
        if (m_dat.formats.empty())
            refuse(cursor.offset(), "no option leads to the events' formats");
    }

    DatFile& m_dat;
    std::string m_path;
    ProblemLog& m_problems;
    std::vector<std::string> m_lastBoots;
    std::set<std::uint64_t> m_readSections;
};

} // namespace

DatFile readDatFile(std::shared_ptr<const File> file, const std::string& path, ProblemLog& problems)
{
    DatFile dat{std::move(file)};
    HeaderReader(dat, path, problems).read();
    return dat;
}

} // namespace tickscope::tracedat
