#pragma once

#include "io/stream.h"
#include "io/wrapperfault.h"

#include <exception>
#include <optional>
#include <vector>

struct archive;

namespace tickscope {

/// A tar or zip archive, read in order. As a stream, it is the current member.
class ArchiveStream : public Stream {
public:
    static bool recognises(std::string_view head);

    ArchiveStream(std::unique_ptr<Stream> source, WrapperFaults& faults);

    /// Moves to the next regular file, and returns its name. After the last, it reads its source to the end.
    std::optional<std::string> nextMember();
    std::size_t read(char* buffer, std::size_t count) override;

private:
    /// What is left to hand out of the member's latest block.
    struct Block {
        /// A sparse member's hole, which comes first.
        std::uint64_t zeros = 0;
        std::string_view data;
        std::uint64_t end = 0;
        bool isLast = false;
    };

    void fetchBlock();
    void noteFault();

    std::unique_ptr<Stream> m_source;
    WrapperFaults& m_faults;
    std::vector<char> m_buffer = std::vector<char>(64 << 10);
    /// An exception must not pass through libarchive.
    std::exception_ptr m_sourceFailure;
    std::unique_ptr<archive, int (*)(archive*)> m_archive;
    Block m_block;
    std::uint64_t m_consumed = 0;
    std::uint64_t m_produced = 0;
    bool m_failed = false;
};

bool isArchive(PeekStream& stream);

} // namespace tickscope
