#include "formats/perfetto/framecollector.h"

#include "formats/perfetto/frameevent.h"
#include "trackers/slices/asyncspans.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace tickscope::perfetto {
namespace {

/// A frame on its row. It also reads as an AsyncSpan.
struct FrameSpan : Interval {
    NameId name = emptyName;
    /// Its place among the frames. Unset if it has no end.
    std::optional<std::uint32_t> index;

    static FrameSpan from(const Span& span)
    {
        return {{span.start, span.end}, span.value, span.detail != 0 ? std::optional(span.detail - 1) : std::nullopt};
    }
    Span toSpan() const { return {start, end, name, index ? *index + 1 : 0}; }
};

struct LayerSpans {
    Column<Span> actual;
    Column<Span> expected;
};

Description describe(const FrameSpan& span, const DisplayFrames& frames, const NameTable& names)
{
    Description description{std::string(names[span.name])};
    if (!span.index) {
        description.facts.push_back({"End", "not in the trace"});
        return description;
    }

    const DisplayFrame& frame = frames.all[*span.index];
    description.eventHint = fmt::format("token={}", frame.token);
    description.facts.push_back({"Token", std::to_string(frame.token)});
    if (frame.jank != 0)
        description.facts.push_back({"Jank", frame.isJanky() ? frame.describeJank() : "none"});
    return description;
}

Legend legendOf(const DisplayFrames& frames, const NameTable& names)
{
    return {.colourName = [&names](std::uint32_t name) { return std::string(names[name]); },
            .label =
                [&frames](const Span& span) {
                    const auto index = FrameSpan::from(span).index;
                    return index ? std::to_string(frames.all[*index].token) : std::string();
                },
            .describe = [&frames, &names](const Span& span) { return describe(FrameSpan::from(span), frames, names); }};
}

void linkActualFrames(std::vector<DisplayFrame>& frames)
{
    using Key = std::tuple<std::int64_t, std::int64_t, std::optional<NameId>>;
    const auto keyOf = [](const DisplayFrame& frame) { return Key(frame.token, frame.pid, frame.layer); };

    std::map<Key, std::uint32_t> expected;
    std::map<std::int64_t, std::uint32_t> ofDisplay;
    for (std::uint32_t index = 0; index < frames.size(); ++index) {
        const DisplayFrame& frame = frames[index];
        if (frame.isMatched && !frame.isActual)
            expected.emplace(keyOf(frame), index);
        else if (frame.isMatched && !frame.layer)
            ofDisplay.emplace(frame.token, index);
    }

    for (DisplayFrame& frame : frames) {
        if (!frame.isActual)
            continue;
        if (const auto found = expected.find(keyOf(frame)); found != expected.end())
            frame.expected = found->second;
        if (const auto found = ofDisplay.find(frame.displayToken); frame.layer && found != ofDisplay.end())
            frame.shownBy = found->second;
    }
}

void noteRow(RowId id, const Row& row, DisplayFrames& frames)
{
    for (const Layer& layer : row.layers) {
        for (const FrameSpan& span : SpanRange<FrameSpan>(layer.track->all())) {
            if (span.index)
                frames.all[*span.index].row = id;
        }
    }
}

} // namespace

void FrameCollector::add(const EventPacket& where, const Packet& packet)
{
    FrameEvent event(packet.payload);
    if (!event.isKnown) {
        m_log.faults().note(problem::unknownRecord, where.packet.address,
                            "has a frame event of a kind that Tickscope does not read");
        return;
    }

    const Nanos time = m_log.timeOf(where.stamp, where);
    m_log.add(where, {time, time}, m_log.names().intern(event.type()));

    if (event.begun && event.layer)
        event.begun->layer = m_log.names().intern(*event.layer);
    m_edges.push_back({time, where.packet.address, event.cookie, event.begun});
}

std::vector<DisplayFrame> FrameCollector::pair()
{
    std::ranges::stable_sort(m_edges, {}, &Edge::time);

    std::vector<DisplayFrame> frames;
    std::vector<Address> packets;
    std::unordered_map<std::uint64_t, std::size_t> open;
    for (const Edge& edge : m_edges) {
        if (edge.begun) {
            open[edge.cookie] = frames.size();
            frames.emplace_back(*edge.begun).range = {edge.time, edge.time};
            packets.push_back(edge.packet);
        } else if (const auto begin = open.extract(edge.cookie)) {
            frames[begin.mapped()].range.end = edge.time;
            frames[begin.mapped()].isMatched = true;
        } else {
            m_log.faults().note(problem::unmatchedEnd, edge.packet, "ends a frame that never began", edge.time);
        }
    }

    for (std::size_t index = 0; index < frames.size(); ++index) {
        if (!frames[index].isMatched)
            m_log.faults().note(problem::unmatchedStart, packets[index],
                                "begins a frame that has no end, and is only a tick", frames[index].range.begin);
    }

    return frames;
}

void FrameCollector::addRows(ProcessRows& processes)
{
    if (m_edges.empty())
        return;

    DisplayFrames& frames = m_trace.addRecords<DisplayFrames>();
    frames.all = pair();
    linkActualFrames(frames.all);

    NameTable& names = m_trace.names();
    std::map<std::pair<std::int64_t, std::string_view>, LayerSpans> byProcessAndLayer;
    for (std::uint32_t index = 0; index < frames.all.size(); ++index) {
        const DisplayFrame& frame = frames.all[index];
        const std::string_view layer = frame.layer ? names[*frame.layer] : "display";
        const NameId name = m_log.names().intern(frame.isActual ? "actual:" : "expected:", layer);
        const FrameSpan span{
            {frame.range.begin, frame.range.end}, name, frame.isMatched ? std::optional(index) : std::nullopt};
        LayerSpans& spans = byProcessAndLayer[{frame.pid, layer}];
        (frame.isActual ? spans.actual : spans.expected).append(span.toSpan());
    }

    const Legend* legend = m_trace.addLegend(legendOf(frames, names));
    std::vector<Row>& rows = m_trace.draft().rows;
    for (auto& [key, spans] : byProcessAndLayer) {
        const RowId process = processes.groupOf(key.first);
        const auto first = RowId(rows.size());
        for (Column<Span>* ofKind : {&spans.actual, &spans.expected}) {
            if (ofKind->empty())
                continue;
            const std::string name(names[FrameSpan::from((*ofKind)[0]).name]);
            addLaneRows(m_trace, {.kind = rowkind::frame, .name = name, .rank = ProcessRows::framesRank},
                        std::move(*ofKind), legend);
        }

        // A layer's other rows stand beneath its first, so that they stay together in any order of rows.
        for (RowId row = first; row < rows.size(); ++row) {
            rows[row].parent = row == first ? process : first;
            noteRow(row, rows[row], frames);
        }
    }
}

} // namespace tickscope::perfetto
