#pragma once

#include "analysis/scheduling/priorities.h"
#include "model/kernel/records.h"
#include "table/analysis.h"

#include <map>
#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

namespace tickscope {

/// Who a share belongs to. They are in the order of their names, which is also that of equal shares.
enum class ShareKind : std::uint8_t { Idle, Irq, Softirq, Switch, Thread, Unknown };

std::string_view kindName(ShareKind kind);

/// Somebody's part of a range of time.
struct Share {
    ShareKind kind = ShareKind::Unknown;
    std::string_view name;
    kernel::Pid pid = 0;
    bool hasAddress = false;
    std::optional<Priorities> priorities;
    Nanos time = 0;
    /// The longest piece of it.
    Location location;
};

/// Its name, with the pid if it is a thread's.
std::string titleOf(const Share& share);

/// A share of something that has no name of its own, and so goes by that of its kind.
Share anonymousShare(ShareKind kind, Nanos time, const Location& location);

/// Sums up shares by who they belong to.
class Shares {
public:
    explicit Shares(const Trace& trace)
        : m_trace(trace)
        , m_records(*trace.records<kernel::Records>())
    {
    }

    /// Who had the CPU in the range, by own time. What this adds is the range's length.
    void addOccupancy(const kernel::Cpu& cpu, TimeRange range);
    /// Who had the CPU that the thread waited for, at each moment of the wait that is in the range.
    void addWait(const kernel::Thread& thread, const kernel::Wait& wait, TimeRange range);
    /// Adds the interrupts that had the CPU in the range, and not what they interrupted.
    void addInterrupts(const kernel::Cpu& cpu, TimeRange range);

    /// Puts a piece of a sleep down to whoever ended it.
    void addWaker(const kernel::Wakeup& wakeup, TimeRange piece);
    void addUnknown(TimeRange piece);
    void add(Share share);

    Share shareOf(const kernel::Thread& thread, Nanos time, TimeRange piece) const;
    Share shareOf(const kernel::Activity& activity, Nanos time, TimeRange piece) const;

    /// The sums, with the largest first.
    std::vector<Share> sorted() const;

private:
    const Trace& m_trace;
    const kernel::Records& m_records;
    std::map<std::tuple<ShareKind, std::string_view, kernel::Pid>, Share> m_shares;
};

} // namespace tickscope
