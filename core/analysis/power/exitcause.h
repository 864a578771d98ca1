#pragma once

#include "model/kernel/records.h"
#include "model/trace.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace tickscope {

/// What ended a CPU's stay in a C-state.
struct ExitCause {
    /// A Wakeup is of a thread that was woken with no interrupt, or with one that was not recorded.
    enum class Type : std::uint8_t { Unknown, Wakeup, Ipi, Interrupt };

    Type type = Type::Unknown;

    /// For an interrupt, the name of its row.
    std::string_view name = "unknown";
    std::string detail;

    bool operator==(const ExitCause&) const = default;
};

/// `awake` is the active time that follows the stay.
ExitCause findExitCause(const Trace& trace, const kernel::Cpu& cpu, const kernel::Stay& stay, TimeRange awake);

} // namespace tickscope
