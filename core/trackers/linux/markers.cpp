#include "trackers/linux/markers.h"

#include "base/hash.h"
#include "base/text.h"
#include "trackers/linux/rules.h"

namespace tickscope::tracepoint {

using namespace kernel;

namespace {

/// "C|12|name|3" apart.
struct Marker {
    char letter = 0;
    EventPid pid = 0;
    /// What follows the bar after the pid.
    std::string_view rest;
};

std::optional<Marker> splitMarker(std::string_view text)
{
    if (text.empty())
        return std::nullopt;
    Scanner scanner(text.substr(1));
    const auto pid = scanner.field<std::int64_t>("|");
    if (!pid || !scanner.skip('|'))
        return std::nullopt;
    return Marker{text.front(), EventPid(*pid), scanner.rest()};
}

/// Whatever a B lacks, an E will follow for it, so it always begins a call.
MarkerCall beginCall(std::string_view text, NameTable& names)
{
    Scanner scanner(text.substr(1));
    const auto number = scanner.field<std::int64_t>("|");
    const bool hasBar = scanner.skip('|');
    // In "B|3d", the digits are the start of the name and no pid.
    const bool nameBeginsWithDigits = number && !hasBar && !scanner.atEnd();
    const std::string_view name = nameBeginsWithDigits ? text.substr(2) : scanner.rest();
    return {names.intern(name), Edge::Begin, hasBar ? EventPid(number.value_or(0)) : 0};
}

/// "name|value". Chrome adds a category after the value.
Meaning counter(const Marker& marker, NameTable& names)
{
    const std::string_view text = marker.rest;
    const std::size_t lastBar = text.rfind('|');
    if (lastBar == npos)
        return std::nullopt;

    if (const auto value = parseReal(trimmed(text.substr(lastBar + 1))))
        return Sample{*value, names.intern(text.substr(0, lastBar)), SampleUnit::None, marker.pid};

    const std::string_view secondPart = before(after(text, "|").value_or(""), "|");
    if (const auto value = parseReal(secondPart))
        return Sample{*value, names.intern(before(text, "|")), SampleUnit::None, marker.pid};
    return std::nullopt;
}

/// "name|cookie" of S and F, "track|name|cookie" of G, or "track|cookie" of H.
Meaning asyncEdge(const Marker& marker, NameTable& names)
{
    const std::size_t lastBar = marker.rest.rfind('|');
    if (lastBar == npos)
        return std::nullopt;
    const std::string_view cookie = trimmedEnd(marker.rest.substr(lastBar));
    const std::string_view beforeCookie = marker.rest.substr(0, lastBar);

    std::string_view name = beforeCookie;
    std::string_view pairedBy = beforeCookie;
    const bool isOnTrack = marker.letter == 'G' || marker.letter == 'H';
    if (isOnTrack) {
        name = after(beforeCookie, "|").value_or(beforeCookie);
        pairedBy = before(beforeCookie, "|");
    }

    const bool isBegin = marker.letter == 'S' || marker.letter == 'G';
    return SpanEdge{.kind = Kind::Marker,
                    .pairing = Pairing::Queue,
                    .edge = isBegin ? Edge::Begin : Edge::End,
                    .row = names.intern("marker:", name),
                    .key = combineHashes(hashText(pairedBy), hashText(cookie), marker.pid),
                    .owner = marker.pid};
}

Meaning atraceMarker(const Marker& marker, NameTable& names)
{
    switch (marker.letter) {
    case 'C':
        return counter(marker, names);
    case 'S':
    case 'F':
    case 'G':
    case 'H':
        return asyncEdge(marker, names);
    default:
        return std::nullopt;
    }
}

/// LISA writes each CPU's first frequency as a marker that imitates an event.
Meaning lisaFrequency(std::string_view text, NameTable& names)
{
    constexpr std::string_view type = "cpu_frequency_devlib";
    Scanner scanner(text);
    if (!scanner.skip(type) || !scanner.skip(':'))
        return std::nullopt;

    FieldList fields;
    fields.addPairs(scanner.rest());
    return findRule(type)->interpret({type, fields, names});
}

} // namespace

Payload interpretMarker(std::string_view text, NameTable& names)
{
    if (trimmedEnd(text) == "E" || text.starts_with("E|"))
        return MarkerCall{emptyName, Edge::End};
    if (text.starts_with("B|"))
        return beginCall(text, names);

    const auto marker = splitMarker(text);
    if (const Meaning meaning = marker ? atraceMarker(*marker, names) : lisaFrequency(text, names))
        return *meaning;
    return Tick{Kind::Marker, names.intern("marker")};
}

} // namespace tickscope::tracepoint
