#include "analysis/overlays/highlights.h"
#include "base/limits.h"
#include "base/text.h"
#include "firmware/frames/recording.h"
#include "table/analysis.h"
#include "table/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tickscope {

using namespace frames;

namespace {

constexpr TablePanel panel{.id = "Frames", .title = "Frames"};

const OptionSpec frameThresholdOption{
    .name = "frame-threshold",
    .type = OptionType::Microseconds,
    .label = "Frame threshold",
    .help = "Highlight a recording's frames that last longer than this many microseconds",
    .defaultValue = "16667",
};

const TableColumns problemColumns{{"problem", {"Problem", "What is missing or was not kept"}, Unit::Text, Role::Key},
                                  {"value", {"Value", "The part's number, or a count"}, Unit::Real, Role::Greatest},
                                  {"message", {"Message", "What it means"}}};

const TableColumns recordingColumns{
    {"recording", {"Recording", "The name that its parts share"}},
    {"first_part", {"First part", "The lowest number of a part"}, Unit::Id},
    {"last_part", {"Last part", "The highest number of a part"}, Unit::Id},
    {"parts", {"Parts", "The parts that are there"}, Unit::Count, Role::Sum},
    {"state", {"State", "Whether all its parts are there"}},
    {"build", {"Build", "The game's build"}},
    {"platform", {"Platform", "What it ran on"}},
    {"role", {"Role", "Host or client"}},
    {"own_machine", {"Machine", "The recorder's number in the game"}, Unit::Id},
    {"map", {"Map", "The map that was played"}},
    {"players", {"Players", "The players at the start"}, Unit::Count, Role::Greatest},
    {"players_most", {"Most players", "The most players at any time"}, Unit::Count, Role::Greatest},
    {"start_utc", {"Start (UTC)", "When the recording began"}},
    {"duration_us", {"Duration", "The time that its parts cover"}, Unit::Duration, Role::Sum},
    {"ticks", {"Ticks", "The game's ticks in it"}, Unit::Count, Role::Sum},
    {"frames", {"Frames", "The frames in it"}, Unit::Count, Role::Sum},
    {"stop_reason", {"Stopped by", "Why the recording ended"}}};

const TableColumns worstFrameColumns{
    {"frame", {"Frame", "The frame's number"}, Unit::Id, Role::Key},
    {"at_s", {"Start", "When the frame began"}, Unit::Timestamp},
    {"frame_us", {"Duration", "How long the frame took"}, Unit::Duration, Role::Greatest},
    {"ticks", {"Ticks", "The game's ticks in it"}, Unit::Count},
    {"scope1", {"Costliest scope", "The scope with the most time of its own"}},
    {"scope1_us", {"Its time", "That scope's own time"}, Unit::Duration},
    {"scope2", {"Second scope", "The scope with the second most time of its own"}},
    {"scope2_us", {"Its time", "That scope's own time"}, Unit::Duration},
    {"scope3", {"Third scope", "The scope with the third most time of its own"}},
    {"scope3_us", {"Its time", "That scope's own time"}, Unit::Duration}};

const TableColumns scopeColumns{
    {"scope", {"Scope", "The name of the timed scope"}, Unit::Text, Role::Key},
    {.name = "count",
     .words = {"Calls", "How often it ran"},
     .unit = Unit::Count,
     .role = Role::Sum,
     .weighsMeans = true},
    {.name = "total_us",
     .words = {"Total time", "The sum of its durations"},
     .unit = Unit::Duration,
     .role = Role::Sum,
     .isHeadline = true},
    {"mean_us", {"Mean", "The mean duration"}, Unit::Duration, Role::Mean},
    {.name = "max_us",
     .words = {"Longest run", "The longest duration"},
     .unit = Unit::Duration,
     .role = Role::Greatest,
     .isHeadline = true},
    {"per_frame", {"Calls a frame", "Its calls, over the frames"}, Unit::Real, Role::Unmergeable},
    {"per_tick_us", {"Time a tick", "Its total time, over the game's ticks"}, Unit::Duration, Role::Unmergeable}};

constexpr double microsPerMilli = 1e3;
constexpr double microsPerSecond = 1e6;

const Recording& recordingOf(const Query& query)
{
    return *query.trace.records<Recording>();
}

Cell microsOf(double milliseconds)
{
    return milliseconds * microsPerMilli;
}

Cell textOrEmpty(const std::string& text)
{
    return text.empty() ? Cell() : Cell(text);
}

Table computeScopes(const Query& query)
{
    const Recording& recording = recordingOf(query);
    std::vector<Cells> rows;
    for (const Scope& scope : recording.scopes) {
        const double total = std::nearbyint(scope.totalMs * microsPerMilli);
        const double mean = scope.count == 0 ? 0 : total / double(scope.count);
        rows.push_back({scope.name, scope.count, total, mean, microsOf(scope.maxMs), recording.perFrame(scope),
                        recording.isPerTick(scope) ? Cell(total / double(recording.ticks)) : Cell()});
    }

    const double length = std::clamp(recording.seconds * double(nanosPerSecond), 0.0, double(limits::nanos));
    Table table{.columns = scopeColumns, .length = std::llround(length)};
    table.setRows(std::move(rows));
    return table;
}

class WorstFrameRows : public ItemRows<WorstFrame> {
public:
    using ItemRows::ItemRows;

