#include "formats/format.h"
#include "formats/perfetto/framing.h"
#include "formats/perfetto/kernelevents.h"
#include "formats/perfetto/otherevents.h"
#include "formats/perfetto/source.h"
#include "io/terminaltext.h"

#include <fmt/format.h>

namespace tickscope {

using namespace perfetto;

namespace {

/// `adb shell` on Windows, or through a terminal, puts a carriage return before each line feed, and so before the
/// first packet. That can be undone exactly.
bool hasGainedReturns(std::string_view head)
{
    return head.starts_with("\r\n");
}

bool recognises(std::string_view head)
{
    const bool mayGoOn = head.size() >= Input::headBytes;
    if (!hasGainedReturns(head))
        return beginsWithPackets(head, mayGoOn);

    std::string bytes;
    for (std::size_t at = 0; at < head.size(); ++at) {
        if (head.substr(at, 2) != "\r\n")
            bytes += head[at];
    }

    return beginsWithPackets(bytes, mayGoOn);
}

void addFacts(const Recording& recording, TraceBuilder& trace)
{
    if (!recording.release.empty())
        trace.addFact("kernel", recording.release + ' ' + recording.architecture);

    const ClockKey own = recording.clocks.traceClock();
    if (own == clock::boot)
        return;
    if (own == clock::realtime || own == clock::monotonic)
        trace.addFact("clock", own == clock::realtime ? "realtime" : "monotonic");
    else
        trace.addFact("clock", fmt::format("number {}", std::uint32_t(own)));
}

/// For a trace with no events, such as a heap profile.
void explainEmptiness(const Recording& recording, TraceBuilder& trace)
{
    constexpr std::size_t mostNamed = 4;

    if (!trace.events().empty() || recording.unread.empty())
        return;
    const auto named = std::span(recording.unread).first(std::min(recording.unread.size(), mostNamed));
    trace.draft().advice =
        fmt::format("This trace has no events, but data that Tickscope does not read: {}.", fmt::join(named, ", "));
}

void read(Input& input, const ReadRequest& request, TraceBuilder& trace)
{
    if (hasGainedReturns(input.head()))
        input.addFilter(undoCrLf);

    ProblemLog problems;
    auto recording = survey(input.wholeContent(), problems, input.progress());

    std::unique_ptr<ProcessRows> processes;
    if (!recording->bundles.empty())
        processes = loadBundles(*recording, request, input, trace);
    problems.merge(trace.problems(), 0);

    // Bundles that were all unreadable must not give the trace its range.
    if (trace.events().empty()) {
        trace.startOver();
        processes = makeProcessRows(*recording, trace);
    }

    trace.problems() = std::move(problems);
    loadOtherEvents(*recording, request, input.progress(), *processes, trace);
    addFacts(*recording, trace);
    explainEmptiness(*recording, trace);
    if (input.keepsContent())
        trace.draft().source = makeSource(std::move(recording), trace);
}

} // namespace

extern const Format perfettoFormat{.name = "perfetto",
                                   .title = "Perfetto trace",
                                   .expects = "packets with ftrace events, track events, counters, frames or a log",
                                   .recognises = recognises,
                                   .read = read,
                                   .options = {&groupByArgumentOption},
                                   .isInOrderOfTime = false,
                                   .fileNames = {"*.pftrace", "*.perfetto-trace", "*.perfetto", "*.pb"}};

} // namespace tickscope
