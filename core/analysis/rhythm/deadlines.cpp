#include "analysis/kernel/common.h"
#include "analysis/overlays/highlights.h"
#include "analysis/rhythm/bounds.h"
#include "analysis/rhythm/slowcallee.h"
#include "analysis/rhythm/timed.h"
#include "base/errors.h"
#include "base/pattern.h"
#include "base/text.h"
#include "table/statistics.h"

#include <fmt/format.h>

#include <map>

namespace tickscope {

namespace {

const TableColumn nameColumn{"name", {"Name", "The function, interrupt, span or task"}, Unit::Text, Role::Key};
const TableColumn deadlineColumn{"deadline_us", {"Deadline", "How long it may take"}, Unit::Duration};

const TableColumns missColumns{{"time_s", {"Time", "When it began"}, Unit::Timestamp},
                               nameColumn,
                               {"duration_us", {"Duration", "How long it took"}, Unit::Duration, Role::Greatest},
                               deadlineColumn};
const TableColumns summaryColumns{
    nameColumn,
    {"kind", {"Kind", "Whether it is a call, an interrupt, a span or a task's response"}},
    deadlineColumn,
    {"count", {"Runs", "Its complete runs that begin in the range"}, Unit::Count, Role::Sum},
    {.name = "misses",
     .words = {"Misses", "Its runs that took longer than the deadline"},
     .unit = Unit::Count,
     .role = Role::Sum,
     .whyEmpty = "nothing of that name ran, or a run has no exit"},
    {.name = "max_us",
     .words = {"Longest", "Its longest run"},
     .unit = Unit::Duration,
     .role = Role::Greatest,
     .whyEmpty = "nothing of that name ran to its end"},
    {"worst_s", {"Longest at", "When its longest run began"}, Unit::Timestamp},
    {"overdue",
     {"Without exit", "Its calls that have no exit, and were open for longer than the deadline"},
     Unit::Count,
     Role::Sum}};

constexpr std::string_view hint =
    "Right-click a call, a span or an interrupt to give it a deadline, or pass --deadline NAME=MICROSECONDS.";

/// Something with a deadline, or a deadline that nothing has the name for.
struct Subject {
    std::string name;
    std::optional<TimedKind> kind;
    Nanos deadline = 0;
    std::int64_t count = 0;
    std::int64_t misses = 0;
    TimedRun longest;
    /// A call that is open past its deadline has hung, or has lost its exit. It is no sure miss, and not met either.
    std::int64_t overdue = 0;
    TimedRun firstOverdue;

