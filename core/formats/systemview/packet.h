#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tickscope::systemview {

/// The ids of the recorder's own packets. From firstCall on, an id is a call of the system's API.
enum Id : std::uint8_t {
    Nop,
    Overflow,
    IsrEnter,
    IsrExit,
    TaskStartExec,
    TaskStopExec,
    TaskStartReady,
    TaskStopReady,
    TaskCreate,
    TaskInfo,
    TraceStart,
    TraceStop,
    SystimeCycles,
    SystimeUs,
    SysDesc,
    MarkStart,
    MarkStop,
    Idle,
    IsrToScheduler,
    TimerEnter,
    TimerExit,
    StackInfo,
    ModuleDesc,
    DataSample,
    Init,
    NameResource,
    PrintFormatted,
    NumModules,
    EndCall,
    TaskTerminate,
    Unused,
    Extended
};
constexpr std::uint64_t firstCall = 32;

/// The first number of an Extended packet.
enum Extension : std::uint8_t { Mark = 0, NameMarker = 1, RegisterData = 6 };

/// Reads numbers and strings from bytes. Past their end it gives 0 or nothing, and has failed.
class PayloadReader {
public:
    explicit PayloadReader(std::string_view bytes)
        : m_next(bytes.data())
        , m_end(bytes.data() + bytes.size())
    {
    }

    bool hasFailed() const { return m_hasFailed; }
    bool atEnd() const { return m_next == m_end; }
    std::string_view rest() const { return {m_next, m_end}; }

    /// Seven bits to a byte, the lowest first.
    [[gnu::always_inline]] std::uint64_t number()
    {
        constexpr unsigned moreFlag = 0x80;
        std::uint64_t value = 0;
        for (unsigned shift = 0; m_next != m_end && shift < 64; shift += 7) {
            const auto byte = static_cast<unsigned char>(*m_next++);
            value |= std::uint64_t(byte & ~moreFlag) << shift;
            if ((byte & moreFlag) == 0)
                return value;
        }
        fail();
        return 0;
    }

    std::string_view bytes(std::uint64_t count)
    {
        if (count > rest().size()) {
            fail();
            return {};
        }
        m_next += count;
        return {m_next - count, count};
    }

    /// Its length is a byte, or after the byte 255, two more with the high one first.
    std::string_view string()
    {
        constexpr std::uint64_t hasLongLength = 255;
        std::uint64_t length = byte();
        if (length == hasLongLength) {
            length = byte() << 8;
            length |= byte();
        }
        return bytes(length);
    }

private:
    std::uint64_t byte()
    {
        const std::string_view one = bytes(1);
        return one.empty() ? 0 : static_cast<unsigned char>(one.front());
    }

    void fail()
    {
        m_hasFailed = true;
        m_next = m_end;
    }

    const char* m_next;
    const char* m_end;
    bool m_hasFailed = false;
};

struct Packet {
    std::uint64_t id = Nop;
    std::string_view payload;
    /// Since the packet before it.
    std::uint64_t ticks = 0;
};

/// The packets before Init have no length. Each has so many numbers, and perhaps a string after them.
struct Shape {
    std::uint8_t numbers = 0;
    bool hasString = false;
};
extern const std::array<Shape, Init> shapes;

/// Takes one packet, which must not be a Nop. The reader has failed if the bytes end within it.
[[gnu::always_inline]] inline void takePacket(PayloadReader& reader, Packet& packet)
{
    packet.id = reader.number();
    if (packet.id >= Init) {
        packet.payload = reader.bytes(reader.number());
    } else {
        const char* start = reader.rest().data();
        for (int count = shapes[packet.id].numbers; count > 0; --count)
            reader.number();
        if (shapes[packet.id].hasString)
            reader.string();
        packet.payload = {start, reader.rest().data()};
    }
    packet.ticks = reader.number();
}

/// What an Init packet says.
struct Setup {
    /// The rate of the stamps; 0 if it is not known.
    std::int64_t hertz = 0;
    std::uint64_t base = 0;
    std::uint64_t shift = 0;

    static Setup from(std::string_view payload);

    /// The recorder shrinks each address into an id.
    std::uint64_t addressOf(std::uint64_t id) const { return std::uint32_t((id << shift) + base); }
    bool operator==(const Setup&) const = default;
};

constexpr std::size_t syncZeros = 10;

/// Where the next sync begins, from that offset on: ten zeros, a TraceStart and the id of an Init. npos if none does.
std::size_t findSync(std::string_view bytes, std::size_t from);

} // namespace tickscope::systemview
