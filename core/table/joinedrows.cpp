#include "table/joinedrows.h"

#include <algorithm>

namespace tickscope {

namespace {

void moveToSharedAxis(Cell& timestamp, const TablePart& part)
{
    // Times that were only reconstructed are no moments.
    if (!part.table.trace->hasStamps)
        timestamp = {};
    else if (auto* nanos = std::get_if<std::int64_t>(&timestamp))
        *nanos += part.offset;
    else if (auto* seconds = std::get_if<double>(&timestamp); seconds && part.offset != 0)
        *seconds += double(part.offset) / 1e9;
}

} // namespace

JoinedRows::JoinedRows(std::vector<TablePart> parts, std::size_t width, bool namesSource)
    : m_parts(std::move(parts))
    , m_width(width)
    , m_namesSource(namesSource)
{
    for (const TablePart& part : m_parts) {
        m_firstRows.push_back(m_size);
        m_size += part.table.rowCount();
    }
}

Cells JoinedRows::cells(std::size_t row) const
{
    const Place place = locate(row);
    Cells cells = place.rows.cells(place.row);
    for (std::size_t column = 0; column < cells.size(); ++column) {
        if (place.part.table.columns[column].unit == Unit::Timestamp)
            moveToSharedAxis(cells[column], place.part);
    }

    cells.resize(m_width);
    if (m_namesSource)
        cells.emplace_back(place.part.source);
    return cells;
}

Link JoinedRows::link(std::size_t row) const
{
    const Place place = locate(row);
    Link link = place.rows.link(place.row);
    link.trace = place.part.trace;
    return link;
}

bool JoinedRows::hasDistributions() const
{
    return m_parts.front().table.rows->hasDistributions();
}

Distribution JoinedRows::distribution(std::size_t row, const Progress& progress) const
{
    const Place place = locate(row);
    Distribution distribution = place.rows.distribution(place.row, progress);
    distribution.trace = place.part.trace;
    return distribution;
}

bool JoinedRows::hasIdentities() const
{
    return std::ranges::all_of(m_parts, [](const TablePart& part) { return part.table.rows->hasIdentities(); });
}

std::string JoinedRows::identity(std::size_t row) const
{
    const Place place = locate(row);
    return place.rows.identity(place.row);
}

bool JoinedRows::isMarked(std::size_t row) const
{
    const Place place = locate(row);
    return place.rows.isMarked(place.row);
}

bool JoinedRows::hasTotals() const
{
    return m_parts.front().table.rows->hasTotals();
}

std::optional<TotalGroup> JoinedRows::totalGroup(std::size_t row) const
{
    const Place place = locate(row);
    auto group = place.rows.totalGroup(place.row);

    // Each trace has CPUs of its own.
    if (group && m_namesSource)
        group->name += " of " + place.part.source;
    return group;
}

std::optional<std::string> JoinedRows::readableText(std::size_t row, std::size_t column) const
{
    const Place place = locate(row);
    if (column >= place.part.table.columns.size())
        return std::nullopt;

    // One part's ids may be addresses, and another's not.
    if (place.part.table.columns[column].isPid() && m_parts.size() > 1)
        return place.part.table.readableText(place.row, column, place.rows.cells(place.row)[column]);
    return place.rows.readableText(place.row, column);
}

BarPart JoinedRows::barPart(std::size_t row) const
{
    const Place place = locate(row);
    return place.rows.barPart(place.row);
}

JoinedRows::Place JoinedRows::locate(std::size_t row) const
{
    const auto index = std::size_t(std::ranges::upper_bound(m_firstRows, row) - m_firstRows.begin()) - 1;
    return {m_parts[index], *m_parts[index].table.rows, row - m_firstRows[index]};
}

} // namespace tickscope
