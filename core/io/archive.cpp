#include "io/archive.h"

#include "base/errors.h"
#include "base/limits.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <clocale>

namespace tickscope {

namespace {

constexpr std::size_t tarHeaderBytes = 512;

/// libarchive converts names to the thread's locale, and gives up on a name that it cannot hold.
class Utf8Locale {
public:
    Utf8Locale() = default;
    Utf8Locale(const Utf8Locale&) = delete;
    Utf8Locale& operator=(const Utf8Locale&) = delete;
    ~Utf8Locale() { uselocale(m_before); }

private:
    static locale_t utf8()
    {
        static const locale_t locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
        return locale;
    }

    locale_t m_before = uselocale(utf8());
};

} // namespace

bool ArchiveStream::recognises(std::string_view head)
{
    constexpr std::size_t tarMagicAt = 257;
    if (head.starts_with("PK\3\4"))
        return true;
    if (head.size() < tarHeaderBytes || !head.substr(tarMagicAt).starts_with("ustar"))
        return false;

    // A text can have that word there by chance, but it has none of the NULs that end a header's fields.
    return head.substr(0, tarMagicAt).find('\0') != std::string_view::npos;
}

bool isArchive(PeekStream& stream)
{
    return ArchiveStream::recognises(stream.peek(tarHeaderBytes));
}

ArchiveStream::ArchiveStream(std::unique_ptr<Stream> source, WrapperFaults& faults)
    : m_source(std::move(source))
    , m_faults(faults)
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
    const Utf8Locale locale;
    m_block = {};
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

    // The checksum of a compressed archive comes after its end.
    m_source->skipRest();
    return std::nullopt;
}

// archive_read_data would be simpler, but at a fault it drops what it had already read.
void ArchiveStream::fetchBlock()
{
    const void* data = nullptr;
    std::size_t size = 0;
    auto offset = la_int64_t(m_block.end);
    const int status = archive_read_data_block(m_archive.get(), &data, &size, &offset);
    if (status != ARCHIVE_OK && status != ARCHIVE_EOF) {
        noteFault();
        return;
    }
    const bool isLast = status == ARCHIVE_EOF;
    if (isLast)
        size = 0;
    const std::uint64_t start = std::max(std::uint64_t(offset), m_block.end);
    m_block = {.zeros = start - m_block.end,
               .data = {static_cast<const char*>(data), size},
               .end = start + size,
               .isLast = isLast};
}

std::size_t ArchiveStream::read(char* buffer, std::size_t count)
{
    while (m_block.zeros == 0 && m_block.data.empty() && !m_block.isLast && !m_failed)
        fetchBlock();
    const std::size_t zeros = std::min<std::uint64_t>(count, m_block.zeros);
    std::fill_n(buffer, zeros, '\0');
    m_block.zeros -= zeros;
    const std::size_t copied = m_block.data.copy(buffer + zeros, count - zeros);
    m_block.data.remove_prefix(copied);

    m_produced += zeros + copied;
    if (m_produced > limits::unpackedBytesAtAnyRatio && m_produced / limits::unpackRatio > m_consumed)
        throw FileError(fmt::format("unpacks to more than the limit of {} times its size", limits::unpackRatio));
    return zeros + copied;
}

void ArchiveStream::noteFault()
{
    m_failed = true;
    if (m_sourceFailure)
        std::rethrow_exception(m_sourceFailure);
    if (archive_errno(m_archive.get()) == ENOMEM)
        throw std::bad_alloc();
    const char* reason = archive_error_string(m_archive.get());
    const std::string message =
        fmt::format("the archive cannot be read past offset {}: {}", m_consumed, reason ? reason : "it is damaged");
    addFaultOnce(m_faults, {WrapperFault::Kind::Damage, WrapperFault::Lost::Anything, message});
}

} // namespace tickscope
