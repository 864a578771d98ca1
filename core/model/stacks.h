#pragma once

#include "base/column.h"
#include "model/events.h"
#include "model/span.h"

#include <span>
#include <unordered_map>

namespace tickscope {

using StackId = std::uint32_t;
constexpr StackId noStack = 0;

/// What tables call a frame that has no name.
constexpr std::string_view unknownFrame = "[unknown]";

struct Frame {
    /// 0 where the source gives only the name.
    std::uint64_t address = 0;
    /// Empty if nothing names it.
    NameId function = emptyName;

    bool operator==(const Frame&) const = default;
};

/// Every distinct stack of a trace, once, and which event has which.
class StackTable {
public:
    /// Here and in frames(), the innermost comes first.
    StackId intern(std::span<const Frame> frames);
    /// Valid until the next intern().
    std::span<const Frame> frames(StackId stack) const;
    /// Stacks are numbered from noStack up to this.
    std::size_t size() const { return m_starts.size() - 1; }

    /// A second stack for one event goes on from its first, as a user stack does from the kernel's.
    void attach(Place event, StackId stack) { m_attached.append({event, stack}); }
    /// Call this after attach() and before of().
    void settle();
    StackId of(Place event) const;

private:
    struct Attached {
        Place event;
        StackId stack;
    };

    Column<Frame> m_frames;
    /// Where each stack's frames begin, and where the last one's end.
    std::vector<std::size_t> m_starts{0, 0};
    std::unordered_multimap<std::uint64_t, StackId> m_byHash;
    Column<Attached> m_attached;
};

/// A tick at which a profiler looked where a thread was.
struct StackSample : Interval {
    /// The name of the event that was counted, such as "cpu-clock".
    NameId type = emptyName;
    StackId stack = noStack;

    static StackSample from(const Span& span) { return {{span.start, span.end}, span.value, span.detail}; }
    Span toSpan() const { return {start, end, type, stack}; }
};

} // namespace tickscope
