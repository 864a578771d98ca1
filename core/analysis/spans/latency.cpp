#include "analysis/spans/latency.h"

#include "base/sorting.h"
#include "base/text.h"
#include "table/statistics.h"

#include <fmt/format.h>

#include <algorithm>

namespace tickscope {

namespace {

struct Latency {
    std::size_t group = 0;
    Summary summary;
    Cell median;
    Cell p99;
    std::int64_t unmatched = 0;
    Location slowest;
};

class LatencyRows : public ItemRows<Latency> {
public:
    LatencyRows(std::vector<Latency> items, std::shared_ptr<const SpanGroups> groups, TimeUnit unit)
        : ItemRows(std::move(items))
        , m_groups(std::move(groups))
        , m_unit(unit)
    {
    }

    Cells cells(std::size_t row) const override
    {
        const Latency& latency = item(row);
        const Summary& summary = latency.summary;
        Cells cells = m_groups->leadingCells(latency.group);
        cells.insert(cells.end(), {summary.count, saturate(summary.total), summary.minimum(), summary.mean(),
                                   latency.median, latency.p99, summary.maximum(), latency.unmatched});
        return cells;
    }

    Link link(std::size_t row) const override
    {
        if (item(row).summary.count == 0)
            return {};
        return {item(row).slowest.row, item(row).slowest.range};
    }

    bool hasDistributions() const override { return true; }

    Distribution distribution(std::size_t row, const Progress& progress) const override
    {
        const std::size_t group = item(row).group;
        Distribution durations{"Durations of " + m_groups->title(group), {m_unit}};
        if (m_groups->takesDeadlines())
            durations.subject = m_groups->title(group);
        durations.samples.reserve(std::size_t(item(row).summary.count));
        m_groups->forEach([&](const SpanGroups::Member& member) {
            progress.throwIfCancelled();
            if (member.group == group && member.isMatched)
                durations.samples.push_back({member.location.range.length(), member.location});
        });
        sortByTime(durations);
        return durations;
    }

private:
    std::shared_ptr<const SpanGroups> m_groups;
    TimeUnit m_unit;
};

std::vector<Latency> measure(const SpanGroups& groups, const Progress& progress)
{
    std::vector<Latency> latencies(groups.count());
    std::vector<std::vector<Nanos>> durations(groups.count());
    groups.forEach([&](const SpanGroups::Member& member) {
        progress.throwIfCancelled();
        Latency& latency = latencies[member.group];
        if (!member.isMatched) {
            ++latency.unmatched;
            return;
        }

        const Nanos duration = member.location.range.length();
        if (duration > latency.summary.greatest)
            latency.slowest = member.location;
        latency.summary.add(duration);
        durations[member.group].push_back(duration);
    });

    for (std::size_t group = 0; group < latencies.size(); ++group) {
        progress.throwIfCancelled();
        latencies[group].group = group;
        if (durations[group].empty())
            continue;
        latencies[group].median = percentile(durations[group], 50);
        latencies[group].p99 = percentile(durations[group], 99);
    }
    return latencies;
}

/// Takes out the groups of which nothing ended, such as the system call `exit`, and says which they were.
std::string dropUnended(std::vector<Latency>& latencies, const SpanGroups& groups)
{
    constexpr std::size_t mostNamed = 4;
    std::vector<std::string> names;
    std::int64_t unmatched = 0;
    for (const Latency& latency : latencies) {
        if (latency.summary.count > 0)
            continue;
        unmatched += latency.unmatched;
        if (names.size() < mostNamed)
            names.push_back(excerpt(groups.title(latency.group)));
        else if (names.size() == mostNamed)
            names.emplace_back("…");
    }

    std::erase_if(latencies, [](const Latency& latency) { return latency.summary.count == 0; });
    if (names.empty())
        return {};
    return fmt::format("With no row, as none of them ended: {} ({} unmatched).", fmt::join(names, ", "),
                       groupDigits(unmatched));
}

} // namespace

Table latencyTable(const TableColumns& columns, std::shared_ptr<const SpanGroups> groups, const Query& query)
{
    std::vector<Latency> latencies = measure(*groups, query.progress);
    std::erase_if(latencies,
                  [](const Latency& latency) { return latency.summary.count == 0 && latency.unmatched == 0; });
    sortStably(latencies, [](const Latency& latency) { return -saturate(latency.summary.total); });

    Table table{.columns = columns};
    if (!groups->listsUnended())
        table.note = dropUnended(latencies, *groups);
    table.rows = std::make_shared<LatencyRows>(std::move(latencies), std::move(groups), query.trace.unit);
    table.layout.worstCase = table.indexOf(latency::longest);

    // The window has room for only a few figures beside the histogram.
    TableColumns leading;
    std::ranges::copy_if(columns, std::back_inserter(leading),
                         [](const TableColumn& column) { return !column.isMetric(); });
    table.leadWith(joined(leading, {latency::count, latency::longest, latency::total}));
    return table;
}

} // namespace tickscope
