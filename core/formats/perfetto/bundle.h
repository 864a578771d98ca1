#pragma once

#include "formats/perfetto/ftracetypes.h"
#include "formats/perfetto/wire.h"
#include "trackers/system/event.h"

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace tickscope::perfetto {

/// What a bundle of one CPU's ftrace events says of itself.
struct BundleHeader {
    /// Hands the types that the bundle describes to `types`. Throws Malformed.
    BundleHeader(std::string_view bytes, FtraceTypes& types);

    kernel::CpuId cpu = 0;
    /// The stamp of its first event. Unset if it has none.
    std::optional<std::uint64_t> firstStamp;
    bool followsOverrun = false;
    /// Whether its writer had read events from this CPU before.
    bool hasPredecessor = false;
    /// Set where its stamps are not in boot time: what must be added to them.
    std::optional<Nanos> toBootTime;
};

/// A bundle's events, in order of time, with their payloads unread. It points into the bundle's bytes.
class BundleEvents {
public:
    struct Entry {
        enum class Form : std::uint8_t { Plain, CompactSwitch, CompactWaking };

        std::uint64_t stamp = 0;
        /// These three are of a plain event.
        std::string_view payload;
        std::uint32_t type = 0;
        kernel::EventPid pid = 0;
        /// A compact event's place in its lists.
        std::uint32_t index = 0;
        Form form = Form::Plain;

        /// Whether it says itself who logged it.
        bool hasPid() const { return form == Form::Plain && pid >= 0; }
        bool isPlainSwitch() const { return form == Form::Plain && type == ftracetype::schedSwitch; }
    };

    using List = std::vector<std::uint64_t>;

    /// The parallel lists of the compact form.
    struct Compact {
        std::vector<std::string_view> names;
        List switchTimes;
        List prevStates;
        List nextPids;
        List nextPriorities;
        List nextNames;
        List wakingTimes;
        List wokenPids;
        List targetCpus;
        List wokenPriorities;
        List wokenNames;
        /// May be empty.
        List wakingFlags;
    };

    /// Throws Malformed.
    void read(std::string_view bytes);

    const std::vector<Entry>& entries() const { return m_entries; }
    const Compact& compact() const { return m_compact; }

    /// Whether the compact lists differ in length, so that nothing says which of their items belong together.
    bool hasUnequalLists() const { return m_hasUnequalLists; }
    bool wasOutOfOrder() const { return m_wasOutOfOrder; }

private:
    void addPlain(const Field& event);
    void readCompact(const Field& message);
    void addCompact(Entry::Form form, const List& times, std::initializer_list<const List*> others);

    std::vector<Entry> m_entries;
    std::vector<Entry> m_merged;
    Compact m_compact;
    bool m_hasUnequalLists = false;
    bool m_wasOutOfOrder = false;
};

} // namespace tickscope::perfetto
