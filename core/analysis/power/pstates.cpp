#include "analysis/kernel/common.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <variant>

namespace tickscope {

using namespace kernel;

namespace {

namespace column {
const TableColumn cpu{"cpu", {"CPU", "The CPU's number"}, Unit::Id, Role::Key};
const TableColumn frequency{"khz", {"Frequency", "The CPU's clock rate"}, Unit::Kilohertz, Role::Key};
const TableColumn percent{.name = "pct",
                          .words = {"Residency", "The time at that frequency, as a share of the range"},
                          .unit = Unit::Percent,
                          .role = Role::Sum,
                          .isHeadline = true};
} // namespace column

const TableColumns columns{
    column::cpu,
    column::frequency,
    {"time_us", {"Time", "The time at that frequency"}, Unit::Duration, Role::Sum},
    column::percent,
    {"active_us", {"Active", "The part not spent in a known idle state"}, Unit::Duration, Role::Sum},
    {"cstate_unknown_us",
     {"Not proved active", "The part of the active time whose C-state is unknown"},
     Unit::Duration,
     Role::Sum}};

/// One CPU's time at one frequency.
struct Residency {
    CpuId cpu = 0;

    /// Unset for the time at which the frequency is unknown.
    std::optional<std::uint32_t> kilohertz;
    Nanos time = 0;

    /// These two are parts of that time.
    Nanos idle = 0;
    Nanos inUnknownState = 0;
};

/// Sums up `timeIn(piece)` over the pieces of the range in which the C-state is unknown.
template <typename TimeIn>
Nanos timeInUnknownState(const CpuPower& power, TimeRange range, TimeIn timeIn)
{
    const auto sumOver = [&](const Track<Stay>& track) {
        Nanos sum = 0;
        for (const Stay& stay : track.touching(range))
            sum += timeIn({std::max(stay.start, range.begin), std::min(stay.end, range.end)});
        return sum;
    };
    if (power.unknownState.exists())
        return sumOver(power.unknownState);
    // With no idle events, only the downtime is known.
    return timeIn(range) - sumOver(power.offline) - sumOver(power.suspended);
}

void addResidencies(const Cpu& cpu, TimeRange range, std::vector<Residency>& residencies)
{
    const CpuPower& power = cpu.power;
    const auto lengthOf = [](TimeRange piece) { return piece.length(); };
    Residency unknown{.cpu = cpu.id,
                      .time = range.length(),
                      .idle = power.idleTimeIn(range),
                      .inUnknownState = timeInUnknownState(power, range, lengthOf)};

    for (const auto& [kilohertz, frequency] : power.frequencies) {
        const Track<>& spans = frequency.spans;
        const auto timeAtFrequency = [&](TimeRange piece) { return spans.timeIn(piece); };
        const Residency known{.cpu = cpu.id,
                              .kilohertz = kilohertz,
                              .time = spans.timeIn(range),
                              .idle = power.idleTimeAt(frequency, range),
                              .inUnknownState = timeInUnknownState(power, range, timeAtFrequency)};
        residencies.push_back(known);
        unknown.time -= known.time;
        unknown.idle -= known.idle;
        unknown.inUnknownState -= known.inUnknownState;
    }
    residencies.push_back(unknown);
}

class ResidencyRows : public ItemRows<Residency> {
public:
    ResidencyRows(std::vector<Residency> items, Nanos length)
        : ItemRows(std::move(items))
        , m_length(length)
    {
    }

    Cells cells(std::size_t row) const override
    {
        const Residency& residency = item(row);
        const Cell frequency = residency.kilohertz ? integerCell(residency.kilohertz) : textCell("unknown");
        const Nanos active = residency.time - residency.idle;
        return {integerCell(residency.cpu),          frequency, residency.time,
                percentOf(residency.time, m_length), active,    residency.inUnknownState};
    }

    BarPart barPart(std::size_t row) const override { return item(row).kilohertz ? BarPart::Step : BarPart::Unknown; }

private:
    Nanos m_length;
};

Table compute(const Query& query)
{
    std::vector<Residency> residencies;
    for (const auto& [id, cpu] : kernelRecords(query.trace).cpus) {
        if (cpu.power.frequency)
            addResidencies(cpu, query.range, residencies);
    }
    std::erase_if(residencies, [](const Residency& residency) { return residency.time <= 0; });

    Table table{.columns = columns};
    if (std::ranges::any_of(residencies, [](const Residency& residency) { return residency.inUnknownState != 0; }))
        table.note = "Time in an unknown C-state counts as active.";
    table.rows = std::make_shared<ResidencyRows>(std::move(residencies), query.range.length());
    table.layout.chart = {table.indexOf(column::cpu), table.indexOf(column::frequency), table.indexOf(column::percent)};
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
                                      .panel = &powerPanel,
                                      .help = "each CPU's time at each frequency",
                                      .appliesTo = isKernelTrace,
                                      .hasData = hasData,
                                      .compute = compute,
                                      .columns = columns,
                                      .hint = "Record the event power:cpu_frequency to fill this table."};

} // namespace tickscope
