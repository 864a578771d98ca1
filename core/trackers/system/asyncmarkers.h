#pragma once

#include "trackers/system/recordsbuilder.h"

namespace tickscope::kernel {

/// Keeps the spans of async markers until it is known which of their names get a row each. A program may give each of
/// its requests a name of its own, and then they all share the lanes of its process.
class AsyncMarkers {
public:
    explicit AsyncMarkers(RecordsBuilder& builder)
        : m_builder(builder)
    {
    }

    void noteBegin(NameId name, EventPid process);
    void add(const MarkerSpan& span) { m_spans.append(span.toSpan()); }

    /// Makes the shared lanes, and returns the spans of the other names, each of which then has its Activity.
    /// `isInDoubt` says whether a span that has ended must count as unmatched after all.
    Column<MarkerSpan> finish(const std::function<bool(const MarkerSpan&)>& isInDoubt);

private:
    struct Name {
        /// The process that wrote all its spans, or 0 if they are of several.
        EventPid owner = 0;
        bool hasBegun = false;
        bool isShared = false;
        bool hasMatch = false;
    };

    void chooseShared();
    void addLanes(Pid owner, Column<Span> spans);

    RecordsBuilder& m_builder;
    StateTable<Name> m_states;
    /// In the order of their first begins.
    Column<NameId> m_names;
    PackedColumn<Span> m_spans;
};

} // namespace tickscope::kernel
