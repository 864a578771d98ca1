#pragma once

#include "model/kernel/ids.h"
#include "model/pairer.h"
#include "model/row.h"

#include <array>
#include <cstdint>
#include <vector>

/// The built-in pairs of events that lie over threads and CPUs, and take none of their time.
namespace tickscope::kernel {

/// A Probe is a kprobe's entry and return. Noise is an event that carries its own length.
enum class Family : std::uint8_t { Syscall, BlockIo, DevicePm, Binder, Probe, Noise };

inline constexpr std::array families{Family::Syscall, Family::BlockIo, Family::DevicePm,
                                     Family::Binder,  Family::Probe,   Family::Noise};

struct Operation : Pair {
    /// Who began it; none for idle.
    ThreadId thread = none;

    /// A request's bytes, a failed system call's errno, or the process that a binder call went to.
    std::uint32_t amount = 0;
    RowId row = 0;
    CpuId cpu = 0;
    CpuId endCpu = 0;
};

/// The operations of one family.
struct Operations {
    struct Group {
        /// A request's disk, or the phase of suspend that a callback is in.
        NameId scope = emptyName;
        NameId name = emptyName;

        auto operator<=>(const Group&) const = default;
    };

    std::vector<Group> groups;

    /// By their start.
    Column<Operation> all;
};

/// An operation on its row, where those with one name have one colour.
struct OperationSpan : Interval {
    NameId name = emptyName;

    /// An index into Operations::all.
    std::uint32_t operation = 0;

    static OperationSpan from(const Span& span) { return {{span.start, span.end}, span.value, span.detail}; }
    Span toSpan() const { return {start, end, name, operation}; }
};

/// A binder transaction on its way from one thread to another.
struct Transaction : Interval {
    ThreadId sender = none;
    ThreadId receiver = none;
};

} // namespace tickscope::kernel
