#pragma once

#include "analysis/events/filter.h"
#include "analysis/events/scan.h"
#include "table/analysis.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// Turns the names that a user gives into a trace's types and fields. A name that the trace lacks is a MissingName,
/// with the nearest that it has: a count of none for a misspelt name would pass for an answer.
namespace tickscope {

/// All of them, if there are no globs.
TypeChoice chooseTypes(const Trace& trace, const std::vector<std::string_view>& globs);

/// Some event of the chosen types must have the field. `whose` names those types for the message.
FieldReference requireField(const Trace& trace, const TypeChoice& types, std::string_view name, std::string_view whose,
                            const Progress& progress);

/// Some event of the trace must have each of its fields. Throws a FilterError of either kind.
Filter requireFilter(const Trace& trace, const TypeChoice& types, std::string_view text, const Progress& progress);

/// What --event and --where ask for.
struct EventChoice {
    EventChoice(const Trace& trace, const Options& options, const Progress& progress);

    /// "dma_submit", or "this trace", to complete "... has no field".
    std::string subject;
    TypeChoice types;
    Filter filter;
};

/// Of several traces, each need have only some of the events that --event names. This leaves out those of the others.
Options withEventsOf(const Trace& trace, std::span<const PlacedTrace> all, Options options);

/// The indexes of those of the events that are chosen.
Column<std::uint32_t> findMatches(const Trace& trace, const EventChoice& choice, EventIndexes among,
                                  const Progress& progress);

} // namespace tickscope
