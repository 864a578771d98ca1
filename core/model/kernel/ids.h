#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

/// The small types that events and records of a kernel trace have in common.
namespace tickscope::kernel {

/// What a system calls a thread by: its pid in Linux, and its address in an RTOS.
using Pid = std::int64_t;
using CpuId = std::uint16_t;

/// An index into Records::threads. A pid is not enough, as pids come back.
using ThreadId = std::uint32_t;

/// An index into Records::activities.
using ActivityId = std::uint32_t;

/// An index into Records::wakeups.
using WakeupId = std::uint32_t;

/// Stands for no id, where a std::optional would make a record that there are millions of larger.
constexpr std::uint32_t none = 0xffffffff;

constexpr std::int16_t unknownPriority = std::numeric_limits<std::int16_t>::min();

/// The states in which a task leaves its CPU, by the kernel's letters. An RTOS's are mapped to these.
namespace taskstate {
constexpr char runnable = 'R';
constexpr char asleep = 'S';
/// In Linux it cannot be interrupted. In an RTOS, every wait for something is a block.
constexpr char blocked = 'D';
/// A kernel thread that cannot be interrupted, but has nothing to do.
constexpr char idle = 'I';
constexpr char exited = 'X';
} // namespace taskstate

/// A task's state where the trace does not give it, or gives it wrongly.
constexpr char unknownTaskState = '?';

/// The state of a task whose run a gap or the trace's end cut off, so that it never left the CPU.
constexpr char stillRunning = 0;

/// What the kernel prints for a thread whose name it does not know.
constexpr std::string_view unnamedThread = "<...>";

/// The C-state of a CPU that is not idle.
constexpr std::int32_t activeState = -1;
constexpr std::int32_t deepestIdleState = 63;

/// What a row of the process table is.
enum class Kind : std::uint8_t { Thread, Irq, Softirq, Work, Spi, Timer, Power, Marker, Function, Event };

std::string_view kindName(Kind kind);

/// What an interrupt or a timer is for, where an explanation treats it apart from the rest.
enum class Purpose : std::uint8_t {
    Other,
    /// An interrupt that another CPU sent, as x86 has a vector for each.
    Ipi,
    /// On arm64, every IPI has one handler, and an event within it gives the reason.
    IpiHandler,
    IpiReason,
    /// The timer that ends a thread's sleep.
    SleepTimer
};

/// Which of the scheduler's three wake events it is.
enum class WakeKind : std::uint8_t { Waking, Wakeup, WakeupNew };

} // namespace tickscope::kernel