    Cells cells(std::size_t row) const override
    {
        const WorstFrame& frame = item(row);
        Cells cells{frame.frame, frame.atSeconds, microsOf(frame.frameMs), frame.ticks};
        for (const auto& [name, milliseconds] : frame.longest)
            cells.insert(cells.end(), {name, microsOf(milliseconds)});

        // A frame with fewer than three scopes leaves the last columns empty.
        cells.resize(worstFrameColumns.size());
        return cells;
    }

    Link link(std::size_t row) const override
    {
        const auto& location = item(row).location;
        return location ? Link{location->row, location->range} : Link{};
    }
};

Table computeWorstFrames(const Query& query)
{
    return {.columns = worstFrameColumns, .rows = std::make_shared<WorstFrameRows>(recordingOf(query).worstFrames)};
}

/// The one row stands for whichever recording it is, so two of any names can be compared.
class RecordingRows : public PlainRows {
public:
    using PlainRows::PlainRows;

    bool hasIdentities() const override { return true; }
    std::string identity(std::size_t) const override { return "recording"; }
};

Table computeRecording(const Query& query)
{
    const Recording& recording = recordingOf(query);
    const Part& first = recording.parts.front();
    const std::string state = recording.isComplete ? "complete" : "incomplete";

    const Cells cells{recording.name,
                      recording.firstPart,
                      recording.lastPart,
                      integerCell(recording.parts.size()),
                      state,
                      first.build,
                      first.platform,
                      first.role,
                      first.ownMachine < 0 ? Cell() : Cell(first.ownMachine),
                      first.map,
                      first.players,
                      recording.mostPlayers,
                      first.startUtc,
                      recording.seconds * microsPerSecond,
                      recording.ticks,
                      recording.frames,
                      textOrEmpty(recording.parts.back().stopReason)};
    return {.columns = recordingColumns, .rows = std::make_shared<RecordingRows>(std::vector<Cells>{cells})};
}

Cell numberCell(std::string_view text)
{
    if (const auto count = parseInteger<std::int64_t>(text))
        return *count;
    if (const auto real = parseReal(text))
        return *real;
    return {};
}

Table computeProblems(const Query& query)
{
    std::vector<Cells> rows;
    for (const RecordingProblem& found : recordingOf(query).problems)
        rows.push_back({textCell(found.kind.name()), numberCell(found.value), found.message});

    Table table{.columns = problemColumns};
    table.setRows(std::move(rows));
    return table;
}

bool isRecording(const Trace& trace)
{
    return trace.records<Recording>() != nullptr;
}

/// Fills in what all tables of the recording's own summaries have in common.
Analysis ofSummaries(Analysis analysis)
{
    analysis.panel = &panel;
    analysis.appliesTo = isRecording;
    analysis.needsEvents = false;
    analysis.followsRange = false;
    return analysis;
}

std::vector<const OptionSpec*> thresholdOptions(const Trace& trace)
{
    if (!isRecording(trace))
        return {};
    return {&frameThresholdOption};
}

std::vector<SlowItem> findSlowFrames(const Query& query)
{
    if (!isRecording(query.trace))
        return {};

    const auto threshold = query.options.duration(frameThresholdOption);
    std::vector<SlowItem> slow;
    for (const Location& frame : recordingOf(query).frameLocations) {
        if (frame.range.length() > threshold)
            slow.push_back({frame});
    }
    return slow;
}

/// "; render itself had 31.6 ms of it". Empty unless the recording's summary has the frame.
std::string describeLongestScope(const WorstFrame* frame)
{
    if (!frame || frame->longest.empty())
        return {};
    const auto& [name, milliseconds] = frame->longest.front();
    return fmt::format("; {} itself had {} of it", excerpt(name),
                       formatValue(milliseconds * 1e6, ValueUnit::Nanoseconds));
}

std::vector<Finding> findSlowestFrame(const Query& query)
{
    const Recording& recording = recordingOf(query);
    const Nanos threshold = query.options.duration(frameThresholdOption).value_or(0);
    const Location* slowest = nullptr;
    std::int64_t count = 0;
    std::int64_t slowCount = 0;
    for (const Location& frame : recording.frameLocations) {
        if (!reachesInto(frame.range, query.range))
            continue;
        ++count;
        if (frame.range.length() <= threshold)
            continue;
        ++slowCount;
        if (!slowest || frame.range.length() > slowest->range.length())
            slowest = &frame;
    }
    if (!slowest)
        return {};

    const auto summarised = std::ranges::find(recording.worstFrames, *slowest, &WorstFrame::location);
    const WorstFrame* frame = summarised == recording.worstFrames.end() ? nullptr : &*summarised;
    const std::string text =
        fmt::format("{} frames took over {}, and the slowest{} took {}{}.", countOf(slowCount, count),
                    formatDuration(threshold), frame ? fmt::format(", frame {},", frame->frame) : "",
                    formatDuration(slowest->range.length()), describeLongestScope(frame));
    return {{.urgency = Urgency::Limit,
             .severity = double(slowest->range.length()),
             .subject = "frames",
             .text = text,
             .location = *slowest}};
}

} // namespace

