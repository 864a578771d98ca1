#pragma once

#include "formats/perfetto/sequence.h"
#include "formats/perfetto/wire.h"
#include "model/fields.h"

namespace tickscope::perfetto {

/// Annotations lie within each other more deeply than limits::annotationDepth.
struct NestedTooDeeply : Malformed {};

/// Adds an annotation's value to the fields, or else its members as "a.b" and its items as "a.0". The fields point
/// into its bytes. Throws Malformed.
void addAnnotation(FieldList& fields, std::string_view bytes, PacketState& state);

} // namespace tickscope::perfetto
