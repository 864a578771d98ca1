#pragma once

#include <array>
#include <cstdint>
#include <optional>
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
        : m_rest(bytes)
    {
    }

    bool hasFailed() const { return m_hasFailed; }
    bool atEnd() const { return m_rest.empty(); }
    std::string_view rest() const { return m_rest; }

    /// Seven bits to a byte, the lowest first.
    std::uint64_t number()
    {
        if (m_rest.empty() || (m_rest.front() & moreFlag) != 0)
            return longNumber();
        const auto value = std::uint64_t(m_rest.front());
        m_rest.remove_prefix(1);
        return value;
    }

    std::string_view string();
    std::string_view bytes(std::uint64_t count);

private:
    static constexpr unsigned moreFlag = 0x80;

    std::uint64_t longNumber();

    std::string_view m_rest;
    bool m_hasFailed = false;
};

struct Packet {
    std::uint64_t id = Nop;
    std::string_view payload;
    /// Since the packet before it.
    std::uint64_t ticks = 0;
};

/// Takes one packet, which must not be a Nop. It is unset, and the reader has failed, if the bytes end within it.
std::optional<Packet> takePacket(PayloadReader& reader);

/// What an Init packet says.
struct Setup {
    /// The rate of the stamps; 0 if it is not known.
    std::int64_t hertz = 0;
    std::uint64_t cpuHertz = 0;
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
