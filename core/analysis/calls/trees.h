#pragma once

#include "analysis/calls/scenarioset.h"

#include <cstdint>
#include <optional>

namespace tickscope {

/// One scenario's nodes, each with its share of its parent's time.
Table scenarioTree(const MiningPointer& mining, std::uint32_t scenario);

/// One occurrence beside its scenario's averages or, if that is rare, the commonest with its root. The node that
/// accounts for most of the excess is marked, and the note says so.
Table explainOccurrence(const MiningPointer& mining, std::size_t occurrence);

/// Two scenarios side by side. Links lead into the second.
Table compareScenarios(const MiningPointer& before, std::uint32_t first, const MiningPointer& after,
                       std::uint32_t second, bool isOfBaseline);

/// The scenario of `other` with the same shape, or else the commonest with the same root.
std::optional<std::uint32_t> findCounterpart(const Mining& mining, std::uint32_t scenario, const Mining& other);

} // namespace tickscope
