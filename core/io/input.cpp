#include "io/input.h"

#include "base/text.h"
#include "io/archive.h"
#include "io/compression.h"
#include "io/monitorstamps.h"
#include "io/terminaltext.h"
#include "io/unicode.h"

#include <fmt/format.h>
#include <set>

namespace tickscope {

namespace {

constexpr std::size_t mostWrappers = 4;
constexpr std::size_t tarHeaderBytes = 512;
/// How much of a stream is looked at to tell which wrapper it has.
constexpr std::size_t sniffedBytes = 4096;
constexpr std::size_t copyBufferBytes = 256 << 10;
constexpr std::uint64_t pipeBytesInMemory = 1 << 20;
constexpr std::uint64_t pipeBytesKept = std::uint64_t{1} << 30;

struct AtraceStart {
    std::size_t offset;
    /// Each terminal that the data came through has put one more CR before every LF.
    int carriageReturns;
};

[[noreturn]] void failForNesting()
{
    throw FileError(fmt::format("is packed more than the limit of {} times over", mostWrappers));
}

bool isArchive(PeekStream& stream)
{
    return ArchiveStream::recognises(stream.peek(tarHeaderBytes));
}

bool endsLinesWithCrOnly(std::string_view head)
{
    const bool hasLfOrNul = head.find_first_of(std::string_view("\n\0", 2)) != npos;
    return !hasLfOrNul && std::ranges::count(head, '\r') > 1;
}

/// The two bytes of a zlib header, read as one number, are a multiple of 31.
bool startsWithZlibHeader(std::string_view bytes)
{
    constexpr char deflateWith32KWindow = '\x78';
    constexpr int checkDivisor = 31;
    if (bytes.size() < 2 || bytes[0] != deflateWith32KWindow)
        return false;

    // "x " passes the check too, but it is text.
    const int header = deflateWith32KWindow << 8 | static_cast<unsigned char>(bytes[1]);
    return header % checkDivisor == 0 && bytes[1] != ' ';
}

/// `atrace -z` writes "TRACE:", a line end and a zlib stream, perhaps after a line about its progress.
std::optional<AtraceStart> findCompressedAtrace(std::string_view head)
{
    constexpr std::size_t latestStart = 512;
    constexpr std::size_t mostReturns = 2;

    Scanner scanner(after(head.substr(0, latestStart), "TRACE:").value_or(""));
    const auto returns = scanner.takeWhile([](char c) { return c == '\r'; }).size();
    if (returns > mostReturns || !scanner.skip('\n') || !startsWithZlibHeader(scanner.rest()))
        return std::nullopt;
    return AtraceStart{std::size_t(scanner.rest().data() - head.data()), int(returns)};
}

std::unique_ptr<Stream> unpackAtrace(std::unique_ptr<PeekStream> stream, AtraceStart start, WrapperFaults& faults)
{
    stream->skip(start.offset);
    std::unique_ptr<Stream> packed = std::move(stream);
    for (int i = 0; i < start.carriageReturns; ++i)
        packed = undoCrLf(std::move(packed));
    return decompress(Compression::Zlib, std::move(packed), faults);
}

void copyAll(Stream& source, File& target)
{
    std::string buffer(copyBufferBytes, '\0');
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

void Input::keepMonitorStamps()
{
    m_keepsMonitorStamps = true;
    open();
}

std::string Input::lookAhead()
{
    std::string text(searchedBytes, '\0');
    text.resize(readFully(text.data(), text.size()));
    restart();
    return text;
}

void Input::addFilter(Filter filter)
{
    m_filter = std::move(filter);
    open();
}

std::string Input::tail() const
{
    if (!isPlainFile() || m_file->size() < searchedBytes)
        return {};
    std::string bytes(headBytes, '\0');
    bytes.resize(m_file->readAt(m_file->size() - headBytes, bytes.data(), bytes.size()));
    return bytes;
}

std::shared_ptr<const File> Input::wholeContent()
{
    if (isPlainFile())
        return m_file;
    if (!m_copy)
        m_copy = File::temporary();
    std::string buffer(copyBufferBytes, '\0');
    while (read(buffer.data(), buffer.size()) > 0) {}
    return m_copy;
}

void Input::open()
{
    m_stream = openUnpacked();
    if (isArchive(*m_stream))
        m_stream = openArchiveMember(std::move(m_stream));
    if (m_filter) {
        m_stream = std::make_unique<PeekStream>(m_filter(std::move(m_stream)));
        m_isWrapped = true;
    }
    m_head = m_stream->peek(headBytes).substr(0, headBytes);

    const bool needsCopy = m_settings.keepContent && !isPlainFile();
    m_copy = needsCopy ? File::temporary() : nullptr;
}

std::unique_ptr<PeekStream> Input::openUnpacked()
{
    m_faults = m_listingFaults;
    return unpack(std::make_unique<FileStream>(*this));
}

/// Takes off one wrapper after another, until what is left is plain or an archive.
std::unique_ptr<PeekStream> Input::unpack(std::unique_ptr<Stream> source)
{
    for (std::size_t wrappers = 0; wrappers <= mostWrappers; ++wrappers) {
        auto stream = std::make_unique<PeekStream>(std::move(source));
        const std::string_view head = stream->peek(sniffedBytes);
        if (!detectCompression(head) && ArchiveStream::recognises(head))
            return stream;
        if (const auto compression = detectCompression(head)) {
            source = decompress(*compression, std::move(stream), m_faults);
        } else if (const auto atrace = findCompressedAtrace(head)) {
            source = unpackAtrace(std::move(stream), *atrace, m_faults);
        } else if (const auto encoding = wideEncodingOf(head)) {
            source = convertToUtf8(*encoding, std::move(stream));
        } else if (endsLinesWithCrOnly(head)) {
            source = endLinesAtCr(std::move(stream));
        } else if (!m_keepsMonitorStamps && hasMonitorStamps(head)) {
            source = dropMonitorStamps(std::move(stream));
        } else {
            return stream;
        }
        m_isWrapped = true;
    }
    failForNesting();
}

std::string Input::Attachment::path() const
{
    return fmt::format("/proc/self/fd/{}", copy->descriptor());
}

void Input::listMembers(std::unique_ptr<Stream> archive, const MemberPath& within, std::vector<Member>& members)
{
    if (within.size() == mostWrappers)
        failForNesting();

    ArchiveStream entries(std::move(archive), m_faults);
    MemberPath path = within;
    path.push_back(0);
    for (; const auto name = entries.nextMember(); ++path.back()) {
        auto member = unpack(std::make_unique<BorrowedStream>(entries));
        if (isArchive(*member)) {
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

    // A folder's key stands for the files beside it, and the first in an archive for all its folders.
    std::set<std::string_view> folders;
    for (const Member& member : members) {
        if (member.kind == MemberKind::FolderKey)
            folders.insert(FolderFile::folderNameOf(member.name));
    }
    std::set<MemberPath> archivesWithKey;
    for (Member& member : members) {
        if (member.kind == MemberKind::FolderKey
            && archivesWithKey.emplace(member.path.begin(), member.path.end() - 1).second)
            member.kind = MemberKind::Trace;
        else if (folders.contains(FolderFile::folderNameOf(member.name)))
            member.kind = MemberKind::Other;
    }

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

    return descend(std::move(archive), *m_member);
}

std::unique_ptr<PeekStream> Input::descend(std::unique_ptr<PeekStream> archive, std::span<const std::size_t> path)
{
    for (const std::size_t index : path) {
        auto entries = std::make_unique<ArchiveStream>(std::move(archive), m_faults);
        for (std::size_t skipped = 0; skipped <= index; ++skipped)
            entries->nextMember();
        archive = unpack(std::move(entries));
    }
    return archive;
}

std::vector<FolderFile> Input::unpackArchive()
{
    m_stream.reset();
    m_listingFaults.clear();
    const MemberPath member = m_member.value_or(MemberPath{0});
    ArchiveStream entries(descend(openUnpacked(), std::span(member).first(member.size() - 1)), m_faults);

    const auto copies = File::temporary();
    std::vector<FolderFile> files;
    while (const auto name = entries.nextMember()) {
        const std::uint64_t offset = copies->size();
        copyAll(entries, *copies);
        files.push_back({*name, partOf(copies, offset, copies->size() - offset)});
    }
    return files;
}

std::size_t Input::readFile(std::uint64_t offset, char* buffer, std::size_t count)
{
    if (m_file->isSeekable())
        return m_file->readAt(offset, buffer, count);
    if (offset < m_pipeBytes)
        return rereadPipe(offset, buffer, count);
    if (m_pipeEnded)
        return 0;

    const std::size_t got = m_file->readNext(buffer, count, m_progress);
    m_pipeEnded = got == 0;
    keepPipeBytes({buffer, got});
    return got;
}

std::size_t Input::rereadPipe(std::uint64_t offset, char* buffer, std::size_t count) const
{
    if (m_pipeBytes > pipeBytesKept)
        throw FileError(
            "must be read twice, to sort or unpack it, and is too long for that as a pipe: save it to a file first");
    if (offset < m_pipeStart.size())
        return m_pipeStart.copy(buffer, count, offset);
    return m_pipeRest->readAt(offset - m_pipeStart.size(), buffer, count);
}

/// A pipe's start is kept in memory and the rest in a temporary file, until there is too much to keep.
void Input::keepPipeBytes(std::string_view bytes)
{
    m_pipeBytes += bytes.size();
    if (m_pipeBytes <= pipeBytesInMemory) {
        m_pipeStart += bytes;
    } else if (m_pipeBytes <= pipeBytesKept) {
        if (!m_pipeRest)
            m_pipeRest = File::temporary();
        m_pipeRest->append(bytes);
    } else {
        m_pipeRest.reset();
    }
}

} // namespace tickscope
