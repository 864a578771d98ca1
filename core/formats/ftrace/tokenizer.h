#pragma once

#include "formats/ftrace/bodyreader.h"
#include "formats/ftrace/usualtext.h"
#include "formats/kernelloader.h"
#include "formats/parsecache.h"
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
        , m_bodies(names)
        , m_usual(names)
        , m_clock(clock)
        , m_usesFastPath(usesFastPath)
    {
    }

    /// Fills an empty batch.
    void tokenize(const TextChunk& chunk, EventBatch& batch);

private:
    /// An event whose payload is still to be read.
    struct Pending {
        std::size_t event;
        std::string_view body;
    };

    /// The bodies of one kind are read together, so that no branch has to guess which kind comes next.
    struct PendingList {
        static constexpr std::size_t capacity = 128;

        std::array<Pending, capacity> entries;
        std::size_t count = 0;

        void add(const Pending& pending) { entries[count++] = pending; }
        std::span<const Pending> takeAll() { return std::span(entries).first(std::exchange(count, 0)); }
    };
    enum PendingKind : std::uint8_t { Other, Switches, Wakes, PendingKindCount };

    bool takeUsualLine(const Line& line, EventBatch& batch);
    void takeAnyLine(const Line& written, EventBatch& batch);
    void readPending(EventBatch& batch);
    Place ownerOfFrames(const EventBatch& batch) const;
    void addFrame(std::string_view text, bool isOnEventsLine, EventBatch& batch);

    NameTable& m_names;
    BodyReader m_bodies;
    UsualText m_usual;
    Clock m_clock;
    bool m_usesFastPath;
    ParseCache<kernel::Interpretation, 144, 4096> m_payloads;
    PendingList m_unsorted{};
    std::array<PendingList, PendingKindCount> m_pending{};
    /// How many events the batch had at its last line that could not be one, and whose frames are therefore nobody's.
    std::optional<std::size_t> m_eventsBeforeDamage;
};

/// A page of systrace leaves `\n\` at the end of each line, and `\n";` after the last.
std::string_view withoutScriptLineEnd(std::string_view line);

} // namespace tickscope::ftrace