    bool hasRun() const { return count > 0 || overdue > 0; }
    bool isInDoubt() const { return misses == 0 && overdue > 0; }
};

struct Outcome {
    std::vector<Subject> subjects;
    std::vector<TimedRun> misses;
};

/// `counts` says which of the runs that begin in the query's range are to be held to their deadlines.
Outcome holdDeadlines(const Query& query, const std::function<bool(TimeRange)>& counts = {})
{
    const std::vector<Deadline> deadlines = deadlinesIn(query.options);
    Outcome outcome;
    if (deadlines.empty())
        return outcome;

    std::map<std::pair<TimedKind, std::string>, std::uint32_t> numbers;
    const auto choose = [&](TimedKind kind, std::string_view name) -> std::optional<std::uint32_t> {
        const auto deadline = deadlineFor(deadlines, name, query.trace.unit);
        if (!deadline)
            return std::nullopt;
        const auto [entry, isNew] =
            numbers.try_emplace({kind, std::string(name)}, std::uint32_t(outcome.subjects.size()));
        if (isNew)
            outcome.subjects.push_back({std::string(name), kind, *deadline});
        return entry->second;
    };
    forEachTimedRun(query, choose, [&](const TimedRun& run) {
        if (counts && !counts(run.location.range))
            return;
        Subject& subject = outcome.subjects[run.subject];
        if (subject.count++ == 0 || run.duration > subject.longest.duration)
            subject.longest = run;
        if (run.duration > subject.deadline) {
            ++subject.misses;
            outcome.misses.push_back(run);
        }
    });
    forEachUnfinishedRun(query, choose, [&](const TimedRun& run) {
        Subject& subject = outcome.subjects[run.subject];
        const bool isOverdue = run.duration > subject.deadline && (!counts || counts(run.location.range));
        if (isOverdue && subject.overdue++ == 0)
            subject.firstOverdue = run;
    });
    std::ranges::stable_sort(outcome.misses, {}, [](const TimedRun& run) { return run.location.range.begin; });
    return outcome;
}

/// A deadline that holds nothing would otherwise read as one that was met.
std::vector<Deadline> idleDeadlines(const Query& query, const Outcome& outcome)
{
    std::vector<Deadline> idle = deadlinesIn(query.options);
    std::erase_if(idle, [&](const Deadline& deadline) {
        const auto isHeld = [&](const Subject& subject) {
            return subject.hasRun() && matchesGlob(deadline.glob, subject.name);
        };
        return deadline.unit == query.trace.unit && std::ranges::any_of(outcome.subjects, isHeld);
    });
    return idle;
}

std::string whyIdle(const Deadline& deadline, const Trace& trace)
{
    const std::string name = excerpt(deadline.glob);
    if (deadline.unit == trace.unit)
        return fmt::format("No complete call, span{} is named '{}', so its deadline holds nothing.",
                           isOfRtos(trace) ? ", interrupt or response" : " or interrupt", name);
    return describeOtherUnit(deadline);
}

std::string describeOverdue(const Subject& subject, TimeUnit unit)
{
    if (subject.kind == TimedKind::Response)
        return fmt::format("{} has been ready for {} as the trace ends, which is past its deadline.",
                           excerpt(subject.name), formatDuration(subject.firstOverdue.duration, unit));
    return fmt::format("{} has no exit after {}, which is past its deadline: it hung, or its exit was lost.",
                       excerpt(subject.name), formatDuration(subject.firstOverdue.duration, unit));
}

std::string noteOn(const Query& query, const Outcome& outcome)
{
    if (query.options.text(deadlineOption).empty())
        return std::string(hint);
    const std::vector<Deadline> idle = idleDeadlines(query, outcome);
    if (!idle.empty())
        return whyIdle(idle.front(), query.trace);
    for (const Subject& subject : outcome.subjects) {
        if (subject.overdue > 0)
            return describeOverdue(subject, query.trace.unit);
    }
    return outcome.misses.empty() ? "No deadline is missed." : "";
}

Link linkTo(const Location& location)
{
    return {location.row, location.range, location.depth};
}

class MissRows : public TableRows {
public:
    explicit MissRows(Outcome outcome)
        : m_outcome(std::move(outcome))
    {
    }

    std::size_t size() const override { return m_outcome.misses.size(); }
    Cells cells(std::size_t row) const override
    {
        const TimedRun& run = m_outcome.misses[row];
        const Subject& subject = m_outcome.subjects[run.subject];
        return {run.location.range.begin, subject.name, run.duration, subject.deadline};
    }
    Link link(std::size_t row) const override { return linkTo(m_outcome.misses[row].location); }

private:
    Outcome m_outcome;
};

Table computeMisses(const Query& query)
{
    Outcome outcome = holdDeadlines(query);
    Table table{.columns = missColumns, .note = noteOn(query, outcome)};
    table.rows = std::make_shared<MissRows>(std::move(outcome));
    return table;
}

class SubjectRows : public ItemRows<Subject> {
public:
    SubjectRows(std::vector<Subject> items, const Query& query)
        : ItemRows(std::move(items))
        , m_trace(query.trace)
        , m_range(query.range)
        , m_options(query.options)
    {
    }

