#include "formats/ftrace/usualtext.h"

#include "base/limits.h"
#include "base/text.h"
#include "formats/ftrace/flags.h"
#include "formats/ftrace/prefix.h"

#include <bit>
#include <cstring>

namespace tickscope::ftrace {

using namespace kernel;

namespace {

constexpr std::size_t wordBytes = 8;
constexpr std::size_t nameColumns = 16;
constexpr std::size_t longestComm = 15;

/// No step of a ColumnScanner goes further than the map's reach, and no reader takes this many past a line's end.
constexpr std::size_t mostBytesReadPastLine = 8 * ByteMap::reach;

/// The value of the `count` digits before `end`, of which there are eight at most.
std::uint32_t valueOfDigits(const char* end, std::size_t count)
{
    constexpr std::uint64_t lowHalves = 0x0f0f0f0f0f0f0f0f;
    const std::uint64_t digits = loadLittleEndian(end - wordBytes) & lowHalves & ~lowBytes(wordBytes - count);

    // Neighbours are joined into numbers of two digits, then of four, then of eight.
    const std::uint64_t pairs = (digits * (1 + (10 << 8)) >> 8) & 0x00ff00ff00ff00ff;
    const std::uint64_t fours = (pairs * (1 + (100 << 16)) >> 16) & 0x0000ffff0000ffff;
    return std::uint32_t(fours * (1 + (std::uint64_t{10000} << 32)) >> 32);
}

/// Reads a mapped text from left to right. It knows no line's end, so its user checks where it has stopped.
class ColumnScanner {
public:
    ColumnScanner(const char* text, const ByteMap& map, const char* start)
        : m_text(text)
        , m_map(map)
        , m_offset(std::size_t(start - text))
    {
    }

    const char* position() const { return m_text + m_offset; }
    char peek() const { return *position(); }
    void advance(std::size_t count) { m_offset += count; }
    bool isAt(std::string_view literal) const { return std::memcmp(position(), literal.data(), literal.size()) == 0; }

    bool skip(std::string_view literal)
    {
        if (!isAt(literal))
            return false;
        advance(literal.size());
        return true;
    }

    bool skipSpaces() { return skipRunOf(ByteMap::Class::Space) > 0; }

    /// Returns how many bytes of the class there were.
    std::size_t skipRunOf(ByteMap::Class skipped)
    {
        const auto count = std::size_t(std::countr_one(m_map.bitsFrom(m_offset, skipped)));
        advance(count);
        return count;
    }

    /// Beyond the map's reach if there is none within it.
    std::size_t distanceTo(ByteMap::Class wanted) const
    {
        return std::size_t(std::countr_zero(m_map.bitsFrom(m_offset, wanted)));
    }

