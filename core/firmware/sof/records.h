#pragma once

#include "base/column.h"
#include "base/limits.h"
#include "base/options.h"
#include "model/row.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace tickscope::sof {

extern const OptionSpec kernelLogOption;
extern const OptionSpec skipOption;

struct PerfRecord {
    Nanos time;
    std::uint64_t averageCycles;
    std::uint64_t peakCycles;
    std::uint64_t periodMicros;

    /// The firmware logs a record every 1,024 periods, for the window before it.
    Nanos windowLength() const { return saturate(std::min<Wide>(Wide(periodMicros) * 1'024'000, limits::offset)); }
    double averageMcps() const { return double(averageCycles) / double(periodMicros); }
    double peakMcps() const { return double(peakCycles) / double(periodMicros); }
};

struct Component {
    /// "1-0x010006".
    std::string key;
    /// Empty unless the kernel log names it.
    std::string name;
    /// In file order.
    Column<PerfRecord> records;
    RowId peakRow = 0;
};

struct Records {
    /// By key, as text.
    std::vector<Component> components;
};

} // namespace tickscope::sof
