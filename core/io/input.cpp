#include "io/input.h"

#include "base/text.h"
#include "io/archive.h"
#include "io/compression.h"
#include "io/monitorstamps.h"
#include "io/terminaltext.h"
#include "io/unicode.h"

#include <fmt/format.h>

namespace tickscope {

namespace {

constexpr std::size_t mostWrappers = 4;
constexpr std::uint64_t pipeBytesInMemory = 1 << 20;
constexpr std::uint64_t pipeBytesKept = std::uint64_t{1} << 30;

struct AtraceStart {
    std::size_t offset;
    int carriageReturns;
};

/// `atrace -z` writes "TRACE:", a line end and a zlib stream, perhaps after a line about its progress.
std::optional<AtraceStart> findCompressedAtrace(std::string_view head)
{
    Scanner scanner(after(head.substr(0, 512), "TRACE:").value_or(""));
    const auto returns = scanner.takeWhile([](char c) { return c == '\r'; }).size();
    if (!scanner.skip('\n') || scanner.rest().size() < 2 || scanner.peek() != '\x78' || returns > 2
        || (0x7800 + static_cast<unsigned char>(scanner.rest()[1])) % 31 != 0 || scanner.rest()[1] == ' ')
        return std::nullopt;
    return AtraceStart{std::size_t(scanner.rest().data() - head.data()), int(returns)};
}

void copyAll(Stream& source, File& target)
{
    std::string buffer(256 << 10, '\0');
    while (const std::size_t count = source.read(buffer.data(), buffer.size()))
        target.append({buffer.data(), count});
}

class BorrowedStream : public Stream {
public:
    explicit BorrowedStream(Stream& source)
        : m_source(source)
    {
    }
    std::size_t read(char* buffer, std::size_t count) override { return m_source.read(buffer, count); }

private:
    Stream& m_source;
};

} // namespace

class Input::FileStream : public Stream {
public:
    explicit FileStream(Input& input)
        : m_input(input)
    {
    }

