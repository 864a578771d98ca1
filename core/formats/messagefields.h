#pragma once

#include "model/fields.h"

namespace tickscope {

/// What a user writes to trace_marker or trace_printk often has fields of its own. Fills `list` with a binary record's
/// fields and then those, and returns it. It points into the record's.
const Fields& withFieldsOfMessage(const Fields& recorded, FieldList& list);

} // namespace tickscope
