#pragma once

#include "base/errors.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>

namespace tickscope {

/// Shared between long work and whoever waits for it.
class Progress {
public:
    void cancel() { m_cancelled = true; }
    bool isCancelled() const { return m_cancelled.load(std::memory_order_relaxed); }
    void throwIfCancelled() const
    {
        if (isCancelled())
            throw Cancelled();
    }

    /// `total` is 0 where it is not known, as for a pipe.
    void report(std::uint64_t done, std::uint64_t total)
    {
        m_done = done;
        m_total = total;
        throwIfCancelled();
    }

    std::uint64_t done() const { return m_done; }
    std::optional<double> fraction() const
    {
        const std::uint64_t total = m_total;
        return total == 0 ? std::nullopt : std::optional(std::min(1.0, double(m_done) / double(total)));
    }

private:
    std::atomic<bool> m_cancelled = false;
    std::atomic<std::uint64_t> m_done = 0;
    std::atomic<std::uint64_t> m_total = 0;
};

} // namespace tickscope
