#include "analysis/calls/functionstatistics.h"
#include "analysis/calls/scenarioset.h"
#include "analysis/kernel/common.h"
#include "analysis/profile/rowchoice.h"
#include "analysis/rhythm/bounds.h"
#include "base/text.h"

#include <fmt/format.h>

#include <map>
#include <set>

namespace tickscope {

using namespace kernel;

namespace {

const TableColumn nameColumn{
    "name", {"Name", "The function, the interrupt, or the thread that is woken"}, Unit::Text, Role::Key};
const TableColumn kindColumn{"kind", {"Kind", "Whether these are calls, interrupts or wakeups"}, Unit::Text, Role::Key};
const TableColumns columns{
    nameColumn,
    {.name = "count",
     .words = {"Periods", "The times from one start in the range to the next"},
     .unit = Unit::Count,
     .role = Role::Sum,
     .weighsMeans = true},
    {"mean_us", {"Mean", "The mean period"}, Unit::Duration, Role::Mean},
    {"min_us", {"Shortest", "The shortest period"}, Unit::Duration, Role::Least},
    {"max_us", {"Longest", "The longest period"}, Unit::Duration, Role::Greatest},
    {"jitter_us", {"Jitter", "The longest period, less the shortest"}, Unit::Duration, Role::Unmergeable},
    medianColumn,
    percentile99Column,
    kindColumn,
    pidColumn,
    {"sources", {"Threads or CPUs", "How many threads or CPUs its starts are taken from together"}, Unit::Count}};

struct Start {
    Nanos time = 0;
    std::optional<RowId> row;
    /// Its thread or its CPU.
    std::uint32_t source = 0;
};

/// Something that starts again and again.
struct Series {
    std::string_view kind;
    std::string_view name;
    Pid pid = 0;
    std::vector<Start> starts;
};

/// The times in which a start could have gone unseen, or the clock did not run on.
SpanTrack unobservedTimes(const Trace& trace)
{
    Column<Span> spans;
    for (const Nanos time : trace.clockBreaks)
        spans.append({time, time + 1});
    for (const Loss& loss : trace.problems.losses()) {
        const auto* range = std::get_if<TimeRange>(&loss.extent);
        if (range && loss.what == Loss::Of::Anything && range->length() > 0)
            spans.append({range->begin, range->end});
    }
    return unite(std::move(spans));
}

using SeriesByName = std::map<std::string_view, Series>;

void addCallStart(SeriesByName& byName, std::string_view name, const Start& start)
{
    Series& series = byName.try_emplace(name, Series{"call", name}).first->second;
    series.starts.push_back(start);
}

/// A call beneath one that never returns, such as main, is as outermost as a call can be.
void addCallStarts(const Query& query, RowId row, SeriesByName& byName)
{
    const CallTrack& calls = *query.trace.rows[row].calls;
    const std::string_view root = query.options.text(rootOption);
    constexpr std::uint32_t anyDepth = std::numeric_limits<std::uint32_t>::max();
    // A call that is deeper than this lies within one that was taken.
    std::uint32_t deepest = anyDepth;
    for (std::uint32_t number = 0; number < calls.size(); ++number) {
        query.progress.throwIfCancelled();
        const Call call = calls.call(number);
        if (call.depth > deepest)
            continue;
        const std::string_view name = query.trace.names[call.name];
        const bool isTaken = root.empty() || name == root;
        const bool neverReturns = !call.complete && call.end >= query.trace.range.end;
        deepest = isTaken && !neverReturns ? call.depth : anyDepth;
        if (isTaken && query.range.contains(call.start))
            addCallStart(byName, name, {call.start, row, row});
    }
}

void addCalls(const Query& query, const RowChoice& rows, std::vector<Series>& all)
{
    SeriesByName byName;
    for (RowId row = 0; row < query.trace.rows.size(); ++row) {
        if (query.trace.rows[row].calls && rows.has(row))
            addCallStarts(query, row, byName);
    }

    SeriesByName watched;
    forEachDump(query, [&](std::string_view name, std::int64_t, const Location& dump) {
        if (!byName.contains(name) && rows.has(dump.row))
            addCallStart(watched, name, {dump.range.begin, dump.row});
    });
    byName.merge(watched);
    for (auto& [name, series] : byName)
        all.push_back(std::move(series));
}

void addInterrupts(const Query& query, const RowChoice& rows, std::vector<Series>& all)
{
    for (const Activity& activity : kernelRecords(query.trace).activities) {
        if (!isInterrupt(activity) || !rows.has(activity.row))
            continue;
        query.progress.throwIfCancelled();
        Series& series = all.emplace_back(Series{"interrupt", query.trace.names[activity.name]});
        activity.forEachInterrupt(query.range, [&](const Interrupt& run) {
            series.starts.push_back({run.span.start, activity.row, run.span.cpu});
        });

        // An entry that has no exit is a start all the same.
        for (const ActivitySpan& entry : activity.ticks.beginningIn(query.range))
            series.starts.push_back({entry.start, activity.row, entry.cpu});
    }
}

void addWakeups(const Query& query, const RowChoice& rows, std::vector<Series>& all)
{
    const Records& records = kernelRecords(query.trace);
    const std::size_t first = all.size();
    for (const Thread& thread : records.threads)
        all.push_back({"wakeup", query.trace.names[thread.name], thread.pid});
    for (const Wakeup& wakeup : records.wakeupsIn(query.range)) {
        const std::optional<RowId>& row = records.threads[wakeup.thread].row;
        if (wakeup.kind != WakeKind::WakeupNew && rows.has(row))
            all[first + wakeup.thread].starts.push_back({wakeup.time, row});
    }
}

struct Rhythm {
    Series series;
    Summary periods;
    Percentiles percentiles;
    std::size_t sources = 0;
    Location longest;
};

template <typename Visitor>
void forEachPeriod(const Series& series, const SpanTrack& unobserved, Visitor visit)
{
    for (std::size_t index = 1; index < series.starts.size(); ++index) {
        const TimeRange period{series.starts[index - 1].time, series.starts[index].time};
        const bool isUnobserved = !unobserved.empty() && unobserved.cutsInto({period.begin, period.end + 1});
        if (!isUnobserved)
            visit(Location{period, series.starts[index].row});
    }
}

Rhythm rhythmOf(Series series, const SpanTrack& unobserved)
{
    if (!std::ranges::is_sorted(series.starts, {}, &Start::time))
        std::ranges::stable_sort(series.starts, {}, &Start::time);
    Rhythm rhythm;
    std::vector<Nanos> periods;
    forEachPeriod(series, unobserved, [&](const Location& period) {
        if (period.range.length() > rhythm.periods.greatest)
            rhythm.longest = period;
        rhythm.periods.add(period.range.length());
        periods.push_back(period.range.length());
    });
    rhythm.percentiles = percentilesOf(periods);

    std::set<std::uint32_t> sources;
    for (const Start& start : series.starts)
        sources.insert(start.source);
    rhythm.sources = sources.size();
    rhythm.series = std::move(series);
    return rhythm;
}

class RhythmRows : public ItemRows<Rhythm> {
public:
    RhythmRows(std::vector<Rhythm> items, SpanTrack unobserved, TimeUnit unit)
        : ItemRows(std::move(items))
        , m_unobserved(std::move(unobserved))
        , m_unit(unit)
    {
    }

