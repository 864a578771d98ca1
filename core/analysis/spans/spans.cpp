#include "analysis/kernel/common.h"
#include "analysis/spans/latency.h"

#include <algorithm>
#include <array>

namespace tickscope {

using namespace kernel;

namespace {

const TableColumns columns =
    joined({{"kind", {"Kind", "What sort of span it is"}, Unit::Text, Role::Key},
            {"name", {"Name", "Its function, its device or its own name"}, Unit::Text, Role::Key}},
           latency::columns);

/// The families that have no table of their own.
constexpr std::array<std::pair<Family, std::string_view>, 3> otherFamilies{
    {{Family::Binder, "binder"}, {Family::Probe, "kprobe"}, {Family::Noise, "noise"}}};

/// Interrupts have their own table, and a row with ticks alone has no spans.
bool isListed(const Activity& activity)
{
    return !isInterrupt(activity) && !activity.lanes.empty();
}

class OtherSpans : public SpanGroups {
public:
    explicit OtherSpans(const Query& query)
        : m_trace(query.trace)
        , m_records(query.trace.records<Records>())
        , m_range(query.range)
    {
        walk([this](Key key, const Location&, bool) {
            if (groupOf(key))
                return;
            m_newestByName.resize(std::max<std::size_t>(m_newestByName.size(), key.name + 1), none);
            m_earlierWithName.push_back(std::exchange(m_newestByName[key.name], std::uint32_t(m_keys.size())));
            m_keys.push_back(key);
        });
    }

    std::size_t count() const override { return m_keys.size(); }
    Cells leadingCells(std::size_t group) const override { return {textCell(m_keys[group].kind), title(group)}; }
    std::string title(std::size_t group) const override { return std::string(m_trace.names[m_keys[group].name]); }

    bool takesDeadlines() const override { return true; }
    void forEach(const Visitor& visit) const override
    {
        walk([&](Key key, const Location& location, bool isMatched) {
            visit({groupOf(key).value(), location, isMatched});
        });
    }

private:
    struct Key {
        NameId name;
        std::string_view kind;
    };
    using Walker = std::function<void(Key, const Location&, bool isMatched)>;

    std::optional<std::size_t> groupOf(Key key) const
    {
        std::uint32_t group = key.name < m_newestByName.size() ? m_newestByName[key.name] : none;
        while (group != none && m_keys[group].kind != key.kind)
            group = m_earlierWithName[group];
        return group != none ? std::optional(group) : std::nullopt;
    }

    void walk(const Walker& visit) const
    {
        walkAsyncRows(visit);
        if (!m_records)
            return;

        for (const Activity& activity : m_records->activities) {
            if (isListed(activity))
                walkActivity(activity, visit);
        }
        for (const MarkerLane& lane : m_records->markerLanes)
            walkMarkers(lane, visit);
        for (const auto& [family, kind] : otherFamilies) {
            const Operations& operations = m_records->operationsOf(family);
            for (const Operation& operation : pairsBeginningIn(operations.all, m_range, m_trace))
                visit({operations.groups[operation.group].name, kind}, {operation.range(), operation.row},
                      operation.isMatched);
        }
    }

    void walkAsyncRows(const Walker& visit) const
    {
        for (RowId row = 0; row < m_trace.rows.size(); ++row) {
            if (!m_trace.rows[row].holdsAsyncSpans())
                continue;
            for (const Layer& layer : m_trace.rows[row].layers) {
                for (const AsyncSpan& span : SpanRange<AsyncSpan>(layer.track->beginningIn(m_range)))
                    visit({span.name, m_trace.rows[row].kind.name()}, {span.range(), row}, span.isMatched);
            }
        }
    }

    void walkActivity(const Activity& activity, const Walker& visit) const
    {
        const Key key{activity.name, kindName(activity.kind)};
        for (const Activity::Lane& lane : activity.lanes) {
            for (const ActivitySpan& span : lane.spans.beginningIn(m_range)) {
                const bool isStillHeld = span.start == activity.stillHeldSince && span.end == m_trace.range.end;
                visit(key, {span.range(), activity.row}, !isStillHeld && !m_records->isClippedByCut(span.range()));
            }
        }
        for (const ActivitySpan& tick : activity.ticks.beginningIn(m_range))
            visit(key, {tick.range(), activity.row}, false);
    }

    void walkMarkers(const MarkerLane& lane, const Walker& visit) const
    {
        lane.spans.beginningIn(m_range).forEach([&](const MarkerSpan& span) {
            const bool isMatched = span.isMatched && !m_records->isClippedByCut(span.range());
            if (span.nameHasMatch)
                visit({span.name, kindName(Kind::Marker)}, {span.range(), lane.row}, isMatched);
        });
    }

    const Trace& m_trace;

    /// Null unless it is a kernel trace.
    const Records* m_records;
    TimeRange m_range;
    std::vector<Key> m_keys;

    /// The groups with one name, of which there nearly always is one, are a chain. Names are numbered as they come, so
    /// this reads memory in order where a hash table would not.
    std::vector<std::uint32_t> m_newestByName;
    std::vector<std::uint32_t> m_earlierWithName;
};

bool hasData(const Trace& trace)
{
    if (std::ranges::any_of(trace.rows, &Row::holdsAsyncSpans))
        return true;
    if (!isKernelTrace(trace))
        return false;

    const Records& records = kernelRecords(trace);
    const auto hasAny = [&](const auto& family) { return !records.operationsOf(family.first).all.empty(); };
    return !records.markerLanes.empty() || std::ranges::any_of(records.activities, isListed)
        || std::ranges::any_of(otherFamilies, hasAny);
}

} // namespace

std::shared_ptr<const SpanGroups> otherSpanGroups(const Query& query)
{
    return std::make_shared<OtherSpans>(query);
}

extern const Analysis spansAnalysis{
    .name = "spans",
    .title = "Other spans",
    .panel = &spansPanel,
    .help = "work, timers, wake locks, async markers, frames, binder calls, kprobes and noise",
    .appliesTo = [](const Trace&) { return true; },
    .hasData = hasData,
    .compute = [](const Query& query) { return latencyTable(columns, otherSpanGroups(query), query); },
    .columns = columns,
    .hint = "Record the events of workqueue, timer or binder, or write async markers, to fill this table."};

} // namespace tickscope
