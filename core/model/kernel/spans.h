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
        Run run{{span.start, span.end}, span.value};
        const std::uint32_t place = span.detail & placeMask;
        const bool hasLargeCpu = (span.detail & largeCpuFlag) != 0;
        run.cpu = CpuId(place >> (hasLargeCpu ? shortPriorityBits : priorityBits));
        run.priority = hasLargeCpu ? lengthened(place & shortPriorityMask) : std::int16_t(place);
        run.endState = char(span.detail >> stateShift);
        return run;
    }

    Span toSpan() const
    {
        const std::uint32_t state = std::uint32_t(endState) << stateShift;
        if (cpu <= largestSmallCpu) [[likely]]
            return {start, end, thread, state | std::uint32_t(cpu) << priorityBits | std::uint16_t(priority)};
        return {start, end, thread,
                state | largeCpuFlag | std::uint32_t(cpu) << shortPriorityBits | shortened(priority)};
    }
    bool operator==(const Run&) const = default;

private:
    /// The CPU and the priority share 24 bits. An RTOS has few CPUs, and may use 16 bits for a priority. Only Linux has
    /// more than 256 CPUs, and its priorities run from -1 to 140. The state is a letter of ASCII.
    static constexpr std::uint32_t placeMask = 0xffffff;
    static constexpr std::uint32_t largeCpuFlag = 1U << 24;
    static constexpr unsigned stateShift = 25;
    static constexpr CpuId largestSmallCpu = 0xff;
    static constexpr unsigned priorityBits = 16;
    static constexpr unsigned shortPriorityBits = 10;
    static constexpr std::uint32_t shortPriorityMask = 0x3ff;
    static constexpr int shortPriorityBias = 512;

    /// 0 stands for a priority that is unknown, or does not fit.
    static std::uint32_t shortened(int priority)
    {
        const auto biased = std::uint32_t(priority + shortPriorityBias);
        return biased <= shortPriorityMask ? biased : 0;
    }
    static std::int16_t lengthened(std::uint32_t biased)
    {
        return biased == 0 ? unknownPriority : std::int16_t(int(biased) - shortPriorityBias);
    }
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

/// A thread is in state D, or a task of an RTOS is not ready.
struct Block : Interval {
    /// The function that it waits in, or in an RTOS, the object that it waits for. Empty if the trace does not say.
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

/// An async marker's span, where it has no Activity to say its name.
struct MarkerSpan : Interval {
    NameId name = emptyName;

    /// Where it began.
    CpuId cpu = 0;

    /// A span that is not matched has no length.
    bool isMatched = false;

    /// Whether any span of that name is matched. If none is, they are only ticks.
    bool nameHasMatch = false;

    static MarkerSpan from(const Span& span)
    {
        MarkerSpan marker{{span.start, span.end}, span.value};
        marker.cpu = CpuId(span.detail >> cpuShift);
        marker.isMatched = (span.detail & matchedFlag) != 0;
        marker.nameHasMatch = (span.detail & nameHasMatchFlag) != 0;
        return marker;
    }

    Span toSpan() const
    {
        const std::uint32_t flags = (isMatched ? matchedFlag : 0) | (nameHasMatch ? nameHasMatchFlag : 0);
        return {start, end, name, std::uint32_t(cpu) << cpuShift | flags};
    }

private:
    static constexpr std::uint32_t matchedFlag = 1;
    static constexpr std::uint32_t nameHasMatchFlag = 2;
    static constexpr unsigned cpuShift = 2;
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
