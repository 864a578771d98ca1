#include "formats/tracedat/pagebatch.h"

#include "base/limits.h"
#include "formats/streammerger.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <numeric>

namespace tickscope::tracedat {

using namespace kernel;

namespace {

/// The next batch walks each stream's last page again, which must stay a small share of the work.
constexpr std::size_t fewestPagesPerStream = 4;

/// One CPU's records within a batch.
class LaneCursor {
public:
    LaneCursor(const Recording& recording, const PageBatch& batch, std::size_t stream, ProblemLog& problems)
        : m_recording(recording)
        , m_lane(batch.lanes[stream])
        , m_until(batch.until)
        , m_cpu(CpuId(recording.dat.cpus[stream].cpu))
        , m_problems(problems)
    {
        open();
        m_hasRecord = m_records.advance();
        // An earlier batch took these, and reported what was wrong if it came to the page's end.
        while (m_lane.beginsWithin && m_hasRecord && m_records.stamp() < batch.from) {
            m_hasRecord = m_records.advance();
            m_followsLoss = false;
        }

        settle();
    }

    bool hasEvent() const { return m_hasRecord; }
    std::uint64_t stamp() const { return m_records.stamp(); }

    void emit(Decoder& decoder, EventBatch& batch)
    {
        std::vector<Event>& events = batch.events;
        const Nanos time = m_recording.clock.timeOf(stamp());
        if (m_followsLoss) [[unlikely]]
            emitLoss(time, events);
        Event& event = events.emplace_back();
        event.time = time;
        event.place = m_recording.placeOf(m_lane.pages[m_page].number, m_records.offset());
        event.context.cpu = m_cpu;
        if (!decoder.decode(m_records.record(), event)) [[unlikely]] {
            events.pop_back();
            noteUnknownRecord(time);
            m_followsLoss = true;
        } else if (std::holds_alternative<StackTrace>(event.payload)) [[unlikely]] {
            decoder.addFrames(m_records.record(), event.place, batch.frames);
        }

        m_hasRecord = m_records.advance();
        if (!m_hasRecord || isPastBatch()) [[unlikely]]
            settle();
    }

private:
    bool isPastBatch() const { return m_isOnLastPage && stamp() >= m_until; }

    void open()
    {
        m_records = RecordCursor(m_recording.dat, m_lane.pages[m_page].page);
        m_followsLoss = m_followsLoss || m_records.followsLoss();
        m_isOnLastPage = m_until && m_page + 1 == m_lane.pages.size();
    }

    /// Moves on to the next page while this one has no more, and stops at the batch's end.
    void settle()
    {
        while (!m_hasRecord && m_page + 1 < m_lane.pages.size()) {
            if (m_records.isDamaged()) {
                noteDamagedPage();
                m_followsLoss = true;
            }

            ++m_page;
            open();
            m_hasRecord = m_records.advance();
        }

        // No later event of this CPU is there to end a gap.
        if (!m_hasRecord && !m_until && m_records.isDamaged()) {
            noteDamagedPage();
            const Nanos lastTime = m_recording.clock.timeOf(stamp());
            m_problems.addLoss({problem::damagedFile, TimeRange{lastTime, limits::nanos}});
        }
        if (m_hasRecord && isPastBatch())
            m_hasRecord = false;
    }

    void noteDamagedPage()
    {
        const std::uint64_t offset = m_lane.pages[m_page].page.address.offset;
        const std::string message =
            fmt::format("the page of cpu{} at offset {} is cut or damaged, and the rest of it is lost", m_cpu, offset);
        m_problems.note(problem::damagedFile, 0, message);
    }

    void noteUnknownRecord(Nanos time)
    {
        const std::string message = fmt::format("a record on cpu{} has type {}, which the file does not describe",
                                                m_cpu, m_records.record().type());
        m_problems.noteLoss({problem::unknownRecord, Loss::moment(time)}, message, time);
    }

