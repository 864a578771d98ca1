#pragma once

#include "base/limits.h"
#include "formats/tracedat/datfile.h"

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace tickscope::tracedat {

/// Puts records into words. Any thread may ask.
class Printer {
public:
    explicit Printer(const DatFile& dat);

    /// Null for a type that the file does not describe.
    const EventFormat* formatOf(const Record& record) const
    {
        return record.type() < m_formats.size() ? m_formats[record.type()] : nullptr;
    }
    /// "name=value ...", as `trace-cmd report -R` has it, with addresses as their symbols or strings.
    std::string fields(const EventFormat& format, const Record& record) const;
    /// The function at an address that the record holds, or else the address.
    std::string symbol(std::uint64_t recorded, const Record& record) const;
    /// Empty if the kernel had forgotten it.
    std::string_view taskName(std::int32_t pid) const;
    Nanos timeOf(std::uint64_t stamp) const
    {
        return m_isClockPlain && stamp <= limits::nanos ? Nanos(stamp) : convertedTime(stamp);
    }
    bool countsTicks() const;
    void setClockRate(std::int64_t hertz)
    {
        m_hertz = hertz;
        m_isClockPlain = false;
    }

private:
    Nanos convertedTime(std::uint64_t stamp) const;
    std::string value(const Field& field, const Record& record) const;
    std::string printk(const EventFormat& format, const Record& record) const;
    void readSymbols() const;

    const DatFile& m_dat;
    std::int64_t m_hertz = nanosPerSecond;
    bool m_isClockPlain = m_dat.timeOffset == 0 && m_dat.tscMultiplier == 0;
    std::vector<const EventFormat*> m_formats;
    std::unordered_map<std::uint64_t, std::string_view> m_strings;
    std::unordered_map<std::int32_t, std::string_view> m_tasks;
    /// Many traces need no symbol, and reading them all takes as long as 100,000 events.
    mutable std::once_flag m_symbolsRead;
    mutable std::vector<std::pair<std::uint64_t, std::string_view>> m_symbols;
    /// Where the kernel's own code ends, and its modules' may begin.
    mutable std::uint64_t m_textEnd = 0;
};

} // namespace tickscope::tracedat
