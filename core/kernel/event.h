#pragma once

#include "model/events.h"
#include "model/names.h"

#include <variant>

/// Kernel events as every kernel format hands them over: small, typed, and with no text but interned names.
namespace tickscope::kernel {

using Pid = std::int32_t;
using CpuId = std::uint16_t;

/// Stands for the CPU that logged the event.
constexpr CpuId loggingCpu = 0xffff;
/// Stands for the pid of a task that the trace never names.
constexpr Pid unknownTaskOn(CpuId cpu)
{
    return -1 - cpu;
}

constexpr std::int32_t activeState = -1;
constexpr std::int32_t deepestIdleState = 63;

/// What a row of the process table is.
enum class Kind : std::uint8_t { Thread, Irq, Softirq, Work, Spi, Timer, Power, Marker, Function, Event };

/// An event with a row of ticks.
struct Tick {
    Kind kind;
    NameId row;
};

/// An event with a stamp and no row: a stack trace, or the end of something that is only a tick.
struct Silent {};

/// An event that we know, with a payload that we do not. It becomes a tick, and a problem.
struct Malformed {
    NameId row;
};

/// Not an event: the next one on its CPU follows lost events.
struct LostEvents {};

struct Switch {
    Pid prevPid;
    Pid nextPid;
    NameId prevName;
    NameId nextName;
    std::int16_t prevPriority;
    std::int16_t nextPriority;
    /// 'R' if it is still runnable.
    char prevState;
};

enum class WakeKind : std::uint8_t { Waking, Wakeup, WakeupNew };

struct Wake {
    Pid pid;
    NameId name;
    std::int16_t priority;
    WakeKind kind;
    bool success;
};

struct NewTask {
    Pid pid;
    NameId name;
};

struct Rename {
    /// Negative for the task that logged it.
    Pid pid;
    NameId name;
};

struct PriorityChange {
    Pid pid;
    std::int16_t from;
    std::int16_t to;
    NameId row;
};

enum class IrqSource : std::uint8_t { Handler, Vector, Ipi, Softirq };

struct IrqEdge {
    IrqSource source;
    bool isEntry;
    std::uint32_t number;
    NameId row;
};

struct IpiSend {
    /// Bit n stands for CPU firstCpu + n.
    std::uint64_t targets;
    CpuId firstCpu;
    NameId row;
};

struct IdleChange {
    CpuId cpu;
    bool isLegacy;
    std::int32_t state;
};

struct FrequencyChange {
    CpuId cpu;
    bool isLegacy;
    std::uint32_t kilohertz;
};

/// How the end of a span finds its start among those open with the same key.
enum class Pairing : std::uint8_t {
    /// One at a time on the logging thread; a second start leaves the first unmatched.
    PerThread,
    /// The newest on the logging thread.
    NestedPerThread,
    /// The oldest, on any thread.
    Queue,
    /// Held from the first start; more starts change nothing, and it may be held at the trace's end.
    Hold,
};

struct SpanEdge {
    Kind kind;
    Pairing pairing;
    bool isStart;
    NameId row;
    std::uint64_t key;
};

/// A thread arms the timer that will end its sleep.
struct SleepTimer {
    Nanos expires;
    /// 0 where the kernel hides pointers.
    std::uint64_t pointer;
    NameId row;
};

struct TimerEdge {
    Nanos now;
    std::uint64_t pointer;
    NameId row;
    bool isEntry;
    bool isHighResolution;
    bool endsSleep;
};

enum class SampleUnit : std::uint8_t { None, Hertz, NanosOnCpu };

struct Sample {
    double value;
    NameId row;
    SampleUnit unit;
};

struct MarkerCall {
    NameId name;
    bool isBegin;
};

struct GraphCall {
    enum class Edge : std::uint8_t { Entry, Exit, Leaf };
    /// Negative where the trace does not give it.
    Nanos duration;
    /// Empty on an exit that does not repeat it.
    NameId name;
    std::int32_t depth;
    Edge edge;
};

using Payload =
    std::variant<Silent, Tick, Malformed, LostEvents, Switch, Wake, NewTask, Rename, PriorityChange, IrqEdge, IpiSend,
                 IdleChange, FrequencyChange, SpanEdge, SleepTimer, TimerEdge, Sample, MarkerCall, GraphCall>;

/// Who logged an event, and where.
struct Context {
    Pid pid = 0;
    /// 0 if unknown.
    Pid tgid = 0;
    /// From the kernel's stale cache of names; empty if it had none.
    NameId task = emptyName;
    CpuId cpu = 0;
    bool followsGap = false;
};

struct Event {
    Nanos time = 0;
    Place place = 0;
    /// 0 in a binary file.
    std::uint32_t line = 0;
    Context context;
    Payload payload;
};

} // namespace tickscope::kernel
