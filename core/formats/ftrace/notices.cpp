#include "formats/ftrace/notices.h"

#include "io/lines.h"
#include "model/limits.h"
#include "model/text.h"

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
        problems.note("buffer-overrun", number,
                      fmt::format("the header says that {} of {} events were overwritten before the trace was read",
                                  *written - *kept, *written));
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
        || (isIndented && scanner.integer<std::uint64_t>(16) && scanner.skip(' ') && line.ends_with(')'));
}

bool isStructure(std::string_view line)
{
    if (isStackFrame(line))
        return true;
    line = trimmed(line);
    return line.empty() || line.starts_with('#') || line.starts_with("version = ") || isNumbered(line, "cpus=")
        || line == "TRACE:" || line.starts_with("capturing trace...") || isCluster(line) || isNumbered(line, "core")
        || isNumbered(line, "cpu") || (line.starts_with("CPU ") && line.ends_with(" is empty"));
}

void takeOtherLine(std::string_view line, std::uint64_t number, std::vector<kernel::Event>& events,
                   std::uint64_t& structure, ProblemLog& problems)
{
    if (const auto cpu = parseLostEvents(line)) {
        events.push_back({.context = {.cpu = *cpu}, .payload = kernel::LostEvents{}});
        problems.note(problem::lostEvents, number, fmt::format("events were lost on cpu{}: {}", *cpu, excerpt(line)));
        ++structure;
    } else if (isStructure(line)) {
        noteOverrun(line, number, problems);
        ++structure;
    } else {
        problems.skipLine(number, line);
    }
}

void noteCutLine(std::uint64_t number, ProblemLog& problems)
{
    problems.note(problem::cutLine, number, "the last line has no line end, and may have been cut");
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
