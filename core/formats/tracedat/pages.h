#pragma once

#include "formats/tracedat/datfile.h"
#include "model/events.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope::tracedat {

/// Where a page can be read again.
struct PageAddress {
    /// The offset in the file of the page itself, or of the compressed block that holds it.
    std::uint64_t offset = 0;
    std::uint32_t withinBlock = 0;
    /// An index into DatFile::cpus.
    std::uint32_t stream = 0;
};

struct Page {
    std::shared_ptr<const std::string> block;
    std::string_view bytes;
    PageAddress address;
};

/// Throws FileError.
Page readPage(const DatFile& dat, PageAddress address);

/// One CPU's pages in order. Damage ends them, and goes to the problems.
class PageStream {
public:
    PageStream(const DatFile& dat, std::uint32_t stream, ProblemLog& problems);

    /// The stamp of the page that next() would give; unset at the end.
    std::optional<std::uint64_t> nextStamp() const;
    Page next();
    bool isCut() const { return m_isCut; }
    std::uint64_t bytesRead() const { return m_offset - m_data.offset; }

private:
    void readBlock();
    void readBlockCount();
    std::shared_ptr<std::string> readPlainBlock();

    const DatFile& m_dat;
    const CpuData& m_data;
    std::uint32_t m_stream;
    ProblemLog& m_problems;
    std::uint64_t m_offset;
    std::optional<std::uint64_t> m_blocksLeft;
    std::shared_ptr<const std::string> m_block;
    std::uint64_t m_blockOffset = 0;
    std::size_t m_within = 0;
    bool m_isCut = false;
    /// Blocks that no batch needs any more are read into again, which spares the page faults.
    std::vector<std::shared_ptr<std::string>> m_pool;
};

/// Walks the records of a page of the kernel's ring buffer.
class RecordCursor {
public:
    RecordCursor() = default;
    RecordCursor(const DatFile& dat, const Page& whole);

    /// False at the page's end.
    bool advance()
    {
        constexpr std::uint32_t largestShortType = 28;
        while (m_next + 4 <= m_end) {
            const std::uint32_t header = word(m_next);
            const std::uint32_t type = m_isBigEndian ? header >> deltaBits : header & ((1U << typeBits) - 1);
            const std::uint32_t delta = m_isBigEndian ? header & ((1U << deltaBits) - 1) : header >> typeBits;
            // The types from 1 up are the length of the record in words. Type 0 wraps round, and fails the test.
            if (type - 1 < largestShortType) [[likely]] {
                m_stamp += delta;
                return takeRecord(m_next + 4, std::size_t(type) * 4);
            }

            if (takeOther(type, delta))
                return true;
        }

        return false;
    }

    Record record() const { return {{m_page + m_recordAt, m_next - m_recordAt}, m_isBigEndian, m_relocation}; }
    /// The record's stamp. A guest's is on its host's clock.
    std::uint64_t stamp() const { return m_timeShift ? m_timeShift->apply(m_cpu, m_stamp) : m_stamp; }
    /// Where the record begins within its page.
    std::size_t offset() const { return m_recordAt; }
    bool isDamaged() const { return m_isDamaged; }
    /// Whether events were lost before this page, and how many if the page says.
    bool followsLoss() const { return m_followsLoss; }
    std::optional<std::uint64_t> lostCount() const { return m_lostCount; }

private:
    /// A record's first word has its type, and the time since the record before it.
    static constexpr unsigned typeBits = 5;
    static constexpr unsigned deltaBits = 27;

    std::uint32_t word(std::size_t at) const { return std::uint32_t(loadNumber(m_page + at, 4, m_isBigEndian)); }
    bool takeRecord(std::size_t at, std::size_t size)
    {
        if (size > m_end - at) [[unlikely]]
            return stopAtDamage();
        m_recordAt = at;
        m_next = at + size;
        return true;
    }

    bool takeOther(std::uint32_t type, std::uint32_t delta);
    bool stopAtDamage();

    const char* m_page = nullptr;
    const TimeShift* m_timeShift = nullptr;
    std::uint32_t m_cpu = 0;
    std::uint64_t m_relocation = 0;
    std::size_t m_next = 0;
    std::size_t m_end = 0;
    std::uint64_t m_stamp = 0;
    std::size_t m_recordAt = 0;
    std::optional<std::uint64_t> m_lostCount;
    bool m_isBigEndian = false;
    bool m_followsLoss = false;
    bool m_isDamaged = false;
};

} // namespace tickscope::tracedat
