#pragma once

#include "base/hash.h"
#include "formats/json/jsonsource.h"
#include "formats/json/traceevent.h"
#include "trackers/slices/asyncspans.h"
#include "trackers/slices/flowsteps.h"
#include "trackers/slices/slices.h"

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace tickscope::json {

/// Gathers Chrome trace events, in any order and from any number of files, and makes rows of them.
class Collector {
public:
    /// Calls and spans that have the argument `groupedBy` get its value in their name.
    explicit Collector(TraceBuilder& trace, std::string_view groupedBy = {})
        : m_trace(trace)
        , m_names(trace.names())
        , m_groupedBy(groupedBy)
    {
    }

    /// Reads a list of events, whose bracket is next, or events with no list around them. False if the input ends
    /// within it.
    bool readList(JsonStream& stream, std::size_t file);
    /// Adds the rows. The trace is left to be finished.
    void addRows();
    ThreadNames threadNames() const;
    bool hasGrouped() const { return m_hasGrouped; }

private:
    struct Thread {
        std::string tid;
        std::string name;
        Slices slices;
        SpanTrack* instants = nullptr;
        std::optional<RowId> row;
    };

    struct Process {
        std::string pid;
        /// Its place among the processes.
        std::int64_t number = 0;
        std::string name;
        std::deque<Thread> threads;
        std::map<std::string, CounterTrack*, std::less<>> counters;
    };

    void add(const TraceEvent& event, Place place, JsonStream& stream);
    void addUndrawn(const TraceEvent& event, Place place, JsonStream& stream);
    void addTimed(const TraceEvent& event, Phase phase, NameId name, TimeRange range, JsonStream& stream);
    void addComplete(const TraceEvent& event, NameId name, TimeRange range, JsonStream& stream);
    void addInstant(Nanos time, NameId name);
    void addStep(const TraceEvent& event, Phase phase, NameId name, Nanos time);
    NameId nameOf(const TraceEvent& event) { return m_names.intern(textOf(event.name, m_scratch)); }
    /// The name, with the value of the argument that calls are grouped by. Empty if the event lacks that.
    NameId groupedName(const TraceEvent& event, NameId name);
    NameId typeCalled(NameId name) { return name != emptyName ? name : m_names.intern(unnamedEvent); }
    void skipUnreadable(JsonStream& stream);
    void addMetadata(const TraceEvent& event);
    void addCounter(const TraceEvent& event, Nanos time);
    void findThread(const TraceEvent& event);

    bool isInOrderOfEnding() const;
    void addThreadRows(Thread& thread, RowId group, const Legend* instant, bool laterIsParent);

    TraceBuilder& m_trace;
    NameTable& m_names;
    std::string m_groupedBy;
    bool m_hasGrouped = false;
    std::string m_scratch;
    std::deque<Process> m_processes;
    std::unordered_map<std::string, Process*> m_processByPid;
    std::unordered_map<std::string, std::pair<Process*, Thread*>> m_threadByKey;

    /// The pid and the tid as the last event spelt them, and what they stand for. The next event mostly has the same.
    std::string m_lastPid;
    std::string m_lastTid;
    Process* m_process = nullptr;
    Thread* m_thread = nullptr;
    AsyncSpans m_asyncSpans;
    FlowSteps m_flows;
    std::optional<TimeRange> m_range;
    /// Names and other phases are listed among the events, but their stamps must not stretch the trace.
    std::vector<std::pair<EventIndex::Entry, NameId>> m_undrawn;
};

} // namespace tickscope::json
