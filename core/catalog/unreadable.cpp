#include "catalog/unreadable.h"

#include "base/text.h"
#include "catalog/formats.h"

#include "symbols/symbols.h"
#include <fmt/format.h>

namespace tickscope {

namespace {

/// The size of the protobuf field at the start, with its tag and with its length, which is a varint.
std::size_t packetSize(std::string_view bytes)
{
    constexpr std::size_t longestHeader = 5;
    std::size_t length = 0;
    std::size_t at = 1;
    for (bool more = true; more && at < std::min(bytes.size(), longestHeader); ++at) {
        const auto byte = static_cast<unsigned char>(bytes[at]);
        length |= std::size_t(byte & 0x7f) << (7 * (at - 1));
        more = byte >= 0x80;
    }

    return at + length;
}

/// A Perfetto trace is a run of protobuf fields number 1, each with its length.
bool isPerfettoProtobuf(std::string_view head)
{
    // The tag of such a field is the byte of a line end, so a text could pass for one.
    constexpr char packetTag = '\n';
    const bool isBinary = head.find_first_of(std::string_view("\0\1\2\3\4\5\6\7\10", 9)) != npos;
    if (!isBinary)
        return false;

    constexpr std::size_t enoughPackets = 4;
    std::size_t packets = 0;
    while (packets < enoughPackets && head.starts_with(packetTag)) {
        head.remove_prefix(std::min(head.size(), packetSize(head)));
        ++packets;
    }

    return packets == enoughPackets || (packets > 0 && head.empty());
}

/// A stream and its metadata each have a magic number, in either byte order. Metadata can also be plain text.
bool isCtf(std::string_view head)
{
    return head.starts_with("\xc1\x1f\xfc\xc1") || head.starts_with("\xc1\xfc\x1f\xc1")
        || head.starts_with("\x57\x1d\xd1\x75") || head.starts_with("\x75\xd1\x1d\x57") || head.starts_with("/* CTF");
}

} // namespace

std::string explainUnreadable(const Input& input)
{
    const std::string_view head = input.head();
    if (!input.faults().empty())
        return input.faults().front().message + ", and holds no trace";

    Scanner content(head);
    content.skip("\xef\xbb\xbf"); // a byte-order mark
    if (trimmed(content.rest()).empty())
        return "is empty";
    if (head.starts_with("PERFILE2") || head.starts_with("2ELIFREP"))
        return fmt::format("is a perf.data file. Convert it: perf script --ns --show-lost-events -i {} > trace.txt",
                           shellWord(input.path()));
    if (isSymbolFile(head))
        return "is no trace, but has the symbols for one: open the two together, or pass it with --symbols";
    if (isCtf(head))
        return "is part of a CTF (LTTng) trace, which Tickscope does not read. Open it in Trace Compass, or record "
               "with trace-cmd";
    if (input.path().ends_with(".tmct"))
        return "seems to be a pytimechart .tmct dump, which Tickscope does not read. Open the ftrace text or `perf "
               "script` output of that recording, or record again with trace-cmd";
    if (isPerfettoProtobuf(head))
        return fmt::format("is a Perfetto protobuf trace. Convert it: traceconv systrace {} trace.txt",
                           shellWord(input.path()));

    if (contains(head, "CALL_START_") || contains(head, "LOAD_GLOBAL_ENTER_"))
        return "seems to be a TSC event log that a terminal or a spreadsheet has changed: its fields must be plain "
               "numbers and names, parted by single tabs";
    std::vector<std::string_view> titles;
    for (const Format* format : formats()) {
        if (format->recognisesCompanion && format->recognisesCompanion(head))
            return fmt::format("is no trace, but belongs to a {}: open the two together, or pass it with --{}",
                               format->title, format->companionOption->name);
        titles.push_back(format->title);
    }
    const std::string start = contains(head, std::string_view("\0", 1))
                                ? "it is binary, or UTF-16 with no byte-order mark"
                                : fmt::format("it begins \"{}\"", excerpt(before(trimmed(head), "\n")));
    return fmt::format("is not a trace that Tickscope recognises ({}). Expected one of: {}. A log of your own opens "
                       "with --columns or --pattern",
                       start, fmt::join(titles, ", "));
}

} // namespace tickscope
