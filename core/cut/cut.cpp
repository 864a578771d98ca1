#include "cut/cut.h"

#include "analysis/kernel/common.h"
#include "base/errors.h"
#include "base/text.h"
#include "cut/jsoncut.h"
#include "cut/kernelcut.h"

#include <algorithm>
#include <fmt/format.h>

namespace tickscope {

namespace {

/// function_graph alone is a trace of calls, though a kernel wrote it.
bool isOnlyOfCalls(const Trace& trace)
{
    const auto hasFunctions = [](const kernel::Thread& thread) {
        return thread.calls.functions && !thread.calls.functions->empty();
    };
    if (!trace.hasStamps)
        return true;
    return !hasSwitches(trace) && !hasIdleEvents(trace)
        && std::ranges::any_of(kernelRecords(trace).threads, hasFunctions);
}

} // namespace

CutFormat cutFormatOf(const Trace& trace)
{
    const bool isOfFtrace = isKernelTrace(trace) && kernelRecords(trace).isOfFtrace;
    if (isOfFtrace && !kernelRecords(trace).namesCpus)
        throw UsageError("its events name no CPU, which each line of ftrace text needs");
    if (isOfFtrace && (!isOnlyOfCalls(trace) || trace.unit == TimeUnit::Ticks))
        return CutFormat::FtraceText;

    if (trace.unit == TimeUnit::Ticks)
        throw UsageError("its clock counts ticks, and Chrome JSON has microseconds: set the clock rate (--clock-hz)");
    if (!trace.callTicksPerSecond)
        throw UsageError("its calls have no durations, which Chrome JSON needs");
    if (isKernelTrace(trace) && !std::ranges::any_of(trace.rows, fitsJson))
        throw UsageError(
            "its events are not ftrace's, so only its calls and counters could be cut out, and it has none");
    if (!std::ranges::any_of(trace.rows, fitsJson))
        throw UsageError(
            "only a kernel trace or a trace of calls can be cut; this one is cut by its lines, in an editor");
    return CutFormat::ChromeJson;
}

std::string writeCut(const Trace& trace, TimeRange range, Output& output, const Progress& progress)
{
    if (cutFormatOf(trace) == CutFormat::ChromeJson) {
        writeJsonCut(trace, range, output, progress);
        const bool hasSchedule = isKernelTrace(trace) && (hasSwitches(trace) || hasInterrupts(trace));
        return hasSchedule ? "Chrome JSON holds the calls and the counters, so the cut lacks who had the CPUs" : "";
    }

    const std::int64_t leftOut = writeKernelCut(trace, range, output, progress);
    if (leftOut == 0)
        return {};
    return fmt::format("ftrace text holds only the kernel's events, so the cut lacks {} others, such as frames and an "
                       "app's own slices",
                       groupDigits(leftOut));
}

} // namespace tickscope
