#pragma once

#include "model/names.h"
#include "model/spantrack.h"

#include <limits>
#include <optional>

namespace tickscope {

/// The name of a call that its source gives none.
constexpr std::string_view unnamedCall = "(unnamed)";

struct Call {
    /// The end of a call that has none yet.
    static constexpr Nanos openEnd = std::numeric_limits<Nanos>::max();

    Nanos start = 0;
    Nanos end = 0;
    /// What statistics use, in the trace's call ticks. It can be more exact than end - start.
    std::int64_t duration = 0;
    NameId name = emptyName;
    std::uint32_t depth : 31 = 0;
    /// A call that was never closed is drawn, but is in no statistic.
    std::uint32_t complete : 1 = 0;
};

/// Calls [firstCall, endCall) that the source says belong together, such as a ring-buffer dump.
struct CallBatch {
    std::uint32_t firstCall = 0;
    std::uint32_t endCall = 0;
    TimeRange range;
    /// Unset where its first and last stamps are from different clocks.
    std::optional<std::int64_t> duration;
    std::uint32_t number = 0;
};

/// A call on the lane of its depth.
struct CallSpan : Interval {
    NameId name = emptyName;

    /// Its number in the track.
    std::uint32_t call = 0;

    static CallSpan from(const Span& span) { return {{span.start, span.end}, span.value, span.detail}; }
    Span toSpan() const { return {start, end, name, call}; }
};

/// One thread's nested calls: numbered in preorder for analysis, and as one lane of CallSpans for each depth for
/// drawing. Readers get calls by value. A SliceTracker fills it.
class CallTrack {
public:
    /// Adds a call that has no end yet, and returns its number.
    std::uint32_t add(Nanos start, NameId name, std::size_t depth);

    /// Its duration is from its start to that end, unless one is given.
    void complete(std::uint32_t number, Nanos end, const std::optional<std::int64_t>& duration = std::nullopt);

    /// Gives a call an end to be drawn with, and leaves it incomplete.
    void cutOff(std::uint32_t number, Nanos end);

    /// Adds a complete call whose entry was lost, as the parent of the ended calls from `firstChild` on.
    void enclose(std::uint32_t firstChild, TimeRange range, NameId name, std::size_t depth);

    /// Makes the closed calls that overlap those times incomplete, and returns how many they were.
    std::size_t distrust(const SpanTrack& times);
    void rename(std::uint32_t number, NameId name) { m_calls[number].name = name; }
    /// Notes where the call added last was made from. Not for tracks that use enclose().
    void setCallSite(NameId site);
    void addBatch(const CallBatch& batch) { m_batches.push_back(batch); }
    /// Cuts off what is still open, and builds the lanes.
    void finish(Nanos traceEnd);

    std::uint32_t size() const { return std::uint32_t(m_calls.size()); }
    bool empty() const { return m_calls.empty(); }
    Call call(std::size_t number) const { return m_calls[number]; }
    const std::vector<CallBatch>& batches() const { return m_batches; }
    const std::vector<SpanTrack>& lanes() const { return m_lanes; }
    /// The spans of incomplete calls at a depth, if there are any.
    const SpanTrack* incompleteAt(std::size_t depth) const;
    NameId callSite(std::size_t call) const { return call < m_sites.size() ? m_sites[call] : emptyName; }

private:
    struct Enclosure {
        std::uint32_t firstChild;
        std::uint32_t endChild;
        Call call;
    };

    void insertEnclosures();
    void buildLanes();

    Column<Call> m_calls;
    Column<NameId> m_sites;

    std::vector<Enclosure> m_enclosures;
    std::vector<CallBatch> m_batches;
    std::vector<SpanTrack> m_lanes;
    std::vector<SpanTrack> m_incomplete;
};

} // namespace tickscope
