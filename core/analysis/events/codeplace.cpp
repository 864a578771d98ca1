#include "analysis/events/codeplace.h"

#include "analysis/events/eventview.h"
#include "base/text.h"

#include <fmt/format.h>

namespace tickscope {

namespace {

std::string describeFrame(const Trace& trace, const Frame& frame, bool isInnermost)
{
    if (frame.function == emptyName)
        return frame.address == 0 ? std::string(unknownFrame) : fmt::format("0x{:x}", frame.address);

    // Any other frame has the address after its call, which can be on the next line.
    const std::string_view function = trace.names[frame.function];
    const bool hasAddress = trace.sourceLineAt && frame.address != 0;
    const std::string line = hasAddress ? trace.sourceLineAt(frame.address - (isInnermost ? 0 : 1), function) : "";
    return line.empty() ? std::string(function) : fmt::format("{} at {}", function, line);
}

std::vector<std::string> describeStack(const Trace& trace, StackId stack)
{
    // The kernel and perf stop at about half of this.
    constexpr std::size_t mostFrames = 256;
    const std::span<const Frame> frames = trace.stacks.frames(stack);
    std::vector<std::string> lines;
    for (const Frame& frame : frames.first(std::min(frames.size(), mostFrames)))
        lines.push_back(describeFrame(trace, frame, lines.empty()));
    if (frames.size() > mostFrames)
        lines.push_back(fmt::format("and {} more", groupDigits(std::int64_t(frames.size() - mostFrames))));
    return lines;
}

} // namespace

CodePlace codePlaceOf(const Trace& trace, std::optional<std::size_t> event, StackId ownStack)
{
    CodePlace place{.stackTitle = "Stack", .stack = describeStack(trace, ownStack)};
    if (!event || ownStack != noStack)
        return place;

    EventView view(trace);
    view.moveTo(*event);
    const EventFields& fields = view.fields();
    if (fields.address && trace.sourceLineAt)
        place.sourceLine = trace.sourceLineAt(*fields.address, fields.function);

    // The event that begins a run or a wait is logged by another thread, so the title must say whose stack it is.
    place.stack = describeStack(trace, trace.stacks.of(trace.events[*event].place));
    place.stackTitle = fmt::format("Stack of {} at {}", view.threadTitle(), view.typeName());
    return place;
}

} // namespace tickscope
