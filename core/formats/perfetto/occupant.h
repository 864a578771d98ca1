#pragma once

#include "trackers/system/event.h"

namespace tickscope::perfetto {

/// Who is on a CPU, as far as its events so far say. Compact events leave that out.
struct Occupant {
    kernel::EventPid pid = kernel::runningTask;
    /// These two are known only if a switch put it there.
    NameId name = kernel::none;
    std::int16_t priority = kernel::unknownPriority;
    /// The last switch's prev, which may log until its successor does.
    kernel::EventPid justLeft = kernel::runningTask;

    /// Takes the CPU's next event. If that is compact, and so logged by runningTask, it fills in what it can.
    void follow(kernel::Event& event)
    {
        using namespace kernel;
        auto* change = std::get_if<Switch>(&event.payload);
        if (event.context.pid == runningTask) {
            event.context.pid = pid;
            if (change) {
                change->prevPid = pid;
                change->prevPriority = priority;
            }
        } else if (event.context.pid == pid) {
            justLeft = runningTask;
        } else if (event.context.pid != justLeft) {
            *this = {event.context.pid};
        }

        if (change)
            *this = {change->nextPid, change->nextName, change->nextPriority, change->prevPid};
        else if (const auto* rename = std::get_if<Rename>(&event.payload); rename && rename->pid == pid)
            name = rename->name;
        else if (const auto* step = std::get_if<PriorityChange>(&event.payload); step && step->pid == pid)
            priority = step->to;
        else if (std::holds_alternative<LostEvents>(event.payload))
            *this = {};
    }
};

} // namespace tickscope::perfetto
