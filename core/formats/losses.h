#pragma once

#include "io/lines.h"
#include "io/wrapperfault.h"
#include "model/problems.h"

/// Turns what was wrong with a file's bytes into the events that its trace may lack.
namespace tickscope {

/// Where the events of a line that cannot be read would have been. A last line with no end was cut, with all after it.
Loss::Extent extentOfDamage(const Line& line, bool mayBeTitle = false);

/// Notes a line that was an event and cannot be used, with the reason and the line's text.
void skipDamagedEvent(const Line& line, std::string_view reason, ProblemLog& problems);

/// Notes a last line that has no line end, and was used all the same.
void noteCutLine(std::uint64_t number, ProblemLog& problems);

/// A wrapper knows that it was cut, but only the format knows whether what came before is whole. It is, if the file's
/// events are in order of time.
void noteWrapperFaults(const WrapperFaults& faults, bool isInOrderOfTime, ProblemLog& problems);

/// For the mark that a cut has where the trace that it is from lacked events.
void noteLossInOriginal(std::uint64_t line, ProblemLog& problems);

} // namespace tickscope
