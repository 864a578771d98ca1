#pragma once

#include "formats/systemview/apinames.h"
#include "formats/systemview/corestream.h"
#include "io/stream.h"
#include "model/tracebuilder.h"
#include "trackers/rtos/roster.h"

#include <map>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace tickscope::systemview {

/// The text above the packets.
struct Header {
    /// How many bytes it has.
    std::size_t size = 0;
    bool isEspressifs = false;

    /// Where each core's packets begin, from the header's end. Empty for a recording of one core.
    std::map<std::uint32_t, std::uint64_t> coreOffsets;

    static Header of(std::string_view file);
};

struct Core {
    kernel::CpuId cpu = 0;
    /// Where its packets are in Recording::bytes.
    std::size_t offset = 0;
    std::size_t size = 0;
    /// Where they are in their file, which is what a message gives.
    std::size_t fileOffset = 0;
};

struct Counter {
    enum class Type : std::uint8_t { Unsigned, Signed, Float };

    NameId name = emptyName;
    Type type = Type::Unsigned;
};

/// A recording's packets, with the names that any of them gives, as those hold throughout. A packet takes about four
/// bytes, so all are kept. An event's Place is its offset in `bytes`.
struct Recording {
    std::string bytes;
    std::vector<Core> cores;
    bool isEspressifs = false;
    std::optional<std::int64_t> fallbackHertz;

    /// What each Init packet says, by its Place. Only changes are listed.
    std::map<Place, Setup> setups;

    /// The items of the system's description, such as "O" for "FreeRTOS".
    std::map<std::string, std::string, std::less<>> description;
    rtos::Roster roster;
    std::unordered_map<std::uint64_t, std::string> interruptNames;
    std::unordered_map<std::uint64_t, NameId> markerNames;
    std::unordered_map<std::uint64_t, Counter> counters;
    ApiNames api;

    /// The calls of which it has an end somewhere.
    std::unordered_set<std::uint64_t> endedCalls;

    CoreStream streamOf(const Core& core) const
    {
        return {std::string_view(bytes).substr(core.offset, core.size), fallbackHertz};
    }

    /// Each has a name by its number, where the recording gives no other.
    std::string nameOfInterrupt(std::uint64_t number) const;
    std::string nameOfMarker(std::uint64_t marker, const NameTable& names) const;
    std::string nameOfCounter(std::uint64_t counter, const NameTable& names) const;
    std::string nameOfType(std::uint64_t id) const;

    double valueOfSample(std::uint64_t counter, std::uint64_t raw) const;

    /// Adds a file's cores. Throws FileError.
    void addFile(Stream& file);

    /// Reads the names from all the packets.
    void survey(NameTable& names, Progress& progress);
};

/// Priorities are 32 bits, and Zephyr's are signed.
inline std::int64_t priorityOf(std::uint64_t number)
{
    return std::int32_t(number);
}

} // namespace tickscope::systemview
