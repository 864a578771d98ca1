#include "model/stacks.h"

#include "base/hash.h"

#include <algorithm>

namespace tickscope {

StackId StackTable::intern(std::span<const Frame> frames)
{
    if (frames.empty())
        return noStack;
    std::uint64_t hash = 0;
    for (const Frame& frame : frames)
        hash = combineHashes(hash, frame.address, frame.function);

    for (auto [known, end] = m_byHash.equal_range(hash); known != end; ++known) {
        if (std::ranges::equal(this->frames(known->second), frames))
            return known->second;
    }

    const auto stack = StackId(size());
    for (const Frame& frame : frames)
        m_frames.append(frame);
    m_starts.push_back(m_frames.size());
    m_byHash.emplace(hash, stack);
    return stack;
}

std::span<const Frame> StackTable::frames(StackId stack) const
{
    return {m_frames.begin() + m_starts[stack], m_frames.begin() + m_starts[stack + 1]};
}

void StackTable::settle()
{
    if (!std::ranges::is_sorted(m_attached, {}, &Attached::event))
        std::ranges::stable_sort(m_attached, {}, &Attached::event);

    std::size_t kept = 0;
    std::vector<Frame> joined;
    for (const Attached attached : m_attached) {
        if (kept == 0 || m_attached[kept - 1].event != attached.event) {
            m_attached[kept++] = attached;
            continue;
        }
        StackId& stack = m_attached[kept - 1].stack;
        joined.assign(frames(stack).begin(), frames(stack).end());
        joined.insert(joined.end(), frames(attached.stack).begin(), frames(attached.stack).end());
        stack = intern(joined);
    }
    m_attached.truncate(kept);
}

StackId StackTable::of(Place event) const
{
    const std::size_t index = m_attached.partitionPoint([event](const Attached& one) { return one.event < event; });
    return index < m_attached.size() && m_attached[index].event == event ? m_attached[index].stack : noStack;
}

} // namespace tickscope
