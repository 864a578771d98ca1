#pragma once

#include "trackers/rtos/roster.h"
#include "trackers/system/recordsbuilder.h"

#include <map>
#include <vector>

namespace tickscope::rtos {

/// A call of the system's API.
struct ApiCall {
    NameId name = emptyName;

    /// Its first argument, which may be the queue, semaphore or mutex that it is about. 0 if it has none.
    Address object = 0;

    /// Whether the argument is known to be an object, even if it has no name.
    bool takesObject = false;
};

/// Works out from the calls of the API what a task waits for when it blocks. Each cause is a name for people.
class BlockCauses {
public:
    BlockCauses(kernel::RecordsBuilder& builder, const Roster& roster)
        : m_builder(builder)
        , m_roster(roster)
    {
    }

    /// A task that blocks within a call waits for that call's object. Each returns the task's cause from now on.
    NameId begin(kernel::ThreadId task, const ApiCall& call);
    NameId end(kernel::ThreadId task, NameId call);

    /// FreeRTOS logs no ends, and logs most calls only once they have succeeded. So the last call before a block is
    /// seldom the one that blocks, and the cause that this returns says "after" it.
    /// If the task was woken straight after a call on the same object, that names the block which it has come from.
    NameId afterUnended(kernel::ThreadId task, const ApiCall& call);

    /// Notes the object of a call that has no end, by a task or an interrupt.
    void noteObject(kernel::CpuId cpu, Address object) { m_lastObjects[cpu] = object; }

    /// At a switch, an entry or an exit.
    void changeContext(kernel::CpuId cpu) { m_lastObjects[cpu] = 0; }
    void ready(Moment at, kernel::ThreadId task);

    /// What the task's open calls say, as it gets a CPU again.
    NameId ofOpenCalls(kernel::ThreadId task);

    /// After a gap, no call is known to be open.
    void forgetAll() { ++m_gaps; }

private:
    struct OpenCall {
        NameId name;
        NameId cause;
    };

    struct TaskState {
        std::vector<OpenCall> open;
        std::uint32_t gapsSeen = 0;
        /// When it last became ready, and the object of its waker's call just before.
        std::optional<Nanos> readyAt;
        Address wakersObject = 0;
    };

    TaskState& stateOf(kernel::ThreadId task);
    NameId objectOf(const ApiCall& call);
    NameId describeAfter(const ApiCall& call);

    kernel::RecordsBuilder& m_builder;
    const Roster& m_roster;
    kernel::StateTable<TaskState> m_tasks;
    kernel::StateTable<Address> m_lastObjects;
    std::unordered_map<Address, NameId> m_unnamedObjects;
    /// By the names of the call and of its object.
    std::map<std::pair<NameId, NameId>, NameId> m_afterCalls;
    std::uint32_t m_gaps = 0;
};

} // namespace tickscope::rtos
