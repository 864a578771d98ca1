#include "formats/perfetto/frameevent.h"

#include "formats/perfetto/wire.h"

namespace tickscope::perfetto {
namespace {

enum EventField : std::uint8_t {
    ExpectedOfDisplay = 1,
    ActualOfDisplay = 2,
    ExpectedOfApp = 3,
    ActualOfApp = 4,
    End = 5
};
enum FrameField : std::uint8_t { Cookie = 1, Token = 2 };

namespace ofdisplay {
enum : std::uint8_t { Pid = 3, Jank = 7 };
}
namespace ofapp {
enum : std::uint8_t { DisplayToken = 3, Pid = 4, Layer = 5, Jank = 9 };
}

} // namespace

FrameEvent::FrameEvent(std::string_view payload)
{
    for (const Field& field : Message(payload)) {
        if (field.id() > End)
            continue;

        const Message message(field);
        isKnown = true;
        cookie = message.number(Cookie);
        if (field.id() == End)
            return;

        const bool isOfApp = field.id() == ExpectedOfApp || field.id() == ActualOfApp;
        DisplayFrame& frame = begun.emplace();
        frame.isActual = field.id() == ActualOfDisplay || field.id() == ActualOfApp;
        frame.token = std::int64_t(message.number(Token));
        if (isOfApp) {
            frame.displayToken = std::int64_t(message.number(ofapp::DisplayToken));
            frame.pid = std::int64_t(message.number(ofapp::Pid));
            frame.jank = std::uint32_t(message.number(ofapp::Jank));
            layer = message.text(ofapp::Layer);
        } else {
            frame.pid = std::int64_t(message.number(ofdisplay::Pid));
            frame.jank = std::uint32_t(message.number(ofdisplay::Jank));
        }

        return;
    }
}

std::string_view FrameEvent::type() const
{
    if (!begun)
        return "frame_end";
    return begun->isActual ? "actual_frame" : "expected_frame";
}

} // namespace tickscope::perfetto
