#pragma once

#include "formats/tracedat/eventformat.h"
#include "formats/tracedat/timeshift.h"
#include "io/compression.h"
#include "io/file.h"
#include "model/problems.h"

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope::tracedat {

/// What every trace.dat file begins with.
constexpr std::string_view magic = "\x17\x08\x44tracing";

/// The pages of one CPU in one instance.
struct CpuData {
    std::string instance;
    std::uint32_t cpu = 0;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    std::size_t pageSize = 0;
    bool isCompressed = false;
    /// For a buffer that an earlier boot wrote: how much higher the kernel's addresses were then.
    std::uint64_t relocation = 0;
};

/// All of a trace.dat file but its events. Every length in it is checked against the file before it is used.
struct DatFile {
    std::shared_ptr<const File> file;
    int version = 0;
    bool isBigEndian = false;
    /// The size of the kernel's long, which is also the size of a page's length field.
    std::size_t longSize = 8;
    std::size_t pageSize = 0;
    std::optional<Compression> compression;

    std::vector<EventFormat> formats;
    std::string symbols;
    std::string printkFormats;
    std::string taskNames;
    std::vector<CpuData> cpus;

    std::string clock;
    /// Each instance has a clock of its own. Only version 7 names them.
    std::set<std::string> clocksOfBuffers;
    std::string uname;
    /// How many events of each CPU did not fit into a full buffer that was not to be overwritten. No page shows them.
    std::map<std::uint32_t, std::uint64_t> droppedEvents;
    TimeShift timeShift;
    Nanos timeOffset = 0;

    /// Unless the multiplier is 0, a count of the TSC is `count * tscMultiplier >> tscShift` nanoseconds.
    std::uint32_t tscMultiplier = 0;
    std::uint32_t tscShift = 0;
};

/// Throws FileError, with the offset, for damage that leaves no event to read.
DatFile readDatFile(std::shared_ptr<const File> file, const std::string& path, ProblemLog& problems);

} // namespace tickscope::tracedat
