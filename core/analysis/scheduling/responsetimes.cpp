#include "analysis/kernel/common.h"
#include "analysis/rhythm/bounds.h"
#include "table/statistics.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace tickscope {

using namespace kernel;

namespace {

const TableColumn longestColumn{.name = "max_us",
                                .words = {"Worst response", "The longest time from ready to its next block"},
                                .unit = Unit::Duration,
                                .role = Role::Greatest,
                                .isHeadline = true};

const TableColumn taskColumn{"comm", {"Thread", "The thread's last name"}, Unit::Text, Role::Key};
const TableColumn deadlineColumn{"deadline_us", {"Deadline", "How long a response may take"}, Unit::Duration};
const TableColumn missesColumn{
    .name = "misses",
    .words = {"Misses", "Its responses that took longer than the deadline, or have as the trace ends"},
    .unit = Unit::Count,
    .role = Role::Sum,
    .whyEmpty = "they have no deadline (give --deadline, and --clock-hz if the clock counts ticks)"};

const TableColumns columns{
    taskColumn,
    pidColumn,
    {"prio", {"Priority", fmt::format("At the end of its worst response. {}", priorityScale)}, Unit::Id},
    {.name = "count",
     .words = {"Responses", "Those that begin in the range, and whose block the trace has"},
     .unit = Unit::Count,
     .role = Role::Sum,
     .weighsMeans = true},
    longestColumn,
    {"mean_us", {"Mean", "The mean response time"}, Unit::Duration, Role::Mean},
    {"min_us", {"Best", "The shortest response time"}, Unit::Duration, Role::Least},
    medianColumn,
    percentile99Column,
    {"worst_s", {"Worst at", "When its worst response began"}, Unit::Timestamp},
    deadlineColumn,
    missesColumn};

struct Responses {
    const Thread* task = nullptr;
    Summary times;
    Percentiles percentiles;
    TimeRange worst;
    std::optional<Nanos> deadline;
    std::int64_t misses = 0;
};

Responses responsesOf(const Thread& task, std::optional<Nanos> deadline, const Query& query)
{
    Responses responses{.task = &task, .deadline = deadline};
    const auto holdToDeadline = [&](Nanos time) {
        if (deadline && time > *deadline)
            ++responses.misses;
    };

    std::vector<Nanos> times;
    for (const Span& response : task.responses.beginningIn(query.range)) {
        if (response.duration() > responses.times.greatest)
            responses.worst = response.range();
        responses.times.add(response.duration());
        times.push_back(response.duration());
        holdToDeadline(response.duration());
    }
    if (task.stillRespondingSince && query.range.contains(*task.stillRespondingSince))
        holdToDeadline(query.trace.range.end - *task.stillRespondingSince);
    responses.percentiles = percentilesOf(times);
    return responses;
}

class ResponseRows : public ItemRows<Responses> {
public:
    ResponseRows(std::vector<Responses> items, const Query& query)
        : ItemRows(std::move(items))
        , m_trace(query.trace)
        , m_range(query.range)
    {
    }

    Cells cells(std::size_t row) const override
    {
        const Responses& responses = item(row);
        const Thread& task = *responses.task;
        const Summary& times = responses.times;
        const auto runs = task.runs.touching({responses.worst.end, responses.worst.end});
        return {textCell(m_trace.names[task.name]),
                integerCell(task.pid),
                runs.empty() ? Cell() : priorityCell(runs.front().priority),
                times.count,
                times.maximum(),
                times.mean(),
                times.minimum(),
                integerCell(responses.percentiles.median),
                integerCell(responses.percentiles.p99),
                times.count > 0 ? Cell(responses.worst.begin) : Cell(),
                integerCell(responses.deadline),
                responses.deadline ? Cell(responses.misses) : Cell()};
    }

    Link link(std::size_t row) const override
    {
        const Responses& responses = item(row);
        return {responses.task->row, responses.times.count > 0 ? std::optional(responses.worst) : std::nullopt};
    }

    bool isMarked(std::size_t row) const override { return item(row).misses > 0; }
    bool hasDistributions() const override { return true; }

    Distribution distribution(std::size_t row, const Progress&) const override
    {
        const Thread& task = *item(row).task;
        Distribution times{.title = "Response times of " + task.title(m_trace.names),
                           .unit = {m_trace.unit},
                           .subject = std::string(m_trace.names[task.name])};
        for (const Span& response : task.responses.beginningIn(m_range))
            times.samples.push_back({response.duration(), {response.range(), task.row}});
        return times;
    }

private:
    const Trace& m_trace;
    TimeRange m_range;
};

Table compute(const Query& query)
{
    const std::vector<Deadline> deadlines = deadlinesIn(query.options);
    std::vector<Responses> all;
    for (const Thread& task : kernelRecords(query.trace).threads) {
        query.progress.throwIfCancelled();
        const auto deadline = deadlineFor(deadlines, query.trace.names[task.name], query.trace.unit);
        if (const Responses responses = responsesOf(task, deadline, query);
            responses.times.count > 0 || responses.misses > 0)
            all.push_back(responses);
    }
    std::ranges::stable_sort(all, std::greater(), [](const Responses& responses) {
        return std::pair(responses.misses, responses.times.greatest);
    });

    Table table{.columns = columns, .rows = std::make_shared<ResponseRows>(std::move(all), query)};
    table.layout.worstCase = table.indexOf(longestColumn);
    if (!deadlines.empty())
        table.leadWith({taskColumn, pidColumn, deadlineColumn, missesColumn, longestColumn});
    if (!kernelRecords(query.trace).showsWaits)
        table.note = profileOf(query.trace).inOwnWords("The recording does not say when a thread becomes ready.");
    for (const Deadline& deadline : deadlines) {
        if (deadline.unit != query.trace.unit && table.note.empty())
            table.note = describeOtherUnit(deadline);
    }
    return table;
}

} // namespace

extern const Analysis responseTimesAnalysis{.name = "response-times",
                                            .title = "Response times",
                                            .panel = &wakeupsPanel,
                                            .help = "in an RTOS, each task's time from ready to its next block",
                                            .appliesTo = isOfRtos,
                                            .hasData = hasResponses,
                                            .compute = compute,
                                            .columns = columns,
                                            .options = {&deadlineOption},
                                            .doubtedBy = Loss::Of::Waits};

} // namespace tickscope
