#pragma once

#include "trackers/slices/flowsteps.h"
#include "trackers/slices/slices.h"

#include <cstdint>

namespace tickscope {

/// What a Chrome trace event is, by its "ph" in JSON or by the phase of a legacy event in Perfetto.
enum class Phase : std::uint8_t {
    Complete,
    Begin,
    End,
    Instant,
    Counter,
    AsyncBegin,
    AsyncEnd,
    FlowStart,
    FlowStep,
    FlowEnd,
    Metadata,
    Other
};

Phase phaseOfLetter(char letter);

/// For Begin and End.
inline SliceEdge::Step sliceStepOf(Phase phase)
{
    return phase == Phase::Begin ? SliceEdge::Step::Begin : SliceEdge::Step::End;
}

/// For the three phases of a flow.
FlowSteps::Role flowRoleOf(Phase phase);

/// Counts the events of Phase::Other.
constexpr ProblemKind otherPhase{"other-phase"};

} // namespace tickscope
