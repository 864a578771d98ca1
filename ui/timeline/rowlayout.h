#pragma once

#include "analysis/scheduling/processes.h"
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

/// All that decides a layout. It points to nothing that can change, so another thread may work from it.
struct LayoutRequest {
    /// `rowHeight` is that of an ordinary row.
    LayoutRequest(const Session& session, int rowHeight, int timelineHeight);

    /// Whether its rows are few enough to be laid out within a frame.
    bool isSmall() const;

    std::vector<PlacedTrace> traces;
    /// One for each trace. Each may be null.
    std::vector<std::shared_ptr<const DerivedRows>> derived;
    std::optional<Findings> findings;
    RowArrangement::State state;
    ThreadGrouping grouping;
    TimeRange view;
    int unit;
    int height;
};

RowLayout layOutRows(const LayoutRequest& request, const Progress& progress);

} // namespace tickscope
