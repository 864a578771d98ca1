#include "formats/ftrace/usualtext.h"

#include "base/limits.h"
#include "base/text.h"
#include "formats/ftrace/flags.h"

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

    /// Where there mostly are none, a branch is faster than the map.
    void skipAnySpaces()
    {
        if (peek() == ' ')
            skipSpaces();
    }

    /// Returns how many bytes of the class there were.
    std::size_t skipRunOf(ByteMap::Class skipped)
    {
        const auto count = std::size_t(std::countr_one(m_map.bitsFrom(m_offset, skipped)));
        advance(count);
        return count;
    }

    /// Bit n stands for the byte n further on.
    bool hasDigitsAt(std::uint64_t bits) const
    {
        return (m_map.bitsFrom(m_offset, ByteMap::Class::Digit) & bits) == bits;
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

/// Reads the number that ends a text, and takes it off. False unless there are from one to eight digits.
bool takeLastNumber(std::string_view& text, std::uint32_t& number)
{
    // The first byte is the lowest, so the text's last digits are the word's highest bytes.
    constexpr std::uint64_t zeros = 0x3030303030303030;
    const char* const end = text.data() + text.size();
    const std::uint64_t values = loadLittleEndian(end - wordBytes) ^ zeros;
    const std::uint64_t overNine = (((values & 0x7f7f7f7f7f7f7f7f) + 0x7676767676767676) | values) & 0x8080808080808080;
    const auto count = std::size_t(std::countl_zero(overNine)) / 8;
    if (count == 0 || count > text.size())
        return false;
    number = valueOfDigits(end, count);
    text.remove_suffix(count);
    return true;
}

bool takeSuffix(std::string_view& text, std::string_view suffix)
{
    if (!text.ends_with(suffix))
        return false;
    text.remove_suffix(suffix.size());
    return true;
}

/// trace-cmd's "a:1 [120]", which is all of the text. It is read from the right, as the name can hold anything.
bool readShortTask(std::string_view text, Task& task)
{
    if (!takeSuffix(text, "]") || !takeLastNumber(text, task.priority) || !takeSuffix(text, " ["))
        return false;
    if (!takeLastNumber(text, task.pid) || !takeSuffix(text, ":"))
        return false;
    task.comm = text;
    return text.size() <= longestComm && std::in_range<std::int16_t>(task.priority);
}

struct SwitchParts {
    Task prev;
    Task next;
    char state = 0;
};

/// "prev_comm=a prev_pid=1 prev_prio=120 prev_state=S ==> next_comm=b next_pid=2 next_prio=120", after its first key.
bool readLongSwitch(ColumnScanner scanner, const char* end, SwitchParts& parts)
{
    if (!takeTask(scanner, " prev_pid=", " prev_prio=", parts.prev))
        return false;
    if (!scanner.skip(" prev_state=") || !isLetter(scanner.peek()))
        return false;
    parts.state = scanner.peek();
    scanner.advance(1 + std::size_t(scanner.isAt("R+")));
    return scanner.skip(" ==> next_comm=") && takeTask(scanner, " next_pid=", " next_prio=", parts.next)
        && scanner.position() == end;
}

/// "a:1 [120] S ==> b:2 [120]", where the arrow has the only '='.
bool readShortSwitch(ColumnScanner scanner, const char* end, SwitchParts& parts)
{
    const std::string_view text(scanner.position(), end);
    const std::size_t sign = scanner.distanceTo(ByteMap::Class::EqualsSign);
    if (sign == 0 || sign >= std::min(text.size(), ByteMap::reach))
        return false;
    std::string_view left = text.substr(0, sign - 1);
    scanner.advance(left.size());
    if (!scanner.skip(" ==> ") || scanner.position() > end)
        return false;
    const std::string_view right(scanner.position(), end);
    if (scanner.distanceTo(ByteMap::Class::EqualsSign) < right.size())
        return false;

    if (left.ends_with("R+"))
        left.remove_suffix(1);
    if (left.empty() || !isLetter(left.back()))
        return false;
    parts.state = left.back();
    left.remove_suffix(1);
    return takeSuffix(left, " ") && readShortTask(left, parts.prev) && readShortTask(right, parts.next);
}

struct WakeParts {
    Task task;
    std::uint32_t cpu = 0;
};

/// "comm=a pid=1 prio=120 target_cpu=000", after its first key.
bool readLongWake(ColumnScanner scanner, const char* end, WakeParts& parts)
{
    if (!takeTask(scanner, " pid=", " prio=", parts.task))
        return false;
    scanner.skip(" success=1");
    return scanner.skip(" target_cpu=") && scanner.takeNumber(parts.cpu) && scanner.position() == end;
}

/// "a:1 [120] CPU:000", with no '=' anywhere.
bool readShortWake(const ColumnScanner& scanner, const char* end, WakeParts& parts)
{
    std::string_view text(scanner.position(), end);
    if (scanner.distanceTo(ByteMap::Class::EqualsSign) < text.size())
        return false;
    return takeLastNumber(text, parts.cpu) && takeSuffix(text, " CPU:") && readShortTask(text, parts.task);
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
    , m_switchType(names.intern("sched_switch"))
    , m_wakeTypes{names.intern("sched_waking"), names.intern("sched_wakeup")}
{
    // In a sparse table, a key is nearly always at the first place that is tried. A large one is better kept small.
    constexpr std::size_t sparseCount = 1024;
    constexpr float fullest = 0.8F;
    m_taskNames.max_load_factor(fullest);
    m_taskNames.reserve(sparseCount);
}

const ByteMap& UsualText::scan(std::string_view text)
{
    m_text = text.data();
    m_readEnd = m_text + text.size() - std::min(text.size(), mostBytesReadPastLine);
    m_map.scan(text);
    return m_map;
}

std::optional<UsualText::Layout> UsualText::Layout::of(std::string_view line, const Prefix& prefix)
{
    // A number is read with the bytes before it. And parsePrefix() tries the dashes up to the name's last column from
    // the right, so it finds this one first if all that follows up to there is of the layout.
    const bool hasUsualDash = prefix.dash >= wordBytes && prefix.dash <= nameColumns && prefix.colon > nameColumns;
    if (prefix.isPerf || !hasUsualDash)
        return std::nullopt;

    Scanner scanner(line.substr(prefix.dash + 1));
    scanner.takeWhile(isDigit);
    scanner.takeWhile([](char c) { return c == ' '; });
    const std::string_view all = scanner.rest();
    const auto take = [&](auto accepts) {
        const std::size_t first = all.size() - scanner.rest().size();
        return Columns{first, scanner.takeWhile(accepts).size()};
    };

    Layout layout{.dash = prefix.dash, .second = prefix.stamp - prefix.stamp % nanosPerSecond};
    if (scanner.skip('(')) {
        layout.tgid = take([](char c) { return c != ')'; });
        scanner.skip(") ");
    }
    scanner.skip('[');
    layout.cpu = take(isDigit);
    scanner.skip("] ");
    if (!prefix.flags.empty())
        layout.flags = take(isFlagLetter);
    scanner.skipBlanks();
    scanner.takeWhile(isDigit);
    const bool hasPoint = scanner.skip('.');
    layout.fraction = take(isDigit);

    const bool hasUsualStamp = hasPoint && (layout.fraction.count == 6 || layout.fraction.count == 9);
    const bool endsAtBody = scanner.skip(": ") && scanner.rest().data() == line.data() + prefix.colon + 2;
    const std::size_t length = all.size() - scanner.rest().size();
    if (!hasUsualStamp || !endsAtBody || length > ByteMap::reach || layout.flags.count != prefix.flags.size())
        return std::nullopt;
    if (layout.cpu.count == 0 || std::max({layout.tgid.count, layout.cpu.count, layout.flags.count}) >= wordBytes)
        return std::nullopt;

    layout.digitBits = layout.cpu.bits() | layout.fraction.bits();
    const std::uint64_t varying = layout.tgid.bits() | layout.flags.bits() | layout.digitBits;
    for (std::size_t column = 0; column < length; ++column) {
        const std::uint64_t mask = (varying >> column & 1) != 0 ? 0 : 0xff;
        const std::size_t shift = column % wordBytes * 8;
        layout.literals[column / wordBytes] |= (std::uint8_t(all[column]) & mask) << shift;
        layout.literalMask[column / wordBytes] |= mask << shift;
    }
    return layout;
}

inline bool UsualText::Layout::hasLiterals(const char* columns) const
{
    std::uint64_t differences = 0;
#pragma GCC unroll 8
    for (std::size_t word = 0; word < words; ++word)
        differences |= (loadLittleEndian(columns + word * wordBytes) & literalMask[word]) ^ literals[word];
    return differences == 0;
}

void UsualText::learnFrom(std::string_view line, const Prefix& prefix)
{
    if (const auto layout = Layout::of(line, prefix))
        m_layout = *layout;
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

inline bool UsualText::readFlags(std::string_view flags, Context& context)
{
    // The bytes past the flags are set, so that flags of different lengths differ, and none are 0.
    const std::uint64_t letters = loadLittleEndian(flags.data()) | ~lowBytes(flags.size());
    KnownFlags& known = m_flags[scatter(letters) % m_flags.size()];
    if (known.letters != letters) [[unlikely]] {
        // Flags that begin with a digit could be the rest of a CPU's number, or a stamp.
        if (!areFlags(flags) || isDigit(flags.front()))
            return false;
        known = {letters, levelOfFlags(flags)};
    }
    context.level = known.level;
    return true;
}

/// "   1234", or "-------" where the kernel does not know it.
inline bool UsualText::readTgid(const char* columns, Context& context) const
{
    constexpr std::uint64_t dashes = 0x2d2d2d2d2d2d2d2d;
    const char* const end = columns + m_layout.tgid.end();
    ColumnScanner scanner(m_text, m_map, columns + m_layout.tgid.first);
    if (scanner.peek() == '-')
        return ((loadLittleEndian(scanner.position()) ^ dashes) & lowBytes(m_layout.tgid.count)) == 0;

    std::uint32_t tgid = 0;
    scanner.skipSpaces();
    const bool isNumber = scanner.takeNumber(tgid) && scanner.position() == end;
    context.tgid = EventPid(tgid);
    return isNumber;
}

[[gnu::noinline]] std::string_view UsualText::readWithPidWidth(std::size_t width, std::string_view line, Event& event)
{
    m_layout.pidWidth = width;
    return readPrefix(line, event);
}

/// This and the two below are flattened, which makes each literal a constant.
[[gnu::flatten]] std::string_view UsualText::readPrefix(std::string_view line, Event& event)
{
    const Layout& layout = m_layout;
    const std::size_t dash = layout.dash;
    if (dash == 0 || line.size() <= dash || line[dash] != '-' || line.front() == '#')
        return {};
    const bool mayBeSignOfPerf = isBlank(line[dash - 1]) || line[dash - 1] == '/';
    const std::size_t indent = ColumnScanner(m_text, m_map, line.data()).skipRunOf(ByteMap::Class::Space);
    if (mayBeSignOfPerf || line[indent] == '\t')
        return {};

    std::uint32_t pid = 0;
    ColumnScanner scanner(m_text, m_map, line.data() + dash + 1);
    if (!scanner.takeNumber(pid) || !scanner.skipSpaces())
        return {};

    // Going by the width that is expected, the processor can read on before it has checked that.
    const char* const columns = line.data() + dash + 1 + layout.pidWidth;
    if (const auto width = std::size_t(scanner.position() - line.data()) - dash - 1; width != layout.pidWidth)
        return readWithPidWidth(width, line, event);
    if (!layout.hasLiterals(columns) || !ColumnScanner(m_text, m_map, columns).hasDigitsAt(layout.digitBits))
        return {};
    if (layout.tgid.count > 0 && !readTgid(columns, event.context))
        return {};
    if (layout.flags.count > 0 && !readFlags({columns + layout.flags.first, layout.flags.count}, event.context))
        return {};
    const std::uint32_t cpu = valueOfDigits(columns + layout.cpu.end(), layout.cpu.count);
    if (cpu >= limits::cpus)
        return {};

    const char* const fraction = columns + layout.fraction.first;
    const Nanos micros = valueOfDigits(fraction + 6, 6);
    const Nanos nanos = layout.fraction.count == 9 ? valueOfDigits(fraction + 9, 3) : 0;
    event.time = layout.second + micros * 1000 + nanos;
    if (event.time == 0 || event.time > limits::nanos)
        return {};

    event.context.pid = EventPid(pid);
    event.context.task = nameOf({line.data() + indent, dash - indent}).inPrefix;
    event.context.cpu = CpuId(cpu);

    const auto bodyAt = std::size_t(columns - line.data()) + layout.fraction.end() + 2;
    Scanner body(line.substr(std::min(bodyAt, line.size())));
    body.skipBlanks();
    return body.rest();
}

[[gnu::flatten]] bool UsualText::readSwitch(std::string_view body, Event& event)
{
    ColumnScanner scanner(m_text, m_map, body.data());
    if (!scanner.skip("sched_switch: "))
        return false;
    scanner.skipAnySpaces();
    const char* const end = body.data() + body.size();
    if (scanner.position() >= end || isBlank(scanner.peek()))
        return false;
    SwitchParts parts;
    const bool isLong = scanner.skip("prev_comm=");
    const bool isRead = isLong ? readLongSwitch(scanner, end, parts) : readShortSwitch(scanner, end, parts);
    if (!isRead)
        return false;

    // Field by field: a temporary that is written in parts and copied whole stalls the processor.
    event.type = m_switchType;
    Switch& change = event.payload.emplace<Switch>();
    change.prevPid = EventPid(parts.prev.pid);
    change.nextPid = EventPid(parts.next.pid);
    change.prevName = nameOf(parts.prev.comm).inPayload;
    change.nextName = nameOf(parts.next.comm).inPayload;
    change.prevPriority = std::int16_t(parts.prev.priority);
    change.nextPriority = std::int16_t(parts.next.priority);
    change.prevState = parts.state;
    return true;
}

[[gnu::flatten]] bool UsualText::readWake(std::string_view body, Event& event)
{
    constexpr std::string_view waking = "sched_waking: ";
    constexpr std::string_view wakeup = "sched_wakeup: ";
    ColumnScanner scanner(m_text, m_map, body.data());
    const bool isWakeup = scanner.isAt(wakeup);
    // The two cannot both match, so they are equal only if neither does. That spares a branch on which it is.
    if (isWakeup == scanner.isAt(waking))
        return false;
    scanner.advance(waking.size());
    scanner.skipAnySpaces();
    const char* const end = body.data() + body.size();
    if (scanner.position() >= end || isBlank(scanner.peek()))
        return false;
    WakeParts parts;
    const bool isLong = scanner.skip("comm=");
    const bool isRead = isLong ? readLongWake(scanner, end, parts) : readShortWake(scanner, end, parts);
    if (!isRead || parts.cpu >= limits::cpus)
        return false;

    event.type = m_wakeTypes[std::size_t(isWakeup)];
    Wake& wake = event.payload.emplace<Wake>();
    wake.pid = EventPid(parts.task.pid);
    wake.name = nameOf(parts.task.comm).inPayload;
    wake.priority = std::int16_t(parts.task.priority);
    wake.kind = isWakeup ? WakeKind::Wakeup : WakeKind::Waking;
    wake.success = true;
    wake.targetCpu = CpuId(parts.cpu);
    return true;
}

} // namespace tickscope::ftrace
