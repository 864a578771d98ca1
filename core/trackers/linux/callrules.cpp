#include "base/limits.h"
#include "base/text.h"
#include "trackers/linux/markers.h"
#include "trackers/linux/rules.h"

#include <array>

namespace tickscope::tracepoint {

using namespace kernel;

namespace {

namespace field {
const FieldName ip{"ip"};
const FieldName parentIp{"parent_ip"};
const FieldName buf{"buf"};
const FieldName str{"str"};
const FieldName func{"func"};
const FieldName depth{"depth"};
const FieldName calltime{"calltime"};
const FieldName rettime{"rettime"};

/// The text of function_graph has no calltime and rettime but their difference, in nanoseconds here. It also joins the
/// entry and the exit of a call with no children in one line, which is an entry with the field `leaf`.
const FieldName duration{"duration"};
const FieldName leaf{"leaf"};
} // namespace field

std::string_view symbolIn(const Input& event, const FieldName& name)
{
    return bareSymbol(event.fields.text(name).value_or(""));
}

/// The text of a trace has only a marker's first line in its event, so every form goes by that.
Payload markerOf(const Input& event, std::string_view text)
{
    return interpretMarker(before(text, "\n"), event.names);
}

/// A write to trace_marker, or trace_puts, which the kernel shows under the name of the function that called it.
Meaning print(const Input& event)
{
    const std::string_view writer = event.fields.text(field::ip).value_or("");
    const auto text = event.fields.text(field::buf);
    // With no symbols the writer is only an address, and it is mostly trace_marker's.
    const bool isMarker = writer.starts_with(markerEvent) || writer.starts_with("0x") || writer == "0";
    if (isMarker)
        return markerOf(event, text.value_or(""));
    return text ? eventTick(bareSymbol(writer), event.names) : eventTick(event);
}

/// trace_printk, which the kernel shows under the name of the function that called it.
Meaning printk(const Input& event)
{
    if (!event.fields.has(field::ip))
        return eventTick(event);

    const std::string_view caller = symbolIn(event, field::ip);
    const auto text = event.fields.text(event.fields.has(field::str) ? field::str : field::buf);
    if (caller == markerEvent && text)
        return markerOf(event, *text);
    return eventTick(caller, event.names);
}

/// One queue serves all SPI buses here, as the function tracer does not say which a call is for.
Meaning functionCall(const Input& event)
{
    const std::string_view function = symbolIn(event, field::ip);
    const std::string_view caller = symbolIn(event, field::parentIp);
    if (function == "spi_async" && caller == "spi_sync")
        return Silent{};
    if (function == "spi_sync" || function == "spi_async") {
        const NameId row = event.names.intern("spi:", caller.empty() ? "unknown" : caller);
        return SpanEdge{.kind = Kind::Spi, .pairing = Pairing::Queue, .edge = Edge::Begin, .row = row};
    }
    if (function == "spi_complete")
        return SpanEdge{.kind = Kind::Spi, .pairing = Pairing::Queue, .edge = Edge::End};
    return Tick{Kind::Function, event.names.intern("kernel function:", function)};
}

Meaning graphCall(const Input& event, GraphCall::Step step, std::optional<Nanos> duration)
{
    const auto depth = event.fields.number<std::int32_t>(field::depth);
    if (!depth)
        return std::nullopt;
    const NameId name = event.names.intern(symbolIn(event, field::func));
    return GraphCall{duration.value_or(GraphCall::noDuration), name, *depth, step};
}

Meaning graphEntry(const Input& event)
{
    if (event.fields.has(field::leaf))
        return graphCall(event, GraphCall::Step::Leaf, event.fields.number<Nanos>(field::duration));
    return graphCall(event, GraphCall::Step::Entry, std::nullopt);
}

Meaning graphExit(const Input& event)
{
    const auto called = event.fields.number<std::uint64_t>(field::calltime);
    const auto returned = event.fields.number<std::uint64_t>(field::rettime);
    if (!called && !returned)
        return graphCall(event, GraphCall::Step::Exit, event.fields.number<Nanos>(field::duration));
    if (!called || !returned || *returned - *called > limits::nanos)
        return std::nullopt;
    return graphCall(event, GraphCall::Step::Exit, Nanos(*returned - *called));
}

/// A stack belongs to the event before it, and has no row.
Meaning stack(const Input& event)
{
    return StackTrace{.isOfUser = event.type == "user_stack"};
}

constexpr std::array rules{
    Rule{"print", print},
    Rule{"bprint", printk},
    Rule{"bputs", printk},
    Rule{"function", functionCall},
    Rule{"funcgraph_entry", graphEntry},
    Rule{"funcgraph_exit", graphExit, Rule::Reads::UniqueFields},
    Rule{"kernel_stack", stack, Rule::Reads::Nothing},
    Rule{"user_stack", stack, Rule::Reads::Nothing},
};

} // namespace

std::span<const Rule> callRules()
{
    return rules;
}

} // namespace tickscope::tracepoint
