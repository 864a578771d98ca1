#pragma once

#include "formats/tracedat/decoder.h"
#include "formats/tracedat/source.h"

#include <cstdint>
#include <functional>
#include <optional>
#include <queue>
#include <vector>

namespace tickscope::tracedat {

/// The pages of all CPUs that cover a stretch of time, so that stretches can be decoded side by side.
/// A CPU's last page may reach into the next stretch, which then has it too.
struct Stretch {
    struct NumberedPage {
        Page page;
        std::size_t number;
    };

    struct Lane {
        std::vector<NumberedPage> pages;
        /// Whether an earlier stretch had the first page.
        bool beginsWithin = false;
    };

    /// By stream.
    std::vector<Lane> lanes;
    std::uint64_t from = 0;
    /// Unset for the last.
    std::optional<std::uint64_t> until;
};

/// Cuts a recording into stretches, by the stamps of its pages.
class Slicer {
public:
    Slicer(Recording& recording, std::size_t stretchBytes, ProblemLog& problems);

    /// False at the end.
    bool next(Stretch& stretch);
    std::uint64_t bytesRead() const;
    /// Those whose last pages the file lacks.
    std::vector<kernel::CpuId> cutCpus() const;

private:
    using Queued = std::pair<std::uint64_t, std::size_t>;

    Recording& m_recording;
    std::size_t m_pagesPerStretch;
    std::vector<PageStream> m_streams;
    std::priority_queue<Queued, std::vector<Queued>, std::greater<>> m_queue;
    std::vector<std::optional<Stretch::NumberedPage>> m_lastPages;
    std::uint64_t m_from = 0;
};

/// Replaces `events` by the stretch's, in order of time and then of stream.
void mergeStretch(const Recording& recording, const Stretch& stretch, Decoder& decoder,
                  std::vector<kernel::Event>& events, ProblemLog& problems);

} // namespace tickscope::tracedat
