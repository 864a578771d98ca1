#pragma once

#include <cstdint>
#include <vector>

namespace tickscope::tracedat {

/// What brings a guest's stamps on to its host's clock, so that the two traces line up.
struct TimeShift {
    struct Correction {
        /// The guest's stamp at which it was measured.
        std::int64_t time = 0;
        std::int64_t offset = 0;
        /// A fixed-point factor, with `fractionBits` bits after the point.
        std::uint64_t scaling = 1;
        std::uint64_t fractionBits = 0;
    };

    /// Each CPU's corrections, in order of time. No two of a CPU have the same time.
    std::vector<std::vector<Correction>> cpus;
    /// Whether the offset changes evenly between two corrections, or holds until the next.
    bool interpolates = false;

    /// Gives the same results as trace-cmd.
    std::uint64_t apply(std::uint32_t cpu, std::uint64_t stamp) const
    {
        return cpu < cpus.size() ? applyOn(cpus[cpu], stamp) : stamp;
    }

private:
    std::uint64_t applyOn(const std::vector<Correction>& corrections, std::uint64_t stamp) const;
};

} // namespace tickscope::tracedat
