#pragma once

#include "analysis/calls/scenarioset.h"

#include <cstdint>
#include <optional>

namespace tickscope {

/// One scenario's nodes, each with its share of its parent's time.
Table scenarioTree(const ScenarioSetPointer& scenarioSet, std::uint32_t scenario);

/// One occurrence beside its scenario's averages or, if that is rare, the commonest with its root. The node that
/// accounts for most of the excess is marked, and the note says so.
Table explainOccurrence(const ScenarioSetPointer& scenarioSet, std::size_t occurrence);

/// One scenario of a set.
struct ScenarioReference {
    ScenarioSetPointer set;
    std::uint32_t index = 0;
};

/// Two scenarios side by side. Links lead into the second.
Table compareScenarios(const ScenarioReference& first, const ScenarioReference& second, bool isFirstOfBaseline);

/// The scenario of `other` with the same shape, or else the commonest with the same root.
std::optional<std::uint32_t> findCounterpart(const ScenarioSet& scenarioSet, std::uint32_t scenario,
                                             const ScenarioSet& other);

} // namespace tickscope
