#include "support/exercise.h"

#include "analysis/calls/diagram.h"
#include "analysis/calls/trees.h"
#include "analysis/events/codeplace.h"
#include "analysis/events/eventtypes.h"
#include "analysis/events/partners.h"
#include "analysis/events/search.h"
#include "analysis/explain/explanation.h"
#include "analysis/overlays/derivedrows.h"
#include "analysis/overlays/highlights.h"
#include "analysis/profile/treetables.h"
#include "analysis/rhythm/bounds.h"
#include "catalog/report.h"
#include "catalog/tables.h"
#include "cut/cut.h"
#include "export/flamepicture.h"
#include "export/graphviz.h"
#include "export/tableformats.h"
#include "io/file.h"
#include "table/compare.h"
#include "table/histogram.h"
#include "table/timeplot.h"
#include "timeline/overview.h"
#include "timeline/picking.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <ranges>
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
            output.write(readEvent(query.trace, *event).words.source);
        output.write(codePlaceOf(query.trace, event, description.stack).stackTitle);
        for (const Explanation::Section& section : explainItem(query, *item).sections) {
            if (section.table)
                writeCsv(*section.table, output);
        }
    }
}

void exerciseFlameGraph(const Query& query, Output& output)
{
    const MergeChoice choice{weightFor(query.trace, query.options)};
    const MergedTreePointer tree = mergeTree(query, choice);
    const auto changes = std::make_shared<const FlameChanges>(tree, tree, query.progress);
    output.write(flameSvg({tree, coloursOf(*tree, {}), changes}, "flame"));
    const std::string& last = tree->nameOf(std::uint32_t(tree->nodes.size() - 1));
    writeCsv(neighboursTable(tree, last), output);
    output.write(std::to_string(TimePlot(instancesOf(query, choice, {{last}, true}), 1000).misses));
}

/// A plot of a field and a pair for each of the first few types, by what a user would be offered.
std::vector<Question> likelyQuestions(const PlacedTrace& placed)
{
    const TypeCatalog catalog = catalogueTypes({&placed, 1}, {});
    std::vector<Question> questions;
    for (const TypeSample& type : catalog.types | std::views::take(mostOfEach)) {
        const std::string end = findLikelyPair(catalog, type.name).end;
        Options options;
        options.set(eventOption, type.name);
        options.set(fieldOption, type.fields.empty() ? "cpu" : type.fields.back().name);
        options.set(byOption, "comm");
        options.set(beginOption, type.name);
        options.set(endOption, end.empty() ? type.name : end);
        std::ranges::copy(takeQuestions(options), std::back_inserter(questions));
    }
    return questions;
}

void exerciseEvents(const Query& query, Output& output)
{
    const PlacedTrace placed{query.trace.shared_from_this()};
    const std::vector<Question> questions = likelyQuestions(placed);
    const auto derived = deriveRows(query, questions);
    for (std::size_t index = 0; index < questions.size(); ++index) {
        if (!derived->answers[index].rows.empty())
            writeCsv(computeTable(*questions[index].table, {{placed}}, questions[index].options, {}), output);
    }

    const TimeRange whole = query.trace.range;
    const TimeRange part{whole.middle(), whole.middle() + whole.length() / 8};
    writeCsv(computeTable(eventsAnalysis, {{placed}, part}, {}, {}), output);
    try {
        writeCut(query.trace, part, output, {});
    } catch (const UsageError& error) {
        output.write(error.what());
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
    shaped.set(deadlineOption, "*=10\n*=100ticks");
    shaped.set(limitOption, "*=1");
    StringOutput output;
    exerciseTables(placed, std::nullopt, plain, output);
    exerciseTables(placed, TimeRange{trace->range.middle(), trace->range.end}, shaped, output);

    const Progress progress;
    const Query query{*trace, trace->range, plain, progress};
    findHighlights(query, highlightRules(), findFindings({{placed}}, findingRules(), plain, progress).all);
    findHighlights({*trace, trace->range, shaped, progress}, highlightRules(),
                   findFindings({{placed}}, findingRules(), shaped, progress).all);
    output.write(reportPage({.scope = {{placed}}, .tables = {&findingsAnalysis}}, progress));
    if (trace->source)
        exerciseEvents(query, output);
    exerciseFlameGraph(query, output);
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