    Cells cells(std::size_t row) const override
    {
        const Rhythm& rhythm = item(row);
        const Summary& periods = rhythm.periods;
        return {textCell(rhythm.series.name),
                periods.count,
                periods.mean(),
                periods.minimum(),
                periods.maximum(),
                periods.greatest - periods.least,
                integerCell(rhythm.percentiles.median),
                integerCell(rhythm.percentiles.p99),
                textCell(rhythm.series.kind),
                integerCell(rhythm.series.pid),
                integerCell(rhythm.sources)};
    }
    Link link(std::size_t row) const override { return {item(row).longest.row, item(row).longest.range}; }

    bool hasDistributions() const override { return true; }
    Distribution distribution(std::size_t row, const Progress&) const override
    {
        Distribution periods{fmt::format("Periods of {}", item(row).series.name), {m_unit}};
        forEachPeriod(item(row).series, m_unobserved, [&](const Location& period) {
            periods.samples.push_back({period.range.length(), period});
        });
        return periods;
    }

private:
    SpanTrack m_unobserved;
    TimeUnit m_unit;
};

Table compute(const Query& query)
{
    if (!query.trace.hasStamps)
        return {.columns = columns, .note = "The trace has no stamps, so the time between two calls is not known."};

    const RowChoice rows(query);
    std::vector<Series> all;
    addCalls(query, rows, all);
    if (isKernelTrace(query.trace)) {
        addInterrupts(query, rows, all);
        addWakeups(query, rows, all);
    }

    SpanTrack unobserved = unobservedTimes(query.trace);
    std::vector<Rhythm> rhythms;
    for (Series& series : all) {
        query.progress.throwIfCancelled();
        if (Rhythm rhythm = rhythmOf(std::move(series), unobserved); rhythm.periods.count > 0)
            rhythms.push_back(std::move(rhythm));
    }
    std::ranges::stable_sort(rhythms, std::greater(), [](const Rhythm& rhythm) { return rhythm.periods.count; });

    Table table{.columns = columns,
                .rows = std::make_shared<RhythmRows>(std::move(rhythms), std::move(unobserved), query.trace.unit)};
    table.leadWith({nameColumn, kindColumn});
    table.layout.leadsOverTime = true;
    if (table.rowCount() == 0)
        table.note = "Nothing starts twice in the range. For a function within another, give it as the root (--root).";
    return table;
}

bool hasStarts(const Trace& trace)
{
    if (!trace.hasStamps)
        return false;
    const bool hasCalls = std::ranges::any_of(trace.rows, [](const Row& row) { return row.calls != nullptr; });
    return hasCalls || (isKernelTrace(trace) && (hasInterrupts(trace) || hasWakeups(trace)));
}

} // namespace

extern const Analysis periodsAnalysis{.name = "periods",
                                      .title = "Periods",
                                      .panel = &rhythmPanel,
                                      .help =
                                          "the time from one start to the next, of each function, interrupt and wakeup",
                                      .appliesTo = [](const Trace&) { return true; },
                                      .hasData = hasStarts,
                                      .compute = compute,
                                      .columns = columns,
                                      .options = {&rootOption, &threadOption},
                                      .hint = "The trace has no calls, interrupts or wakeups."};

} // namespace tickscope
