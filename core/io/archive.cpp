#include "io/archive.h"

#include "model/errors.h"
#include "model/limits.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

namespace tickscope {

bool ArchiveStream::recognises(std::string_view head)
{
    constexpr std::size_t tarMagicAt = 257;
    return head.starts_with("PK\3\4")
        || (head.size() >= 512 && head.substr(tarMagicAt, 5) == "ustar"
            && head.substr(0, tarMagicAt).find('\0') != std::string_view::npos);
}

ArchiveStream::ArchiveStream(std::unique_ptr<Stream> source, ProblemLog& problems)
    : m_source(std::move(source))
    , m_problems(problems)
    , m_archive(archive_read_new(), archive_read_free)
{
    if (!m_archive)
        throw std::bad_alloc();
    archive_read_support_format_tar(m_archive.get());
    archive_read_support_format_zip_streamable(m_archive.get());
    const auto supply = [](archive*, void* context, const void** data) -> la_ssize_t {
        auto& self = *static_cast<ArchiveStream*>(context);
        try {
            *data = self.m_buffer.data();
            const std::size_t count = self.m_source->read(self.m_buffer.data(), self.m_buffer.size());
            self.m_consumed += count;
            return la_ssize_t(count);
        } catch (...) {
            self.m_sourceFailure = std::current_exception();
            return ARCHIVE_FATAL;
        }
    };
    if (archive_read_open(m_archive.get(), this, nullptr, supply, nullptr) != ARCHIVE_OK)
        noteFault();
}

std::optional<std::string> ArchiveStream::nextMember()
{
    while (!m_failed) {
        archive_entry* entry = nullptr;
        const int status = archive_read_next_header(m_archive.get(), &entry);
        if (status == ARCHIVE_EOF)
            break;
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
            noteFault();
        } else if (archive_entry_filetype(entry) == AE_IFREG) {
            const char* name = archive_entry_pathname(entry);
            return name ? name : "(unreadable name)";
        }
    }
    return std::nullopt;
}

std::size_t ArchiveStream::read(char* buffer, std::size_t count)
{
    const la_ssize_t got = m_failed ? 0 : archive_read_data(m_archive.get(), buffer, count);
    if (got < 0) {
        noteFault();
        return 0;
    }
    m_produced += std::uint64_t(got);
    if (m_produced > limits::unpackedBytesAtAnyRatio && m_produced / limits::unpackRatio > m_consumed)
        throw FileError(fmt::format("unpacks to more than the limit of {} times its size", limits::unpackRatio));
    return std::size_t(got);
}

void ArchiveStream::noteFault()
{
    m_failed = true;
    if (m_sourceFailure)
        std::rethrow_exception(m_sourceFailure);
    const char* reason = archive_error_string(m_archive.get());
    m_problems.note(
        problem::damagedFile, 0,
        fmt::format("the archive cannot be read past offset {}: {}", m_consumed, reason ? reason : "it is damaged"));
}

} // namespace tickscope
