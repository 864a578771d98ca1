#include "formats/ftrace/notices.h"

#include "base/limits.h"
#include "base/text.h"
#include "formats/losses.h"
#include "trackers/linux/rules.h"

#include <fmt/format.h>

#include <cstdint>

namespace tickscope::ftrace {

namespace {

bool isNumbered(std::string_view line, std::string_view word)
{
    Scanner scanner(line);
    return scanner.field<std::uint32_t>(word) && scanner.atEnd();
}

bool isCluster(std::string_view line)
{
    return line.starts_with("cluster") && line.ends_with(':');
}

/// "# entries-in-buffer/entries-written: 69657/223807": the ring wrapped, and its oldest events are gone.
void noteOverrun(std::string_view line, std::uint64_t number, ProblemLog& problems)
{
    Scanner scanner(after(line, "entries-written: ").value_or(""));
    const auto kept = scanner.integer<std::uint64_t>();
    const auto written = scanner.field<std::uint64_t>("/");
    if (kept && written && *written > *kept)
        problems.note(problem::bufferOverrun, number,
                      fmt::format("the header says that {} of {} events were overwritten before the trace was read",
                                  *written - *kept, *written));
}

/// What `perf script --show-task-events` and its like add. They are no events, and some are dated 0.
bool isPerfRecord(std::string_view line)
{
    return line.starts_with("PERF_RECORD_") || contains(line, ": PERF_RECORD_");
}

/// Whether it has the stamp of an event, "12.000345:", or the CPU or the bar of a function_graph line.
bool resemblesEvent(std::string_view line)
{
    constexpr std::size_t fewestDecimals = 6;
    for (auto rest = after(line, "."); rest; rest = after(*rest, ".")) {
        Scanner scanner(*rest);
        if (scanner.takeWhile(isDigit).size() >= fewestDecimals && (scanner.skip(':') || scanner.skip(" |")))
            return true;
    }
    Scanner graph(trimmed(line));
    const bool hasCpuColumn = graph.integer<std::uint32_t>() && graph.skip(')');
    return hasCpuColumn || contains(line, " us    |");
}

/// "root@board:~# cat trace", "[me@board ~]$ " or "nsh> trace dump".
bool isPrompt(std::string_view line)
{
    const std::size_t sign = line.find_first_of("$#>%");
    if (sign == npos || (sign + 1 < line.size() && line[sign + 1] != ' '))
        return false;
    // An event's "==> " has fields before it, and the '>' of "<idle>" has its '<'.
    const std::string_view before = line.substr(0, sign);
    const bool isSignOfEvent = before.find_first_of("=<") != npos || contains(before, ": ");
    if (isSignOfEvent || resemblesEvent(line))
        return false;
    return printable(line) == line;
}

} // namespace

std::optional<kernel::CpuId> parseLostEvents(std::string_view line)
{
    line = trimmed(line);
    std::optional<std::uint32_t> cpu;
    if (line.ends_with("EVENTS]") || line.ends_with("EVENTS DROPPED]"))
        cpu = integerAfter<std::uint32_t>(line, "CPU:");
    else if (line.starts_with("#####") && contains(line, "buffer started"))
        cpu = integerAfter<std::uint32_t>(line, "CPU ");
    else if (const std::size_t record = line.find(": PERF_RECORD_LOST ");
             record != npos && line.rfind('[', record) != npos)
        cpu = integerAfter<std::uint32_t>(line.substr(line.rfind('[', record)), "[");
    return cpu && *cpu < limits::cpus ? std::optional(kernel::CpuId(*cpu)) : std::nullopt;
}

bool isStackFrame(std::string_view line)
{
    Scanner scanner(line);
    const bool isIndented = scanner.skipBlanks();
    return scanner.skip("=> ")
        || (isIndented && scanner.integer<std::uint64_t>(16) && scanner.skipBlanks() && line.ends_with(')'));
}

std::string_view functionOfFrame(std::string_view line)
{
    // The kernel prints " => kfree", and perf "ffffffff8120 kfree+0x10 ([kernel.kallsyms])".
    Scanner scanner(trimmed(line));
    scanner.word();
    scanner.skipBlanks();
    return tracepoint::bareSymbol(scanner.rest());
}

bool isStructure(std::string_view line)
{
    if (isStackFrame(line))
        return true;
    line = trimmed(line);
    return line.empty() || isPerfRecord(line) || line.starts_with('#') || line.starts_with("version = ")
        || isNumbered(line, "cpus=") || line == "TRACE:" || line.starts_with("capturing trace...") || isCluster(line)
        || isNumbered(line, "core") || isNumbered(line, "cpu")
        || (line.starts_with("CPU ") && line.ends_with(" is empty"));
}

void takeOtherLine(const Line& line, EventBatch& batch)
{
    ProblemLog& problems = batch.problems;
    const std::string_view text = line.text;
    if (const auto cpu = parseLostEvents(text)) {
        batch.events.push_back(
            {.line = std::uint32_t(line.number), .context = {.cpu = *cpu}, .payload = kernel::LostEvents{}});
        problems.note(problem::lostEvents, line.number,
                      fmt::format("events were lost on cpu{}: {}", *cpu, excerpt(text)));
        ++batch.lines.structure;
    } else if (contains(text, "PERF_RECORD_LOST")) {
        problems.noteLoss({problem::lostEvents, Loss::Anywhere(), line.number}, "events were lost: " + excerpt(text));
        ++batch.lines.structure;
    } else if (isStructure(text)) {
        noteOverrun(text, line.number, problems);
        ++batch.lines.structure;
    } else {
        problems.skipLine(line.number, text);
        if (!isPrompt(text))
            problems.addLoss({problem::skippedLine, extentOfDamage(line, !resemblesEvent(text)), line.number});
    }
}

void noteCutLine(std::uint64_t number, ProblemLog& problems)
{
    problems.noteLoss({problem::cutLine, Loss::AfterLastEvent(), number},
                      "the last line has no line end, and may have been cut");
}

std::vector<std::vector<kernel::CpuId>> parseClusters(std::string_view head)
{
    std::vector<std::vector<kernel::CpuId>> clusters;
    forEachLine(head, 0, 0, [&](const Line& line) {
        const std::string_view text = trimmed(line.text);
        if (isCluster(text))
            clusters.emplace_back();
        else if (const auto cpu = Scanner(text).field<kernel::CpuId>("cpu");
                 cpu && isNumbered(text, "cpu") && !clusters.empty())
            clusters.back().push_back(*cpu);
    });
    std::erase_if(clusters, [](const auto& cpus) { return cpus.empty(); });
    return clusters;
}

} // namespace tickscope::ftrace
