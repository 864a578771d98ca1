#pragma once

#include "base/packedcolumn.h"
#include "base/time.h"
#include "model/kernel/ids.h"

#include <cstdint>

namespace tickscope::kernel {

struct Waker {
    /// SomeIrq and SomeSoftirq are known only by the event's flags.
    enum class Type : std::uint8_t { Idle, Thread, Interrupt, SomeIrq, SomeSoftirq, Unknown };
    Type type = Type::Idle;
    /// A ThreadId or an ActivityId.
    std::uint32_t id = none;
};

/// A wait that a wake event began.
struct Wakeup {
    enum class Outcome : std::uint8_t { Waiting, Ran, Discarded };

    Nanos time = 0;
    Nanos end = 0;
    /// How late the timer that ended the sleep fired; negative if it was not a timer, or is not known.
    Nanos timerLateness = -1;
    ThreadId thread = none;
    std::uint32_t wakerId = none;
    /// From when that timer was found due until the wake event.
    std::uint32_t expiryNanos = 0;
    /// From sched_waking to sched_wakeup; none unless both were seen.
    std::uint32_t deliveryNanos = none;
    CpuId wakerCpu = 0;
    CpuId cpu = 0;
    std::int16_t priority = 0;
    Waker::Type wakerType = Waker::Type::Idle;
    WakeKind kind = WakeKind::Waking;
    Outcome outcome = Outcome::Waiting;
};

} // namespace tickscope::kernel

namespace tickscope {

template <>
struct Packing<kernel::Wakeup> {
    using Numbers = std::array<std::int64_t, 11>;

    static Numbers numbersOf(const kernel::Wakeup& wakeup)
    {
        // The kind and the outcome need two bits each.
        const int states = int(wakeup.wakerType) << 4 | int(wakeup.kind) << 2 | int(wakeup.outcome);
        // Taken as signed, `none` lies next to the small numbers.
        return {wakeup.time,
                wakeup.end - wakeup.time,
                wakeup.timerLateness,
                wakeup.thread,
                std::int32_t(wakeup.wakerId),
                wakeup.expiryNanos,
                std::int32_t(wakeup.deliveryNanos),
                wakeup.wakerCpu,
                wakeup.cpu,
                wakeup.priority,
                states};
    }

    [[gnu::always_inline]] static kernel::Wakeup itemOf(const Numbers& numbers)
    {
        const auto [time, wait, lateness, thread, waker, expiry, delivery, wakerCpu, cpu, priority, states] = numbers;
        return {.time = time,
                .end = time + wait,
                .timerLateness = lateness,
                .thread = kernel::ThreadId(thread),
                .wakerId = std::uint32_t(waker),
                .expiryNanos = std::uint32_t(expiry),
                .deliveryNanos = std::uint32_t(delivery),
                .wakerCpu = kernel::CpuId(wakerCpu),
                .cpu = kernel::CpuId(cpu),
                .priority = std::int16_t(priority),
                .wakerType = kernel::Waker::Type(states >> 4),
                .kind = kernel::WakeKind(states >> 2 & 3),
                .outcome = kernel::Wakeup::Outcome(states & 3)};
    }
};

namespace kernel {

/// A wakeup changes when its wait ends, which is seldom thousands of wakeups later.
using Wakeups = PackedColumn<Wakeup, 2048>;

} // namespace kernel

} // namespace tickscope
