#include "formats/perfetto/tracks.h"

#include "model/kernel/records.h"

#include <fmt/format.h>

#include <algorithm>
#include <queue>

namespace tickscope::perfetto {
namespace {

/// For a thread's track, where the thread has a row of markers or functions too.
constexpr RowKind slicesKind{"slices"};

/// Calls that nest, and the track that they are from.
struct Piece {
    CallTrack calls;
    TimeRange range;
    EventTrack* track;
};

TimeRange rangeOf(const CallTrack& calls)
{
    TimeRange range{calls.call(0).start, calls.call(0).end};
    for (std::uint32_t number = 1; number < calls.size(); ++number)
        range = range.united({calls.call(number).start, calls.call(number).end});
    return range;
}

void append(CallTrack& lane, const CallTrack& calls)
{
    for (std::uint32_t number = 0; number < calls.size(); ++number) {
        const Call call = calls.call(number);
        const std::uint32_t copy = lane.add(call.start, call.name, call.depth);
        if (call.complete)
            lane.complete(copy, call.end);
        else
            lane.cutOff(copy, call.end);
    }
}

/// Deals the pieces into as few lanes as hold them. Those of each lane are in order of time.
std::vector<std::vector<Piece*>> lanesOf(std::vector<Piece>& pieces)
{
    std::ranges::stable_sort(pieces, {}, [](const Piece& piece) { return piece.range.begin; });

    using FreeFrom = std::pair<Nanos, std::size_t>;
    std::priority_queue<FreeFrom, std::vector<FreeFrom>, std::greater<>> free;
    std::vector<std::vector<Piece*>> lanes;
    for (Piece& piece : pieces) {
        std::size_t lane = lanes.size();
        if (!free.empty() && free.top().first < piece.range.begin) {
            lane = free.top().second;
            free.pop();
        } else {
            lanes.emplace_back();
        }

        lanes[lane].push_back(&piece);
        free.emplace(piece.range.end, lane);
    }

    return lanes;
}

class RowMaker {
public:
    RowMaker(Recording& recording, Nanos traceEnd, ProcessRows& processes, TraceBuilder& trace)
        : m_recording(recording)
        , m_descriptors(recording.descriptors)
        , m_traceEnd(traceEnd)
        , m_processes(processes)
        , m_trace(trace)
    {
    }

    void addEventTracks(std::map<TrackKey, EventTrack>& tracks)
    {
        // A program may make a track for each request, so those of one process and one title share their rows.
        std::map<Owner, std::vector<EventTrack*>> ofThreads;
        std::map<std::pair<std::optional<std::int64_t>, std::string>, std::vector<EventTrack*>> others;
        for (auto& [key, track] : tracks) {
            if (isOfThread(key))
                ofThreads[key.owner].push_back(&track);
            else
                others[{key.owner.pid, titleOf(key, track)}].push_back(&track);
        }

        for (const auto& [thread, own] : ofThreads)
            addRows(threadRow(thread, own.front()->firstTime), own);
        for (const auto& [key, own] : others)
            addRows({.kind = rowkind::calls,
                     .name = key.second,
                     .parent = groupOf(key.first),
                     .rank = ProcessRows::spansRank},
                    own);
    }

    void addAsyncSpans(AsyncSpans& spans)
    {
        const Legend* legend = m_trace.addNameLegend(SpanStyle::Named);
        for (auto& [pid, byName] : spans.pair(m_trace)) {
            const RowId group = groupOf(pid == Tracks::noProcess ? std::nullopt : std::optional(pid));
            for (auto& [name, own] : byName) {
                const Row model{
                    .kind = rowkind::async, .name = std::string(name), .parent = group, .rank = ProcessRows::spansRank};
                addLaneRows(m_trace, model, std::move(own), legend);
            }
        }
    }

    void addCounter(const CounterKey& key, const CounterTrack* counter)
    {
        m_trace.addRow({.kind = rowkind::counter,
                        .name = key.name,
                        .pid = key.owner.tid ? key.owner.tid : key.owner.pid,
                        .parent = groupOf(key.owner.pid),
                        .counter = counter,
                        .unit = key.uuid != 0 ? m_descriptors.track(key.uuid).unit : ValueUnit::None,
                        .rank = ProcessRows::countersRank});
    }

private:
    bool isOfThread(const TrackKey& key) const
    {
        return key.uuid ? m_descriptors.track(*key.uuid).tid.has_value() : key.owner.tid.has_value();
    }

