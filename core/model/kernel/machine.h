#pragma once

#include "base/time.h"
#include "model/kernel/ids.h"

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// What a recorder saves beside the events. A trace may lack either record.
namespace tickscope::kernel {

/// What the machine says of a C-state, of which the events have only the number.
struct IdleState {
    std::string name;
    /// A shorter stay costs more energy than it saves.
    std::optional<Nanos> targetResidency;

    bool operator==(const IdleState&) const = default;
};

/// One CPU's C-states, by their numbers.
using IdleStates = std::vector<IdleState>;

struct Machine {
    /// Its name, release and version, as `uname` has them.
    std::string kernel;
    /// Each CPU has its own, as big and little cores may differ.
    std::map<CpuId, IdleStates> idleStates;
    /// In kilohertz, at the first event.
    std::map<CpuId, std::uint32_t> firstFrequencies;
};

/// What passed the limit of a recorder's trigger, and so ended the recording.
struct Catch {
    enum class Of : std::uint8_t { Irq, Wakeup };

    Of what = Of::Irq;
    /// As the kernel measured it, up to the event that says so.
    TimeRange range;
    CpuId cpu = 0;
    /// The thread that was late.
    Pid pid = 0;
};

/// Reads a list like "POLL,C1:2,C6:600", whose residencies are in microseconds. Unset if it is none.
std::optional<IdleStates> parseIdleStates(std::string_view text);
std::string idleStatesText(const IdleStates& states);

/// Reads "0-3,6" into a sorted list without repeats. Unset if it is no such list.
std::optional<std::vector<CpuId>> parseCpuList(std::string_view text);
/// The list must be sorted.
std::string cpuListText(const std::vector<CpuId>& cpus);

} // namespace tickscope::kernel
