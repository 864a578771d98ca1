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

    using ByName = std::map<std::string_view, Column<Span>>;

    void add(const Edge& edge) { m_edges.push_back(edge); }

    /// The AsyncSpans of each owner.
    std::map<std::int64_t, ByName> pair(TraceBuilder& trace);

private:
    std::vector<Edge> m_edges;
};

/// Deals spans that may overlap into lanes, and adds rows like `model` for them, which are then the trace's last.
void addLaneRows(TraceBuilder& trace, const Row& model, Column<Span> spans, const Legend* legend);

} // namespace tickscope
