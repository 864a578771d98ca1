#pragma once

#include "formats/ftrace/bodyreader.h"
#include "formats/ftrace/parsecache.h"
#include "formats/kernelloader.h"
#include "io/lines.h"

#include <array>
#include <string_view>

namespace tickscope::ftrace {

/// What to do about `perf script` text with no CPU column.
constexpr std::string_view cpuColumnAdvice =
    "The events name no CPU, so they say nothing of scheduling. Record with perf record --sample-cpu, and print with "
    "perf script -F +cpu --ns --show-lost-events.";

struct Clock {
    /// Whether the stamps are whole numbers with no unit.
    bool isTicks = false;
    std::int64_t hertz = nanosPerSecond;
};

/// Turns lines into events, knowing nothing of what came before them. One for each thread.
class Tokenizer {
public:
    Tokenizer(NameTable& names, Clock clock, bool usesFastPath = true)
        : m_names(names)
        , m_clock(clock)
        , m_usesFastPath(usesFastPath)
    {
    }

    /// Fills an empty batch.
    void tokenize(const TextChunk& chunk, EventBatch& batch);

private:
    bool takeUsualLine(const Line& line, EventBatch& batch);
    void takeAnyLine(const Line& line, EventBatch& batch);
    std::optional<kernel::Context> contextOf(std::string_view line, std::size_t colon);
    void resolvePending(EventBatch& batch);
    Place ownerOfFrames(const EventBatch& batch) const;
    void addFrame(std::string_view text, bool isOnEventsLine, EventBatch& batch);

    /// An event whose payload is still to be looked up. Looking up several at once hides the wait for memory.
    struct Pending {
        std::size_t event;
        std::size_t slot;
        std::string_view body;
    };

    NameCache m_names;
    BodyReader m_bodies;
    Clock m_clock;
    bool m_usesFastPath;
    /// Where the last line's stamp ended, and how many decimals it had.
    std::size_t m_colon = 0;
    std::size_t m_decimals = 0;
    ParseCache<std::optional<kernel::Context>, 96, 2048> m_contexts;
    ParseCache<kernel::Interpretation, 144, 4096> m_payloads;
    std::array<Pending, 16> m_pending{};
    std::size_t m_pendingCount = 0;
    /// How many events the batch had at its last line that could not be one, and whose frames are therefore nobody's.
    std::optional<std::size_t> m_eventsBeforeDamage;
};

/// A page of systrace leaves `\n\` at the end of each line, and `\n";` after the last.
std::string_view withoutScriptLineEnd(std::string_view line);

} // namespace tickscope::ftrace
