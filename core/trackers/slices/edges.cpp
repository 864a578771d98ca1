#include "trackers/slices/edges.h"

#include "trackers/slices/slicetracker.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <tuple>
#include <unordered_map>

namespace tickscope {

namespace {

/// The order of the edges that share a stamp.
enum class Turn : std::uint8_t { LastInstantChild, End, Begin, Instant };

/// Sorts by time. Where stamps are equal, the pairs that the file's own order makes decide: what began earlier ends
/// first, and what lasts longest begins first.
void sortEdges(std::vector<SliceEdge>& edges)
{
    if (std::ranges::is_sorted(edges, {}, &SliceEdge::time))
        return;

    std::vector<std::optional<Nanos>> partnerTimes(edges.size());
    std::vector<std::optional<std::size_t>> parents(edges.size());
    std::vector<std::size_t> open;
    for (std::size_t index = 0; index < edges.size(); ++index) {
        const bool endsInnermost =
            !edges[index].isBegin() && !open.empty() && edges[open.back()].time <= edges[index].time;
        if (endsInnermost) {
            partnerTimes[index] = edges[open.back()].time;
            partnerTimes[open.back()] = edges[index].time;
            open.pop_back();
        }
        if (!open.empty())
            parents[index] = open.back();
        if (edges[index].isBegin())
            open.push_back(index);
    }

    std::vector<Turn> turns(edges.size());
    for (std::size_t index = 0; index < edges.size(); ++index) {
        const SliceEdge& edge = edges[index];
        const auto parent = parents[index];
        const bool parentEndsHere = parent && partnerTimes[*parent] == edge.time && turns[*parent] != Turn::Instant;
        if (partnerTimes[index] == edge.time)
            turns[index] = parentEndsHere ? Turn::LastInstantChild : Turn::Instant;
        else
            turns[index] = edge.isBegin() ? Turn::Begin : Turn::End;
    }

    std::vector<std::size_t> order(edges.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t index) {
        return std::tuple(edges[index].time, turns[index], -partnerTimes[index].value_or(Slice::unclosed));
    });
    std::vector<SliceEdge> sorted;
    sorted.reserve(edges.size());
    for (const std::size_t index : order)
        sorted.push_back(edges[index]);
    edges = std::move(sorted);
}

/// Decides which open slice each end is meant for. Ends may lack a name, come late, or share a stamp.
class EdgeMatcher {
public:
    EdgeMatcher(PairedEdges& paired, TraceBuilder& trace)
        : m_paired(paired)
        , m_trace(trace)
        , m_slices(paired.calls)
    {
    }

    void begin(const SliceEdge& edge)
    {
        const NameId name = edge.name != emptyName ? edge.name : m_trace.names().intern(unnamedCall);
        m_slices.begin({edge.time, name, edge.line});
        m_writers.push_back(edge.writer);
        if (edge.title != emptyName)
            m_paired.calls.rename(m_slices.innermost().number, edge.title);
    }

    void end(const SliceEdge& edge)
    {
        const bool namesOpenSlice = edge.name != emptyName && m_slices.isOpen(edge.name);
        if (!namesOpenSlice && endCutOff(edge))
            return;
        if (!m_slices.hasOpenCalls()) {
            m_trace.problems().note(problem::unmatchedExit, edge.line, "a slice ends that never began", edge.time);
            return;
        }

        if (namesOpenSlice) {
            if (endBeneathSimultaneous(edge))
                return;
            const auto awaitEnd = [this](const OpenCall& slice) { m_cutOff[slice.name].push_back(slice); };
            m_slices.cutOffWithin(edge.name, edge.time, awaitEnd);
        }
        m_slices.end(edge.time);
    }

