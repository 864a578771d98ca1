#pragma once

#include "formats/perfetto/bundledecoder.h"
#include "model/trace.h"

#include <map>
#include <memory>
#include <string>

namespace tickscope::perfetto {

/// Reads ftrace events back. It keeps the bundles that overlap in time, so that going through the events in order reads
/// each bundle once.
class BundleCursor {
public:
    /// `names` are the trace's. Loading has put all into them that a bundle has, so they do not change.
    BundleCursor(const Recording& recording, const Trace& trace, NameTable& names)
        : m_recording(recording)
        , m_trace(trace)
        , m_reader(recording.content)
        , m_decoder(recording, names, true)
        , m_own(recording.types, recording.states)
    {
    }

    /// Both throw Malformed.
    const EventFields& fields(const Bundle& bundle, Place place);
    EventText text(const Bundle& bundle, Place place);

private:
    struct OpenBundle {
        std::string bytes;
        BundleEvents events;
        TimeRange range;
        /// Who was on the CPU at each event. Empty if each says that itself.
        std::vector<Occupant> loggers;
    };

    const OpenBundle& open(const Bundle& bundle);
    std::vector<Occupant> replay(const Bundle& bundle);
    void readCompactSwitch(const BundleEvents::Compact& lists, std::uint32_t index, const Occupant& previous);
    void readCompactWaking(const BundleEvents::Compact& lists, std::uint32_t index);
    std::string taskName(kernel::EventPid pid) const;
    std::string kernelText();

    const Recording& m_recording;
    const Trace& m_trace;
    ContentReader m_reader;
    BundleDecoder m_decoder;
    std::map<Address, OpenBundle> m_open;
    std::size_t m_keptAtLastSweep = 0;

    /// These are of the event in hand.
    Nanos m_time = 0;
    FtraceFields m_own;
    FieldList m_withMessage;
    std::string m_flags;
    EventFields m_fields;
};

} // namespace tickscope::perfetto
