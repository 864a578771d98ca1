#pragma once

#include "base/column.h"
#include "base/limits.h"
#include "base/options.h"
#include "model/row.h"
#include "table/analysis.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace tickscope::sof {

extern const OptionSpec kernelLogOption;
extern const OptionSpec skipOption;

inline constexpr TablePanel panel{.id = "Components", .title = "Components"};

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
    std::uint32_t pipeline = 0;
    /// Unset unless the kernel log gives it.
    std::optional<std::uint32_t> core;

    const std::string& nameOrKey() const { return name.empty() ? key : name; }

    /// Calls `visit(window, record)` for each record, with the time that it sums up.
    template <typename Visitor>
    void forEachWindow(Visitor visit) const
    {
        std::optional<Nanos> previous;
        for (const PerfRecord& record : records) {
            // Windows follow each other, give or take, until the component stops.
            const bool follows = previous && record.time - *previous <= record.windowLength() * 3 / 2;
            const Nanos end = std::max(record.time, previous.value_or(record.time));
            visit(TimeRange{follows ? *previous : record.time - record.windowLength(), end}, record);
            previous = end;
        }
    }
};

/// The summed load of some components.
struct Total {
    enum class Kind : std::uint8_t { Core, All, Pipeline };

    Kind kind = Kind::All;
    /// "pipeline 1".
    std::string name;
    std::size_t componentCount = 0;
    RowId averageRow = 0;
    RowId peakRow = 0;
};

struct Records {
    /// By key, as text.
    std::vector<Component> components;
    /// Those of the cores come first, where there are any.
    std::vector<Total> totals;
};

inline bool isSofLog(const Trace& trace)
{
    return trace.records<Records>() != nullptr;
}

} // namespace tickscope::sof
