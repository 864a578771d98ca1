#pragma once

#include "analysis/calls/callstatistics.h"
#include "base/hashmap.h"
#include "table/statistics.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope {

/// Makes a scenario keep, in every range, the number that it has in the whole trace. The window always sets it.
extern const OptionSpec keepNumbersOption;

struct ScenarioNode {
    FunctionId function = 0;
    std::uint32_t depth = 0;
    std::optional<std::uint32_t> parent;
    CallStatistics statistics;
};

struct Scenario {
    /// The hash of its tree: unique within a trace, and the same for every range.
    std::uint64_t shape = 0;
    std::size_t firstNode = 0;
    std::uint32_t nodeCount = 0;
    std::uint32_t rootCount = 0;
    /// The number that the user sees, which counts from 1.
    std::size_t number = 0;
    std::int64_t appearances = 0;
    /// The lengths of those of its occurrences that have one, in call ticks.
    Summary spans;
    std::size_t firstOccurrence = 0;
    std::size_t slowestOccurrence = 0;
    /// The scenario with the most appearances among those with the same root.
    std::uint32_t commonest = 0;
    bool isRare = false;
};

/// The occurrences that begin in a range, grouped by shape. Scenarios are in order of first appearance.
class ScenarioSet {
public:
    /// `whole` is of the whole trace, and gives the numbers; null to count them from the range's start.
    ScenarioSet(const Query& query, ShapeRules shapeRules, const ScenarioSet* whole);

    TracePointer trace;
    ShapeRules rules;
    FunctionTable functions;
    std::vector<Scenario> scenarios;
    std::vector<ScenarioNode> nodes;
    std::vector<Forest> occurrences;
    /// The index of each occurrence's scenario.
    std::vector<std::uint32_t> scenarioOf;

    std::span<const ScenarioNode> nodesOf(std::size_t scenario) const
    {
        return std::span(nodes).subspan(scenarios[scenario].firstNode, scenarios[scenario].nodeCount);
    }
    std::string_view nameOf(const ScenarioNode& node) const { return functions.name(node.function); }
    /// The name of its outermost call. A dump's root is the watched function, which is not in its tree.
    std::string_view rootOf(std::size_t scenario) const;
    std::optional<std::uint32_t> find(std::uint64_t shape) const;
    /// The indexes of the scenarios, in the order of their numbers.
    std::vector<std::uint32_t> inOrder() const;
    /// "rx_ok(route(crc16), rearm)". A long one is cut, and then ends in its hash.
    std::string shapeText(std::size_t scenario) const;

    Call callOf(const Forest& occurrence, std::uint32_t call) const
    {
        return trace->rows[occurrence.row].calls->call(call);
    }
    std::optional<std::int64_t> spanOf(const Forest& occurrence) const;
    Location locationOf(const Forest& occurrence) const;
    /// The number that the user sees, which counts from 1. A batch has the number that its trace gave it.
    std::size_t numberOf(std::size_t occurrence) const;

    struct Found {
        std::size_t occurrence;
        CallPosition position;
    };

    /// The occurrence and the node of a call on the timeline; without a depth, the occurrence alone.
    std::optional<Found> locate(const Location& location) const;
    Distribution durationsOf(CallPosition position, const Progress& progress) const;
    /// One for each of `scenarios`, and one for each of `nodes`, in call ticks. Only their tables need them, so they
    /// are not kept.
    std::vector<Percentiles> scenarioPercentiles(const Progress& progress) const;
    std::vector<Percentiles> nodePercentiles(const Progress& progress) const;

private:
    const CallBatch* batchOf(const Forest& occurrence) const;
    bool isOccurrence(const Query& query, const Forest& forest) const;
    void addOccurrence(const Forest& forest, const Shaper& shaper);
    std::uint32_t scenarioFor(const std::vector<Shaper::Node>& shape);
    std::uint32_t addScenario(const std::vector<Shaper::Node>& shape, std::uint64_t hash);
    void takeNumbersFrom(const ScenarioSet& whole, Nanos rangeBegin);
    void findRareScenarios();

    HashMap<std::uint64_t, std::uint32_t> m_byShape;
    std::size_t m_occurrencesBefore = 0;
};

using ScenarioSetPointer = std::shared_ptr<const ScenarioSet>;

/// Shares one result among everyone who asks the same while it is held.
ScenarioSetPointer findScenarios(const Query& query);

} // namespace tickscope
