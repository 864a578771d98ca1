#pragma once

#include "base/column.h"
#include "base/progress.h"
#include "formats/perfetto/clocks.h"
#include "formats/perfetto/content.h"
#include "formats/perfetto/descriptors.h"
#include "formats/perfetto/ftracetypes.h"
#include "formats/perfetto/occupant.h"
#include "formats/perfetto/sequence.h"
#include "formats/perfetto/taskstates.h"
#include "model/problems.h"

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace tickscope::perfetto {

/// A bundle of ftrace events that has any.
struct Bundle {
    Extent packet;
    /// As the file has it.
    std::uint64_t firstStamp = 0;
    std::uint32_t sequence = 0;
    kernel::CpuId cpu = 0;
    bool followsGap = false;
    bool isOnOtherClock = false;
};

/// Any other packet with events, or the place where a sequence lost some.
struct EventPacket {
    /// A loss has no size.
    Extent packet;
    std::uint32_t sequence = 0;
    Stamp stamp;

    bool isLoss() const { return packet.size == 0; }
};

/// All that is needed to read any packet of a file on its own, and where those with events are. Packets may depend on
/// later ones, so it is made before any event is read.
struct Recording {
    explicit Recording(std::shared_ptr<const File> file)
        : content(std::move(file))
    {
    }

    PacketState stateAt(std::uint32_t sequence, Address packet) const { return {sequences.at(sequence), packet}; }

    /// An ftrace event's stamp on the trace's clock. Throws OutOfRange.
    Nanos timeOf(const Bundle& bundle, std::uint64_t stamp) const
    {
        const Nanos bootTime = checkedTime(Wide(stamp) + (bundle.isOnOtherClock ? toBootTime.value_or(0) : 0));
        if (clocks.traceClock() == clock::boot) [[likely]]
            return bootTime;
        return clocks.convert({bootTime, clock::boot}).value_or(bootTime);
    }

    /// When a bundle begins. One whose first stamp is out of range comes last.
    Nanos startOf(const Bundle& bundle) const
    {
        try {
            return timeOf(bundle, bundle.firstStamp);
        } catch (const OutOfRange&) {
            return limits::nanos;
        }
    }

    Content content;
    NameTable texts;
    std::map<std::uint32_t, Sequence> sequences;
    Clocks clocks;
    Descriptors descriptors;
    std::map<std::uint64_t, std::string> railNames;

    /// The payloads that it has and we do not read, like "heap profiles (field 37)".
    std::vector<std::string> unread;
    /// As `uname -r` and `uname -m` have them. Empty unless the file says.
    std::string release;
    std::string architecture;
    FtraceTypes types{texts};
    TaskStates states;
    std::optional<Nanos> toBootTime;

    /// These two are in the file's order.
    std::vector<Bundle> bundles;
    Column<EventPacket> eventPackets;
    std::set<std::uint32_t> sequencesWithSkippedEvents;
    /// The CPUs that lost events after their last bundle.
    std::set<kernel::CpuId> cpusInGap;

    /// Who was on a CPU wherever its events go on in another bundle, by the Place of the first of those. A bundle's
    /// compact events can then be read back without those before it.
    std::map<Place, Occupant> occupants;
    /// The threads of track events that are also those of the ftrace events.
    std::set<Owner> kernelThreads;
};

/// The bundle or the packet that has that place. Null if none of these has.
template <typename Items>
auto findHolder(const Items& items, Place place)
{
    const auto next = std::ranges::upper_bound(items, place, {}, [](const auto& item) { return item.packet.address; });
    const auto* found = next == items.begin() ? nullptr : &*std::prev(next);
    return found && place - found->packet.address < found->packet.size ? found : nullptr;
}

/// Goes through the file once. Throws FileError.
std::unique_ptr<Recording> survey(std::shared_ptr<const File> file, ProblemLog& problems, Progress& progress);

} // namespace tickscope::perfetto
