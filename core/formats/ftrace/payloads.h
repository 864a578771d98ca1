#pragma once

#include "base/text.h"
#include "trackers/system/event.h"

#include <bit>
#include <span>
#include <string_view>

/// Reads the text of an event, in every spelling that kernels and trace-cmd have used.
namespace tickscope::ftrace {

/// "name: fields" apart. The name is empty for a line that has none, such as the function tracer's.
struct Body {
    std::string_view name;
    std::string_view fields;
};
Body splitBody(std::string_view body);

/// Depends on nothing but the text, so its results can be remembered.
kernel::Payload parseBody(std::string_view body, NameCache& names);
kernel::Payload parseEvent(Body event, NameCache& names);
/// Whether an event of that name is more than a tick; x86's vectors apart.
bool hasParser(std::string_view name);
kernel::Payload parseMarker(std::string_view text, NameCache& names);
kernel::Payload functionCall(std::string_view function, std::string_view caller, NameCache& names);
kernel::Tick eventTick(std::string_view name, NameCache& names);

/// "  + 29.815 us" of function_graph. Negative if the column is blank.
std::optional<Nanos> parseGraphDuration(std::string_view column);
/// "    f() {", "    f();" or "  } /* f */", with its indentation.
std::optional<kernel::GraphCall> parseGraphCall(std::string_view text, Nanos duration, NameCache& names);

/// "f+0x10/0x90 [module]" and "f(x=1)" as "f".
std::string_view bareSymbol(std::string_view symbol);
/// The one letter for a task state as the kernel prints it: "R+", "D|K".
char stateLetter(std::string_view state);
/// The letter for a task state given as the kernel's number, where nothing says which kernel's.
char stateLetter(std::uint64_t state);
std::string softirqRow(std::uint32_t number, std::string_view action);

/// What each subsystem's file offers to parseEvent(). A parser returns nothing for fields that it cannot read.
using FieldParser = std::optional<kernel::Payload> (*)(Body event, NameCache& names);
struct EventParser {
    std::string_view name;
    FieldParser parse;
};
std::span<const EventParser> schedulerParsers();
std::span<const EventParser> interruptParsers();
std::span<const EventParser> powerParsers();
std::span<const EventParser> activityParsers();
std::span<const EventParser> callParsers();
/// "state=600000 cpu_id=0", which is also what LISA's marker says.
std::optional<kernel::Payload> parseFrequency(Body event, NameCache& names);
/// x86's "NAME_entry: vector=N", whose names are too many to list.
std::optional<kernel::Payload> parseVectorEvent(Body event, NameCache& names);

} // namespace tickscope::ftrace
