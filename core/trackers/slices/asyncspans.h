#pragma once

#include "model/tracebuilder.h"

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

namespace tickscope {

/// Spans that belong to no thread's stack, and may overlap. Their begins and ends come in any order.
class AsyncSpans {
public:
    struct Edge {
        Nanos time;
        /// The edges that belong together have the same.
        std::uint64_t key;
        /// An end closes the newest open span with its key and its name, or with any name if it has none.
        NameId name;
        /// What a begin's span is called, if that is not its name.
        NameId title;
        /// Whose span it is, by a number of the caller's.
        std::int64_t owner;
        bool isBegin;
    };

    /// The AsyncSpans that stand on one row, and on its further lanes.
    struct Named {
        std::string_view name;
        Column<Span> spans;
    };

    void add(const Edge& edge) { m_edges.append(edge); }

    /// Those of each owner, in the order of their names. Where the names are too many, they are all in one.
    std::map<std::int64_t, std::vector<Named>> pair(TraceBuilder& trace);

private:
    Column<Edge> m_edges;
};

/// In a trace with no more names of async spans than this, each has rows of its own.
constexpr std::size_t mostAsyncNamesWithRows = 1000;

struct AsyncNameCounts {
    std::size_t ofTrace = 0;
    std::size_t ofProcess = 0;
};

/// Whether all the async spans of a process share its lanes, whatever their names.
bool sharesAsyncLanes(AsyncNameCounts names);

/// Gives each of a few lanes a row like `model`, and lets the rest share the last. No other row may be added between.
class LaneRows {
public:
    LaneRows(TraceBuilder& trace, Row model)
        : m_trace(trace)
        , m_model(std::move(model))
    {
    }

    /// Returns the lane's row.
    RowId add(Layer lane);

private:
    TraceBuilder& m_trace;
    Row m_model;
    std::size_t m_lanes = 0;
};

/// Deals spans that may overlap into lanes, and adds rows like `model` for them, which are then the trace's last.
void addLaneRows(TraceBuilder& trace, const Row& model, Column<Span> spans, const Legend* legend);

} // namespace tickscope
