#pragma once

#include "formats/parsecache.h"
#include "formats/perfetto/bundle.h"
#include "formats/perfetto/faults.h"
#include "formats/perfetto/ftracefields.h"
#include "formats/perfetto/recording.h"
#include "trackers/system/event.h"

#include <array>
#include <vector>

namespace tickscope::perfetto {

/// Turns bundles into kernel events, by handing their fields to the tracepoints' rules. One for each thread.
class BundleDecoder {
public:
    BundleDecoder(const Recording& recording, NameTable& names, bool usesFastPath)
        : m_recording(recording)
        , m_reader(recording.content)
        , m_names(names)
        , m_fields(recording.types, recording.states)
        , m_usesFastPath(usesFastPath)
    {
    }

    /// The bundle's events in order of time, among notices of those that were lost. An event's Place is the bundle's
    /// address and its index there. The compact ones are logged by runningTask, for an Occupant to follow.
    std::vector<kernel::Event> decode(const Bundle& bundle, Faults& faults);

private:
    void readEvents(const Bundle& bundle, PacketState& state, std::vector<kernel::Event>& events);
    void readPlain(const BundleEvents::Entry& entry, std::size_t slot, PacketState& state, kernel::Event& event);
    void readPlainSwitch(const BundleEvents::Entry& entry, PacketState& state, kernel::Event& event);
    bool readUsualSwitch(std::string_view payload, kernel::Switch& change);
    kernel::Interpretation interpret(const BundleEvents::Entry& entry, PacketState& state);
    void readCompactSwitch(std::uint32_t index, kernel::Event& event);
    void readCompactWaking(std::uint32_t index, kernel::Event& event);
    NameId compactName(std::uint64_t index);
    char letterOf(std::uint64_t state);

    const Recording& m_recording;
    ContentReader m_reader;
    NameTable& m_names;
    FtraceFields m_fields;
    bool m_usesFastPath;
    NameId m_switchType = m_names.intern("sched_switch");
    NameId m_wakingType = m_names.intern("sched_waking");

    BundleEvents m_events;
    std::vector<NameId> m_compactNames;
    std::size_t m_unknownNames = 0;

    /// Unset for a payload that cannot be remembered.
    ParseCache<std::optional<kernel::Interpretation>, 64, 4096> m_payloads;
    /// Those of the bundle's plain events other than switches, in that cache.
    std::vector<std::size_t> m_slots;
    /// For the states that are small numbers, which nearly all are. 0 until one is met.
    std::array<char, 4097> m_letters{};
};

} // namespace tickscope::perfetto