    Cells cells(std::size_t row) const override
    {
        const Subject& subject = item(row);
        if (!subject.kind)
            return {subject.name, Cell(), Cell(), subject.count, Cell(), Cell(), Cell(), Cell()};

        return {subject.name,
                textCell(kindName(*subject.kind)),
                subject.deadline,
                subject.count,
                subject.isInDoubt() ? Cell() : Cell(subject.misses),
                subject.count > 0 ? Cell(subject.longest.duration) : Cell(),
                subject.count > 0 ? Cell(subject.longest.location.range.begin) : Cell(),
                subject.overdue};
    }
    Link link(std::size_t row) const override
    {
        const Subject& subject = item(row);
        if (subject.isInDoubt())
            return linkTo(subject.firstOverdue.location);
        return subject.kind ? linkTo(subject.longest.location) : Link();
    }
    bool isMarked(std::size_t row) const override { return item(row).misses > 0 || item(row).overdue > 0; }

    bool hasDistributions() const override { return true; }
    Distribution distribution(std::size_t row, const Progress& progress) const override
    {
        const Subject& subject = item(row);
        Distribution durations{.title = subject.name,
                               .unit = {m_trace.unit},
                               .isOfCalls = subject.kind == TimedKind::Call,
                               .subject = subject.name};
        const auto choose = [&](TimedKind kind, std::string_view name) {
            return kind == subject.kind && name == subject.name ? std::optional(0U) : std::nullopt;
        };
        forEachTimedRun({m_trace, m_range, m_options, progress}, choose, [&](const TimedRun& run) {
            durations.samples.push_back({run.duration, run.location});
        });
        sortByTime(durations);
        return durations;
    }

private:
    const Trace& m_trace;
    TimeRange m_range;
    Options m_options;
};

Table computeSummary(const Query& query)
{
    const Outcome outcome = holdDeadlines(query);
    std::vector<Subject> subjects = outcome.subjects;
    std::erase_if(subjects, [](const Subject& subject) { return !subject.hasRun(); });
    std::ranges::sort(subjects, {}, [](const Subject& subject) {
        return std::tuple(-subject.misses, std::string_view(subject.name), subject.kind);
    });
    for (const Deadline& deadline : idleDeadlines(query, outcome))
        subjects.push_back({deadline.glob});

    Table table{.columns = summaryColumns,
                .rows = std::make_shared<SubjectRows>(std::move(subjects), query),
                .note = noteOn(query, outcome)};
    table.layout.leadsOverTime = true;
    return table;
}

Finding findingOf(const Subject& subject, const std::optional<SlowCallee>& culprit, TimeUnit unit)
{
    const std::string deadline =
        unit == TimeUnit::Ticks ? formatDuration(subject.deadline, unit) : formatRoundDuration(subject.deadline, unit);
    const bool isResponse = subject.kind == TimedKind::Response;
    const std::string_view run = isResponse ? "response" : "run";
    const std::string runs = subject.count == 1 ? fmt::format("its only {}", run)
                                                : fmt::format("{} {}s", countOf(subject.misses, subject.count), run);
    std::string text =
        fmt::format("{} took {}{}, and missed its deadline of {} in {}", excerpt(subject.name),
                    formatDuration(subject.longest.duration, unit), isResponse ? " to respond" : "", deadline, runs);
    if (culprit)
        text += fmt::format("; {} itself had {} of it{}", excerpt(culprit->function),
                            formatDuration(culprit->time, unit), againstUsual(*culprit, unit));
    return {.urgency = Urgency::RealTime,
            .severity = double(subject.longest.duration - subject.deadline),
            .subject = subject.name,
            .text = text + '.',
            .location = subject.longest.location,
            .duration = subject.longest.duration};
}

std::vector<Finding> findMissedDeadlines(const Query& query)
{
    const Trace& trace = query.trace;
    const Query untilEnd{trace, {trace.range.begin, query.range.end}, query.options, query.progress};
    Outcome outcome = holdDeadlines(untilEnd, [&](TimeRange lasting) { return reachesInto(lasting, query.range); });

    std::vector<Finding> findings;
    // That nothing of a name runs in a part of the trace is no fault.
    if (query.range == trace.range) {
        for (const Deadline& deadline : idleDeadlines(query, outcome))
            findings.push_back({.urgency = Urgency::Trust,
                                .subject = deadline.glob,
                                .text = whyIdle(deadline, trace),
                                .isIncident = false});
    }

    // Each culprit takes a pass over all calls, and only the first few findings are ever read.
    constexpr std::size_t mostExplained = 8;
    std::ranges::stable_sort(outcome.subjects, {},
                             [](const Subject& subject) { return subject.deadline - subject.longest.duration; });
    for (const Subject& subject : outcome.subjects) {
        if (subject.overdue > 0)
            findings.push_back({.urgency = Urgency::RealTime,
                                .severity = double(subject.firstOverdue.duration - subject.deadline),
                                .subject = subject.name,
                                .text = describeOverdue(subject, trace.unit),
                                .location = subject.firstOverdue.location});
        if (subject.misses == 0)
            continue;
        const bool isExplained = findings.size() < mostExplained && subject.kind == TimedKind::Call;
        const auto culprit =
            isExplained ? findSlowCallee(trace, subject.longest.location, query.progress) : std::nullopt;
        findings.push_back(findingOf(subject, culprit, trace.unit));
    }
    return findings;
}

std::vector<SlowItem> findLateRuns(const Query& query)
{
    std::vector<SlowItem> items;
    for (const TimedRun& run : holdDeadlines(query).misses)
        items.push_back({run.location, run.alsoOn});
    return items;
}

bool hasRuns(const Trace& trace)
{
    const auto isOfRuns = [](const Row& row) { return row.calls || row.holdsAsyncSpans(); };
    if (std::ranges::any_of(trace.rows, isOfRuns) || hasResponses(trace))
        return true;
    if (!isKernelTrace(trace))
        return false;
    const kernel::Records& records = kernelRecords(trace);
    return !records.markerLanes.empty()
        || std::ranges::any_of(records.activities,
                               [](const kernel::Activity& activity) { return !activity.lanes.empty(); })
        || std::ranges::any_of(records.operations,
                               [](const kernel::Operations& family) { return !family.all.empty(); });
}

} // namespace

extern const Analysis deadlinesAnalysis{.name = "deadlines",
                                        .title = "Deadlines",
                                        .panel = &rhythmPanel,
                                        .help = "how often each thing with a deadline missed it",
                                        .appliesTo = [](const Trace&) { return true; },
                                        .hasData = hasRuns,
                                        .compute = computeSummary,
                                        .columns = summaryColumns,
                                        .options = {&deadlineOption},
                                        .needs = &deadlineOption,
                                        .doubtedBy = Loss::Of::Interrupts};

extern const Analysis deadlineMissesAnalysis{.name = "deadline-misses",
                                             .title = "Missed deadlines",
                                             .panel = &rhythmPanel,
                                             .help = "each run that took longer than its deadline",
                                             .appliesTo = [](const Trace&) { return true; },
                                             .hasData = hasRuns,
                                             .compute = computeMisses,
                                             .columns = missColumns,
                                             .options = {&deadlineOption},
                                             .isList = true,
                                             .needs = &deadlineOption,
                                             .doubtedBy = Loss::Of::Interrupts};

extern const HighlightRule deadlineHighlightRule{.find = findLateRuns};

extern const FindingRule deadlineRule{.kind = "deadline",
                                      .title = "Deadline",
                                      .sought = "missed deadlines",
                                      .canLook = [](const Trace&) { return true; },
                                      .find = findMissedDeadlines,
                                      .needs = &deadlineOption};

} // namespace tickscope
