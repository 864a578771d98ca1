#include "analysis/overlays/highlights.h"
#include "base/limits.h"
#include "base/text.h"
#include "firmware/frames/recording.h"
#include "table/analysis.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

namespace tickscope {

using namespace frames;

namespace {

const std::vector<TableColumn> problemColumns{
    {"problem", Unit::Text, Role::Key}, {"value", Unit::Real, Role::Greatest}, {"message"}};

const std::vector<TableColumn> recordingColumns{{"recording"},
                                                {"first_part", Unit::Id},
                                                {"last_part", Unit::Id},
                                                {"parts", Unit::Count, Role::Sum},
                                                {"state"},
                                                {"build"},
                                                {"platform"},
                                                {"role"},
                                                {"own_machine", Unit::Id},
                                                {"map"},
                                                {"players", Unit::Count, Role::Greatest},
                                                {"players_most", Unit::Count, Role::Greatest},
                                                {"start_utc"},
                                                {"duration_us", Unit::Duration, Role::Sum},
                                                {"ticks", Unit::Count, Role::Sum},
                                                {"frames", Unit::Count, Role::Sum},
                                                {"stop_reason"}};

const std::vector<TableColumn> worstFrameColumns{{"frame", Unit::Id, Role::Key},
                                                 {"at_s", Unit::Timestamp},
                                                 {"frame_us", Unit::Duration, Role::Greatest},
                                                 {"ticks", Unit::Count},
                                                 {"scope1"},
                                                 {"scope1_us", Unit::Duration},
                                                 {"scope2"},
                                                 {"scope2_us", Unit::Duration},
                                                 {"scope3"},
                                                 {"scope3_us", Unit::Duration}};

const std::vector<TableColumn> scopeColumns{{"scope", Unit::Text, Role::Key},
                                            {"count", Unit::Count, Role::Sum},
                                            {"total_us", Unit::Duration, Role::Sum},
                                            {"mean_us", Unit::Duration, Role::Mean},
                                            {"max_us", Unit::Duration, Role::Greatest},
                                            {"per_frame", Unit::Real, Role::Unmergeable},
                                            {"per_tick_us", Unit::Duration, Role::Unmergeable}};

const Recording& recordingOf(const Query& query)
{
    return *query.trace.records<Recording>();
}

Cell microsOf(double milliseconds)
{
    return milliseconds * 1000;
}

Cell textOrEmpty(const std::string& text)
{
    return text.empty() ? Cell() : Cell(text);
}

Table computeScopes(const Query& query)
{
    const Recording& recording = recordingOf(query);
    Table table{.columns = scopeColumns,
                .rowCount = recording.scopes.size(),
                .length = std::llround(std::clamp(recording.seconds * 1e9, 0.0, double(limits::nanos))),
                .weight = 1};
    table.row = [&recording](std::size_t row) {
        const Scope& scope = recording.scopes[row];
        const double total = std::nearbyint(scope.totalMs * 1000);
        return Cells{scope.name,
                     scope.count,
                     total,
                     scope.count == 0 ? 0 : total / double(scope.count),
                     microsOf(scope.maxMs),
                     recording.perFrame(scope),
                     recording.isPerTick(scope) ? Cell(total / double(recording.ticks)) : Cell()};
    };

    return table;
}

Table computeWorstFrames(const Query& query)
{
    const auto& frames = recordingOf(query).worstFrames;
    Table table{.columns = worstFrameColumns, .rowCount = frames.size()};
    table.row = [&frames, width = table.columns.size()](std::size_t row) {
        const WorstFrame& frame = frames[row];
        Cells cells{frame.frame, frame.atSeconds, microsOf(frame.frameMs), frame.ticks};
        for (const auto& [name, milliseconds] : frame.longest)
            cells.insert(cells.end(), {name, microsOf(milliseconds)});
        cells.resize(width);
        return cells;
    };

    table.link = [&frames](std::size_t row) {
        const auto& location = frames[row].location;
        return location ? Link{location->row, location->range} : Link{};
    };

    return table;
}

Table computeRecording(const Query& query)
{
    const Recording& recording = recordingOf(query);
    const Part& first = recording.parts.front();
    Table table{.columns = recordingColumns};
    table.setRows({{recording.name, recording.firstPart, recording.lastPart, integerCell(recording.parts.size()),
                    recording.isComplete ? "complete" : "incomplete", first.build, first.platform, first.role,
                    first.ownMachine < 0 ? Cell() : Cell(first.ownMachine), first.map, first.players,
                    recording.mostPlayers, first.startUtc, recording.seconds * 1e6, recording.ticks, recording.frames,
                    textOrEmpty(recording.parts.back().stopReason)}});
    table.identity = [](std::size_t) { return "recording"; };
    return table;
}

Table computeProblems(const Query& query)
{
    Table table{.columns = problemColumns};
    table.setItems(recordingOf(query).problems, [](const RecordingProblem& found) {
        const auto count = parseInteger<std::int64_t>(found.value);
        const auto real = parseReal(found.value);
        return Cells{found.problem, count ? Cell(*count) : real ? Cell(*real) : Cell(), found.message};
    });
    return table;
}

Analysis summaryAnalysis(std::string_view name, std::string_view title, std::string_view help,
                         Table (*compute)(const Query&), const std::vector<TableColumn>& columns, bool isList = false,
                         std::vector<const OptionSpec*> options = {})
{
    return {.name = name,
            .title = title,
            .panel = "Frames",
            .help = help,
            .appliesTo = [](const Trace& trace) { return trace.records<Recording>() != nullptr; },
            .compute = compute,
            .columns = columns,
            .options = std::move(options),
            .isList = isList,
            .needsEvents = false,
            .followsRange = false};
}

} // namespace

extern const Analysis scopesAnalysis = summaryAnalysis(
    "scopes", "Scopes", "each CPU scope, from the recording's own summary", computeScopes, scopeColumns);
extern const Analysis worstFramesAnalysis =
    summaryAnalysis("worst-frames", "Worst frames", "the ten longest frames", computeWorstFrames, worstFrameColumns,
                    true, {&frameThresholdOption});
extern const Analysis recordingAnalysis = summaryAnalysis(
    "recording", "Recording", "what was recorded, and how much of it is there", computeRecording, recordingColumns);
extern const Analysis recordingProblemsAnalysis =
    summaryAnalysis("recording-problems", "Recording problems", "missing parts, and what the recorder could not keep",
                    computeProblems, problemColumns, true);

} // namespace tickscope
