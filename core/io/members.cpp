#include "io/members.h"

#include "base/errors.h"
#include "base/text.h"
#include "io/archive.h"
#include "io/unwrap.h"

#include <fmt/format.h>

#include <set>
#include <span>

namespace tickscope {

namespace {

struct Member {
    MemberKind kind;
    std::string name;
    MemberPath path;
    /// What is corrupt in the wrappers that it shares with other members.
    WrapperFaults corruption;
};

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

void copyAll(Stream& source, File& target)
{
    constexpr std::size_t bufferBytes = 256 << 10;
    std::string buffer(bufferBytes, '\0');
    while (const std::size_t count = source.read(buffer.data(), buffer.size()))
        target.append({buffer.data(), count});
}

void append(WrapperFaults& faults, const WrapperFaults& more)
{
    faults.insert(faults.end(), more.begin(), more.end());
}

/// A checksum comes at the end of all that it covers, so any of the members within may be the one that is wrong.
void shareCorruption(const WrapperFaults& faults, std::span<Member> within)
{
    for (const WrapperFault& fault : faults) {
        if (fault.lost != WrapperFault::Lost::Anything)
            continue;
        for (Member& member : within)
            member.corruption.push_back(fault);
    }
}

std::string_view headOf(PeekStream& member)
{
    // Setting aside megabytes for each of many small members would take longer than reading them.
    constexpr std::size_t shortMember = 64 << 10;
    const std::string_view start = member.peek(shortMember);
    return start.size() < shortMember ? start : member.peek(classifiedBytes);
}

/// What an archive holds, with the members of the archives within it in their place.
class Listing {
public:
    Listing(std::unique_ptr<Stream> archive, const MemberClassifier& classify)
        : m_classify(classify)
    {
        addArchive(std::move(archive), {});
    }

    std::vector<Member> members;
    std::vector<MemberCopy> attachments;
    WrapperFaults faults;

private:
    void addArchive(std::unique_ptr<Stream> archive, MemberPath path)
    {
        path.push_back(0);
        checkWrapperCount(path.size());

        WrapperFaults archiveFaults;
        ArchiveStream entries(std::move(archive), archiveFaults);
        for (; const auto name = entries.nextMember(); ++path.back()) {
            WrapperFaults memberFaults;
            auto member =
                takeOffWrappers(std::make_unique<BorrowedStream>(entries), memberFaults, MonitorStamps::Drop).stream;
            if (isArchive(*member)) {
                const std::size_t firstWithin = members.size();
                addArchive(std::move(member), path);
                const auto within = std::span(members).subspan(firstWithin);
                shareCorruption(archiveFaults, within);
                shareCorruption(memberFaults, within);
            } else {
                addFile(*name, path, *member);
            }
            append(faults, memberFaults);
        }
        append(faults, archiveFaults);
    }

    void addFile(const std::string& name, const MemberPath& path, PeekStream& content)
    {
        const MemberKind kind = m_classify ? m_classify(name, headOf(content)) : MemberKind::Trace;
        members.push_back({kind, printable(name), path});
        if (kind == MemberKind::Part || kind == MemberKind::Companion) {
            attachments.push_back({kind, name, File::temporary()});
            copyAll(content, *attachments.back().copy);
        }
    }

    const MemberClassifier& m_classify;
};

/// A folder's key stands for the files beside it, and the first key in an archive for all its folders.
void letKeysStandForFolders(std::vector<Member>& members)
{
    std::set<std::string_view> folders;
    for (const Member& member : members) {
        if (member.kind == MemberKind::FolderKey)
            folders.insert(FolderFile::folderNameOf(member.name));
    }

    std::set<MemberPath> archivesWithKey;
    for (Member& member : members) {
        const MemberPath archive(member.path.begin(), member.path.end() - 1);
        if (member.kind == MemberKind::FolderKey && !archivesWithKey.contains(archive)) {
            archivesWithKey.insert(archive);
            member.kind = MemberKind::Trace;
        } else if (folders.contains(FolderFile::folderNameOf(member.name))) {
            member.kind = MemberKind::Other;
        }
    }
}

void letFirstPartStandForAll(std::vector<Member>& members)
{
    const auto firstPart = std::ranges::find(members, MemberKind::Part, &Member::kind);
    if (firstPart != members.end())
        firstPart->kind = MemberKind::Trace;
}

const Member& onlyTraceOf(const std::vector<Member>& members, const WrapperFaults& faults)
{
    std::vector<std::string> traces;
    for (const Member& member : members) {
        if (member.kind == MemberKind::Trace)
            traces.push_back(member.name);
    }

    if (traces.size() > 1)
        throw FileError(
            fmt::format("holds {} traces; unpack it and open one of: {}", traces.size(), fmt::join(traces, ", ")));
    if (traces.empty() && !faults.empty())
        throw FileError(faults.front().message);
    if (traces.empty())
        throw FileError(fmt::format("is an archive, and none of its {} files is a trace", members.size()));
    return *std::ranges::find(members, MemberKind::Trace, &Member::kind);
}

} // namespace

std::string MemberCopy::path() const
{
    return fmt::format("/proc/self/fd/{}", copy->descriptor());
}

ChosenMember chooseMember(std::unique_ptr<Stream> archive, const WrapperFaults& outerFaults,
                          const MemberClassifier& classify)
{
    Listing listing(std::move(archive), classify);
    shareCorruption(outerFaults, listing.members);
    WrapperFaults allFaults = outerFaults;
    append(allFaults, listing.faults);

    letKeysStandForFolders(listing.members);
    letFirstPartStandForAll(listing.members);
    const Member& trace = onlyTraceOf(listing.members, allFaults);

    // A cut beyond a lone trace does it no harm, but it may have cost further parts.
    const bool isAlone = listing.attachments.empty();
    return {trace.path, std::move(listing.attachments), isAlone ? trace.corruption : allFaults};
}

std::vector<FolderFile> copyMembers(std::unique_ptr<Stream> archive, WrapperFaults& faults)
{
    ArchiveStream entries(std::move(archive), faults);
    const auto copies = File::temporary();
    std::vector<FolderFile> files;
    while (const auto name = entries.nextMember()) {
        const std::uint64_t offset = copies->size();
        copyAll(entries, *copies);
        files.push_back({*name, partOf(copies, offset, copies->size() - offset)});
    }
    return files;
}

} // namespace tickscope
