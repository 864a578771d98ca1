#include "formats/ftrace/payloads.h"

#include "base/hash.h"
#include "base/limits.h"
#include "model/calltrack.h"

namespace tickscope::ftrace {

using namespace kernel;

namespace {

std::optional<Payload> parseMarkerEvent(Body event, NameCache& names)
{
    return parseMarker(event.fields, names);
}

/// trace-cmd's "print: tracing_mark_write: text", "print: 0xffff0819ff24s: text" or "print: ip=f buf=text".
std::optional<Payload> parsePrint(Body event, NameCache& names)
{
    const bool isRaw = event.fields.starts_with("ip=");
    const auto text = after(event.fields, isRaw ? " buf=" : ": ");
    const std::string_view writer = before(event.fields.substr(isRaw ? 3 : 0), isRaw ? " " : ":");
    if (writer.starts_with("tracing_mark_write") || writer.starts_with("0x") || writer == "0")
        return parseMarker(text.value_or(""), names);
    return eventTick(text ? bareSymbol(writer) : event.name, names);
}

/// trace_printk, which the kernel shows under the name of the function that called it.
std::optional<Payload> parsePrintk(Body event, NameCache& names)
{
    if (event.fields.starts_with("ip="))
        return eventTick(bareSymbol(wordAfter(event.fields, "ip=")), names);
    const Body inner = splitBody(event.fields);
    if (inner.name == "tracing_mark_write")
        return parseMarker(inner.fields, names);
    return eventTick(inner.name.empty() ? event.name : inner.name, names);
}

/// trace-cmd's "+ 29.815 us  |  f();", or the raw "func=0xffffba5d calltime=0xa9 rettime=0xb3 depth=1".
std::optional<Payload> parseGraphEvent(Body event, NameCache& names)
{
    if (!event.fields.starts_with("func=")) {
        const auto duration = parseGraphDuration(before(event.fields, "|"));
        const auto call =
            duration ? parseGraphCall(after(event.fields, "|").value_or(""), *duration, names) : std::nullopt;
        return call ? std::optional<Payload>(*call) : std::nullopt;
    }
    const auto depth = integerAfter<std::int32_t>(event.fields, "depth=");
    const NameId name = names.intern(bareSymbol(wordAfter(event.fields, "func=")));
    if (!depth)
        return std::nullopt;
    if (event.name == "funcgraph_entry")
        return GraphCall{-1, name, *depth, GraphCall::Edge::Entry};
    const auto called = integerAfter<std::uint64_t>(event.fields, "calltime=");
    const auto returned = integerAfter<std::uint64_t>(event.fields, "rettime=");
    if (!called && !returned)
        return GraphCall{-1, name, *depth, GraphCall::Edge::Exit};
    if (!called || !returned || *returned - *called > limits::nanos)
        return std::nullopt;
    return GraphCall{Nanos(*returned - *called), name, *depth, GraphCall::Edge::Exit};
}

/// "name|value", after the pid. Chrome adds a category after the value.
std::optional<Payload> parseCounter(Pid pid, std::string_view text, NameCache& names)
{
    const std::size_t bar = text.rfind('|');
    if (bar == npos)
        return std::nullopt;
    if (const auto value = parseReal(trimmed(text.substr(bar + 1))))
        return Sample{*value, names.intern(text.substr(0, bar)), SampleUnit::None, pid};
    if (const auto value = parseReal(before(after(text, "|").value_or(""), "|")))
        return Sample{*value, names.intern(before(text, "|")), SampleUnit::None, pid};
    return std::nullopt;
}

/// After the pid, "name|cookie" of S and F, "track|name|cookie" of G, or "track|cookie" of H.
std::optional<Payload> parseAsyncEdge(char letter, Pid pid, std::string_view text, NameCache& names)
{
    const std::size_t bar = text.rfind('|');
    if (bar == npos)
        return std::nullopt;
    const bool isOnTrack = letter == 'G' || letter == 'H';
    const std::string_view named = text.substr(0, bar);
    const std::string_view matchedBy = isOnTrack ? before(named, "|") : named;
    const std::string_view name = isOnTrack ? after(named, "|").value_or(named) : named;
    const std::uint64_t key =
        mixHash(mixHash(hashText(matchedBy), hashText(trimmedEnd(text.substr(bar)))), std::uint64_t(pid));
    return SpanEdge{Kind::Marker, Pairing::Queue, letter == 'S' || letter == 'G', names.intern("marker:", name), key};
}

} // namespace

Payload parseMarker(std::string_view text, NameCache& names)
{
    if (trimmedEnd(text) == "E" || text.starts_with("E|"))
        return MarkerCall{emptyName, false};

    Scanner scanner(text.substr(std::min<std::size_t>(1, text.size())));
    const auto pid = scanner.field<std::int64_t>("|");
    const bool hasFields = scanner.skip('|');
    // Whatever a B lacks, an E will follow for it.
    if (text.starts_with("B|")) {
        const std::string_view name = pid && !hasFields && !scanner.atEnd() ? text.substr(2) : scanner.rest();
        return MarkerCall{names.intern(name.empty() ? unnamedCall : name), true};
    }

    std::optional<Payload> payload;
    if (pid && hasFields && text[0] == 'C')
        payload = parseCounter(Pid(*pid), scanner.rest(), names);
    else if (pid && hasFields && contains("SFGH", text.substr(0, 1)))
        payload = parseAsyncEdge(text[0], Pid(*pid), scanner.rest(), names);
    else if (text.starts_with("cpu_frequency_devlib:"))
        payload = parseFrequency(splitBody(text), names);
    return payload.value_or(Tick{Kind::Marker, names.intern("marker")});
}

std::optional<Nanos> parseGraphDuration(std::string_view column)
{
    Scanner scanner(trimmed(column));
    if (scanner.atEnd())
        return -1;
    scanner.takeWhile([](char c) { return contains("+!#*@$ ", {&c, 1}); });
    const std::string_view number = scanner.takeWhile([](char c) { return isDigit(c) || c == '.'; });
    return trimmed(scanner.rest()) == "us" ? parseScaled(number, 3) : std::nullopt;
}

std::optional<GraphCall> parseGraphCall(std::string_view text, Nanos duration, NameCache& names)
{
    Scanner scanner(trimmedEnd(text));
    const auto depth = std::int32_t(scanner.takeWhile(isBlank).size() / 2);
    const auto nameIn = [&](std::string_view from) { return names.intern(from.substr(0, from.find_first_of(" (+"))); };
    if (scanner.skip('}')) {
        // The comment can hold a return value as well as the name, or instead of it.
        const std::string_view comment = after(scanner.rest(), "/* ").value_or("");
        const bool hasName = !comment.starts_with('=') && !comment.starts_with("ret=");
        return GraphCall{duration, hasName ? nameIn(comment) : emptyName, depth, GraphCall::Edge::Exit};
    }
    // The kernel puts a return value in a comment, and trace-cmd after the call.
    const std::string_view call = trimmedEnd(before(before(scanner.rest(), " /*"), " (ret="));
    if (const std::size_t end = call.find_first_of(" (+");
        end == 0 || end == npos || !contains(call, "(") || (call[end] == ' ' && call[end + 1] != '['))
        return std::nullopt;
    if (call.ends_with('{'))
        return GraphCall{-1, nameIn(call), depth, GraphCall::Edge::Entry};
    if (call.ends_with(");"))
        return GraphCall{duration, nameIn(call), depth, GraphCall::Edge::Leaf};
    return std::nullopt;
}

std::span<const EventParser> callParsers()
{
    static constexpr std::array<EventParser, 7> parsers{{{"tracing_mark_write", parseMarkerEvent},
                                                         {"0", parseMarkerEvent},
                                                         {"print", parsePrint},
                                                         {"bprint", parsePrintk},
                                                         {"bputs", parsePrintk},
                                                         {"funcgraph_entry", parseGraphEvent},
                                                         {"funcgraph_exit", parseGraphEvent}}};
    return parsers;
}

} // namespace tickscope::ftrace
