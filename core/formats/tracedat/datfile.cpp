#include "formats/tracedat/datfile.h"

#include "base/limits.h"
#include "base/text.h"
#include "io/filewindow.h"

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

constexpr std::size_t largestSection = 256 << 20;
constexpr std::size_t largestPage = 1 << 20;
constexpr std::size_t mostStreams = 65'536;

[[noreturn]] void refuse(std::uint64_t offset, std::string_view what)
{
    throw FileError(fmt::format("is cut or damaged at offset {}: {}", offset, what));
}

[[noreturn]] void refuseLatencyText(const std::string& path)
{
    throw FileError(fmt::format(
        "holds a latency tracer's text, not events. Convert it: trace-cmd report -i {} > trace.txt", shellWord(path)));
}

/// Reads on from a place in the file, or in a section that was unpacked.
class Cursor {
public:
    Cursor(const DatFile& dat, std::uint64_t offset)
        : m_dat(dat)
        , m_window(dat.file, 64 << 10)
        , m_offset(offset)
    {
    }

    Cursor(const DatFile& dat, std::uint64_t origin, std::string bytes)
        : m_dat(dat)
        , m_window(dat.file, 0)
        , m_bytes(std::move(bytes))
        , m_origin(origin)
    {
    }

    std::uint64_t offset() const { return m_bytes ? m_origin : m_offset; }

    /// Of a section that was unpacked, or an option.
    bool isAtEnd() const { return m_bytes && m_offset == m_bytes->size(); }

    /// Valid until the next call.
    std::string_view take(std::uint64_t count)
    {
        const std::uint64_t size = m_bytes ? m_bytes->size() : m_dat.file->size();
        if (m_offset > size || count > size - m_offset || count > largestSection)
            refuse(offset(), fmt::format("{} bytes should follow", count));
        const std::uint64_t start = std::exchange(m_offset, m_offset + count);
        const std::string_view bytes =
            m_bytes ? std::string_view(*m_bytes).substr(start, count) : m_window.from(start, count).substr(0, count);
        if (bytes.size() < count)
            refuse(offset(), "the file ends");
        return bytes;
    }

    std::uint64_t number(std::size_t size) { return loadNumber(take(size).data(), size, m_dat.isBigEndian); }
    std::string_view sized(std::size_t sizeOfLength) { return take(number(sizeOfLength)); }

    std::string word()
    {
        std::string text;
        for (char c = take(1)[0]; c != 0; c = take(1)[0]) {
            if (text.size() == 4096)
                refuse(offset(), "a name has no end");
            text += c;
        }

        return text;
    }

private:
    const DatFile& m_dat;
    FileWindow m_window;
    std::optional<std::string> m_bytes;
    std::uint64_t m_offset = 0;
    std::uint64_t m_origin = 0;
};

/// As strtoll with base 0 reads what trace-cmd writes.
Wide parseOffset(std::string_view text)
{
    Scanner scanner(trimmed(untilNul(text)));
    const bool isNegative = scanner.skip('-');
    const int base = scanner.skip("0x") ? 16 : 10;
    const auto value = std::int64_t(scanner.integer<std::uint64_t>(base).value_or(0));
    return isNegative ? -Wide(value) : Wide(value);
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
        Cursor cursor(m_dat, 0);
        if (cursor.take(10) != "\x17\x08\x44tracing")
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
        m_dat.version == 6 ? readVersion6(cursor) : readVersion7(cursor);
        for (const std::string& info : m_lastBoots)
            relocate(info);
    }

