#include "analysis/kernel/common.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <variant>

namespace tickscope {

using namespace kernel;

namespace {

const std::vector<TableColumn> columns{{"cpu", Unit::Id, Role::Key},
                                       {"khz", Unit::Count, Role::Key},
                                       {"time_us", Unit::Duration, Role::Sum},
                                       {"pct", Unit::Percent, Role::Sum},
                                       {"active_us", Unit::Duration, Role::Sum},
                                       {"cstate_unknown_us", Unit::Duration, Role::Sum}};

/// Sums up `timeIn(piece)` over the pieces of the range in which the C-state is unknown.
template <typename TimeIn>
Nanos timeInUnknownState(const CpuPower& power, TimeRange range, TimeIn timeIn)
{
    const auto sumOver = [&](const SpanTrack& track) {
        Nanos sum = 0;
        for (const Span& span : track.touching(range))
            sum += timeIn({std::max(span.start, range.begin), std::min(span.end, range.end)});
        return sum;
    };
    if (power.unknownState)
        return sumOver(*power.unknownState);

    Nanos unknown = timeIn(range);
    for (const auto& [name, track] : power.downtimes())
        unknown -= sumOver(*track);
    return unknown;
}

Table compute(const Query& query)
{
    const TimeRange range = query.range;
    std::vector<Cells> rows;
    for (const auto& [id, cpu] : kernelRecords(query.trace).cpus) {
        const CpuPower& power = cpu.power;
        if (!power.frequency)
            continue;
        Nanos unknown = range.length();
        Nanos idleAtUnknown = power.idleTimeIn(range);
        Nanos doubtAtUnknown = timeInUnknownState(power, range, [](TimeRange piece) { return piece.length(); });
        const auto add = [&, id = id](Cell kilohertz, Nanos time, Nanos idle, Nanos doubt) {
            if (time > 0)
                rows.push_back(
                    {integerCell(id), std::move(kilohertz), time, percentOf(time, range.length()), time - idle, doubt});
            unknown -= time;
            idleAtUnknown -= idle;
            doubtAtUnknown -= doubt;
        };
        for (const auto& [kilohertz, residency] : power.frequencies) {
            const SpanTrack& spans = *residency.spans;
            add(integerCell(kilohertz), spans.timeIn(range), power.idleTimeAt(residency, range),
                timeInUnknownState(power, range, [&](TimeRange piece) { return spans.timeIn(piece); }));
        }
        add("unknown", unknown, idleAtUnknown, doubtAtUnknown);
    }
    Table table{.columns = columns, .chart = ChartHint{0, 1, 3}};
    if (std::ranges::any_of(rows, [](const Cells& cells) { return cells.back() != integerCell(0); }))
        table.note = "Time in an unknown C-state counts as active.";
    table.setRows(std::move(rows));
    table.readable = [](const Cells& cells, std::size_t column) {
        const auto* kilohertz = column == 1 ? std::get_if<std::int64_t>(&cells[1]) : nullptr;
        return kilohertz ? std::optional(formatValue(double(*kilohertz), "kHz")) : std::nullopt;
    };
    return table;
}

bool hasData(const Trace& trace)
{
    return std::ranges::any_of(kernelRecords(trace).cpus,
                               [](const auto& cpu) { return cpu.second.power.frequency != nullptr; });
}

} // namespace

extern const Analysis pstatesAnalysis{.name = "pstates",
                                      .title = "P-states",
                                      .panel = "CPU power",
                                      .help = "each CPU's time at each frequency",
                                      .appliesTo = isKernelTrace,
                                      .hasData = hasData,
                                      .compute = compute,
                                      .columns = columns,
                                      .hint = "Record the event power:cpu_frequency to fill this table."};

} // namespace tickscope
