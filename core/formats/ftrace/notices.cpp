#include "formats/ftrace/notices.h"

#include "base/limits.h"
#include "base/text.h"
#include "formats/ftrace/machineheader.h"
#include "formats/ftrace/stackframe.h"
#include "formats/losses.h"

#include <fmt/format.h>

#include <cstdint>

namespace tickscope::ftrace {

namespace {

/// Whether the line is the word and a number, and no more: "cpu3".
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

/// What our own recordings and cuts say that they lack. Overwritten events have the kernel's notices, but dropped ones
/// none.
void noteOwnComment(std::string_view line, std::uint64_t number, ProblemLog& problems)
{
    const auto comment = KeyedComment::parse(line);
    if (comment && comment->key == "cut-short")
        problems.noteLoss({problem::damagedFile, Loss::AfterLastEvent(), number},
                          "the recording is cut short, as its last events did not arrive");

    if (comment && comment->key == problem::lostInOriginal.name())
        noteLossInOriginal(number, problems);

    const bool countsLosses = comment && comment->key == "lost-events";
    const auto dropped = countsLosses ? integerAfter<std::uint64_t>(comment->value, "dropped=") : std::nullopt;
    if (dropped > 0)
        problems.noteLoss({problem::lostEvents, Loss::Anywhere(), number},
                          fmt::format("the kernel dropped {} events, and does not say where", dropped.value_or(0)));
}

/// What `perf script --show-task-events` and its like add. They are no events, and some are dated 0.
bool isPerfRecord(std::string_view line)
{
    return line.starts_with("PERF_RECORD_") || contains(line, ": PERF_RECORD_");
}

/// "root@board:~# cat trace", "[me@board ~]$ " or "nsh> trace dump".
bool isPrompt(std::string_view line)
{
    const std::size_t sign = line.find_first_of("$#>%");
    if (sign == npos)
        return false;
    const bool endsWord = sign + 1 == line.size() || line[sign + 1] == ' ';
    if (!endsWord)
        return false;

    // An event's "==> " has fields before it, and the '>' of "<idle>" has its '<'.
    const std::string_view before = line.substr(0, sign);
    const bool isSignOfEvent = before.find_first_of("=<") != npos || contains(before, ": ");
    if (isSignOfEvent || resemblesEvent(line))
        return false;
    return printable(line) == line;
}

/// The kernel's, trace-cmd's and perf's notices of lost events each name the CPU in their own way.
std::optional<std::uint32_t> cpuOfLossNotice(std::string_view line)
{
    if (line.ends_with("EVENTS]") || line.ends_with("EVENTS DROPPED]"))
        return integerAfter<std::uint32_t>(line, "CPU:");
    if (line.starts_with("#####") && contains(line, "buffer started"))
        return integerAfter<std::uint32_t>(line, "CPU ");

    const std::size_t record = line.find(": PERF_RECORD_LOST ");
    if (record == npos)
        return std::nullopt;
    const std::size_t bracket = line.rfind('[', record);
    if (bracket == npos)
        return std::nullopt;
    return integerAfter<std::uint32_t>(line.substr(bracket), "[");
}

/// What trace-cmd, atrace and idlestat print before the events.
bool isPreamble(std::string_view line)
{
    const bool isEmptyCpu = line.starts_with("CPU ") && line.ends_with(" is empty");
    const bool isOfTraceCmd = line.starts_with("version = ") || isNumbered(line, "cpus=") || isEmptyCpu;
    const bool isOfAtrace = line == "TRACE:" || line.starts_with("capturing trace...");
    const bool isOfIdlestat = isCluster(line) || isNumbered(line, "core") || isNumbered(line, "cpu");
    return isOfTraceCmd || isOfAtrace || isOfIdlestat;
}

} // namespace

std::optional<kernel::CpuId> parseLostEvents(std::string_view line)
{
    const auto cpu = cpuOfLossNotice(trimmed(line));
    if (!cpu || *cpu >= limits::cpus)
        return std::nullopt;
    return kernel::CpuId(*cpu);
}

bool resemblesEvent(std::string_view line)
{
    constexpr std::size_t fewestDecimals = 6;
    for (auto rest = after(line, "."); rest; rest = after(*rest, ".")) {
        Scanner scanner(*rest);
        const std::size_t decimals = scanner.takeWhile(isDigit).size();
        if (decimals >= fewestDecimals && (scanner.skip(':') || scanner.skip(" |")))
            return true;
    }
    Scanner graph(trimmed(line));
    const bool hasCpuColumn = graph.integer<std::uint32_t>() && graph.skip(')');
    return hasCpuColumn || contains(line, " us    |");
}

bool isStructure(std::string_view line)
{
    if (isStackFrame(line))
        return true;
    line = trimmed(line);
    return line.empty() || isPerfRecord(line) || line.starts_with('#') || isPreamble(line);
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
        noteOwnComment(text, line.number, problems);
        ++batch.lines.structure;
    } else {
        problems.skipLine(line.number, text);
        if (!isPrompt(text))
            problems.addLoss({problem::skippedLine, extentOfDamage(line, !resemblesEvent(text)), line.number});
    }
}

std::vector<std::vector<kernel::CpuId>> parseClusters(std::string_view head)
{
    std::vector<std::vector<kernel::CpuId>> clusters;
    forEachLine(head, 0, 0, [&](const Line& line) {
        const std::string_view text = trimmed(line.text);
        if (isCluster(text)) {
            clusters.emplace_back();
            return;
        }

        const auto cpu = Scanner(text).field<kernel::CpuId>("cpu");
        if (cpu && isNumbered(text, "cpu") && !clusters.empty())
            clusters.back().push_back(*cpu);
    });
    std::erase_if(clusters, [](const auto& cpus) { return cpus.empty(); });
    return clusters;
}

} // namespace tickscope::ftrace
