#include "workspace/selectionmodel.h"

#include <algorithm>

namespace tickscope {

void SelectionModel::setRange(std::optional<TimeRange> range)
{
    change(m_range, range, &SelectionModel::rangeChanged);
}

void SelectionModel::setItem(const std::optional<Item>& item)
{
    if (item == m_item)
        return;
    m_item = item;
    m_isItemHeld = false;
    setEvent(std::nullopt);
    if (!placeInChain())
        setChain({});
    if (const auto row = item ? item->row() : std::nullopt)
        change(m_rows, {*row}, &SelectionModel::rowsChanged);
    emit itemChanged();
}

void SelectionModel::setRows(std::vector<RowReference> rows)
{
    if (m_item && !m_isItemHeld && std::ranges::count(rows, m_item->row()) == 0)
        setItem(std::nullopt);
    setRowsBesideItem(std::move(rows));
}

void SelectionModel::setRowsBesideItem(std::vector<RowReference> rows)
{
    change(m_rows, std::move(rows), &SelectionModel::rowsChanged);
}

void SelectionModel::setEvent(std::optional<EventReference> event)
{
    change(m_event, event, &SelectionModel::eventChanged);
}

void SelectionModel::setCall(const std::optional<CallChoice>& call)
{
    change(m_call, call, &SelectionModel::callChanged);
}

void SelectionModel::setSampleMarks(std::shared_ptr<const SampleMarks> sampleMarks)
{
    change(m_sampleMarks, std::move(sampleMarks), &SelectionModel::sampleMarksChanged);
}

void SelectionModel::setSearchResult(std::shared_ptr<const SearchResult> result)
{
    change(m_searchResult, std::move(result), &SelectionModel::searchResultChanged);
}

void SelectionModel::setChain(Chain chain)
{
    m_chain = std::move(chain);
    emit chainChanged();
}

void SelectionModel::setHover(std::optional<Nanos> time)
{
    change(m_hover, time, &SelectionModel::hoverChanged);
}

void SelectionModel::clear()
{
    setItem(std::nullopt);
    setRows({});
    setEvent(std::nullopt);
    setCall(std::nullopt);
    setSampleMarks(nullptr);
    setRange(std::nullopt);
}

std::optional<std::size_t> SelectionModel::placeInSampleMarks() const
{
    if (!m_item || !m_sampleMarks || m_sampleMarks->distribution.trace != m_item->trace)
        return std::nullopt;
    const auto& samples = m_sampleMarks->distribution.samples;
    const auto beginOf = [](const Distribution::Sample& sample) { return sample.location.range.begin; };
    for (const auto& sample : std::ranges::equal_range(samples, m_item->location.range.begin, {}, beginOf)) {
        if (sample.location == m_item->location)
            return std::size_t(&sample - samples.data());
    }

    return std::nullopt;
}

std::optional<std::size_t> SelectionModel::placeInChain() const
{
    if (!m_item || m_item->trace != m_chain.trace)
        return std::nullopt;
    const auto step = std::ranges::find(m_chain.steps, m_item->location);
    if (step == m_chain.steps.end())
        return std::nullopt;
    return std::size_t(step - m_chain.steps.begin());
}

} // namespace tickscope
