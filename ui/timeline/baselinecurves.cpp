#include "timeline/baselinecurves.h"

namespace tickscope {

BaselineCurves::BaselineCurves(const Workspace& workspace)
{
    const auto& baseline = workspace.baseline();
    if (!baseline)
        return;

    for (const PlacedTrace& placed : baseline->traces) {
        for (const Row& row : placed.trace->rows) {
            if (row.kind != rowkind::counter || !row.counter)
                continue;
            m_rows.try_emplace(row.name, Earlier{placed.trace, &row, placed.ownRange(baseline->range)});
            if (row.sharedAxis)
                m_sharedAxes[row.unit].include(*row.sharedAxis);
        }
    }
}

const BaselineCurves::Earlier* BaselineCurves::find(const Row& row) const
{
    const auto found = row.kind == rowkind::counter ? m_rows.find(row.name) : m_rows.end();
    return found != m_rows.end() && found->second.row->unit == row.unit ? &found->second : nullptr;
}

std::optional<BaselineCurves::Curve> BaselineCurves::behind(const Session& session, RowReference row) const
{
    const Earlier* earlier = find(session.workspace.row(row));
    if (!earlier)
        return std::nullopt;

    const TimeRange own = session.workspace.traces()[row.trace].ownRange(session.selection.range());
    return Curve{earlier->row->counter, earlier->range, saturatingSum(own.begin, -earlier->range.begin)};
}

ValueRange BaselineCurves::axisOf(const Row& row) const
{
    ValueRange axis = row.axis();
    if (const Earlier* earlier = find(row))
        axis.include(earlier->row->axis());

    // Rows that share a scale go on doing so, though the baseline lacks some of them.
    if (const auto shared = m_sharedAxes.find(row.unit); row.sharedAxis && shared != m_sharedAxes.end())
        axis.include(shared->second);
    return axis;
}

} // namespace tickscope
