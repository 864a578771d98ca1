#pragma once

#include "model/trace.h"
#include "support/bitwriter.h"

#include <map>
#include <string>
#include <string_view>

namespace tickscope {

/// A folder's files by their names.
using CtfFiles = std::map<std::string, std::string>;

/// As an archive, which loadBytes() can open.
std::string tarOf(const CtfFiles& files);
void writeFolder(const std::string& folder, const CtfFiles& files);

/// Declares u8, u16, u32, u64, their signed forms from i8 to i64, and `letter`, each aligned to a byte.
std::string ctfIntegers();

/// One packet with two events, which have a field of each kind that TSDL has.
CtfFiles everyCtfType(bool isBigEndian);

/// Writes events as Zephyr does, with no packets, and stamps of 32 bits that count nanoseconds.
class ZephyrWriter {
public:
    enum Id : std::uint8_t {
        SwitchedIn = 16,
        SwitchedOut,
        Ready,
        Pend,
        PrioritySet,
        IsrEnter,
        IsrExit,
        Idle,
        GetEnter,
        GetExit,
        PutEnter,
        PutExit,
        SleepEnter,
        SleepExit
    };

    ZephyrWriter& add(std::uint64_t micros, Id id);
    ZephyrWriter& thread(std::uint64_t micros, Id id, std::uint32_t address, std::string_view name = "unknown");
    ZephyrWriter& call(std::uint64_t micros, Id id, std::uint32_t object);

    CtfFiles files() const;

    BitWriter stream;
};

/// simulateRtos() as Zephyr records it.
CtfFiles simulatedZephyr(std::uint64_t micros);

/// A Linux trace's events as LTTng records them, in a stream for each CPU. Of the events that have no rule of the
/// scheduler's, the interrupts' or the CPUs' power, it keeps only the time and the name.
CtfFiles asLttng(const Trace& trace, bool hasTidContext, std::size_t packetBytes = 256 << 10);

} // namespace tickscope
