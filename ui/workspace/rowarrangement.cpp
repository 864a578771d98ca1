#include "workspace/rowarrangement.h"

namespace tickscope {

void RowArrangement::togglePin(RowReference row)
{
    if (std::erase(m_state.pinned, row) == 0)
        m_state.pinned.push_back(row);
    emit changed();
}

void RowArrangement::movePinned(RowReference row, std::size_t place)
{
    if (place >= m_state.pinned.size() || std::erase(m_state.pinned, row) == 0)
        return;
    m_state.pinned.insert(m_state.pinned.begin() + std::ptrdiff_t(place), row);
    emit changed();
}

void RowArrangement::toggle(const std::string& key)
{
    if (m_state.toggled.erase(key) == 0)
        m_state.toggled.insert(key);
    emit changed();
}

void RowArrangement::dismissCast()
{
    if (m_state.cast.empty())
        return;
    m_state.cast.clear();
    m_state.staged.reset();
    emit changed();
}

void RowArrangement::showAll()
{
    m_state.hidden.clear();
    m_state.isolated.clear();
    m_state.filter.clear();
    emit changed();
}

} // namespace tickscope
