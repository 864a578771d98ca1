#pragma once

#include "workspace/session.h"

#include <optional>

namespace tickscope {

/// Steps from what is selected, or else from what is in view, and says in the status bar where that is.
void stepThroughHighlights(Session& session, bool isForward);
void stepThroughSampleMarks(Session& session, bool isForward);
void stepThroughSearchHits(Session& session, bool isForward);
void stepAlongRow(Session& session, bool isForward);
/// Steps along the wake chain. Back is towards the waker.
void stepAlongChain(Session& session, bool isBack);

/// Goes to the marked sample at that place, which must exist.
void goToSample(Session& session, std::size_t place);
/// Goes to the selected thread's worst wait in the selected range.
void goToWorstWait(Session& session);
/// Selects the row with that Row::path() and, if the selected range is that of something on it, that too. Throws
/// UsageError if there is no such row.
void selectByPath(Session& session, std::string_view path);
/// The selected range, or else the time of the selected item or event.
std::optional<TimeRange> selectedTime(const Session& session);

} // namespace tickscope
