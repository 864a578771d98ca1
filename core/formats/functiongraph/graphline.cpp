#include "formats/functiongraph/graphline.h"

#include "base/text.h"
#include "formats/ftrace/flags.h"

#include <algorithm>

namespace tickscope::ftrace {

namespace {

std::optional<GraphLine::Task> parseTask(std::string_view text)
{
    text = trimmed(text);
    const std::size_t dash = text.rfind('-');
    const auto pid = dash == npos ? std::nullopt : parseInteger<kernel::Pid>(text.substr(dash + 1));
    return pid ? std::optional(GraphLine::Task{text.substr(0, dash), *pid}) : std::nullopt;
}

/// A task's name can hold a bar itself. Gives `bar` back unless that is so.
std::size_t endOfTask(std::string_view text, std::size_t bar)
{
    if (bar == 0 || isBlank(text[bar - 1]) || contains(text.substr(0, bar), "/*") || parseTask(text.substr(0, bar)))
        return bar;
    for (std::size_t later = bar; (later = text.find('|', later + 1)) != npos;) {
        if (parseTask(text.substr(0, later)))
            return later;
    }
    return bar;
}

bool isFlags(std::string_view column)
{
    column = trimmed(column);
    return column.size() >= 4 && column.size() <= 8
        && std::ranges::all_of(column, [](char c) { return c == '.' || isWordCharacter(c); });
}

/// Kernels before 5.0 print no bar between the flags and the duration: "d...+ 12.500 us".
bool takeFlagsAndDuration(std::string_view column, GraphLine& line)
{
    Scanner scanner(trimmed(column));
    const std::string_view flags = scanner.takeWhile([](char c) { return c == '.' || isWordCharacter(c); });
    if (!isFlags(flags))
        return false;
    line.level = levelOfFlags(flags);
    if (scanner.atEnd())
        return true;
    line.duration = parseGraphDuration(scanner.rest());
    return line.duration.has_value();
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
    if (Scanner cpu = ahead;
        !micros.empty() && cpu.skip(" us |") && cpu.skipBlanks() && cpu.integer<std::uint32_t>() && cpu.skip(')')) {
        line.time = line.time ? line.time : parseScaled(micros, 3);
        ahead.skip(" us |");
        scanner = ahead;
    }
}

} // namespace

GraphLine parseGraphLine(std::string_view text)
{
    constexpr std::size_t widestColumn = 32;
    GraphLine line;
    Scanner scanner(text);
    takeTimes(scanner, line);
    Scanner ahead = scanner;
    ahead.skipBlanks();
    if (const auto cpu = ahead.integer<std::uint32_t>(); cpu && ahead.skip(')')) {
        line.cpu = cpu;
        scanner = ahead;
    }

    line.body = scanner.rest();
    for (std::size_t bar = 0; !line.duration && (bar = line.body.substr(0, widestColumn).find('|')) != npos;) {
        if (!line.task)
            bar = endOfTask(line.body.substr(0, widestColumn), bar);
        const std::string_view column = line.body.substr(0, bar);
        line.duration = parseGraphDuration(column);
        if (const auto task = line.duration || line.task ? std::nullopt : parseTask(column))
            line.task = task;
        else if (!line.duration && !takeFlagsAndDuration(column, line))
            break;
        line.body.remove_prefix(bar + 1);
    }

    return line;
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
    const auto next = duration || task ? std::nullopt : after(body, " => ");
    const auto from = next ? parseTask(before(body, " => ")) : std::nullopt;
    const auto to = next ? parseTask(*next) : std::nullopt;
    return from && to ? std::optional(std::pair(*from, *to)) : std::nullopt;
}

bool GraphLine::isDecoration() const
{
    const std::string_view text = trimmed(body);
    return text.starts_with("----------") || text.starts_with("==========>") || text.starts_with("<==========");
}

} // namespace tickscope::ftrace
