#pragma once

#include "workspace/session.h"

namespace tickscope {

/// Each copies the selected item with its explanation, and says in the status bar what it did.
void copyExplanation(Session& session);
void copyPicture(Session& session);

} // namespace tickscope