    void emitLoss(Nanos time, std::vector<Event>& events)
    {
        m_followsLoss = false;
        events.push_back({.context = {.cpu = m_cpu}, .payload = LostEvents{}});
        if (!m_records.followsLoss())
            return;

        std::string message = fmt::format("events were lost on cpu{}", m_cpu);
        if (const auto count = m_records.lostCount())
            message = fmt::format("{} {}", *count, message);
        m_problems.note(problem::lostEvents, 0, message, time);
    }

    const Recording& m_recording;
    const PageBatch::Lane& m_lane;
    std::optional<std::uint64_t> m_until;
    CpuId m_cpu;
    ProblemLog& m_problems;
    std::size_t m_page = 0;
    RecordCursor m_records;
    bool m_hasRecord = false;
    bool m_followsLoss = false;
    bool m_isOnLastPage = false;
};

} // namespace

PageBatcher::PageBatcher(Recording& recording, std::size_t batchBytes, ProblemLog& problems)
    : m_recording(recording)
    , m_pagesPerBatch(std::max(batchBytes / recording.dat.pageSize, fewestPagesPerStream * recording.dat.cpus.size()))
    , m_lastPages(recording.dat.cpus.size())
{
    m_streams.reserve(recording.dat.cpus.size());
    for (std::uint32_t stream = 0; stream < recording.dat.cpus.size(); ++stream) {
        const PageStream& pages = m_streams.emplace_back(recording.dat, stream, problems);
        if (const auto stamp = pages.nextStamp())
            m_queue.emplace(*stamp, stream);
    }
}

bool PageBatcher::next(PageBatch& batch)
{
    if (m_queue.empty())
        return false;
    batch.lanes.resize(m_streams.size());
    for (std::size_t stream = 0; stream < m_streams.size(); ++stream) {
        PageBatch::Lane& lane = batch.lanes[stream];
        lane.pages.clear();
        lane.beginsWithin = m_lastPages[stream].has_value();
        if (const auto& last = m_lastPages[stream])
            lane.pages.push_back(*last);
    }

    for (std::size_t count = 0; count < m_pagesPerBatch && !m_queue.empty(); ++count) {
        const std::size_t stream = m_queue.top().second;
        m_queue.pop();
        PageBatch::NumberedPage taken{m_streams[stream].next(), m_recording.pages.size()};
        m_recording.pages.push_back(taken.page.address);
        m_lastPages[stream] = taken;
        batch.lanes[stream].pages.push_back(std::move(taken));
        if (const auto stamp = m_streams[stream].nextStamp())
            m_queue.emplace(*stamp, stream);
    }

    batch.from = m_from;
    batch.until.reset();
    if (!m_queue.empty()) {
        m_from = std::max(m_from, m_queue.top().first);
        batch.until = m_from;
    }

    return true;
}

std::uint64_t PageBatcher::bytesRead() const
{
    return std::accumulate(m_streams.begin(), m_streams.end(), std::uint64_t{0},
                           [](std::uint64_t sum, const PageStream& stream) { return sum + stream.bytesRead(); });
}

std::vector<CpuId> PageBatcher::cutCpus() const
{
    std::vector<CpuId> cpus;
    for (std::size_t stream = 0; stream < m_streams.size(); ++stream) {
        if (m_streams[stream].isCut())
            cpus.push_back(CpuId(m_recording.dat.cpus[stream].cpu));
    }

    return cpus;
}

void mergeBatch(const Recording& recording, const PageBatch& batch, Decoder& decoder, EventBatch& decoded)
{
    StreamMerger<LaneCursor> merger;
    for (std::size_t stream = 0; stream < batch.lanes.size(); ++stream) {
        if (!batch.lanes[stream].pages.empty())
            merger.add(std::make_unique<LaneCursor>(recording, batch, stream, decoded.problems), stream);
    }
    merger.takeBefore(std::nullopt, [&](LaneCursor& cursor) { cursor.emit(decoder, decoded); });
}

} // namespace tickscope::tracedat
