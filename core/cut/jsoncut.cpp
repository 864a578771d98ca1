#include "cut/jsoncut.h"

#include "base/limits.h"
#include "base/text.h"
#include "export/escaping.h"
#include "table/losses.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

namespace tickscope {

namespace {

std::string microseconds(Nanos time)
{
    return formatScaled(time, 3);
}

/// Makes each complete call as long as its duration. function_graph measures that apart from its stamps, and the two
/// can disagree, so calls are moved by as little as keeps them nested. They come in preorder, with durations in
/// nanoseconds.
void fitToDurations(std::vector<Call>& calls)
{
    // The time that each call and its later siblings need.
    std::vector<Nanos> needs(calls.size());
    std::vector<Nanos> needByDepth;
    for (std::size_t index = calls.size(); index-- > 0;) {
        needByDepth.resize(calls[index].depth + 1);
        needByDepth.back() += calls[index].duration;
        needs[index] = needByDepth.back();
    }

    // What is still free within the call at each depth.
    constexpr TimeRange allTime{-limits::nanos, limits::nanos};
    std::vector<TimeRange> rooms;
    for (std::size_t index = 0; index < calls.size(); ++index) {
        Call& call = calls[index];
        rooms.resize(call.depth + 1, allTime);
        const TimeRange room = rooms.back();
        call.start = std::max(room.begin, std::min(call.start, room.end - needs[index]));
        if (call.complete) {
            call.end = std::min(call.start + call.duration, room.end);
            rooms.back().begin = call.end;
        }
        rooms.push_back({call.start, call.complete ? call.end : room.end});
    }
}

bool standsForProcess(const Row& row)
{
    return row.isGroup() && row.processId;
}

/// A process stays one, and any other group of rows at the top becomes one. Each row becomes a thread.
class JsonWriter {
public:
    JsonWriter(const Trace& trace, TimeRange range, Output& output, const Progress& progress)
        : m_trace(trace)
        , m_range(range)
        , m_output(output)
        , m_progress(progress)
    {
    }

    void write()
    {
        m_output.write("{\"traceEvents\": [");
        for (RowId id = 0; id < m_trace.rows.size(); ++id) {
            const Row& row = m_trace.rows[id];
            if (!fitsJson(row) || (!row.counter && !row.hasAnythingIn(m_range)))
                continue;

            beginThread(id);
            if (row.calls)
                writeCalls(*row.calls);
            else if (row.counter)
                writeCounter(row);
            else
                writeSpans(row);
        }

        // Chrome JSON has no way to mark a gap, and the cut leaves out the calls that are incomplete.
        const std::array traces{PlacedTrace{m_trace.shared_from_this()}};
        if (findDoubt(traces, m_range, Loss::Of::Calls))
            writeEvent('M', problem::lostInOriginal.name(), m_range.begin);
        m_output.write("\n]}\n");
    }

private:
    void writeEvent(char phase, std::string_view name, Nanos time, std::string_view more = {})
    {
        m_progress.throwIfCancelled();
        m_output.write(fmt::format(R"({}{{"ph": "{}", "name": {}, "ts": {}, "pid": {}, "tid": {}{}}})", m_separator,
                                   phase, jsonString(name), microseconds(time), m_process, m_thread, more));
        m_separator = ",\n";
    }

    void writeName(std::string_view ofWhat, std::string_view name)
    {
        writeEvent('M', ofWhat, m_range.begin, fmt::format(R"(, "args": {{"name": {}}})", jsonString(name)));
    }

    void beginThread(RowId id)
    {
        RowId top = id;
        while (m_trace.rows[top].parent && !standsForProcess(m_trace.rows[top]))
            top = *m_trace.rows[top].parent;
        m_process = top + 1;
        if (m_namedProcesses.insert(m_process).second)
            writeName("process_name", m_trace.rows[top].name);

        // Two rows of one thread must not share an id, or their calls would be nested in each other.
        constexpr std::int64_t pastEveryPid = 1 << 22;
        const Row& row = m_trace.rows[id];
        m_thread = row.pid.value_or(pastEveryPid + id);
        if (!m_threads.emplace(m_process, m_thread).second)
            m_thread = pastEveryPid + id;
        if (row.calls)
            writeName("thread_name", row.name);
    }

    void writeCalls(const CallTrack& calls)
    {
        std::vector<std::uint32_t> indexes;
        for (const SpanTrack& lane : calls.lanes()) {
            for (const Span& span : lane.touching(m_range))
                indexes.push_back(CallSpan::from(span).call);
        }
        std::ranges::sort(indexes);

        std::vector<Call> chosen;
        for (const std::uint32_t index : indexes) {
            Call& call = chosen.emplace_back(calls.call(index));
            call.duration = call.complete ? m_trace.callNanos(call.duration) : 0;
        }
        fitToDurations(chosen);

        for (const Call& call : chosen) {
            // One with no duration lasts to the end of the file, and would take in all that follows it.
            if (call.complete)
                writeEvent('X', m_trace.names[call.name], call.start,
                           R"(, "dur": )" + microseconds(call.end - call.start));
            else if (call.end >= m_range.end)
                writeEvent('B', m_trace.names[call.name], call.start);
        }
    }

    void writeCounter(const Row& row)
    {
        const CounterTrack& counter = *row.counter;
        const auto writeValue = [&](Nanos time, double value) {
            writeEvent('C', row.title(), time, fmt::format(R"(, "args": {{"value": {}}})", value));
        };

        if (const auto step = counter.at(m_range.begin); step && step->start < m_range.begin)
            writeValue(m_range.begin, step->value);
        for (std::size_t number = counter.seek(m_range.begin); number < counter.size(); ++number) {
            const CounterTrack::Point point = counter.point(number);
            if (point.time > m_range.end)
                break;
            if (point.hasValue())
                writeValue(point.time, point.value);
        }
    }

    void writeSpans(const Row& row)
    {
        for (const Layer& layer : row.layers) {
            for (const AsyncSpan& span : SpanRange<AsyncSpan>(layer.track->touching(m_range))) {
                if (row.kind == rowkind::instants) {
                    writeEvent('i', m_trace.names[span.name], span.start, R"(, "s": "t")");
                    continue;
                }

                const std::string identity = fmt::format(R"(, "cat": "async", "id": {})", ++m_asyncSpans);
                writeEvent('b', m_trace.names[span.name], span.start, identity);
                if (span.isMatched)
                    writeEvent('e', m_trace.names[span.name], span.end, identity);
            }
        }
    }

    const Trace& m_trace;
    TimeRange m_range;
    Output& m_output;
    const Progress& m_progress;
    std::string_view m_separator = "\n";
    std::int64_t m_process = 0;
    std::int64_t m_thread = 0;
    std::set<std::int64_t> m_namedProcesses;
    std::set<std::pair<std::int64_t, std::int64_t>> m_threads;
    std::uint64_t m_asyncSpans = 0;
};

} // namespace

bool fitsJson(const Row& row)
{
    return row.calls || row.kind == rowkind::counter || row.holdsAsyncSpans() || row.kind == rowkind::instants;
}

void writeJsonCut(const Trace& trace, TimeRange range, Output& output, const Progress& progress)
{
    JsonWriter(trace, range, output, progress).write();
}

} // namespace tickscope
