#include "formats/functiongraph/reconstructedclock.h"

#include "base/limits.h"

#include <algorithm>
#include <variant>

namespace tickscope::ftrace {

using namespace kernel;

Nanos ReconstructedClock::timeOf(const Event& event)
{
    Thread& thread = threadOf(event.context);
    if (thread.open.empty())
        thread.now = m_latest;

    const auto* call = std::get_if<GraphCall>(&event.payload);
    if (!call)
        return thread.now;

    if (call->step == GraphCall::Step::Exit) {
        thread.dropFrom(call->depth + 1);
        const Nanos start = thread.close(call->depth);
        advancePast(thread, start, *call);
        return thread.now;
    }

    const Nanos start = thread.now;
    thread.dropFrom(call->depth);
    if (call->step == GraphCall::Step::Entry)
        thread.open.push_back({call->depth, start});
    else
        advancePast(thread, start, *call);
    return start;
}

ReconstructedClock::Thread& ReconstructedClock::threadOf(const Context& context)
{
    if (context.pid != 0)
        return m_threads[context.pid];

    // Every CPU's idle task has pid 0, so each gets a key of its own, below the pids that stand for unknown tasks.
    const std::int64_t firstIdleKey = -std::int64_t(limits::cpus) - 1;
    return m_threads[firstIdleKey - context.cpu];
}

void ReconstructedClock::advancePast(Thread& thread, Nanos start, const GraphCall& call)
{
    // A call with no duration gets one, so that it can be seen.
    constexpr Nanos nominalDuration = 1000;
    const Nanos duration = call.duration >= 0 ? call.duration : nominalDuration;
    thread.now = std::clamp(start + duration, thread.now, limits::nanos);
    m_latest = std::max(m_latest, thread.now);
}

void ReconstructedClock::Thread::dropFrom(std::int32_t depth)
{
    while (!open.empty() && open.back().depth >= depth)
        open.pop_back();
}

Nanos ReconstructedClock::Thread::close(std::int32_t depth)
{
    if (open.empty() || open.back().depth != depth)
        return now;

    const Nanos start = open.back().start;
    open.pop_back();
    return start;
}

} // namespace tickscope::ftrace
