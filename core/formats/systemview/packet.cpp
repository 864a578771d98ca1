#include "formats/systemview/packet.h"

#include "base/text.h"

#include <algorithm>
#include <cstring>
#include <limits>

namespace tickscope::systemview {

constexpr std::array<Shape, Init> shapes = [] {
    std::array<Shape, Init> all{};
    for (const Id id : {Overflow, IsrEnter, TaskStartExec, TaskStartReady, TaskCreate, SystimeCycles, MarkStart,
                        MarkStop, TimerEnter})
        all[id] = {1};
    for (const Id id : {TaskStopReady, SystimeUs, DataSample})
        all[id] = {2};
    all[StackInfo] = {4};
    all[SysDesc] = {0, true};
    all[TaskInfo] = {2, true};
    all[ModuleDesc] = {2, true};
    return all;
}();

Setup Setup::from(std::string_view payload)
{
    constexpr std::uint64_t addressBits = 32;
    PayloadReader reader(payload);
    Setup setup;
    setup.hertz = std::int64_t(std::min<std::uint64_t>(reader.number(), std::numeric_limits<std::int64_t>::max()));
    // The CPU's own rate says nothing of the stamps.
    reader.number();
    setup.base = reader.number();
    setup.shift = std::min(reader.number(), addressBits);
    return setup;
}

std::size_t findSync(std::string_view bytes, std::size_t from)
{
    constexpr std::string_view start{"\0\0\0\0\0\0\0\0\0\0\x0a", syncZeros + 1};
    while (from < bytes.size()) {
        // string_view::find() would stop at each zero, of which a stream has many.
        const auto* found =
            static_cast<const char*>(memmem(bytes.data() + from, bytes.size() - from, start.data(), start.size()));
        if (!found)
            break;
        const auto offset = std::size_t(found - bytes.data());
        PayloadReader reader(bytes.substr(offset + start.size()));
        reader.number();
        if (reader.number() == Init)
            return offset;
        from = offset + start.size();
    }
    return npos;
}

} // namespace tickscope::systemview
