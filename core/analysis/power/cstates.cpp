#include "analysis/kernel/common.h"
#include "analysis/power/idlestates.h"
#include "table/statistics.h"

#include <fmt/format.h>

namespace tickscope {

using namespace kernel;

namespace {

const std::vector<TableColumn> columns{{"cpu", Unit::Id, Role::Key},
                                       {"state", Unit::Id, Role::Key},
                                       {"time_us", Unit::Duration, Role::Sum},
                                       {"pct", Unit::Percent, Role::Sum},
                                       {"entries", Unit::Count, Role::Sum},
                                       {"min_us", Unit::Duration, Role::Least},
                                       {"mean_us", Unit::Duration, Role::Unmergeable},
                                       {"max_us", Unit::Duration, Role::Greatest}};

const std::vector<TableColumn> optionalColumns{{"name"}, {"too_short", Unit::Count, Role::Sum}};

struct Residency {
    const Cpu* cpu;
    Cell state;
    Nanos time = 0;
    std::span<const Span> entries;
    /// Of those that the trace saw end.
    Summary stays;
    IdleState described;
    std::size_t tooShort = 0;
};

bool isWhole(const Span& stay)
{
    return stay.detail == 0;
}

Residency residencyOf(const Cpu& cpu, Cell state, const SpanTrack& track, const Query& query,
                      const IdleState& described)
{
    Residency residency{&cpu, std::move(state), track.timeIn(query.range), track.beginningIn(query.range),
                        {},   described};
    const Nanos target = described.targetResidency.value_or(0);
    for (const Span& stay : residency.entries) {
        if (isWhole(stay)) {
            residency.stays.add(stay.duration());
            residency.tooShort += stay.duration() < target ? 1U : 0U;
        }
    }
    return residency;
}

Distribution staysOf(const Residency& residency, TimeUnit unit, const Options& options)
{
    const auto* state = std::get_if<std::int64_t>(&residency.state);
    Distribution stays{
        fmt::format("Stays of cpu{} {}", residency.cpu->id,
                    state ? "in " + stateTitle(options, *state) : "while " + std::get<std::string>(residency.state)),
        unit};
    for (const Span& stay : residency.entries) {
        if (isWhole(stay))
            stays.samples.push_back({stay.duration(), {stay.range(), residency.cpu->idleRow}});
    }
    return stays;
}

Table compute(const Query& query)
{
    const auto described = parseIdleStates(query.options.text(idleStatesOption));
    std::vector<Residency> residencies;
    for (const auto& [id, cpu] : kernelRecords(query.trace).cpus) {
        if (cpu.power.states.empty())
            continue;
        Nanos unknown = query.range.length();
        for (const auto& [state, track] : cpu.power.states) {
            query.progress.throwIfCancelled();
            const Cell name = state == activeState ? Cell("active") : integerCell(state);
            residencies.push_back(residencyOf(cpu, name, *track, query, idleStateAt(described, state)));
            unknown -= residencies.back().time;
        }
        for (const auto& [name, track] : cpu.power.downtimes()) {
            residencies.push_back(residencyOf(cpu, textCell(name), *track, query, {}));
            unknown -= residencies.back().time;
        }
        residencies.push_back({&cpu, "unknown", unknown});
    }
    std::erase_if(residencies,
                  [](const Residency& residency) { return residency.time == 0 && residency.entries.empty(); });

    Table table{.columns = columns, .chart = ChartHint{0, 1, 3, true}};
    const bool hasNames = !described.empty();
    if (hasNames) {
        const std::size_t name = table.columns.size();
        table.columns = joined(columns, optionalColumns);
        table.leadingColumns = {0, 1, name, 2, 3, 4, name + 1};
    }
    const bool isTimed = query.trace.unit == TimeUnit::Nanoseconds;
    const auto& items = table.setItems(
        std::move(residencies), [length = query.range.length(), hasNames, isTimed](const Residency& item) {
            Cells cells{
                integerCell(item.cpu->id),        item.state,           item.time,         percentOf(item.time, length),
                integerCell(item.entries.size()), item.stays.minimum(), item.stays.mean(), item.stays.maximum()};
            if (hasNames)
                cells.insert(cells.end(),
                             {item.described.name,
                              item.described.targetResidency && isTimed ? integerCell(item.tooShort) : Cell()});
            return cells;
        });
    table.link = [&items](std::size_t row) { return Link{.row = items[row].cpu->idleRow}; };
    table.distribution = [&items, unit = query.trace.unit, options = query.options](std::size_t row, const Progress&) {
        return staysOf(items[row], unit, options);
    };
    return table;
}

} // namespace

extern const Analysis cstatesAnalysis{.name = "cstates",
                                      .title = "C-states",
                                      .panel = "CPU power",
                                      .help = "each CPU's time in each idle state",
                                      .appliesTo = isKernelTrace,
                                      .hasData = hasIdleEvents,
                                      .compute = compute,
                                      .columns = joined(columns, optionalColumns),
                                      .options = {&idleStatesOption},
                                      .hint = idleHint};

} // namespace tickscope
