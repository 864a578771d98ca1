#pragma once

#include "model/names.h"
#include "model/spantrack.h"

#include <optional>

namespace tickscope {

/// The name of a call that its source gives none.
constexpr std::string_view unnamedCall = "(unnamed)";

struct Call {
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

/// One thread's nested calls: in preorder for analysis, and as one lane of spans per depth for drawing.
/// A lane's span has the call's name as its value and the call's index as its detail.
class CallTrack {
public:
    /// Opens a child of the innermost open call. Throws FileError past limits::callDepth.
    void open(Nanos time, NameId name);
    /// Ends the innermost open call. Its duration is end - start unless one is given.
    void close(Nanos time, std::optional<std::int64_t> duration = std::nullopt);
    /// Ends the innermost open call as incomplete.
    void abandon(Nanos time);
    /// Adds a complete call whose entry was lost, as the parent of the closed calls from `firstChild` on.
    void enclose(std::uint32_t firstChild, TimeRange range, NameId name);
    /// Makes the closed calls that overlap those times incomplete, and returns how many they were.
    std::size_t distrust(const SpanTrack& times);
    /// Notes where the call opened last was made from. Not for tracks that use enclose().
    void setCallSite(NameId site);
    void addBatch(const CallBatch& batch) { m_batches.push_back(batch); }
    /// Abandons what is still open, and builds the lanes.
    void finish(Nanos traceEnd);

    std::size_t openCount() const { return m_open.size(); }
    const Call& innermost() const { return m_calls[m_open.back()]; }

    const Column<Call>& calls() const { return m_calls; }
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
    std::vector<std::uint32_t> m_open;
    std::vector<Enclosure> m_enclosures;
    std::vector<CallBatch> m_batches;
    std::vector<SpanTrack> m_lanes;
    std::vector<SpanTrack> m_incomplete;
};

} // namespace tickscope
