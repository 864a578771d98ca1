#include "catalog/formats.h"

#include "catalog/listed.h"

#include <algorithm>
#include <array>

namespace tickscope {

std::span<const Format* const> formats()
{
    // clang-format off
    static const std::array all{
        LISTED(Format, traceDatFormat),
        LISTED(Format, ctfFormat),
        LISTED(Format, traceXFormat),
        LISTED(Format, perfettoFormat),
        LISTED(Format, systemViewFormat),
        LISTED(Format, frameRecordingFormat),
        LISTED(Format, systraceFormat),
        LISTED(Format, chromeJsonFormat),
        LISTED(Format, functionGraphFormat),
        LISTED(Format, ftraceTextFormat),
        LISTED(Format, ringBufferFormat),
        LISTED(Format, sofFormat),
        LISTED(Format, tscFormat),
        LISTED(Format, ownLogFormat),
    };
    // clang-format on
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

const Format* formatWithCompanion(std::string_view head)
{
    const auto found = std::ranges::find_if(formats(), [&](const Format* format) {
        return format->recognisesCompanion && format->recognisesCompanion(head);
    });
    return found == formats().end() ? nullptr : *found;
}

std::vector<const OptionSpec*> loadOptions()
{
    std::vector<const OptionSpec*> options;
    for (const Format* format : formats()) {
        for (const OptionSpec* option : format->options) {
            if (std::ranges::count(options, option) == 0)
                options.push_back(option);
        }
    }
    return options;
}

} // namespace tickscope
