#pragma once

#include "formats/kernelloader.h"
#include "formats/tracedat/decoder.h"
#include "formats/tracedat/source.h"

#include <cstdint>
#include <functional>
#include <optional>
#include <queue>
#include <vector>

namespace tickscope::tracedat {

/// The pages of all CPUs that cover a range of time, so that batches can be decoded side by side.
/// A CPU's last page may reach into the next batch, which then has it too.
struct PageBatch {
    struct NumberedPage {
        Page page;
        std::size_t number;
    };

    struct Lane {
        std::vector<NumberedPage> pages;
        /// Whether an earlier batch had the first page.
        bool beginsWithin = false;
    };

    /// One lane for each of DatFile::cpus.
    std::vector<Lane> lanes;

    /// The batch has the stamps from `from` up to `until`, which is unset for the last batch.
    std::uint64_t from = 0;
    std::optional<std::uint64_t> until;
};

/// Cuts a recording into batches, by the stamps of its pages.
class PageBatcher {
public:
    PageBatcher(Recording& recording, std::size_t batchBytes, ProblemLog& problems);

    /// False at the end.
    bool next(PageBatch& batch);
    std::uint64_t bytesRead() const;
    /// The CPUs whose last pages the file lacks.
    std::vector<kernel::CpuId> cutCpus() const;

private:
    /// The stamp of a stream's next page, and the stream.
    using Queued = std::pair<std::uint64_t, std::size_t>;

    Recording& m_recording;
    std::size_t m_pagesPerBatch;
    std::vector<PageStream> m_streams;
    std::priority_queue<Queued, std::vector<Queued>, std::greater<>> m_queue;
    std::vector<std::optional<PageBatch::NumberedPage>> m_lastPages;
    std::uint64_t m_from = 0;
};

/// Adds the events of the pages, in order of time and then of stream.
void mergeBatch(const Recording& recording, const PageBatch& batch, Decoder& decoder, EventBatch& decoded);

} // namespace tickscope::tracedat
