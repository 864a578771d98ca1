#pragma once

#include "io/output.h"

#include <cstdint>

namespace tickscope::ftrace {

struct GeneratorSettings {
    std::uint64_t events = 1'000'000;
    std::uint64_t cpus = 4;
    std::uint64_t threads = 50;
    std::uint64_t seed = 1;
};

/// Writes a made-up but self-consistent ftrace text. The same settings give the same bytes on every machine.
void generateTrace(const GeneratorSettings& settings, Output& output);

} // namespace tickscope::ftrace
