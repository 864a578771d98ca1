#include "formats/ftrace/prefix.h"

#include "base/limits.h"
#include "base/text.h"
#include "formats/ftrace/body.h"
#include "formats/ftrace/flags.h"

namespace tickscope::ftrace {

namespace {

/// "(   1234)", or "(-------)" where the kernel does not know it. Returns false if the column is there but damaged.
bool takeTgid(Scanner& scanner, Prefix& prefix)
{
    if (!scanner.skip('('))
        return true;
    scanner.skipBlanks();
    if (scanner.takeWhile([](char c) { return c == '-'; }).empty())
        prefix.tgid = scanner.integer<kernel::EventPid>().value_or(0);
    const bool closed = scanner.skip(')');
    scanner.skipBlanks();
    return closed;
}

/// "7.364507:", "115513379371:" or "851873us+:".
bool takeStamp(Scanner& scanner, Prefix& prefix)
{
    Scanner ahead = scanner;
    const std::string_view number = ahead.takeWhile([](char c) { return isDigit(c) || c == '.' || c == ','; });
    if (number.empty() || !isDigit(number.front()))
        return false;
    const bool isMicroseconds = ahead.skip("us");
    const auto point = std::size_t(std::ranges::find_if_not(number, isDigit) - number.begin());
    const bool hasPoint = point < number.size();
    if (isMicroseconds && ahead.peek() != ':')
        ahead.skip(ahead.peek()); // the mark for a long delay, or a blank
    if (ahead.peek() != ':')
        return false;
    prefix.isTicks = !isMicroseconds && !hasPoint;
    int decimals = 9;
    if (isMicroseconds)
        decimals = 3;
    else if (prefix.isTicks)
        decimals = 0;
    const bool hasComma = hasPoint && number[point] == ',';
    const auto stamp =
        hasComma ? parseScaled(std::string(number).replace(point, 1, 1, '.'), decimals) : parseScaled(number, decimals);
    if (!stamp)
        return false;
    prefix.stamp = *stamp;
    scanner = ahead;
    return true;
}

bool takeStampAndBody(Scanner scanner, std::string_view line, Prefix& prefix)
{
    scanner.skipBlanks();
    if (!takeStamp(scanner, prefix))
        return false;
    prefix.colon = line.size() - scanner.rest().size();
    scanner.skip(':');
    const bool isParted = scanner.skipBlanks() || scanner.atEnd();
    prefix.body = scanner.rest();
    return isParted;
}

/// "d.h2.  7.364507: body", or as `trace-cmd report -R` has them, "-0x9  7.364507: body".
bool takeFlagsAndRest(Scanner scanner, std::string_view line, Prefix& prefix)
{
    if (const auto bits = scanner.field<std::uint32_t>("-0x", 16)) {
        prefix.level = levelOfFlags(*bits);
        return takeStampAndBody(scanner, line, prefix);
    }

    // trace-cmd leaves no blank between its five flags and a stamp of twelve digits or more.
    constexpr std::size_t flagsBeforeLongStamp = 5;
    constexpr std::size_t longStampDigits = 12;

    const std::string_view rest = scanner.rest();
    std::string_view flags = scanner.takeWhile(isFlagLetter);
    if (scanner.peek() == ':' && flags.size() >= flagsBeforeLongStamp + longStampDigits)
        flags = flags.substr(0, flagsBeforeLongStamp);
    if (!areFlags(flags))
        return false;
    prefix.flags = flags;
    prefix.level = levelOfFlags(flags);
    return takeStampAndBody(Scanner(rest.substr(flags.size())), line, prefix);
}

/// "[002]" and then perhaps the flags, or in the latency format "2d..2.".
bool takeCpuAndRest(Scanner scanner, std::string_view line, Prefix& prefix)
{
    const bool isBracketed = scanner.skip('[');
    prefix.cpu = scanner.integer<std::uint32_t>();
    if (!prefix.cpu)
        return false;
    if (!isBracketed)
        return takeFlagsAndRest(scanner, line, prefix);

    if (!scanner.skip(']'))
        return false;
    if (takeStampAndBody(scanner, line, prefix))
        return true;
    scanner.skipBlanks();
    return takeFlagsAndRest(scanner, line, prefix);
}

/// The task's name, from all that comes before the dash of its pid.
std::string_view taskNameIn(std::string_view column)
{
    Scanner scanner(column);
    scanner.skipBlanks();
    const std::string_view text = scanner.rest();

    // A name has at most 15 bytes, so a longer text begins with the name of a trace-cmd instance.
    constexpr std::size_t widestName = 16;
    const auto afterInstance = text.size() > widestName ? after(text, ": ") : std::nullopt;
    return afterInstance ? trimmed(*afterInstance) : text;
}

/// Reads the line as the kernel's or trace-cmd's, supposing that this dash is the one between the task and its pid.
/// This and parsePerf() are flattened, which makes the base of each number a constant.
[[gnu::flatten]] std::optional<Prefix> parseFromDash(std::string_view line, std::size_t dash)
{
    Prefix prefix;
    Scanner scanner(line.substr(dash + 1));
    const auto pid = isDigit(scanner.peek()) ? scanner.integer<kernel::EventPid>() : std::nullopt;
    if (!pid || !scanner.skipBlanks() || !takeTgid(scanner, prefix))
        return std::nullopt;
    prefix.pid = *pid;
    if (!takeCpuAndRest(scanner, line, prefix))
        return std::nullopt;

    prefix.dash = dash;
    prefix.task = taskNameIn(line.substr(0, dash));
    return prefix;
}

/// Drops the period and the subsystem from "1001001 sched:sched_switch: ...".
void trimPerfBody(Prefix& prefix)
{
    Scanner scanner(prefix.body);
    if (Scanner ahead = scanner; !ahead.takeWhile(isDigit).empty() && ahead.skipBlanks())
        scanner = ahead;
    // What follows a single colon in "cycles:ppp:" is a modifier, not an event.
    Scanner event = scanner;
    const auto isOfSubsystem = [](char c) { return isWordCharacter(c) || c == '-'; };
    if (event.takeWhile(isOfSubsystem).empty() || !event.skip(':')) {
        prefix.body = scanner.rest();
        return;
    }

    const std::string_view word = Scanner(event).takeWhile(isWordCharacter);
    prefix.hasSubsystem = !std::ranges::all_of(word, isPerfModifier);
    prefix.body = prefix.hasSubsystem ? event.rest() : scanner.rest();
}

/// "pid" or "pid/tid".
bool takePerfPid(Scanner& scanner, Prefix& prefix)
{
    auto pid = scanner.integer<kernel::EventPid>();
    if (pid && scanner.skip('/')) {
        prefix.tgid = std::max(0, *pid);
        pid = scanner.integer<kernel::EventPid>();
    }
    // perf prints -1 for a task that has exited.
    if (pid && *pid >= 0)
        prefix.pid = *pid;
    return pid && scanner.skipBlanks();
}

/// "comm pid[/tid] [cpu] stamp:". The name can hold blanks and digits, and `perf script -F` can leave out any column.
[[gnu::flatten]] std::optional<Prefix> parsePerf(std::string_view line)
{
    for (std::size_t at = 0; at < line.size(); ++at) {
        const bool followsBlank = at == 0 || isBlank(line[at - 1]);
        if (!followsBlank || isBlank(line[at]))
            continue;

        Prefix prefix{.pid = kernel::runningTask, .isPerf = true};
        Scanner scanner(line.substr(at));
        if (scanner.peek() != '[' && !takePerfPid(scanner, prefix))
            continue;
        prefix.cpu = scanner.field<std::uint32_t>("[");
        if (prefix.cpu && !scanner.skip(']'))
            continue;
        if (!takeStampAndBody(scanner, line, prefix) || prefix.isTicks)
            continue;

        trimPerfBody(prefix);
        if (prefix.body.starts_with("PERF_RECORD_"))
            return std::nullopt;
        if (!Scanner(prefix.body).word().ends_with(':'))
            continue;

        prefix.task = trimmed(line.substr(0, at));
        return prefix;
    }
    return std::nullopt;
}

/// A dash that follows a blank or a slash is the sign of perf's pid -1, unless a name ends in a blank.
bool mayBeSign(std::string_view line, std::size_t dash)
{
    if (dash == 0)
        return false;
    const bool beginsNumber = isBlank(line[dash - 1]) || line[dash - 1] == '/';
    return beginsNumber && line.substr(dash).starts_with("-1 ");
}

} // namespace

std::optional<Prefix> parsePrefix(std::string_view line)
{
    if (line.starts_with('#'))
        return std::nullopt;

    // A name can imitate a whole prefix, and so can a payload. The kernel right-aligns the name in 16 columns.
    constexpr std::size_t nameColumns = 17;
    constexpr std::size_t lastDashColumn = 128;
    const auto parseAt = [line](std::size_t dash) -> std::optional<Prefix> {
        if (line[dash] != '-')
            return std::nullopt;
        if (mayBeSign(line, dash) && parsePerf(line))
            return std::nullopt;
        return parseFromDash(line, dash);
    };
    for (std::size_t dash = std::min(line.size(), nameColumns); dash-- > 0;) {
        if (auto prefix = parseAt(dash))
            return prefix;
    }

    auto perf = parsePerf(line);
    const std::size_t end = std::min(perf ? perf->colon : line.size(), lastDashColumn);
    for (std::size_t dash = nameColumns; dash < end; ++dash) {
        if (auto prefix = parseAt(dash))
            return prefix;
    }
    return perf;
}

bool isTaskName(std::string_view task)
{
    const bool isBracketed = task.starts_with('<') && task.ends_with('>');
    const bool isPlaceholder = isBracketed && task.find_first_not_of("<>.0123456789") == npos;
    return !isPlaceholder;
}

} // namespace tickscope::ftrace
