#include "analysis/events/countersteps.h"
#include "analysis/overlays/highlights.h"
#include "analysis/rhythm/bounds.h"
#include "base/text.h"

#include <fmt/format.h>

namespace tickscope {

namespace {

const TableColumn nameColumn{"name", {"Counter", "The name of its row"}, Unit::Text, Role::Key};
const TableColumn limitColumn{"limit", {"Limit", "How high it may be"}, Unit::Real};

const TableColumns missColumns{{"time_s", {"Time", "When the value was logged"}, Unit::Timestamp},
                               nameColumn,
                               {"value", {"Value", "How high it was"}, Unit::Real, Role::Greatest},
                               limitColumn};
const TableColumns summaryColumns{
    nameColumn,
    limitColumn,
    {"count", {"Samples", "The values that were logged in the range"}, Unit::Count, Role::Sum},
    {.name = "misses",
     .words = {"Misses", "Its values that are higher than the limit"},
     .unit = Unit::Count,
     .role = Role::Sum,
     .whyEmpty = "no counter of that name has a value"},
    {.name = "max",
     .words = {"Greatest", "Its greatest value"},
     .unit = Unit::Real,
     .role = Role::Greatest,
     .whyEmpty = "no counter of that name has a value"},
    {"worst_s", {"Greatest at", "When its greatest value was logged"}, Unit::Timestamp}};

/// One value of a counter.
struct Reading {
    RowId row = 0;
    Nanos time = 0;
    double value = 0;
    /// For how long it holds.
    TimeRange step;
};

/// A counter with a limit, or a limit that no counter has the name for.
struct Subject {
    std::string name;
    double limit = 0;
    std::int64_t count = 0;
    std::int64_t misses = 0;
    Reading greatest;
};

struct Miss {
    Reading reading;
    double limit = 0;
};

struct Outcome {
    std::vector<Subject> subjects;
    std::vector<Miss> misses;
};

/// Which of a counter's values count for a range.
enum class Counted : std::uint8_t { LoggedInRange, HoldingInRange };

template <typename Visitor>
void forEachReading(const Trace& trace, RowId row, TimeRange range, Counted counted, Visitor visit)
{
    forEachCounterStep(*trace.rows[row].counter, range, trace.range.end, [&](double value, TimeRange step) {
        const Nanos logged = trace.rows[row].looksBack ? step.end : step.begin;
        const bool holdsInRange = counted == Counted::HoldingInRange && range.overlap(step) > 0;
        if (range.contains(logged) || holdsInRange)
            visit(Reading{row, logged, value, step});
    });
}

Outcome holdLimits(const Query& query, Counted counted = Counted::LoggedInRange)
{
    const std::vector<Limit> limits = limitsIn(query.options);
    Outcome outcome;
    for (RowId id = 0; id < query.trace.rows.size(); ++id) {
        const Row& row = query.trace.rows[id];
        const auto limit = row.counter ? limitFor(limits, row.name) : std::nullopt;
        if (!limit)
            continue;

        query.progress.throwIfCancelled();
        Subject subject{row.name, *limit};
        forEachReading(query.trace, id, query.range, counted, [&](const Reading& reading) {
            if (subject.count++ == 0 || reading.value > subject.greatest.value)
                subject.greatest = reading;
            if (reading.value > *limit) {
                ++subject.misses;
                outcome.misses.push_back({reading, *limit});
            }
        });
        if (subject.count > 0)
            outcome.subjects.push_back(std::move(subject));
    }
    std::ranges::stable_sort(outcome.misses, {}, [](const Miss& miss) { return miss.reading.time; });
    return outcome;
}

/// A limit that holds nothing would otherwise read as one that was kept.
std::vector<Limit> idleLimits(const Query& query, const Outcome& outcome)
{
    std::vector<Limit> idle = limitsIn(query.options);
    std::erase_if(idle, [&](const Limit& limit) {
        return std::ranges::any_of(outcome.subjects,
                                   [&](const Subject& subject) { return isLimitOf(limit, subject.name); });
    });
    return idle;
}

std::string whyIdle(const Limit& limit)
{
    return fmt::format("No counter named '{}' has a value, so its limit holds nothing.", excerpt(limit.glob));
}

std::string noteOn(const Query& query, const Outcome& outcome)
{
    if (query.options.text(limitOption).empty())
        return "Right-click a counter to give it a limit, or pass --limit NAME=VALUE.";
    if (const std::vector<Limit> idle = idleLimits(query, outcome); !idle.empty())
        return whyIdle(idle.front());
    return outcome.misses.empty() ? "No limit is passed." : "";
}

class MissRows : public ItemRows<Miss> {
public:
    MissRows(std::vector<Miss> items, const Trace& trace)
        : ItemRows(std::move(items))
        , m_trace(trace)
    {
    }

