#include "formats/perfetto/source.h"

#include "base/errors.h"
#include "formats/perfetto/bundlecursor.h"
#include "formats/perfetto/packetcursor.h"

namespace tickscope::perfetto {
namespace {

class Cursor : public EventCursor {
public:
    Cursor(const Recording& recording, const Trace& trace, NameTable& names)
        : m_recording(recording)
        , m_bundles(recording, trace, names)
        , m_packets(recording)
    {
    }

    EventText text(Place place) override
    {
        return ask(place, [&](auto& cursor, const auto& holder) { return cursor.text(holder, place); });
    }

    const EventFields& fields(Place place) override
    {
        return *ask(place, [&](auto& cursor, const auto& holder) { return &cursor.fields(holder, place); });
    }

    std::string_view searchedText(Place place) override
    {
        m_line = text(place).source;
        return m_line;
    }

private:
    /// Only a sound packet gave events, so one that is malformed now was not there when the file was loaded.
    template <typename Question>
    std::invoke_result_t<Question, BundleCursor&, const Bundle&> ask(Place place, Question question)
    {
        try {
            if (const Bundle* bundle = findHolder(m_recording.bundles, place))
                return question(m_bundles, *bundle);
            if (const EventPacket* packet = findHolder(m_recording.eventPackets, place))
                return question(m_packets, *packet);
        } catch (const Malformed&) {
            throw FileError(fileHasChanged);
        }

        throw FileError(fileHasChanged);
    }

    const Recording& m_recording;
    BundleCursor m_bundles;
    PacketCursor m_packets;
    std::string m_line;
};

class Source : public EventSource {
public:
    Source(std::unique_ptr<const Recording> recording, Trace& trace)
        : m_recording(std::move(recording))
        , m_trace(trace)
    {
    }

    std::unique_ptr<EventCursor> cursor() const override
    {
        return std::make_unique<Cursor>(*m_recording, m_trace, m_trace.names);
    }

private:
    std::unique_ptr<const Recording> m_recording;
    Trace& m_trace;
};

} // namespace

std::unique_ptr<EventSource> makeSource(std::unique_ptr<const Recording> recording, TraceBuilder& trace)
{
    return std::make_unique<Source>(std::move(recording), trace.draft());
}

} // namespace tickscope::perfetto