    /// False unless there are from one to eight digits. An optional would go through memory.
    bool takeNumber(std::uint32_t& number)
    {
        const std::size_t count = skipRunOf(ByteMap::Class::Digit);
        if (count == 0 || count > wordBytes)
            return false;
        number = valueOfDigits(position(), count);
        return true;
    }

private:
    const char* m_text;
    const ByteMap& m_map;
    std::size_t m_offset;
};

/// "(   1234) " or "(-------) ", if the column is there.
bool takeTgid(ColumnScanner& scanner, std::uint32_t& tgid)
{
    if (!scanner.skip("("))
        return true;
    scanner.skipSpaces();
    const bool isUnknown = scanner.skip("-------") || scanner.skip("-----");
    return (isUnknown || scanner.takeNumber(tgid)) && scanner.skip(") ");
}

/// "[002] ", or in the latency format, "2" with the flags right after it.
bool takeCpu(ColumnScanner& scanner, std::uint32_t& cpu)
{
    if (!scanner.skip("["))
        return scanner.takeNumber(cpu) && scanner.peek() != ' ';
    return scanner.takeNumber(cpu) && scanner.skip("]") && scanner.skipSpaces();
}

/// "7.364507:", with six decimals or nine. Returns 0 for anything else.
Nanos takeStamp(ColumnScanner& scanner)
{
    constexpr std::size_t mostDigitsOfSeconds = 10;
    constexpr Nanos pastEightDigits = 100'000'000;
    const std::size_t digits = scanner.skipRunOf(ByteMap::Class::Digit);
    if (digits == 0 || digits > mostDigitsOfSeconds)
        return 0;
    Nanos seconds = valueOfDigits(scanner.position(), std::min(digits, wordBytes));
    if (digits > wordBytes)
        seconds += pastEightDigits * valueOfDigits(scanner.position() - wordBytes, digits - wordBytes);
    if (seconds >= limits::nanos / nanosPerSecond || !scanner.skip("."))
        return 0;

    const char* const fraction = scanner.position();
    const std::size_t decimals = scanner.skipRunOf(ByteMap::Class::Digit);
    if ((decimals != 6 && decimals != 9) || !scanner.skip(":"))
        return 0;
    const Nanos micros = valueOfDigits(fraction + 6, 6);
    const Nanos nanos = decimals == 9 ? valueOfDigits(fraction + 9, 3) : 0;
    return seconds * nanosPerSecond + micros * 1000 + nanos;
}

struct Task {
    std::string_view comm;
    std::uint32_t pid = 0;
    std::uint32_t priority = 0;
};

/// "a b pid=1 prio=120". A name with '=' in it is left to the dialect, as is one that it would take for a number.
bool takeTask(ColumnScanner& scanner, std::string_view pidKey, std::string_view priorityKey, Task& task)
{
    const std::size_t keyEnd = scanner.distanceTo(ByteMap::Class::EqualsSign) + 1;
    if (keyEnd < pidKey.size() || keyEnd - pidKey.size() > longestComm || scanner.isAt("0x"))
        return false;
    task.comm = {scanner.position(), keyEnd - pidKey.size()};
    scanner.advance(task.comm.size());

    if (!scanner.skip(pidKey) || !scanner.takeNumber(task.pid))
        return false;
    if (!scanner.skip(priorityKey) || !scanner.takeNumber(task.priority))
        return false;
    return std::in_range<std::int16_t>(task.priority);
}

} // namespace

UsualText::ShortText::ShortText(std::string_view text)
{
    // No line has a line end in it, so filling up with those keeps texts of different lengths apart.
    constexpr std::uint64_t lineEnds = 0x0a0a0a0a0a0a0a0a;
    const std::size_t inFirst = std::min(text.size(), wordBytes);
    first = (loadLittleEndian(text.data()) ^ lineEnds) & lowBytes(inFirst);
    second = (loadLittleEndian(text.data() + wordBytes) ^ lineEnds) & lowBytes(text.size() - inFirst);
}

UsualText::UsualText(NameTable& names)
    : m_names(names)
    , m_dash(nameColumns)
    , m_switchType(names.intern("sched_switch"))
    , m_wakeTypes{names.intern("sched_waking"), names.intern("sched_wakeup")}
{
    // In a sparse table, a key is nearly always at the first place that is tried.
    constexpr std::size_t sparseCount = 1024;
    m_taskNames.reserve(sparseCount);
    m_levels.reserve(sparseCount);
}

const ByteMap& UsualText::scan(std::string_view text)
{
    m_text = text.data();
    m_readEnd = m_text + text.size() - std::min(text.size(), mostBytesReadPastLine);
    m_map.scan(text);
    return m_map;
}

void UsualText::expectDashAt(std::size_t column)
{
    // A number is read with the bytes before it, and parsePrefix() looks further right only if it finds nothing here.
    if (column >= wordBytes && column <= nameColumns)
        m_dash = column;
}

inline UsualText::TaskName UsualText::nameOf(std::string_view comm)
{
    const auto found = m_taskNames.find(ShortText(comm));
    return found != m_taskNames.end() ? found->second : addName(comm);
}

[[gnu::noinline]] UsualText::TaskName UsualText::addName(std::string_view comm)
{
    const NameId name = m_names.intern(comm);
    return m_taskNames[ShortText(comm)] = {name, isTaskName(comm) ? name : emptyName};
}

inline std::optional<Level> UsualText::levelOf(std::string_view flags)
{
    if (const auto found = m_levels.find(ShortText(flags)); found != m_levels.end()) [[likely]]
        return found->second;
    return m_levels[ShortText(flags)] = areFlags(flags) ? std::optional(levelOfFlags(flags)) : std::nullopt;
}

/// These three are flattened, which makes each literal a constant.
[[gnu::flatten]] std::string_view UsualText::readPrefix(std::string_view line, Event& event)
{
    if (line.size() <= m_dash || line[m_dash] != '-' || line.front() == '#')
        return {};
    const bool mayBeSignOfPerf = isBlank(line[m_dash - 1]) || line[m_dash - 1] == '/';
    ColumnScanner scanner(m_text, m_map, line.data());
    const std::size_t indent = scanner.skipRunOf(ByteMap::Class::Space);
    if (mayBeSignOfPerf || scanner.peek() == '\t')
        return {};

    std::uint32_t pid = 0;
    std::uint32_t tgid = 0;
    std::uint32_t cpu = 0;
    scanner.advance(m_dash + 1 - indent);
    if (!scanner.takeNumber(pid) || !scanner.skipSpaces() || !takeTgid(scanner, tgid))
        return {};
    if (!takeCpu(scanner, cpu) || cpu >= limits::cpus)
        return {};

    if (!isDigit(scanner.peek())) {
        const std::size_t length = scanner.distanceTo(ByteMap::Class::Space);
        const auto level = length <= wordBytes ? levelOf({scanner.position(), length}) : std::nullopt;
        if (!level)
            return {};
        event.context.level = *level;
        scanner.advance(length);
        scanner.skipSpaces();
    }

    event.time = takeStamp(scanner);
    if (event.time == 0 || !scanner.skipSpaces() || isBlank(scanner.peek()))
        return {};
    const auto bodyAt = std::size_t(scanner.position() - line.data());
    if (bodyAt <= nameColumns || bodyAt >= line.size())
        return {};

    event.context.pid = EventPid(pid);
    event.context.tgid = EventPid(tgid);
    event.context.cpu = CpuId(cpu);
    event.context.task = nameOf({line.data() + indent, m_dash - indent}).inPrefix;
    return line.substr(bodyAt);
}

[[gnu::flatten]] bool UsualText::readSwitch(std::string_view body, Event& event)
{
    ColumnScanner scanner(m_text, m_map, body.data());
    Task prev;
    if (!scanner.skip("sched_switch: prev_comm=") || !takeTask(scanner, " prev_pid=", " prev_prio=", prev))
        return false;
    if (!scanner.skip(" prev_state=") || !isLetter(scanner.peek()))
        return false;
    const char state = scanner.peek();
    scanner.advance(1 + std::size_t(scanner.isAt("R+")));

    Task next;
    if (!scanner.skip(" ==> next_comm=") || !takeTask(scanner, " next_pid=", " next_prio=", next))
        return false;
    if (scanner.position() != body.data() + body.size())
        return false;

    // Field by field: a temporary that is written in parts and copied whole stalls the processor.
    event.type = m_switchType;
    Switch& change = event.payload.emplace<Switch>();
    change.prevPid = EventPid(prev.pid);
    change.nextPid = EventPid(next.pid);
    change.prevName = nameOf(prev.comm).inPayload;
    change.nextName = nameOf(next.comm).inPayload;
    change.prevPriority = std::int16_t(prev.priority);
    change.nextPriority = std::int16_t(next.priority);
    change.prevState = state;
    return true;
}

[[gnu::flatten]] bool UsualText::readWake(std::string_view body, Event& event)
{
    constexpr std::string_view waking = "sched_waking: comm=";
    constexpr std::string_view wakeup = "sched_wakeup: comm=";
    ColumnScanner scanner(m_text, m_map, body.data());
    const bool isWakeup = scanner.isAt(wakeup);
    if (isWakeup == scanner.isAt(waking))
        return false;
    scanner.advance(waking.size());

    Task task;
    std::uint32_t cpu = 0;
    if (!takeTask(scanner, " pid=", " prio=", task))
        return false;
    scanner.skip(" success=1");
    if (!scanner.skip(" target_cpu=") || !scanner.takeNumber(cpu) || cpu >= limits::cpus)
        return false;
    if (scanner.position() != body.data() + body.size())
        return false;

    event.type = m_wakeTypes[std::size_t(isWakeup)];
    Wake& wake = event.payload.emplace<Wake>();
    wake.pid = EventPid(task.pid);
    wake.name = nameOf(task.comm).inPayload;
    wake.priority = std::int16_t(task.priority);
    wake.kind = isWakeup ? WakeKind::Wakeup : WakeKind::Waking;
    wake.success = true;
    wake.targetCpu = CpuId(cpu);
    return true;
}

} // namespace tickscope::ftrace