    Cells cells(std::size_t row) const override
    {
        const auto& [reading, limit] = item(row);
        return {reading.time, m_trace.rows[reading.row].name, reading.value, limit};
    }
    Link link(std::size_t row) const override { return {item(row).reading.row, item(row).reading.step}; }

private:
    const Trace& m_trace;
};

Table computeMisses(const Query& query)
{
    Outcome outcome = holdLimits(query);
    Table table{.columns = missColumns, .note = noteOn(query, outcome)};
    table.rows = std::make_shared<MissRows>(std::move(outcome.misses), query.trace);
    return table;
}

class SubjectRows : public ItemRows<Subject> {
public:
    SubjectRows(std::vector<Subject> items, const Query& query)
        : ItemRows(std::move(items))
        , m_trace(query.trace)
        , m_range(query.range)
    {
    }

    Cells cells(std::size_t row) const override
    {
        const Subject& subject = item(row);
        if (subject.count == 0)
            return {subject.name, subject.limit, subject.count, Cell(), Cell(), Cell()};
        return {subject.name,   subject.limit,          subject.count,
                subject.misses, subject.greatest.value, subject.greatest.time};
    }
    Link link(std::size_t row) const override
    {
        return item(row).count > 0 ? Link{item(row).greatest.row, item(row).greatest.step} : Link();
    }
    bool isMarked(std::size_t row) const override { return item(row).misses > 0; }

    bool hasDistributions() const override { return true; }
    Distribution distribution(std::size_t row, const Progress&) const override
    {
        const Subject& subject = item(row);
        Distribution values{.title = subject.name, .unit = {m_trace.unit, true}, .subject = subject.name};
        if (subject.count == 0)
            return values;
        forEachReading(m_trace, subject.greatest.row, m_range, Counted::LoggedInRange, [&](const Reading& reading) {
            values.samples.push_back({SampleScale::partsOf(reading.value), {reading.step, reading.row}});
        });
        return values;
    }

private:
    const Trace& m_trace;
    TimeRange m_range;
};

Table computeSummary(const Query& query)
{
    const Outcome outcome = holdLimits(query);
    std::vector<Subject> subjects = outcome.subjects;
    std::ranges::stable_sort(subjects, std::greater(), &Subject::misses);
    for (const Limit& limit : idleLimits(query, outcome))
        subjects.push_back({limit.glob, limit.value});

    Table table{.columns = summaryColumns,
                .rows = std::make_shared<SubjectRows>(std::move(subjects), query),
                .note = noteOn(query, outcome)};
    table.layout.leadsOverTime = true;
    return table;
}

std::vector<Finding> findPassedLimits(const Query& query)
{
    const Outcome outcome = holdLimits(query, Counted::HoldingInRange);
    std::vector<Finding> findings;
    // That a counter has no value in a part of the trace is no fault.
    if (query.range == query.trace.range) {
        for (const Limit& limit : idleLimits(query, outcome))
            findings.push_back(
                {.urgency = Urgency::Trust, .subject = limit.glob, .text = whyIdle(limit), .isIncident = false});
    }

    for (const Subject& subject : outcome.subjects) {
        if (subject.misses == 0)
            continue;
        const Reading& greatest = subject.greatest;
        const ValueUnit unit = query.trace.rows[greatest.row].unit;
        const std::string text = fmt::format("{} reached {}, and was over its limit of {} in {} samples.",
                                             excerpt(subject.name), formatValue(greatest.value, unit),
                                             formatValue(subject.limit, unit), countOf(subject.misses, subject.count));
        findings.push_back({.urgency = Urgency::RealTime,
                            .severity = greatest.value - subject.limit,
                            .subject = subject.name,
                            .text = text,
                            .location = Location{greatest.step, greatest.row}});
    }
    return findings;
}

std::vector<SlowItem> findHighValues(const Query& query)
{
    std::vector<SlowItem> items;
    for (const Miss& miss : holdLimits(query).misses)
        items.push_back({{miss.reading.step, miss.reading.row}});
    return items;
}

bool hasCounters(const Trace& trace)
{
    return std::ranges::any_of(trace.rows, [](const Row& row) { return row.counter != nullptr; });
}

} // namespace

extern const Analysis limitsAnalysis{.name = "limits",
                                     .title = "Limits",
                                     .panel = &rhythmPanel,
                                     .help = "how often each counter with a limit was over it",
                                     .appliesTo = [](const Trace&) { return true; },
                                     .hasData = hasCounters,
                                     .compute = computeSummary,
                                     .columns = summaryColumns,
                                     .options = {&limitOption},
                                     .needs = &limitOption};

extern const Analysis limitMissesAnalysis{.name = "limit-misses",
                                          .title = "Over the limit",
                                          .panel = &rhythmPanel,
                                          .help = "each value of a counter that is over its limit",
                                          .appliesTo = [](const Trace&) { return true; },
                                          .hasData = hasCounters,
                                          .compute = computeMisses,
                                          .columns = missColumns,
                                          .options = {&limitOption},
                                          .isList = true,
                                          .needs = &limitOption};

extern const HighlightRule limitHighlightRule{.find = findHighValues};

extern const FindingRule limitRule{.kind = "limit",
                                   .title = "Limit",
                                   .sought = "counters over their limit",
                                   .canLook = [](const Trace&) { return true; },
                                   .find = findPassedLimits,
                                   .needs = &limitOption};

} // namespace tickscope
