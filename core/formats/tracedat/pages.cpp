#include "formats/tracedat/pages.h"

#include "formats/tracedat/datcursor.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace tickscope::tracedat {

namespace {

constexpr std::size_t pageHeaderBytes = 16;

[[noreturn]] void refuseCutFile(const DatFile& dat)
{
    throw FileError(fmt::format("is cut at offset {}", dat.file->size()));
}

} // namespace

Page readPage(const DatFile& dat, PageAddress address)
{
    const CpuData& data = dat.cpus[address.stream];
    std::string block(data.pageSize, '\0');
    std::uint64_t offset = address.offset;
    if (data.isCompressed)
        block = readCompressedBlock(dat, offset);
    else
        block.resize(dat.file->readAt(offset, block.data(), block.size()));
    const auto shared = std::make_shared<const std::string>(std::move(block));
    const std::size_t start = std::min<std::size_t>(address.withinBlock, shared->size());
    return {shared, std::string_view(*shared).substr(start, data.pageSize), address};
}

PageStream::PageStream(const DatFile& dat, std::uint32_t stream, ProblemLog& problems)
    : m_dat(dat)
    , m_data(dat.cpus[stream])
    , m_stream(stream)
    , m_problems(problems)
    , m_offset(m_data.offset)
{
    readBlock();
}

std::optional<std::uint64_t> PageStream::nextStamp() const
{
    if (!m_block)
        return std::nullopt;
    const std::uint64_t stamp = loadNumber(m_block->data() + m_within, 8, m_dat.isBigEndian);
    return m_dat.timeShift.apply(m_data.cpu, stamp);
}

Page PageStream::next()
{
    const PageAddress address = m_data.isCompressed ? PageAddress{m_blockOffset, std::uint32_t(m_within), m_stream}
                                                    : PageAddress{m_blockOffset + m_within, 0, m_stream};
    Page page{m_block, std::string_view(*m_block).substr(m_within, m_data.pageSize), address};
    m_within += m_data.pageSize;
    if (m_within + pageHeaderBytes > m_block->size())
        readBlock();
    return page;
}

std::shared_ptr<std::string> PageStream::readPlainBlock()
{
    // Each stream holds blocks of its own, so with very many streams the blocks are kept small.
    constexpr std::size_t manyStreams = 64;
    const std::size_t pagesAtOnce = m_dat.cpus.size() > manyStreams ? 1 : 16;
    const std::uint64_t left = m_data.size - bytesRead();
    if (left == 0)
        return nullptr;
    auto unused = std::ranges::find_if(m_pool, [](const auto& block) { return block.use_count() == 1; });
    auto block = unused != m_pool.end() ? *unused : m_pool.emplace_back(std::make_shared<std::string>());
    block->resize(std::min<std::uint64_t>(left, m_data.pageSize * pagesAtOnce));
    block->resize(m_dat.file->readAt(m_offset, block->data(), block->size()));
    m_offset += block->size();
    if (block->size() < pageHeaderBytes)
        refuseCutFile(m_dat);
    return block;
}

/// A CPU's compressed data begins with the number of its blocks.
void PageStream::readBlockCount()
{
    std::array<char, 4> count{};
    if (m_dat.file->readAt(m_offset, count.data(), count.size()) < count.size())
        refuseCutFile(m_dat);
    m_blocksLeft = loadNumber(count.data(), count.size(), m_dat.isBigEndian);
    m_offset += count.size();
}

void PageStream::readBlock()
{
    m_block = nullptr;
    m_within = 0;
    try {
        if (m_data.isCompressed && !m_blocksLeft)
            readBlockCount();

        m_blockOffset = m_offset;
        if (!m_data.isCompressed) {
            m_block = readPlainBlock();
        } else if (m_blocksLeft > 0U) {
            m_blocksLeft = *m_blocksLeft - 1;
            m_block = std::make_shared<const std::string>(readCompressedBlock(m_dat, m_offset));
        }

        if (m_block && m_block->size() < pageHeaderBytes)
            throw FileError(fmt::format("has a block with no page at offset {}", m_blockOffset));
    } catch (const FileError& error) {
        m_block = nullptr;
        m_isCut = true;
        m_problems.note(problem::damagedFile, 0,
                        fmt::format("the file {}; the rest of cpu{} is lost", error.what(), m_data.cpu));
    }
}

RecordCursor::RecordCursor(const DatFile& dat, const Page& whole)
    : m_page(whole.bytes.data())
    , m_timeShift(dat.timeShift.cpus.empty() ? nullptr : &dat.timeShift)
    , m_cpu(dat.cpus[whole.address.stream].cpu)
    , m_relocation(dat.cpus[whole.address.stream].relocation)
    , m_isBigEndian(dat.isBigEndian)
{
    constexpr std::uint64_t lengthMask = (1U << 27) - 1;
    constexpr std::uint64_t missedEvents = 1U << 31;
    constexpr std::uint64_t missedCountStored = 1U << 30;
    const std::string_view page = whole.bytes;
    if (page.size() < pageHeaderBytes)
        return;
    // A page begins with its stamp, and then a long that has the length of its data and two flags.
    const std::uint64_t commit = loadNumber(m_page + 8, dat.longSize, m_isBigEndian);
    m_stamp = loadNumber(m_page, 8, m_isBigEndian);
    m_next = 8 + dat.longSize;
    m_end = m_next + (commit & lengthMask);
    m_followsLoss = (commit & missedEvents) != 0;
    const bool storesLostCount = m_followsLoss && (commit & missedCountStored) != 0;
    if (storesLostCount && m_end + dat.longSize <= page.size())
        m_lostCount = loadNumber(m_page + m_end, dat.longSize, m_isBigEndian);
    m_isDamaged = m_end > page.size();
    m_end = std::min(m_end, page.size());
}

/// Takes a long record, or moves past padding or a stamp. Returns whether it is at a record.
bool RecordCursor::takeOther(std::uint32_t type, std::uint32_t delta)
{
    enum Type : std::uint8_t { Long = 0, Padding = 29, TimeExtend = 30 };
    if (type == Padding && (delta == 0 || m_next + 8 > m_end)) {
        m_next = m_end;
        return false;
    }

    if (m_next + 8 > m_end)
        return stopAtDamage();
    const std::uint64_t value = word(m_next + 4);
    if (type == Long) {
        m_stamp += delta;
        if (value < 8)
            return stopAtDamage();
        // The length counts its own word, and a record is padded to whole words.
        const std::uint64_t size = (value - 4 + 3) & ~std::uint64_t{3};
        return takeRecord(m_next + 8, size);
    }

    if (type == Padding) {
        m_stamp += delta;
        m_next += 4 + value;
        return false;
    }

    // An absolute stamp has 59 bits, and takes the rest from the time so far.
    constexpr std::uint64_t highBits = std::uint64_t{0xf8} << 56;
    const std::uint64_t extended = (value << deltaBits) + delta;
    if (type == TimeExtend)
        m_stamp += extended;
    else
        m_stamp = (m_stamp & highBits) | extended;
    m_next += 8;
    return false;
}

bool RecordCursor::stopAtDamage()
{
    m_isDamaged = true;
    m_next = m_end;
    return false;
}

} // namespace tickscope::tracedat