private:
    static std::size_t checkedPageSize(Cursor& cursor)
    {
        const std::uint64_t size = cursor.number(4);
        if (size < 64 || size > largestPage)
            refuse(cursor.offset(), fmt::format("a page cannot have {} bytes; the limit is 1 MiB", size));
        return size;
    }

    void readHeaderInfo(Cursor& cursor)
    {
        if (cursor.word() != "header_page")
            refuse(cursor.offset(), "header_page should be here");
        const EventFormat page = parseEventFormat(cursor.sized(8));
        if (const Field* commit = page.find("commit"))
            m_dat.longSize = commit->size == 4 ? 4 : 8;
        cursor.word();
        cursor.sized(8);
    }

    void readFormats(Cursor& cursor)
    {
        for (std::uint64_t count = cursor.number(4); count > 0; --count) {
            if (m_dat.formats.size() > 0xffff)
                refuse(cursor.offset(), "there are more event formats than ids");
            m_dat.formats.push_back(parseEventFormat(cursor.sized(8)));
        }
    }

    void readSystems(Cursor& cursor)
    {
        for (std::uint64_t count = cursor.number(4); count > 0; --count) {
            cursor.word();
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

    void takeClock(std::string_view list)
    {
        if (const auto chosen = after(untilNul(list), "["))
            m_dat.clock = before(*chosen, "]");
    }

    void readCommonOption(std::uint64_t id, std::string_view data, std::uint64_t offset)
    {
        if (id == Date || id == Offset) {
            m_dat.timeOffset = saturate(m_dat.timeOffset + parseOffset(data) * (id == Date ? 1000 : 1));
        } else if (id == TraceClock) {
            takeClock(data);
        } else if (id == Uname) {
            m_dat.uname = untilNul(data);
        } else if (id == TscToNanos) {
            Cursor option(m_dat, offset, std::string(data));
            m_dat.tscMultiplier = std::uint32_t(option.number(4));
            m_dat.tscShift = std::uint32_t(option.number(4)) & 63;
        } else if (id == GuestTimeShift) {
            Cursor option(m_dat, offset, std::string(data));
            readTimeShift(option);
        } else if (id == CpuStatistics) {
            takeStatistics(data);
        } else if (id == LastBoot) {
            m_lastBoots.emplace_back(untilNul(data));
        }
    }

    void readTimeShift(Cursor& option)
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
            corrections.erase(std::ranges::unique(corrections, {}, &Correction::time).begin(), corrections.end());
        }
        m_dat.timeShift = std::move(shift);
    }

    /// A copy of tracefs's per_cpu/cpuN/stats, under the line "CPU: N".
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
        return at == npos ? std::nullopt
                          : Scanner(symbols.substr(symbols.rfind('\n', at) + 1)).integer<std::uint64_t>(16);
    }

    /// "INSTANCE:" and then tracefs's last_boot_info: "ffffffff81200000\t[kernel]", or in 6.12 "text delta:\t-2097152".
    void relocate(std::string_view option)
    {
        const std::string_view instance = before(option, ":");
        const std::string_view info = after(option, ":").value_or("");
        std::uint64_t relocation = 0 - std::uint64_t(integerAfter<std::int64_t>(info, "text delta:\t").value_or(0));
        if (const std::size_t at = info.find("\t[kernel]"); at != npos) {
            const auto oldStart = Scanner(info.substr(info.rfind('\n', at) + 1)).integer<std::uint64_t>(16);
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
        for (CpuData& cpu : m_dat.cpus) {
            if (cpu.instance == (isNamed ? instance : ""))
                cpu.relocation = relocation;
        }
    }

    void readCpuTable(Cursor& cursor, const std::string& instance, std::uint64_t cpuCount)
    {
        for (std::uint32_t cpu = 0; cpu < cpuCount; ++cpu) {
            const std::uint64_t offset = cursor.number(8);
            addCpu({instance, cpu, offset, cursor.number(8), m_dat.pageSize}, cursor.offset());
        }
    }

    void readVersion6(Cursor& cursor)
    {
        readHeaderInfo(cursor);
        readFormats(cursor);
        readSystems(cursor);
        m_dat.symbols = cursor.sized(4);
        m_dat.printkFormats = cursor.sized(4);
        m_dat.taskNames = cursor.sized(8);
        const std::uint64_t cpuCount = cursor.number(4);

        std::vector<std::pair<std::uint64_t, std::string>> instances;
        bool hasClock = false;
        std::string tag(cursor.take(10));
        if (tag.starts_with("options")) {
            while (const std::uint64_t id = cursor.number(2)) {
                const std::string_view data = cursor.sized(4);
                hasClock = hasClock || id == TraceClock;
                if (id == Buffer && data.size() > 8)
                    instances.emplace_back(loadNumber(data.data(), 8, m_dat.isBigEndian), untilNul(data.substr(8)));
                readCommonOption(id, data, cursor.offset());
            }

            tag = cursor.take(10);
        }

        if (tag.starts_with("latency"))
            refuseLatencyText(m_path);
        if (!tag.starts_with("flyrecord"))
            refuse(cursor.offset(), "the table of CPUs should be here");
        readCpuTable(cursor, {}, cpuCount);
        if (hasClock && m_dat.clock.empty())
            takeClock(cursor.take(std::min<std::uint64_t>(cursor.number(8), 256)));
        for (const auto& [offset, name] : instances) {
            tolerate([&, &offset = offset, &name = name] {
                Cursor table(m_dat, offset);
                if (!table.take(10).starts_with("flyrecord"))
                    refuse(offset, "an instance's table of CPUs should be here");
                readCpuTable(table, name, cpuCount);
            });
        }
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
        Cursor header(m_dat, offset);
        header.number(2);
        return (header.number(2) & 1) != 0;
    }

    Cursor openSection(std::uint64_t offset, std::uint64_t id) const
    {
        Cursor header(m_dat, offset);
        if (header.number(2) != id)
            refuse(offset, fmt::format("section {} should be here", id));
        header.take(14);
        if (!isSectionCompressed(offset))
            return header;
        std::uint64_t block = header.offset();
        return {m_dat, offset, readCompressedBlock(m_dat, block)};
    }

    void readBuffer(Cursor& option)
    {
        const bool isCompressed = isSectionCompressed(option.number(8));
        const std::string instance = option.word();
        if (const std::string clock = option.word(); instance.empty() || m_dat.clock.empty())
            m_dat.clock = clock;
        const std::size_t pageSize = checkedPageSize(option);
        for (std::uint64_t count = option.number(4); count > 0; --count)
            addCpu(
                {instance, std::uint32_t(option.number(4)), option.number(8), option.number(8), pageSize, isCompressed},
                option.offset());
    }

    void readSection(std::uint64_t id, std::uint64_t offset)
    {
        if (!m_readSections.insert(id).second)
            return;
        Cursor section = openSection(offset, id);
        if (id == HeaderInfo)
            readHeaderInfo(section);
        else if (id == FtraceEvents)
            readFormats(section);
        else if (id == EventFormats)
            readSystems(section);
        else
            (id == Symbols  ? m_dat.symbols
             : id == Printk ? m_dat.printkFormats
                            : m_dat.taskNames) = section.sized(id == TaskNames ? 8 : 4);
    }

    /// Returns where the next section of options is.
    std::uint64_t readOptions(std::uint64_t offset)
    {
        for (Cursor options = openSection(offset, 0);;) {
            const std::uint64_t id = options.number(2);
            const std::string data(options.sized(4));
            Cursor option(m_dat, options.offset(), data);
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

    void readVersion7(Cursor& cursor)
    {
        constexpr std::size_t mostOptionSections = 4096;
        const std::string compression = cursor.word();
        cursor.word();
        if (compression == "zstd" || compression == "zlib")
            m_dat.compression = compression == "zstd" ? Compression::Zstd : Compression::Zlib;
        else if (compression != "none")
            throw FileError(
                fmt::format("is compressed with '{}', and Tickscope reads zstd and zlib", excerpt(compression)));
        tolerate([&] {
            std::set<std::uint64_t> seen;
            for (std::uint64_t offset = cursor.number(8); offset != 0; offset = readOptions(offset)) {
                if (!seen.insert(offset).second || seen.size() > mostOptionSections)
                    refuse(offset, "the options lead in a circle");
            }
        });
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

std::string readCompressedBlock(const DatFile& dat, std::uint64_t& offset)
{
    constexpr std::uint64_t bestRatio = 2000;
    Cursor cursor(dat, offset);
    const std::uint64_t packedSize = cursor.number(4);
    const std::uint64_t size = cursor.number(4);
    const std::string_view packed = cursor.take(packedSize);
    if (!dat.compression || size > largestSection || size > (packedSize + 1000) * bestRatio)
        refuse(offset, fmt::format("a block cannot unpack to {} bytes", size));
    std::string bytes(size, '\0');
    if (!decompressBlock(*dat.compression, packed, bytes))
        refuse(offset, "a block cannot be unpacked");
    offset = cursor.offset();
    return bytes;
}

} // namespace tickscope::tracedat
