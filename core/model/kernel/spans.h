#pragma once

#include "model/kernel/ids.h"
#include "model/span.h"

#include "model/stacks.h"
#include <cstdint>
#include <optional>

/// The kinds of span in a kernel trace, and how each is packed into a Span.
namespace tickscope::kernel {

/// A thread is on a CPU.
struct Run : Interval {
    ThreadId thread = none;
    CpuId cpu = 0;
    std::int16_t priority = 0;

    /// The letter of the state that it left the CPU in.
    char endState = stillRunning;

    static Run from(const Span& span)
    {
        const auto priorityBits = int(span.detail >> priorityShift & priorityMask);
        return {{span.start, span.end},
                span.value,
                CpuId(span.detail & cpuMask),
                std::int16_t(priorityBits + unknownPriority),
                char(span.detail >> stateShift)};
    }

    Span toSpan() const
    {
        const std::uint32_t priorityBits = std::uint32_t(priority - unknownPriority) & priorityMask;
        const std::uint32_t stateBits = static_cast<unsigned char>(endState);
        return {start, end, thread, cpu | priorityBits << priorityShift | stateBits << stateShift};
    }

    bool operator==(const Run&) const = default;

private:
    /// Priorities run from -1 to 140, and there are at most 2^13 CPUs.
    static constexpr std::uint32_t cpuMask = 0x3fff;
    static constexpr std::uint32_t priorityMask = 0x3ff;
    static constexpr unsigned priorityShift = 14;
    static constexpr unsigned stateShift = 24;
};

/// A thread is runnable, and has no CPU.
struct Wait : Interval {
    /// Unset if it began with a preemption.
    std::optional<WakeupId> wakeup;

    /// The CPU that the thread then got. Unset if the trace ends first.
    std::optional<CpuId> cpu;

    static Wait from(const Span& span)
    {
        Wait wait{{span.start, span.end}};
        if (span.value != none)
            wait.wakeup = span.value;
        if (span.detail != none)
            wait.cpu = CpuId(span.detail);
        return wait;
    }

    Span toSpan() const { return {start, end, wakeup.value_or(none), cpu ? *cpu : none}; }
};

/// A thread is in state D.
struct Block : Interval {
    /// What it waits in. Empty if the trace does not say.
    NameId function = emptyName;
    StackId stack = noStack;

    static Block from(const Span& span) { return {{span.start, span.end}, span.value, span.detail}; }
    Span toSpan() const { return {start, end, function, stack}; }
};

/// An interrupt, a piece of work, a timer's expiry or a tick, or else a part of one.
struct ActivitySpan : Interval {
    ActivityId activity = none;

    /// Where it began.
    CpuId cpu = 0;

    static ActivitySpan from(const Span& span) { return {{span.start, span.end}, span.value, CpuId(span.detail)}; }
    Span toSpan() const { return {start, end, activity, cpu}; }
};

/// A CPU is in one C-state, or is offline or suspended.
struct Stay : Interval {
    /// Whether a gap, the CPU's going down or the trace's end came before the stay's real end.
    bool isCutOff = false;

    static Stay from(const Span& span) { return {{span.start, span.end}, span.detail != 0}; }
    Span toSpan() const { return {start, end, 0, isCutOff ? 1U : 0U}; }
};

/// A thread has inherited a priority.
struct Boost : Interval {
    int lentPriority = 0;
    int ownPriority = 0;

    static Boost from(const Span& span) { return {{span.start, span.end}, int(span.value), int(span.detail)}; }
    Span toSpan() const { return {start, end, std::uint32_t(lentPriority), std::uint32_t(ownPriority)}; }
};

/// A tick on the track of the CPU that an IPI was sent to.
struct SentIpi : Interval {
    /// `none` if it was sent from idle.
    ThreadId sender = none;
    CpuId senderCpu = 0;

    static SentIpi from(const Span& span) { return {{span.start, span.end}, span.value, CpuId(span.detail)}; }
    Span toSpan() const { return {start, end, sender, senderCpu}; }
};

} // namespace tickscope::kernel
