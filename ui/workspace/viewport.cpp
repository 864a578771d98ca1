#include "workspace/viewport.h"

#include <algorithm>
#include <cmath>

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

void Viewport::remember()
{
    constexpr std::size_t mostSteps = 200;
    if (m_history.empty() || m_history.back() != m_range)
        m_history.push_back(m_range);
    if (m_history.size() > mostSteps)
        m_history.erase(m_history.begin());
}

void Viewport::setRange(TimeRange range)
{
    constexpr int gesturePause = 700;
    if (!m_sinceGesture.isValid() || m_sinceGesture.hasExpired(gesturePause))
        remember();
    m_sinceGesture.start();
    show(range);
}

void Viewport::zoom(double factor, Nanos fixed)
{
    const auto old = double(m_range.length());
    const double wanted = factor < 1 ? std::ceil(old / factor) : std::floor(old / factor);
    const Nanos length =
        wanted >= double(m_bounds.length()) ? m_bounds.length() : std::max(shortestView, Nanos(wanted));
    const Nanos begin = std::max(
        m_bounds.begin, saturatingSum(fixed, -std::llround(double(fixed - m_range.begin) / old * double(length))));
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
    const Nanos margin = std::min(range.length(), m_bounds.length() - range.length()) / 20;
    jumpTo(range.length() == 0 ? around(range.begin, m_range.length() / 10)
                               : TimeRange{range.begin - margin, range.end + margin});
}

void Viewport::bringIntoView(TimeRange range)
{
    const Nanos shown = m_range.length();
    const bool isReadable = range.length() == 0 || (range.length() >= shown / 8 && range.length() <= shown / 10 * 9);
    if (!isReadable)
        jumpTo(around(range.middle(), std::min(saturate(Wide(range.length()) * 4), m_bounds.length())));
    else if (!m_range.contains(range.begin) || !m_range.contains(range.end))
        jumpTo(around(range.middle(), shown));
}

void Viewport::goBack()
{
    while (!m_history.empty() && m_history.back() == m_range)
        m_history.pop_back();
    m_sinceGesture.invalidate();
    if (!m_history.empty())
        show(m_history.back());
}

} // namespace tickscope
