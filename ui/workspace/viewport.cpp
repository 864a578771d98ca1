#include "workspace/viewport.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tickscope {

namespace {

constexpr Nanos shortestView = 10;

TimeRange around(Nanos middle, Nanos length)
{
    return {middle - length / 2, middle - length / 2 + length};
}

} // namespace

void Viewport::setBounds(TimeRange bounds)
{
    m_bounds = bounds.length() < shortestView ? around(bounds.middle(), 100 * shortestView) : bounds;
    show(m_range);
}

void Viewport::show(TimeRange range)
{
    const Nanos length = std::clamp(range.length(), shortestView, m_bounds.length());
    const Nanos begin = std::clamp(range.begin, m_bounds.begin, m_bounds.end - length);
    m_range = {begin, begin + length};
    emit changed();
}

void Viewport::push(Step step)
{
    constexpr std::size_t mostSteps = 200;
    m_history.push_back(std::move(step));
    if (m_history.size() > mostSteps)
        m_history.erase(m_history.begin());
}

void Viewport::remember()
{
    if (m_history.empty() || m_history.back().range != m_range)
        push({m_range});
}

void Viewport::beginStep(std::function<void()> undo)
{
    push({m_range, std::move(undo)});
}

void Viewport::setRange(TimeRange range)
{
    constexpr int pauseMilliseconds = 700;
    if (!m_sinceGesture.isValid() || m_sinceGesture.hasExpired(pauseMilliseconds))
        remember();
    m_sinceGesture.start();
    show(range);
}

void Viewport::zoom(double factor, Nanos fixed)
{
    const auto old = double(m_range.length());
    // Rounding away from the old length keeps a view of a few nanoseconds from sticking.
    const double wanted = factor < 1 ? std::ceil(old / factor) : std::floor(old / factor);
    const Nanos length =
        wanted >= double(m_bounds.length()) ? m_bounds.length() : std::max(shortestView, Nanos(wanted));

    const double shareBeforeFixed = double(fixed - m_range.begin) / old;
    const Nanos beforeFixed = std::llround(shareBeforeFixed * double(length));
    const Nanos begin = std::max(m_bounds.begin, saturatingSum(fixed, -beforeFixed));
    setRange({begin, saturatingSum(begin, length)});
}

void Viewport::pan(double fraction)
{
    const double wanted = std::clamp(fraction, -1.0, 1.0) * double(m_range.length());
    const Nanos by = std::llround(fraction < 0 ? std::floor(wanted) : std::ceil(wanted));
    setRange(m_range.shifted(std::clamp(by, m_bounds.begin - m_range.begin, m_bounds.end - m_range.end)));
}

void Viewport::jumpTo(TimeRange range)
{
    remember();
    m_sinceGesture.invalidate();
    show(range);
}

void Viewport::frame(TimeRange range)
{
    constexpr Nanos zoomOnMoment = 10;
    if (range.length() == 0) {
        jumpTo(around(range.begin, m_range.length() / zoomOnMoment));
        return;
    }

    constexpr Nanos marginsPerRange = 20;
    const Nanos margin = std::min(range.length(), m_bounds.length() - range.length()) / marginsPerRange;
    jumpTo({range.begin - margin, range.end + margin});
}

void Viewport::bringIntoView(TimeRange range)
{
    const Nanos shown = m_range.length();
    const bool isTooShort = range.length() != 0 && range.length() < shown / 8;
    const bool isTooLong = range.length() > shown / 10 * 9;
    const Nanos roomyLength = std::min(saturate(Wide(range.length()) * 4), m_bounds.length());

    if (isTooShort || isTooLong)
        jumpTo(around(range.middle(), roomyLength));
    else if (!m_range.contains(range.begin) || !m_range.contains(range.end))
        jumpTo(around(range.middle(), shown));
}

void Viewport::goBack()
{
    while (!m_history.empty() && m_history.back().range == m_range && !m_history.back().undo)
        m_history.pop_back();
    m_sinceGesture.invalidate();
    if (m_history.empty())
        return;

    const auto undo = std::exchange(m_history.back().undo, {});
    show(m_history.back().range);
    if (undo)
        undo();
}

} // namespace tickscope
