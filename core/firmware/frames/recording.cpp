#include "firmware/frames/recording.h"

#include "base/errors.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <map>

namespace tickscope::frames {

namespace {

constexpr ProblemKind writerWait{"writer_wait_us"};

std::vector<Scope> mergeScopes(const std::vector<Part>& parts)
{
    std::map<std::string, Scope> byName;
    for (const Part& part : parts) {
        for (const Scope& scope : part.scopes) {
            Scope& sum = byName.try_emplace(scope.name, Scope{scope.name, 0, 0, scope.maxMs}).first->second;
            sum.count = saturatingSum(sum.count, scope.count);
            sum.totalMs += scope.totalMs;
            sum.maxMs = std::max(sum.maxMs, scope.maxMs);
        }
    }
    std::vector<Scope> scopes;
    scopes.reserve(byName.size());
    for (auto& [name, scope] : byName)
        scopes.push_back(std::move(scope));
    std::ranges::stable_sort(scopes, std::greater(), &Scope::totalMs);
    return scopes;
}

void findMissingParts(Recording& recording, const std::set<std::int64_t>& fileNumbers)
{
    constexpr std::int64_t mostParts = 100'000;
    if (*fileNumbers.rbegin() > mostParts)
        throw FileError(fmt::format("has a part {}, past the limit of {}", *fileNumbers.rbegin(), mostParts));
    auto& problems = recording.problems;
    for (std::int64_t number = 1; number < *fileNumbers.rbegin(); ++number) {
        if (!fileNumbers.contains(number))
            problems.push_back({missingPart, std::to_string(number),
                                fmt::format("part {} of {} is missing", number, recording.name), true});
    }

    if (std::ranges::none_of(recording.parts, &Part::isLast))
        problems.push_back({noLastPart, "", recording.name + " has no last part: the recording is incomplete", true});
    recording.isComplete = problems.empty();
}

/// Sums up the faults that the recorder counted in each part.
void findRecorderProblems(Recording& recording)
{
    auto& problems = recording.problems;
    for (std::size_t counter = 0; counter < problemCounters.size(); ++counter) {
        std::int64_t sum = 0;
        for (const Part& part : recording.parts)
            sum = saturatingSum(sum, part.problems[counter]);
        const auto [kind, losesEvents] = problemCounters[counter];
        std::string words(kind.name());
        std::ranges::replace(words, '_', ' ');
        if (sum != 0)
            problems.push_back({kind, std::to_string(sum), fmt::format("{} {}", words, sum), losesEvents});
    }

    if (const double waited = recording.parts.back().writerWaitMs; waited != 0)
        problems.push_back(
            {writerWait, fmt::format("{:.3f}", waited * 1000), fmt::format("writer waited {:.0f} ms", waited)});
}

} // namespace

Recording::Recording(std::string recordingName, std::vector<Part> presentParts,
                     const std::set<std::int64_t>& fileNumbers)
    : name(std::move(recordingName))
    , parts(std::move(presentParts))
    , firstPart(std::ranges::min_element(parts, {}, &Part::number)->number)
    , lastPart(std::ranges::max_element(parts, {}, &Part::number)->number)
    , seconds(secondsWithin(-std::numeric_limits<double>::infinity(), std::numeric_limits<double>::infinity()))
    , scopes(mergeScopes(parts))
{
    constexpr std::size_t mostWorstFrames = 10;
    for (const Part& part : parts) {
        frames = saturatingSum(frames, part.frames);
        ticks = saturatingSum(ticks, part.ticks);
        mostPlayers = std::max(mostPlayers, part.mostPlayers);
        worstFrames.insert(worstFrames.end(), part.worstFrames.begin(), part.worstFrames.end());
    }

    std::ranges::stable_sort(worstFrames, std::greater(), &WorstFrame::frameMs);
    worstFrames.resize(std::min(worstFrames.size(), mostWorstFrames));
    findMissingParts(*this, fileNumbers);
    findRecorderProblems(*this);
}

double Recording::secondsWithin(double from, double to) const
{
    double sum = 0;
    for (const Part& part : parts)
        sum += std::max(0.0, std::min(part.startSeconds + part.seconds, to) - std::max(part.startSeconds, from));
    return sum;
}

} // namespace tickscope::frames
