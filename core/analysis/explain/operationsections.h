#pragma once

#include "model/kernel/records.h"
#include "table/analysis.h"
#include "table/explanation.h"

#include <optional>

namespace tickscope {

struct FoundOperation {
    kernel::Family family;
    const kernel::Operation& operation;
};

/// The matched operation that the item is, in a kernel trace.
std::optional<FoundOperation> findOperation(const Trace& trace, const Location& item);

/// Says who was waiting for a disk request: the threads that its completion woke.
void addRequestSections(Explanation& explanation, const Query& query, const kernel::Operation& request);

} // namespace tickscope
