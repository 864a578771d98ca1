#pragma once

#include "timeline/linelist.h"
#include "workspace/session.h"

#include <cstdint>
#include <string>

namespace tickscope {

struct RowLayout {
    /// The pinned rows, and then the cast.
    LineList pinned;
    LineList scrolling;
};

/// `unit` is the height of an ordinary row, and `height` that of the timeline.
RowLayout layOutRows(const Session& session, int unit, int height);
/// Undoes whatever keeps that level of the row from being shown.
void uncover(const Workspace& workspace, RowArrangement::State& state, RowReference row, std::uint32_t depth);
/// The key that shows all of a deep call stack.
std::string fullDepthKey(const RowLine& line);

} // namespace tickscope