    void lose(const SliceEdge& loss)
    {
        // Were every open slice looked at, many losses above a deep stack would take their product.
        constexpr std::size_t mostOfOthers = 64;
        std::size_t ofOthers = 0;
        for (std::size_t depth = m_slices.depth(); depth-- > 0 && ofOthers < mostOfOthers;) {
            if (m_writers[m_slices.at(depth).number] != loss.writer) {
                ++ofOthers;
                continue;
            }
            if (ofOthers > 0)
                m_paired.areInOrder = false;
            noteIncomplete(m_slices.cutOffAt(depth, loss.time), loss.line, "was open when events were lost");
        }
    }

    /// Tells the user of the slices that have no end.
    void finish()
    {
        std::vector<OpenCall> endless;
        for (std::size_t depth = 0; depth < m_slices.depth(); ++depth)
            endless.push_back(m_slices.at(depth));
        for (const auto& [name, slices] : m_cutOff) {
            for (const OpenCall& slice : slices) {
                endless.push_back(slice);
                m_trace.problems().addLoss(
                    Loss::ofExit(problem::incompleteCall, slice.start, slice.line, Loss::Of::Calls));
            }
        }

        std::ranges::sort(endless, {}, &OpenCall::number);
        for (const OpenCall& slice : endless)
            noteIncomplete(slice, slice.line, "has no end");
    }

private:
    void noteIncomplete(const OpenCall& slice, std::uint64_t line, std::string_view fault)
    {
        const std::string message = fmt::format("{} {}, and is in no statistic", m_trace.names()[slice.name], fault);
        m_trace.problems().note(problem::incompleteCall, line, message, slice.start);
    }

    /// An end that comes after its parent's must not close another slice. With the same stamp, it is merely misplaced.
    /// Returns whether the edge is such an end.
    bool endCutOff(const SliceEdge& edge)
    {
        const auto found = m_cutOff.find(edge.name);
        if (found == m_cutOff.end() || found->second.empty())
            return false;

        const OpenCall slice = found->second.back();
        found->second.pop_back();
        if (m_paired.calls.call(slice.number).end == edge.time)
            m_paired.calls.complete(slice.number, edge.time);
        else
            noteIncomplete(slice, edge.line, "ends after the slice around it");
        return true;
    }

    /// Edges with one stamp can come in any order, so the slices on top of the named one may only just have begun, or
    /// may have begun with it and be its parents. Returns whether it ended such a one.
    bool endBeneathSimultaneous(const SliceEdge& edge)
    {
        constexpr std::size_t mostSearched = 64;
        const Nanos innermostStart = m_slices.innermost().start;
        for (std::size_t above = 0; above < std::min(m_slices.depth(), mostSearched); ++above) {
            const std::size_t depth = m_slices.depth() - 1 - above;
            const OpenCall& slice = m_slices.at(depth);
            const bool beganWithInnermost = slice.start == innermostStart;
            if (slice.name == edge.name && (beganWithInnermost || innermostStart == edge.time)) {
                if (above > 0)
                    m_paired.areInOrder = false;
                m_slices.endAt(depth, edge.time);
                return true;
            }
            if (!beganWithInnermost)
                break;
        }
        return false;
    }

    PairedEdges& m_paired;
    TraceBuilder& m_trace;
    SliceTracker m_slices;
    /// By the slices' numbers.
    std::vector<std::uint32_t> m_writers;

    /// The slices of each name that an outer slice's end closed, and whose own end has not come.
    std::unordered_map<NameId, std::vector<OpenCall>> m_cutOff;
};

} // namespace

PairedEdges pairEdges(std::vector<SliceEdge> edges, TraceBuilder& trace)
{
    sortEdges(edges);
    PairedEdges paired;
    EdgeMatcher matcher(paired, trace);
    for (const SliceEdge& edge : edges) {
        if (edge.isBegin())
            matcher.begin(edge);
        else if (edge.step == SliceEdge::Step::End)
            matcher.end(edge);
        else
            matcher.lose(edge);
    }
    matcher.finish();
    return paired;
}

} // namespace tickscope
