#pragma once

#include "base/options.h"
#include "model/trace.h"
#include "table/table.h"

#include <optional>
#include <span>
#include <string_view>

namespace tickscope {

/// The timeline follows this option of the process table too.
extern const OptionSpec groupThreadsOption;

/// Makes a scenario keep, in every range, the number that it has in the whole trace. The window always sets it.
extern const OptionSpec keepNumbersOption;

struct Query {
    const Trace& trace;
    TimeRange range;
    const Options& options;
    const Progress& progress;
    /// Of the trace on the shared axis, for an option that is a time there.
    Nanos offset = 0;
};

/// A function of (trace, range, options) that returns a table.
struct Analysis {
    std::string_view name;
    std::string_view title;
    /// The panel of the window that shows it; empty for none.
    std::string_view panel;
    std::string_view help;
    /// Whether it means anything for this kind of trace.
    bool (*appliesTo)(const Trace&);
    /// Whether this trace has the events for it. Null for always.
    bool (*hasData)(const Trace&);
    /// May throw UsageError and Cancelled.
    Table (*compute)(const Query&);
    /// Every column that it can have, with any trace and any options, so that a budget can be checked without either.
    std::vector<TableColumn> columns;
    /// Query options. Changing one needs no reload.
    std::vector<const OptionSpec*> options;
    /// Which events to record, for when it is empty.
    std::string_view hint;
    /// A list has a row for each occurrence of something, and so nothing to compare.
    bool isList = false;
    /// False if a format's own summary is all that it reads.
    bool needsEvents = true;
    /// False if it is the same for every range.
    bool followsRange = true;
    /// What a file that is not recognised is read as, if this table is asked for.
    std::string_view assumedFormat;

    bool isOfferedFor(const Trace& trace) const { return appliesTo(trace) && (!hasData || hasData(trace)); }
};

/// A trace on a time axis that it may share with others.
struct PlacedTrace {
    TracePointer trace;
    /// Added to the trace's own times.
    Nanos offset = 0;

    TimeRange range() const { return trace->range.shifted(offset); }
    /// A range of the shared axis, or all of it, on the trace's own clock. It is cut to the trace: time outside was
    /// not observed, so it must not dilute a percentage.
    TimeRange ownRange(std::optional<TimeRange> shared) const;
    /// The file's name without its folder.
    std::string name() const;
};

std::span<const Analysis* const> analyses();
const Analysis* findAnalysis(std::string_view name);
/// The analyses with a panel that any of the traces has data for.
std::vector<const Analysis*> offeredAnalyses(std::span<const PlacedTrace> traces);
/// Every analysis's options, once each.
std::vector<const OptionSpec*> queryOptions();

/// The table for a range of the shared axis, or for all of it. Where several traces have the table, their rows
/// follow each other, with a last column `source`. Throws UsageError if it applies to none.
Table computeTable(const Analysis& analysis, std::span<const PlacedTrace> traces, std::optional<TimeRange> range,
                   const Options& options, const Progress& progress);

/// "Times are at 240 MHz, assumed: ...". Empty for a trace whose clock is known.
std::string clockCaveat(const Trace& trace);

TimeRange wholeRange(std::span<const PlacedTrace> traces);
/// Of the shared axis: ticks only if no trace's clock has a unit.
TimeUnit sharedUnit(std::span<const PlacedTrace> traces);

} // namespace tickscope
