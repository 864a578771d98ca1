#include "io/input.h"

#include "io/archive.h"

namespace tickscope {

Input::Input(const std::string& path, Settings settings, Progress& progress)
    : m_path(path)
    , m_settings(std::move(settings))
    , m_progress(progress)
    , m_file(File::open(path))
    , m_rereadable(m_file, progress)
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
    m_monitorStamps = MonitorStamps::Keep;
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
    skipRest();
    return m_copy;
}

const std::vector<Input::Attachment>& Input::attachments() const
{
    static const std::vector<Attachment> none;
    return m_member ? m_member->attachments : none;
}

std::vector<FolderFile> Input::unpackArchive()
{
    m_stream.reset();
    m_faults.clear();
    const MemberPath member = m_member ? m_member->path : MemberPath{0};
    const auto archive = std::span(member).first(member.size() - 1);
    return copyMembers(descend(openUnwrapped(), archive), m_faults);
}

void Input::open()
{
    m_faults = m_member ? m_member->faults : WrapperFaults();
    m_stream = openUnwrapped();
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

std::unique_ptr<PeekStream> Input::openUnwrapped()
{
    Unwrapped file = takeOffWrappers(m_rereadable.fromStart(), m_faults, m_monitorStamps);
    m_isWrapped = m_isWrapped || file.wasWrapped;
    return std::move(file.stream);
}

std::unique_ptr<PeekStream> Input::openArchiveMember(std::unique_ptr<PeekStream> archive)
{
    if (!m_member) {
        m_member = chooseMember(std::move(archive), m_faults, m_settings.classify);
        m_faults = m_member->faults;
        archive = openUnwrapped();
    }
    m_isWrapped = true;
    return descend(std::move(archive), m_member->path);
}

std::unique_ptr<PeekStream> Input::descend(std::unique_ptr<PeekStream> archive, std::span<const std::size_t> path)
{
    for (const std::size_t index : path) {
        auto entries = std::make_unique<ArchiveStream>(std::move(archive), m_faults);
        for (std::size_t skipped = 0; skipped <= index; ++skipped)
            entries->nextMember();
        archive = takeOffWrappers(std::move(entries), m_faults, m_monitorStamps).stream;
    }
    return archive;
}

void Input::refuseIfDamaged() const
{
    for (const WrapperFault& fault : m_faults) {
        if (fault.lost != WrapperFault::Lost::Nothing)
            throw FileError("is cut or corrupt, and could give wrong names: pack or copy it again");
    }
}

} // namespace tickscope
