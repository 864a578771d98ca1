#pragma once

#include "model/problems.h"
#include "model/row.h"

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope::frames {

struct Scope {
    std::string name;
    std::int64_t count = 0;
    double totalMs = 0;
    double maxMs = 0;
};

struct WorstFrame {
    std::int64_t frame = 0;
    double atSeconds = 0;
    double frameMs = 0;
    std::int64_t ticks = 0;
    /// Names, each with its milliseconds.
    std::vector<std::pair<std::string, double>> longest;
    /// Set if the events were read.
    std::optional<Location> location;
};

constexpr ProblemKind missingPart{"missing_part"};
constexpr ProblemKind noLastPart{"no_last_part"};

/// A count of faults that the recorder keeps in each header. Its kind's name is its key there.
struct ProblemCounter {
    ProblemKind kind;
    bool losesEvents = false;
};

constexpr std::array problemCounters{
    ProblemCounter{ProblemKind("unbalanced_scopes")},
    ProblemCounter{ProblemKind("deep_scopes")},
    ProblemCounter{ProblemKind("foreign_scopes")},
    ProblemCounter{.kind = ProblemKind("dropped_scopes"), .losesEvents = true},
};

/// One part's header and summary.
struct Part {
    std::int64_t number = 0;
    bool isLast = false;
    std::string role;
    std::int64_t ownMachine = 0;
    std::string build;
    std::string platform;
    std::string map;
    std::int64_t players = 0;
    std::int64_t mostPlayers = 0;
    std::string startUtc;
    double startSeconds = 0;
    double seconds = 0;
    std::string stopReason;
    double writerWaitMs = 0;
    std::array<std::int64_t, problemCounters.size()> problems{};
    std::optional<std::int64_t> firstFrame;

    std::int64_t frames = 0;
    std::int64_t ticks = 0;
    std::vector<Scope> scopes;
    std::vector<WorstFrame> worstFrames;
};

struct RecordingProblem {
    ProblemKind kind;
    std::string value;
    std::string message;
    bool losesEvents = false;
};

/// What the parts add up to.
struct Recording {
    /// `fileNumbers` are those of the parts that are there.
    Recording(std::string recordingName, std::vector<Part> presentParts, const std::set<std::int64_t>& fileNumbers);
    Recording() = default;

    double secondsWithin(double from, double to) const;
    double perFrame(const Scope& scope) const { return frames == 0 ? 0 : double(scope.count) / double(frames); }
    bool isPerTick(const Scope& scope) const
    {
        return ticks > 0 && (scope.name.starts_with("game_tick") || scope.name.starts_with("network_distributed_tick"));
    }

    std::string name;
    /// Where its parts are; empty for the current folder, and else with a slash at its end.
    std::string folder;
    std::vector<Part> parts;
    std::int64_t firstPart = 0;
    std::int64_t lastPart = 0;
    std::int64_t frames = 0;
    std::int64_t ticks = 0;
    std::int64_t mostPlayers = 0;
    double seconds = 0;
    bool isComplete = true;
    std::vector<Scope> scopes;
    std::vector<WorstFrame> worstFrames;
    std::vector<RecordingProblem> problems;
    /// Every frame that the events or the summaries have. Empty unless the events were read.
    std::vector<Location> frameLocations;
};

} // namespace tickscope::frames
