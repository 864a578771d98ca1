#include "trackers/rtos/blockcauses.h"

#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace tickscope::rtos {

using namespace kernel;

namespace {

/// These are logged before they block, and always do.
bool isDelay(std::string_view call)
{
    const std::string name = lowerCase(call);
    return contains(name, "delay") || contains(name, "sleep");
}

} // namespace

BlockCauses::TaskState& BlockCauses::stateOf(ThreadId task)
{
    TaskState& state = m_tasks[task];
    if (state.gapsSeen != m_gaps)
        state = {.gapsSeen = m_gaps};
    return state;
}

/// Empty if the call's argument may be something else than an object.
NameId BlockCauses::objectOf(const ApiCall& call)
{
    if (call.object == 0)
        return emptyName;
    if (const NameId name = m_roster.nameOfObject(call.object); name != emptyName || !call.takesObject)
        return name;

    NameId& name = m_unnamedObjects[call.object];
    if (name == emptyName)
        name = m_builder.trace().names().intern(addressText(call.object));
    return name;
}

NameId BlockCauses::begin(ThreadId task, const ApiCall& call)
{
    // The API does not nest this deep, so the oldest has lost its end.
    constexpr std::size_t mostOpen = 16;
    end(task, call.name);
    std::vector<OpenCall>& open = stateOf(task).open;
    if (open.size() == mostOpen)
        open.erase(open.begin());

    const NameId object = objectOf(call);
    return open.emplace_back(OpenCall{call.name, object != emptyName ? object : call.name}).cause;
}

NameId BlockCauses::end(ThreadId task, NameId call)
{
    // The calls that began within it are over too.
    std::vector<OpenCall>& open = stateOf(task).open;
    open.erase(std::ranges::find(open, call, &OpenCall::name), open.end());
    return ofOpenCalls(task);
}

NameId BlockCauses::ofOpenCalls(ThreadId task)
{
    const std::vector<OpenCall>& open = stateOf(task).open;
    return open.empty() ? emptyName : open.back().cause;
}

void BlockCauses::ready(Moment at, ThreadId task)
{
    // ESP-IDF logs a ready on both cores, and only one of them has the waker's call.
    TaskState& state = stateOf(task);
    if (state.readyAt != at.time || state.wakersObject == 0)
        state.wakersObject = m_lastObjects[at.cpu];
    state.readyAt = at.time;
}

NameId BlockCauses::afterUnended(ThreadId task, const ApiCall& call)
{
    TaskState& state = stateOf(task);
    Track<Block>& blocks = m_builder.thread(task).blocked;
    const bool isOnWakersObject = call.object != 0 && call.object == state.wakersObject;
    if (isOnWakersObject && !blocks.empty() && blocks.all().back().end == state.readyAt) {
        Block block = blocks.all().back();
        block.function = objectOf({call.name, call.object, true});
        blocks.replaceLast(block);
        m_builder.records().namesBlocks = true;
        state.wakersObject = 0;
    }
    return state.open.empty() ? describeAfter(call) : state.open.back().cause;
}

NameId BlockCauses::describeAfter(const ApiCall& call)
{
    const NameId object = objectOf(call);
    NameId& cause = m_afterCalls[{call.name, object}];
    if (cause != emptyName)
        return cause;

    NameTable& names = m_builder.trace().names();
    if (isDelay(names[call.name]))
        cause = call.name;
    else if (object == emptyName)
        cause = names.intern(fmt::format("after {}", names[call.name]));
    else
        cause = names.intern(fmt::format("after {} on {}", names[call.name], names[object]));
    return cause;
}

} // namespace tickscope::rtos
