#include "formats/systemview/packet.h"

#include "base/text.h"

#include <algorithm>
#include <cstring>
#include <limits>

namespace tickscope::systemview {

namespace {

/// The packets before Init have no length. Each has so many numbers, and perhaps a string after them.
struct Shape {
    std::uint8_t numbers = 0;
    bool hasString = false;
};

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

} // namespace

std::uint64_t PayloadReader::longNumber()
{
    constexpr std::size_t mostBytes = 10;
    constexpr unsigned bitsInByte = 7;
    std::uint64_t value = 0;
    for (std::size_t index = 0; index < std::min(m_rest.size(), mostBytes); ++index) {
        const auto byte = static_cast<unsigned char>(m_rest[index]);
        value |= std::uint64_t(byte & ~moreFlag) << (bitsInByte * index);
        if ((byte & moreFlag) == 0) {
            m_rest.remove_prefix(index + 1);
            return value;
        }
    }
    m_hasFailed = true;
    m_rest = {};
    return 0;
}

std::string_view PayloadReader::bytes(std::uint64_t count)
{
    if (count > m_rest.size()) {
        m_hasFailed = true;
        m_rest = {};
        return {};
    }
    const std::string_view taken = m_rest.substr(0, count);
    m_rest.remove_prefix(count);
    return taken;
}

std::string_view PayloadReader::string()
{
    constexpr std::uint64_t hasLongLength = 255;
    const auto takeByte = [this] {
        const std::string_view byte = bytes(1);
        return byte.empty() ? 0 : std::uint64_t(static_cast<unsigned char>(byte.front()));
    };
    std::uint64_t length = takeByte();
    if (length == hasLongLength) {
        length = takeByte() << 8;
        length |= takeByte();
    }
    return bytes(length);
}

std::optional<Packet> takePacket(PayloadReader& reader)
{
    Packet packet{reader.number()};
    if (packet.id >= Init) {
        packet.payload = reader.bytes(reader.number());
    } else {
        const std::string_view start = reader.rest();
        for (int count = shapes[packet.id].numbers; count > 0; --count)
            reader.number();
        if (shapes[packet.id].hasString)
            reader.string();
        packet.payload = start.substr(0, start.size() - reader.rest().size());
    }
    packet.ticks = reader.number();
    return reader.hasFailed() ? std::nullopt : std::optional(packet);
}

Setup Setup::from(std::string_view payload)
{
    constexpr std::uint64_t addressBits = 32;
    PayloadReader reader(payload);
    Setup setup;
    setup.hertz = std::int64_t(std::min<std::uint64_t>(reader.number(), std::numeric_limits<std::int64_t>::max()));
    setup.cpuHertz = reader.number();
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
