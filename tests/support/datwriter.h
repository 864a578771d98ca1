#pragma once

#include "base/time.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace tickscope {

struct DatLayout {
    int version = 6;
    bool isBigEndian = false;
    std::size_t longSize = 8;
    std::size_t pageSize = 4096;
    /// For version 7.
    bool usesZlib = false;
    /// If it is not 0, the file is a guest's, and the host's clock is so many nanoseconds ahead.
    std::uint64_t guestShift = 0;
};

struct DatField {
    std::string_view declaration;
    /// 1 stands for a long, and 0 for the rest of the record.
    std::size_t size;
};

struct DatEventType {
    std::string_view name;
    std::vector<DatField> fields;
    std::string_view printFormat;
};

using DatValue = std::variant<std::uint64_t, std::string>;

struct DatEvent {
    std::size_t cpu;
    Nanos time;
    int pid;
    /// An index into the file's types.
    std::size_t type;
    std::vector<DatValue> values;
    /// What the kernel would print after the stamp.
    std::string text;
    bool followsLoss = false;
    std::uint8_t flags = 0;
};

/// The addresses that every file's symbols and strings cover.
namespace address {
constexpr std::uint64_t markWrite = 0xc0001000;
constexpr std::uint64_t probeDevice = 0xc0002000;
constexpr std::uint64_t hrtimerWakeup = 0xc0003000;
constexpr std::uint64_t takedownCpu = 0xc0004000;
constexpr std::uint64_t roundFormat = 0xc0009000;
constexpr std::uint64_t readyString = 0xc0009200;
constexpr std::uint64_t reasonString = 0xc0009300;
constexpr std::uint64_t suspendString = 0xc0009400;
} // namespace address

/// Every file adds this to its stamps.
constexpr Nanos datTimeOffset = 5'000'000'000;

/// The events are on two CPUs at most, and pid 100 is called "task 100".
std::string writeDat(const DatLayout& layout, std::vector<DatEventType> types, std::vector<DatEvent> events);

/// A trace.dat of two CPUs with every kind of ring-buffer entry: short and long records, time extends, absolute
/// stamps, padding and missed events. It also has an offset, and an option that no reader knows.
std::string sampleDat(const DatLayout& layout);
/// The same recording as the kernel would print it.
std::string sampleDatAsText();
/// A short one of two trace_printk calls, a function_graph call, a sleep with a late timer, and latency samples.
std::string tracersDat(const DatLayout& layout);

} // namespace tickscope
