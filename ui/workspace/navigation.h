#pragma once

#include "workspace/session.h"

#include <optional>

namespace tickscope {

/// Steps from what is selected, or else from what is in view, and says in the status bar where that is.
void stepThroughHighlights(Session& session, bool isForward);
void stepThroughSpotlight(Session& session, bool isForward);
void stepThroughSearchHits(Session& session, bool isForward);
void stepAlongRow(Session& session, bool isForward);
/// Back is towards the waker.
void stepAlongChain(Session& session, bool isBack);

/// One of the spotlight's samples.
void goToSample(Session& session, std::size_t place);
void goToLongestWait(Session& session, RowReference row);
/// The range, or else the item or the event.
std::optional<TimeRange> selectedTime(const Session& session);

} // namespace tickscope
