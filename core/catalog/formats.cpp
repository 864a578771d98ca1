#include "formats/format.h"

namespace tickscope {

extern const Format traceDatFormat, frameRecordingFormat, systraceFormat, chromeJsonFormat, functionGraphFormat,
    ftraceTextFormat, ringBufferFormat, sofFormat, tscFormat;

const OptionSpec clockHzOption{
    "clock-hz", OptionType::Hertz, "Clock rate",
    "Rate of a clock that counts cycles. Ring-buffer dumps assume 240MHz; other traces stay in ticks"};

std::span<const Format* const> formats()
{
    static const std::array all{
        &traceDatFormat,   &frameRecordingFormat, &systraceFormat, &chromeJsonFormat, &functionGraphFormat,
        &ftraceTextFormat, &ringBufferFormat,     &sofFormat,      &tscFormat};
    return all;
}

const Format* findFormat(std::string_view name)
{
    const auto found = std::ranges::find(formats(), name, &Format::name);
    return found == formats().end() ? nullptr : *found;
}

const Format* detectFormat(std::string_view head)
{
    const auto found = std::ranges::find_if(formats(), [&](const Format* format) { return format->recognises(head); });
    return found == formats().end() ? nullptr : *found;
}

} // namespace tickscope