extern const Analysis scopesAnalysis = ofSummaries({.name = "scopes",
                                                    .title = "Scopes",
                                                    .help = "each CPU scope, from the recording's own summary",
                                                    .compute = computeScopes,
                                                    .columns = scopeColumns});

extern const Analysis worstFramesAnalysis = ofSummaries({.name = "worst-frames",
                                                         .title = "Worst frames",
                                                         .help = "the ten longest frames",
                                                         .compute = computeWorstFrames,
                                                         .columns = worstFrameColumns,
                                                         .options = {&frameThresholdOption},
                                                         .isList = true});

extern const Analysis recordingAnalysis = ofSummaries({.name = "recording",
                                                       .title = "Recording",
                                                       .help = "what was recorded, and how much of it is there",
                                                       .compute = computeRecording,
                                                       .columns = recordingColumns});

extern const Analysis recordingProblemsAnalysis =
    ofSummaries({.name = "recording-problems",
                 .title = "Recording problems",
                 .help = "missing parts, and what the recorder could not keep",
                 .compute = computeProblems,
                 .columns = problemColumns,
                 .isList = true,
                 .doubtedBy = std::nullopt});

extern const HighlightRule slowFramesRule{thresholdOptions, findSlowFrames};

extern const FindingRule slowFrameRule{.kind = "slow-frame",
                                       .title = "Slow frame",
                                       .sought = "slow frames",
                                       .canLook = isRecording,
                                       .find = findSlowestFrame};

} // namespace tickscope
