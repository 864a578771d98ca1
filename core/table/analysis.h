#pragma once

#include "base/options.h"
#include "base/progress.h"
#include "table/table.h"
#include "table/tracescope.h"

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope {

struct Query {
    const Trace& trace;
    TimeRange range;
    const Options& options;
    const Progress& progress;
    /// Of the trace on the shared axis, for an option that is a time there.
    Nanos offset = 0;
};

/// A panel of the window that shows tables. It is a constant that its tables point to.
struct TablePanel {
    /// Settings know the panel by this, so it must not change.
    std::string_view id;
    std::string_view title;
    /// Where the title would mean nothing in an RTOS.
    std::string_view rtosTitle;

    /// Whether such a trace opens with this panel in front, in the place of Summary. Null for never.
    bool (*leadsFor)(const Trace&) = nullptr;
};

/// A function of (trace, range, options) that returns a table.
struct Analysis {
    std::string_view name;
    std::string_view title;

    /// Null for a table that answers a question about one thread, moment or event. The window shows it elsewhere.
    const TablePanel* panel = nullptr;
    std::string_view help;

    /// Whether it means anything for this kind of trace.
    bool (*appliesTo)(const Trace&) = nullptr;

    /// Whether this trace has the events for it. Null for always.
    bool (*hasData)(const Trace&) = nullptr;

    /// May throw UsageError and Cancelled.
    Table (*compute)(const Query&) = nullptr;

    /// Stands in for `compute` where the rows of all the traces are ranked together.
    Table (*computeForAll)(const TraceScope&, const Options&, const Progress&) = nullptr;

    /// Every column that it can have, with any trace and any options, so that a budget can be checked without either.
    TableColumns columns;

    /// Query options. Changing one needs no reload.
    std::vector<const OptionSpec*> options;

    /// Which events to record, for when it is empty.
    std::string_view hint;

    /// A list has a row for each occurrence of something, and so nothing to compare.
    bool isList = false;

    /// Whether it is too long for a report of all tables, and is given only if it is named.
    bool isOnRequest = false;
    /// The option without which it has no rows, and no place in such a report. Null for none.
    const OptionSpec* needs = nullptr;
    /// False if a format's own summary is all that it reads.
    bool needsEvents = true;

    /// Whether it reads events back from the file, for which the loader must keep the source.
    bool readsFields = false;

    /// False if it is the same for every range.
    bool followsRange = true;

    /// What a file that is not recognised is read as, if this table is asked for.
    std::string_view assumedFormat;

    /// The losses that put its figures in doubt, beside those of anything. Unset for a table of the losses themselves,
    /// on which a budget says how much loss is allowed.
    std::optional<Loss::Of> doubtedBy = Loss::Of::Anything;

    bool isOfferedFor(const Trace& trace) const { return appliesTo(trace) && (!hasData || hasData(trace)); }
    bool isReportedUnasked(const Options& given) const
    {
        return !isOnRequest && (!needs || !given.text(*needs).empty());
    }
    bool appliesToAny(std::span<const PlacedTrace> traces) const;
    bool isOfferedForAny(std::span<const PlacedTrace> traces) const;
};

/// All the tables that there are, or some of them. Only the catalog knows them all, and hands them to what needs them.
using Analyses = std::span<const Analysis* const>;

/// Where several traces have the table, their rows follow each other, with a last column `source`.
/// Throws UsageError if it applies to none.
Table computeTable(const Analysis& analysis, const TraceScope& scope, const Options& options, const Progress& progress);

/// "Times are at 240 MHz, assumed: ...". Empty for a trace whose clock is known.
std::string clockCaveat(const Trace& trace);

} // namespace tickscope
