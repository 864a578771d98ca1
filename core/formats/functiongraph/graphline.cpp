#include "formats/functiongraph/graphline.h"

#include "base/limits.h"
#include "base/text.h"
#include "formats/ftrace/flags.h"

namespace tickscope::ftrace {

namespace {

std::optional<GraphLine::Task> parseTask(std::string_view text)
{
    text = trimmed(text);
    const std::size_t dash = text.rfind('-');
    if (dash == npos)
        return std::nullopt;
    const auto pid = parseInteger<kernel::EventPid>(text.substr(dash + 1));
    if (!pid)
        return std::nullopt;
    return GraphLine::Task{text.substr(0, dash), *pid};
}

/// Returns the bar that ends the column. That is `bar`, unless it is a part of a task's name.
std::size_t endOfTask(std::string_view text, std::size_t bar)
{
    const std::string_view column = text.substr(0, bar);
    const bool followsBlank = column.empty() || isBlank(column.back());
    if (followsBlank || contains(column, "/*") || parseTask(column))
        return bar;

    for (std::size_t later = text.find('|', bar + 1); later != npos; later = text.find('|', later + 1)) {
        if (parseTask(text.substr(0, later)))
            return later;
    }
    return bar;
}

/// Kernels before 5.0 print no bar between the flags and the duration: "d...+ 12.500 us".
bool takeFlagsAndDuration(std::string_view column, GraphLine& line)
{
    constexpr std::size_t fewestFlags = 4;
    constexpr std::size_t mostFlags = 8;
    Scanner scanner(trimmed(column));
    const std::string_view flags = scanner.takeWhile(isFlagLetter);
    if (flags.size() < fewestFlags || flags.size() > mostFlags)
        return false;
    line.level = levelOfFlags(flags);
    if (scanner.atEnd())
        return true;
    line.duration = parseGraphDuration(scanner.rest());
    return line.duration.has_value();
}

/// " 0)".
std::optional<std::uint32_t> takeCpu(Scanner& scanner)
{
    Scanner ahead = scanner;
    ahead.skipBlanks();
    const auto cpu = ahead.integer<std::uint32_t>();
    if (!cpu || !ahead.skip(')'))
        return std::nullopt;
    scanner = ahead;
    return cpu;
}

/// Takes a duration, a task or flags. Returns false for any other text, which is then a part of the body.
bool takeColumn(std::string_view column, GraphLine& line)
{
    line.duration = parseGraphDuration(column);
    if (line.duration)
        return true;

    if (!line.task) {
        line.task = parseTask(column);
        if (line.task)
            return true;
    }

    return takeFlagsAndDuration(column, line);
}

void takeTimes(Scanner& scanner, GraphLine& line)
{
    Scanner ahead = scanner;
    ahead.skipBlanks();
    const std::string_view stamp = ahead.takeWhile([](char c) { return isDigit(c) || c == '.'; });
    if (contains(stamp, ".") && ahead.skip(" |")) {
        line.time = parseScaled(stamp, 9);
        scanner = ahead;
    }

    // The latency format counts microseconds from the start. The CPU follows, which tells it from a duration.
    ahead = scanner;
    ahead.skipBlanks();
    const std::string_view micros = ahead.takeWhile(isDigit);
    if (micros.empty() || !ahead.skip(" us |"))
        return;
    Scanner cpuColumn = ahead;
    if (!cpuColumn.skipBlanks() || !takeCpu(cpuColumn))
        return;

    if (!line.time)
        line.time = parseScaled(micros, 3);
    scanner = ahead;
}

} // namespace

GraphLine parseGraphLine(std::string_view text)
{
    constexpr std::size_t widestColumn = 32;
    GraphLine line;
    Scanner scanner(text);
    takeTimes(scanner, line);
    line.cpu = takeCpu(scanner);
    line.body = scanner.rest();

    // The duration is the last column.
    while (!line.duration) {
        const std::string_view start = line.body.substr(0, widestColumn);
        std::size_t bar = start.find('|');
        if (bar == npos)
            break;
        if (!line.task)
            bar = endOfTask(start, bar);
        if (!takeColumn(start.substr(0, bar), line))
            break;
        line.body.remove_prefix(bar + 1);
    }

    return line;
}

std::optional<Prefix> prefixOfStack(std::string_view line)
{
    const auto prefix = line.ends_with("stack trace>") ? parsePrefix(line) : std::nullopt;
    const bool isUsual = prefix && prefix->cpu && *prefix->cpu < limits::cpus && !prefix->isTicks;
    return isUsual && prefix->body.starts_with('<') ? prefix : std::nullopt;
}

std::optional<std::string_view> GraphLine::comment() const
{
    std::string_view text = trimmed(body);
    if (!text.starts_with("/* "))
        return std::nullopt;
    text.remove_prefix(3);
    return text.ends_with(" */") ? text.substr(0, text.size() - 3) : text;
}

std::optional<std::pair<GraphLine::Task, GraphLine::Task>> GraphLine::taskChange() const
{
    if (duration || task)
        return std::nullopt;
    const auto next = after(body, " => ");
    if (!next)
        return std::nullopt;

    const auto from = parseTask(before(body, " => "));
    const auto to = parseTask(*next);
    if (!from || !to)
        return std::nullopt;
    return std::pair(*from, *to);
}

bool GraphLine::isDecoration() const
{
    const std::string_view text = trimmed(body);
    return text.starts_with("----------") || text.starts_with("==========>") || text.starts_with("<==========");
}

} // namespace tickscope::ftrace
