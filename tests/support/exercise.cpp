#include "support/exercise.h"

#include "analysis/calls/diagram.h"
#include "analysis/calls/trees.h"
#include "analysis/events/search.h"
#include "analysis/explain/explanation.h"
#include "analysis/overlays/derivedrows.h"
#include "analysis/overlays/highlights.h"
#include "catalog/report.h"
#include "catalog/tables.h"
#include "export/graphviz.h"
#include "export/tableformats.h"
#include "io/file.h"
#include "table/compare.h"
#include "table/statistics.h"
#include "timeline/overview.h"
#include "timeline/picking.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace tickscope {

namespace {

constexpr std::size_t mostOfEach = 6;

void exerciseTables(const PlacedTrace& placed, std::optional<TimeRange> range, const Options& options, Output& output)
{
    for (const Analysis* analysis : offeredAnalyses({&placed, 1})) {
        const Table table = computeTable(*analysis, {{placed}, range}, options, {});
        writeCsv(table, output);
        if (!analysis->isList && range)
            writeCsv(*compareSideBySide(table, table).exported, output);
        for (std::size_t row = 0; row < std::min(table.rowCount(), mostOfEach); ++row) {
            const Cells cells = table.row(row);
            for (std::size_t column = 0; column < cells.size(); ++column)
                output.write(table.readableText(row, column, cells[column]));
            table.rows->link(row);
            if (const Distribution samples = table.rows->distribution(row, {}); !samples.samples.empty())
                makeHistogram(std::array{&samples});
        }
    }
}

void exerciseRow(const Query& query, const Row& row, RowId id, Output& output)
{
    const PixelScale scale(query.range, 50);
    std::vector<PixelRun> runs;
    std::vector<CounterStep> steps;
    for (const Layer& layer : row.layers)
        sampleSpans(*layer.track, scale, runs);
    if (row.counter)
        sampleCounter(*row.counter, scale, steps);
    explainRow(query, id);
    Nanos time = query.range.begin - 1;
    for (std::size_t count = 0; count < mostOfEach; ++count) {
        const auto item = pickBeside({row, id}, time, true);
        if (!item)
            return;
        time = item->range.begin;
        const Description description = describeLocation(query.trace, row, *item);
        output.write(description.title);
        const auto event = findSourceEvent(query.trace, time, description);
        if (event)
            output.write(query.trace.source->readFields(query.trace.events[*event].place).type);
        for (const Explanation::Section& section : explainItem(query, *item).sections) {
            if (section.table)
                writeCsv(*section.table, output);
        }
    }
}

} // namespace

TracePointer loadBytes(std::string_view bytes, LoadRequest request)
{
    File file(memfd_create("trace", MFD_CLOEXEC), "");
    file.append(bytes);
    request.path = fmt::format("/proc/self/fd/{}", file.descriptor());
    Progress progress;
    return loadTrace(request, progress);
}

std::size_t exercise(const TracePointer& trace)
{
    const PlacedTrace placed{trace};
    const Options plain;
    Options shaped;
    shaped.set(foldRepeatsOption, "true");
    shaped.set(ignoreNumbersOption, "true");
    shaped.set(depthOption, "3");
    StringOutput output;
    exerciseTables(placed, std::nullopt, plain, output);
    exerciseTables(placed, TimeRange{trace->range.middle(), trace->range.end}, shaped, output);

    const Progress progress;
    const Query query{*trace, trace->range, plain, progress};
    findHighlights(query, highlightRules(), findFindings({{placed}}, findingRules(), plain, progress).all);
    output.write(reportPage({.scope = {{placed}}, .tables = {&findingsAnalysis}}, progress));
    deriveRows(query);
    loadProfile(*trace, {trace->range, 50});
    search({&placed, 1}, "switch", false, progress);
    if (trace->findFlows)
        trace->findFlows(trace->range, std::nullopt, 100);
    for (RowId row = 0; row < trace->rows.size(); row += RowId(1 + trace->rows.size() / 30))
        exerciseRow(query, trace->rows[row], row, output);
    const ScenarioSetPointer scenarioSet = findScenarios(query);
    for (std::uint32_t scenario = 0; scenario < std::min(scenarioSet->scenarios.size(), mostOfEach); ++scenario) {
        writeCsv(scenarioTree(scenarioSet, scenario), output);
        writeCsv(explainOccurrence(scenarioSet, scenarioSet->scenarios[scenario].slowestOccurrence), output);
        output.write(graphvizSource(std::array{makeDiagram(*scenarioSet, scenario, 4)}));
    }

    return output.text.size();
}

} // namespace tickscope
