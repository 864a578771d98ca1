#pragma once

#include "workspace/session.h"

#include <map>
#include <optional>
#include <string>

namespace tickscope {

/// The baseline's counters, to be drawn behind those of the same names.
class BaselineCurves {
public:
    struct Curve {
        const CounterTrack* counter = nullptr;

        /// The part of it that the baseline takes, on its own clock.
        TimeRange range;

        /// Added to its times, to make them those of the row's trace.
        Nanos shift = 0;
    };

    BaselineCurves() = default;
    explicit BaselineCurves(const Workspace& workspace);

    bool empty() const { return m_rows.empty(); }

    /// The baseline begins where the tables' range does: with the selection, or else with the trace.
    std::optional<Curve> behind(const Session& session, RowReference row) const;

    /// The row's own axis, widened to take in the baseline's.
    ValueRange axisOf(const Row& row) const;

private:
    struct Earlier {
        /// Keeps the row alive.
        TracePointer trace;
        const Row* row = nullptr;
        TimeRange range;
    };

    const Earlier* find(const Row& row) const;

    std::map<std::string, Earlier> m_rows;
    std::map<ValueUnit, ValueRange> m_sharedAxes;
};

} // namespace tickscope