    std::string titleOf(const TrackKey& key, const EventTrack& track) const
    {
        if (!key.uuid && !key.owner.pid)
            return fmt::format("writer {}", key.sequence);

        const TrackDescriptor& described = m_descriptors.track(key.uuid.value_or(0));
        std::string title = described.name;
        if (title.empty())
            title = track.firstName != emptyName ? m_trace.names()[track.firstName] : unnamedCall;

        const TrackDescriptor& parent = m_descriptors.track(described.parent);
        const bool hasTitledParent = described.parent != 0 && !parent.pid && !parent.name.empty();
        return hasTitledParent ? fmt::format("{} / {}", parent.name, title) : title;
    }

    /// Null unless the ftrace events have that thread. In a container, a program's ids are not the kernel's.
    const kernel::Thread* kernelThreadOf(const Owner& owner, Nanos time) const
    {
        const auto* records = m_trace.draft().records<kernel::Records>();
        if (!records || !owner.tid || !std::in_range<kernel::EventPid>(*owner.tid))
            return nullptr;

        const kernel::Thread* thread = records->threadWithPid(kernel::EventPid(*owner.tid), time);
        return thread && thread->row && thread->tgid == owner.pid ? thread : nullptr;
    }

    Row threadRow(const Owner& owner, Nanos time)
    {
        Row row{.kind = rowkind::calls, .name = std::string(m_descriptors.threadName(owner)), .pid = owner.tid};
        if (const auto uuid = m_descriptors.trackOf(owner); uuid && row.name.empty())
            row.name = m_descriptors.track(*uuid).name;

        const kernel::Thread* thread = kernelThreadOf(owner, time);
        if (!thread) {
            if (row.name.empty())
                row.name = "thread";
            row.parent = groupOf(owner.pid);
            row.showsLoad = !m_trace.draft().records<kernel::Records>();
            return row;
        }

        m_recording.kernelThreads.insert(owner);
        row.parent = thread->row;
        if (row.name.empty())
            row.name = m_trace.names()[thread->name];
        if (thread->calls.markers || thread->calls.functions)
            row.kind = slicesKind;
        return row;
    }

    RowId groupOf(std::optional<std::int64_t> pid)
    {
        if (pid)
            return m_processes.groupOf(*pid);
        if (!m_globalGroup)
            m_globalGroup = m_trace.addGroup("Global tracks", std::nullopt, true);
        return *m_globalGroup;
    }

    void addRows(const Row& model, const std::vector<EventTrack*>& tracks)
    {
        std::vector<Piece> pieces;
        for (EventTrack* track : tracks) {
            for (CallTrack& calls : track->slices.nest(m_trace, m_traceEnd, false)) {
                if (calls.empty())
                    continue;
                const TimeRange range = rangeOf(calls);
                pieces.push_back({std::move(calls), range, track});
            }
        }

        std::size_t count = 0;
        for (const std::vector<Piece*>& lane : lanesOf(pieces))
            addLane(model, lane, ++count);
        addInstants(model, tracks);
    }

    void addLane(Row row, const std::vector<Piece*>& pieces, std::size_t number)
    {
        CallTrack& calls = m_trace.addCalls(std::move(pieces.front()->calls));
        for (const Piece* piece : std::span(pieces).subspan(1))
            append(calls, piece->calls);

        row.calls = &calls;
        if (number > 1) {
            row.name += fmt::format(" (lane {})", number);
            row.showsLoad = false;
        }

        const RowId id = m_trace.addRow(std::move(row));
        for (const Piece* piece : pieces)
            piece->track->row = piece->track->row.value_or(id);
    }

    void addInstants(const Row& model, const std::vector<EventTrack*>& tracks)
    {
        if (std::ranges::all_of(tracks, [](const EventTrack* track) { return track->instants.empty(); }))
            return;

        SpanTrack& ticks = m_trace.addSpans();
        const RowId id = m_trace.addRow({.kind = rowkind::instants,
                                         .name = model.name + " instants",
                                         .pid = model.pid,
                                         .parent = model.parent,
                                         .layers = {{&ticks, m_tickLegend}},
                                         .rank = model.rank});
        for (EventTrack* track : tracks) {
            for (const Span& tick : track->instants)
                ticks.append(tick);
            track->row = track->row.value_or(id);
        }
    }

    Recording& m_recording;
    const Descriptors& m_descriptors;
    Nanos m_traceEnd;
    ProcessRows& m_processes;
    TraceBuilder& m_trace;
    const Legend* m_tickLegend = m_trace.addNameLegend(SpanStyle::Tick);
    std::optional<RowId> m_globalGroup;
};

} // namespace

void addTrackRows(Tracks& tracks, Recording& recording, Nanos traceEnd, ProcessRows& processes, TraceBuilder& trace)
{
    RowMaker maker(recording, traceEnd, processes, trace);
    maker.addEventTracks(tracks.ofEvents);
    maker.addAsyncSpans(tracks.asyncSpans);
    for (const auto& [key, counter] : tracks.counters)
        maker.addCounter(key, counter);
}

} // namespace tickscope::perfetto
