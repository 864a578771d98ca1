#include "formats/chromephase.h"

namespace tickscope {

Phase phaseOfLetter(char letter)
{
    switch (letter) {
    case 'X':
        return Phase::Complete;
    case 'B':
        return Phase::Begin;
    case 'E':
        return Phase::End;
    case 'i':
    case 'I':
        return Phase::Instant;
    case 'C':
        return Phase::Counter;
    case 'b':
        return Phase::AsyncBegin;
    case 'e':
        return Phase::AsyncEnd;
    case 's':
        return Phase::FlowStart;
    case 't':
        return Phase::FlowStep;
    case 'f':
        return Phase::FlowEnd;
    case 'M':
        return Phase::Metadata;
    default:
        return Phase::Other;
    }
}

FlowSteps::Role flowRoleOf(Phase phase)
{
    if (phase == Phase::FlowStart)
        return FlowSteps::Role::Start;
    return phase == Phase::FlowEnd ? FlowSteps::Role::End : FlowSteps::Role::Middle;
}

} // namespace tickscope
