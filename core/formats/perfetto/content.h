#pragma once

#include "io/filewindow.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope::perfetto {

/// Where bytes are in the Content. Addresses rise in the order in which packets were written.
using Address = std::uint64_t;

/// Where a packet is, from its tag on.
struct Extent {
    Address address = 0;
    std::uint32_t size = 0;
};

/// A file's packets, with those that a compressed one holds in its place. They are unpacked once, into a temporary
/// file, so that each is read back as cheaply as any other.
class Content {
public:
    explicit Content(std::shared_ptr<const File> file)
        : m_file(std::move(file))
    {
    }

    const std::shared_ptr<const File>& file() const { return m_file; }
    std::uint64_t unpackedBytes() const { return (m_unpacked ? m_unpacked->size() : 0) + m_unwritten.size(); }

    /// These two give the next packet its address.
    Extent addPlain(std::uint64_t offset, std::size_t size);
    /// `offset` is that of the compressed packet in the file.
    Extent addUnpacked(std::uint64_t offset, std::string_view packet);

    /// Makes the unpacked packets so far readable.
    void flush();

    /// For messages: the offset in the file, which for an unpacked packet is that of the compressed one.
    std::uint64_t offsetOf(Address address) const;

private:
    friend class ContentReader;

    /// Addresses that follow each other in one of the two files.
    struct Segment {
        Address start = 0;
        std::uint64_t offset = 0;
        /// Set if it is in the temporary file.
        std::optional<std::uint64_t> unpackedOffset;
    };

    const Segment& segmentOf(Address address) const;

    std::shared_ptr<const File> m_file;
    std::shared_ptr<File> m_unpacked;
    std::string m_unwritten;
    std::vector<Segment> m_segments;
    Address m_end = 0;
};

/// Reads packets back, for one thread.
class ContentReader {
public:
    explicit ContentReader(const Content& content)
        : m_content(content)
        , m_plain(content.m_file)
        , m_unpacked(content.m_unpacked)
    {
    }

    /// The packet's fields, which last until the next call. Throws FileError or Malformed if the file has changed.
    std::string_view read(Extent packet);

private:
    const Content& m_content;
    FileWindow m_plain;
    FileWindow m_unpacked;
};

} // namespace tickscope::perfetto
