#pragma once

#include <cstdint>
#include <string>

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

/// A trace.dat of two CPUs with every kind of ring-buffer entry: short and long records, time extends, absolute
/// stamps, padding and missed events. It also has an offset, and an option that no reader knows.
std::string sampleDat(const DatLayout& layout);
/// The same recording as the kernel would print it.
std::string sampleDatAsText();
/// A short one of two trace_printk calls, a function_graph call, a sleep with a late timer, and latency samples.
std::string tracersDat(const DatLayout& layout);

} // namespace tickscope
