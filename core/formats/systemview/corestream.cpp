#include "formats/systemview/corestream.h"

#include "base/limits.h"
#include "base/text.h"

#include <algorithm>
#include <utility>

namespace tickscope::systemview {

CoreStream::CoreStream(std::string_view bytes, std::optional<std::int64_t> hertz)
    : m_bytes(bytes)
    , m_fallbackHertz(hertz.value_or(nanosPerSecond))
    , m_next(std::min(findSync(bytes, 0), bytes.size()))
    , m_limit(m_next)
{
    const std::string_view skipped = bytes.substr(0, m_next);
    m_skippedBytes = skipped.size() - std::size_t(std::ranges::count(skipped, '\0'));

    // The first packet is at time 0, and the rate that it needs comes only with the second.
    skip();
    if (CoreStream ahead = *this; m_hasPacket) {
        ahead.skip();
        m_setup = ahead.m_setup;
    }
}

void CoreStream::skip()
{
    m_tornAt.reset();
    for (;;) {
        if (m_next == m_limit) [[unlikely]] {
            m_hasPacket = m_next < m_bytes.size();
            if (!m_hasPacket)
                return;
            m_limit = std::min(findSync(m_bytes, m_next + 1), m_bytes.size());
        }
        if (m_bytes[m_next] == Nop) {
            ++m_next;
            continue;
        }

        PayloadReader reader({m_bytes.data() + m_next, m_limit - m_next});
        takePacket(reader, m_current);
        if (reader.hasFailed()) [[unlikely]] {
            m_tornAt = m_next;
            m_next = m_limit;
            continue;
        }
        m_offset = std::exchange(m_next, m_limit - reader.rest().size());
        break;
    }

    if (m_current.id == Init) [[unlikely]]
        m_setup = Setup::from(m_current.payload);
}

[[gnu::flatten]] void CoreStream::advance()
{
    const std::int64_t hertz = m_setup.hertz;
    skip();
    if (!m_hasPacket)
        return;

    // The sum stays far from overflowing, however many packets have the largest number.
    constexpr Wide mostTicks = Wide(1) << 90;
    m_ticks = std::min<Wide>(m_ticks + m_current.ticks, mostTicks);
    m_time = std::min(m_timeOfSetup + floorToNanos(m_ticks, hertz > 0 ? hertz : m_fallbackHertz), limits::nanos);
    if (m_setup.hertz != hertz) [[unlikely]] {
        m_timeOfSetup = m_time;
        m_ticks = 0;
    }
}

} // namespace tickscope::systemview
