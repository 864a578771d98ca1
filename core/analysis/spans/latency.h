#pragma once

#include "table/analysis.h"
#include "table/statistics.h"

#include <functional>
#include <memory>
#include <span>
#include <string>

/// What all tables of paired events have in common.
namespace tickscope {

inline constexpr TablePanel spansPanel{.id = "I/O and spans", .title = "I/O and spans"};

/// Spans in groups, each of which is a table's row.
class SpanGroups {
public:
    struct Member {
        std::size_t group = 0;
        Location location;
        bool isMatched = false;
    };
    using Visitor = std::function<void(const Member&)>;

    virtual ~SpanGroups() = default;

    virtual std::size_t count() const = 0;

    /// What comes before the statistics.
    virtual Cells leadingCells(std::size_t group) const = 0;

    /// Completes "Durations of ...".
    virtual std::string title(std::size_t group) const = 0;

    /// Whether a group of which nothing ended has a row. If not, a note names it.
    virtual bool listsUnended() const { return false; }

    /// Whether --deadline knows a group by its title.
    virtual bool takesDeadlines() const { return false; }
    /// Those that begin in the table's range, in any order.
    virtual void forEach(const Visitor& visit) const = 0;
};

namespace latency {

inline const TableColumn count{.name = "count",
                               .words = {"Count", "The spans that begin in the range, and whose end the trace has"},
                               .unit = Unit::Count,
                               .role = Role::Sum,
                               .weighsMeans = true};
inline const TableColumn total{"total_us", {"Total", "The sum of their durations"}, Unit::Duration, Role::Sum};
inline const TableColumn longest{.name = "max_us",
                                 .words = {"Longest", "The longest of them"},
                                 .unit = Unit::Duration,
                                 .role = Role::Greatest,
                                 .whyEmpty = "none of their spans ended"};

/// These follow a table's own.
inline const TableColumns columns{count,
                                  total,
                                  {"min_us", {"Shortest", "The shortest of them"}, Unit::Duration, Role::Least},
                                  {"mean_us", {"Mean", "Their mean duration"}, Unit::Duration, Role::Mean},
                                  medianColumn,
                                  percentile99Column,
                                  longest,
                                  {"unmatched",
                                   {"Unmatched", "The begins that were replaced, never ended, or met lost events"},
                                   Unit::Count,
                                   Role::Sum}};

} // namespace latency

/// The columns are the groups' leading ones, and then latency::columns. The greatest total comes first.
Table latencyTable(const TableColumns& columns, std::shared_ptr<const SpanGroups> groups, const Query& query);

/// Async spans, work, timers and the other spans that have no table of their own.
std::shared_ptr<const SpanGroups> otherSpanGroups(const Query& query);
/// System calls, disk requests and devices' callbacks. Empty unless it is a kernel trace.
std::vector<std::shared_ptr<const SpanGroups>> operationGroups(const Query& query);

/// Of pairs that are sorted by their start. One that began before the trace did counts from the trace's start.
template <typename Item>
std::span<const Item> pairsBeginningIn(const Column<Item>& all, TimeRange range, const Trace& trace)
{
    const bool takesEarlier = range.begin <= trace.range.begin;
    const std::size_t first =
        all.partitionPoint([&](const Item& item) { return !takesEarlier && item.start < range.begin; });
    const std::size_t last = all.gallop(first, [&](const Item& item) { return item.start <= range.end; });
    return {all.begin() + first, last - first};
}

} // namespace tickscope