    std::size_t read(char* buffer, std::size_t count) override
    {
        const std::size_t got = m_input.readFile(m_offset, buffer, count);
        m_offset += got;
        m_input.m_progress.report(m_offset, m_input.m_file->size());
        return got;
    }

private:
    Input& m_input;
    std::uint64_t m_offset = 0;
};

Input::Input(const std::string& path, Settings settings, Progress& progress)
    : m_path(path)
    , m_settings(std::move(settings))
    , m_progress(progress)
    , m_file(File::open(path))
{
    open();
}

Input::~Input() = default;

std::size_t Input::read(char* buffer, std::size_t count)
{
    m_progress.throwIfCancelled();
    const std::size_t got = m_stream->read(buffer, count);
    if (m_copy)
        m_copy->append({buffer, got});
    return got;
}

void Input::restart()
{
    open();
}

void Input::addFilter(Filter filter)
{
    m_filter = std::move(filter);
    open();
}

std::shared_ptr<const File> Input::wholeContent()
{
    if (m_file->isSeekable() && !m_isWrapped)
        return m_file;
    if (!m_copy)
        m_copy = File::temporary();
    std::string buffer(256 << 10, '\0');
    while (read(buffer.data(), buffer.size()) > 0) {}
    return m_copy;
}

void Input::open()
{
    m_stream = openUnpacked();
    if (ArchiveStream::recognises(m_stream->peek(512)))
        m_stream = openArchiveMember(std::move(m_stream));
    if (m_filter) {
        m_stream = std::make_unique<PeekStream>(m_filter(std::move(m_stream)));
        m_isWrapped = true;
    }
    m_head = m_stream->peek(headBytes).substr(0, headBytes);
    m_copy = m_settings.keepContent && (m_isWrapped || !m_file->isSeekable()) ? File::temporary() : nullptr;
}

std::unique_ptr<PeekStream> Input::openUnpacked()
{
    m_faults = m_listingFaults;
    return unpack(std::make_unique<FileStream>(*this));
}

std::unique_ptr<PeekStream> Input::unpack(std::unique_ptr<Stream> source)
{
    for (std::size_t wrappers = 0; wrappers <= mostWrappers; ++wrappers) {
        auto stream = std::make_unique<PeekStream>(std::move(source));
        const std::string_view head = stream->peek(4096);
        if (!detectCompression(head) && ArchiveStream::recognises(head))
            return stream;
        if (const auto compression = detectCompression(head)) {
            source = decompress(*compression, std::move(stream), m_faults);
        } else if (const auto atrace = findCompressedAtrace(head)) {
            stream->skip(atrace->offset);
            source = std::move(stream);
            for (int i = 0; i < atrace->carriageReturns; ++i)
                source = undoCrLf(std::move(source));
            source = decompress(Compression::Zlib, std::move(source), m_faults);
        } else if (const auto encoding = wideEncodingOf(head)) {
            source = convertToUtf8(*encoding, std::move(stream));
        } else if (head.find_first_of(std::string_view("\n\0", 2)) == npos && std::ranges::count(head, '\r') > 1) {
            source = endLinesAtCr(std::move(stream));
        } else if (hasMonitorStamps(head)) {
            source = dropMonitorStamps(std::move(stream));
        } else {
            return stream;
        }
        m_isWrapped = true;
    }
    throw FileError(fmt::format("is packed more than the limit of {} times over", mostWrappers));
}

std::string Input::Attachment::path() const
{
    return fmt::format("/proc/self/fd/{}", copy->descriptor());
}

void Input::listMembers(std::unique_ptr<Stream> archive, const MemberPath& within, std::vector<Member>& members)
{
    if (within.size() == mostWrappers)
        throw FileError(fmt::format("is packed more than the limit of {} times over", mostWrappers));

    ArchiveStream entries(std::move(archive), m_faults);
    MemberPath path = within;
    path.push_back(0);
    for (; const auto name = entries.nextMember(); ++path.back()) {
        auto member = unpack(std::make_unique<BorrowedStream>(entries));
        if (ArchiveStream::recognises(member->peek(512))) {
            listMembers(std::move(member), path, members);
            continue;
        }

        // Setting aside megabytes for each of many small members would take longer than reading them.
        const bool isShort = member->peek(headBytes).size() < headBytes;
        const std::string_view head = member->peek(isShort ? headBytes : searchedBytes);
        const MemberKind kind = m_settings.classify ? m_settings.classify(*name, head) : MemberKind::Trace;
        members.push_back({kind, printable(*name), path});
        if (kind == MemberKind::Part || kind == MemberKind::Companion) {
            m_attachments.push_back({kind, *name, File::temporary()});
            copyAll(*member, *m_attachments.back().copy);
        }
    }
}

Input::MemberPath Input::chooseMember(std::unique_ptr<Stream> archive)
{
    std::vector<Member> members;
    listMembers(std::move(archive), {}, members);

    // The first part stands for them all.
    const auto firstPart = std::ranges::find(members, MemberKind::Part, &Member::kind);
    if (firstPart != members.end())
        firstPart->kind = MemberKind::Trace;
    std::vector<std::string> traces;
    for (const Member& member : members) {
        if (member.kind == MemberKind::Trace)
            traces.push_back(member.name);
    }

    if (traces.size() > 1)
        throw FileError(
            fmt::format("holds {} traces; unpack it and open one of: {}", traces.size(), fmt::join(traces, ", ")));
    if (traces.empty() && !m_faults.empty())
        throw FileError(m_faults.front().message);
    if (traces.empty())
        throw FileError(fmt::format("is an archive, and none of its {} files is a trace", members.size()));
    return std::ranges::find(members, MemberKind::Trace, &Member::kind)->path;
}

std::unique_ptr<PeekStream> Input::openArchiveMember(std::unique_ptr<PeekStream> archive)
{
    m_isWrapped = true;
    if (!m_member) {
        m_member = chooseMember(std::move(archive));
        // A cut beyond the chosen member is not met again, but it may have cost further parts.
        m_listingFaults = m_attachments.empty() ? WrapperFaults() : m_faults;
        archive = openUnpacked();
    }

    for (const std::size_t index : *m_member) {
        auto entries = std::make_unique<ArchiveStream>(std::move(archive), m_faults);
        for (std::size_t skipped = 0; skipped <= index; ++skipped)
            entries->nextMember();
        archive = unpack(std::move(entries));
    }
    return archive;
}

std::size_t Input::readFile(std::uint64_t offset, char* buffer, std::size_t count)
{
    if (m_file->isSeekable())
        return m_file->readAt(offset, buffer, count);
    if (offset < m_pipeBytes) {
        if (m_pipeBytes > pipeBytesKept)
            throw FileError("must be read twice, to sort or unpack it, and is too long for that as a pipe: save it to "
                            "a file first");
        return offset < m_pipeStart.size() ? m_pipeStart.copy(buffer, count, offset)
                                           : m_pipeRest->readAt(offset - m_pipeStart.size(), buffer, count);
    }
    const std::size_t got = m_pipeEnded ? 0 : m_file->readNext(buffer, count, m_progress);
    m_pipeEnded = got == 0;
    m_pipeBytes += got;
    if (m_pipeBytes <= pipeBytesInMemory) {
        m_pipeStart.append(buffer, got);
    } else if (m_pipeBytes <= pipeBytesKept) {
        if (!m_pipeRest)
            m_pipeRest = File::temporary();
        m_pipeRest->append({buffer, got});
    } else {
        m_pipeRest.reset();
    }
    return got;
}

} // namespace tickscope
