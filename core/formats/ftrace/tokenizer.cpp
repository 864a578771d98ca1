#include "formats/ftrace/tokenizer.h"

#include "base/limits.h"
#include "base/text.h"
#include "base/unaligned.h"
#include "formats/ftrace/notices.h"
#include "formats/ftrace/prefix.h"
#include "formats/losses.h"

#include <fmt/format.h>

#include "formats/ftrace/stackframe.h"
#include <bit>
#include <cstdint>
#include <span>

namespace tickscope::ftrace {

using namespace kernel;

namespace {

/// The `count` digits before `end`, at once; negative if they are not all digits. The eight bytes before `end` must be
/// readable.
[[gnu::always_inline]] inline std::int32_t digitsBefore(const char* end, std::size_t count)
{
    constexpr std::uint64_t zeros = 0x3030303030303030;
    auto bytes = loadUnaligned<std::uint64_t>(end - 8);
    if constexpr (std::endian::native == std::endian::big)
        bytes = __builtin_bswap64(bytes);

    // Each byte becomes its digit's value. Adding 6 carries into the high half of any byte that is over 9.
    const std::uint64_t digits = (bytes ^ zeros) & ~std::uint64_t{0} << (8 * (8 - count));
    if (((digits | (digits + 0x0606060606060606)) & 0xf0f0f0f0f0f0f0f0) != 0)
        return -1;

    // Neighbours are joined into numbers of two digits, then of four, then of eight.
    const std::uint64_t pairs = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
    const std::uint64_t fours = (pairs * 100 + (pairs >> 16)) & 0x0000ffff0000ffff;
    return std::int32_t(fours * 10000 + (fours >> 32));
}

constexpr std::size_t microDecimals = 6;
constexpr std::size_t nanoDecimals = 9;

/// How many decimals the stamp that ends at `colon` has, or 0 if the fast path cannot read it.
std::size_t decimalsOfStamp(std::string_view text, std::size_t colon)
{
    if (text[colon - microDecimals - 1] == '.')
        return microDecimals;
    if (text[colon - nanoDecimals - 1] == '.')
        return nanoDecimals;
    return 0;
}

void skipEvent(const Line& line, std::string_view text, std::string_view reason, ProblemLog& problems)
{
    problems.noteLoss({problem::skippedLine, extentOfDamage(line), line.number},
                      fmt::format("{}: {}", reason, excerpt(text)));
}

/// NuttX logs a wake event under the woken task, which is not on the CPU. Its wake events alone have no priority.
void correctLogger(Event& event)
{
    const auto* wake = std::get_if<Wake>(&event.payload);
    if (wake && wake->priority == unknownPriority && wake->pid == event.context.pid) [[unlikely]]
        event.context.pid = runningTask;
}

/// Old versions of perf print no subsystem for a tracepoint either, but that has fields where a sample has an address.
bool isSample(const Prefix& prefix)
{
    if (!prefix.isPerf || prefix.hasSubsystem)
        return false;
    const Body body = splitBody(prefix.body);
    return !body.name.empty() && !hasMeaning(body.name) && std::ranges::all_of(firstWord(body.text), isHexDigit);
}

Context contextFrom(const Prefix& prefix, NameCache& names)
{
    return {.pid = prefix.pid,
            .tgid = prefix.tgid,
            .task = isTaskName(prefix.task) ? names.intern(prefix.task) : emptyName,
            .cpu = CpuId(prefix.cpu.value_or(0)),
            .level = prefix.level};
}

} // namespace

std::string_view withoutScriptLineEnd(std::string_view line)
{
    if (line.ends_with("\\n\\"))
        line.remove_suffix(3);
    else if (line.ends_with("\\n\";"))
        line.remove_suffix(4);
    return line;
}

void Tokenizer::tokenize(const TextChunk& chunk, EventBatch& batch)
{
    m_eventsBeforeDamage.reset();
    batch.lines.total = forEachLine(chunk.text(), chunk.offset, 0, [&](const Line& line) {
        if (!takeUsualLine(line, batch)) [[unlikely]]
            takeAnyLine(line, batch);
        // A line that was cleaned is gone once the next is read.
        const bool wasCleaned = line.text.data() != chunk.text().data() + (line.offset - chunk.offset);
        if (wasCleaned || m_pendingCount == m_pending.size())
            resolvePending(batch);
    });
    resolvePending(batch);
    batch.frames.lastEvent = ownerOfFrames(batch);
}

/// The fast path, for a line whose stamp ends in the same column as the last one's. Only the stamp is parsed, and what
/// is before and after it is looked up. Returns false, having added nothing, for any other line.
/// It is flattened, as the two hashes of each line are otherwise calls.
[[gnu::flatten]] bool Tokenizer::takeUsualLine(const Line& line, EventBatch& batch)
{
    const std::string_view text = line.text;
    if (m_decimals == 0 || text.size() < m_colon + 3)
        return false;
    if (text[m_colon] != ':' || text[m_colon + 1] != ' ')
        return false;
    const bool mayHaveScriptLineEnd = text.back() == '\\' || text.back() == ';';
    if (!line.isEnded || mayHaveScriptLineEnd)
        return false;

    const std::size_t point = m_colon - m_decimals - 1;
    const auto micros = digitsBefore(text.data() + point + 1 + microDecimals, microDecimals);
    const auto nanos =
        m_decimals == nanoDecimals ? digitsBefore(text.data() + m_colon, nanoDecimals - microDecimals) : 0;
    if (text[point] != '.' || micros < 0 || nanos < 0)
        return false;

    constexpr std::size_t mostDigits = 9;
    std::size_t start = point;
    Nanos seconds = 0;
    for (Nanos scale = 1; isDigit(text[start - 1]) && point - start < mostDigits; scale *= 10) {
        --start;
        seconds += (text[start] - '0') * scale;
    }

    const Nanos time = seconds * nanosPerSecond + Nanos(micros) * 1000 + nanos;
    if (start == point || text[start - 1] != ' ' || time == 0)
        return false;

    const auto& context = m_contexts.get(text.substr(0, start), [&] { return contextOf(text, m_colon); });
    if (!context)
        return false;
    Scanner body(text.substr(m_colon + 2));
    body.skipBlanks();
    Event& event = batch.events.emplace_back();
    event.time = time;
    event.place = line.offset;
    event.line = std::uint32_t(line.number);
    event.context = *context;
    m_pending[m_pendingCount] = {batch.events.size() - 1, m_payloads.prefetch(body.rest()), body.rest()};
    ++m_pendingCount;
    return true;
}

std::optional<Context> Tokenizer::contextOf(std::string_view line, std::size_t colon)
{
    const auto prefix = parsePrefix(line);
    if (!prefix || prefix->colon != colon || prefix->isPerf || prefix->cpu >= limits::cpus)
        return std::nullopt;
    return contextFrom(*prefix, m_names);
}

void Tokenizer::resolvePending(EventBatch& batch)
{
    for (const Pending& pending : std::span(m_pending).first(m_pendingCount)) {
        Event& event = batch.events[pending.event];
        const Interpretation& interpreted =
            m_payloads.get(pending.slot, pending.body, [&] { return m_bodies.interpret(pending.body, m_names); });
        event.payload = interpreted.payload;
        event.type = interpreted.type;
        correctLogger(event);
    }

    m_pendingCount = 0;
}

Place Tokenizer::ownerOfFrames(const EventBatch& batch) const
{
    if (m_eventsBeforeDamage == batch.events.size())
        return FrameBatch::noEvent;
    if (batch.events.empty())
        return FrameBatch::earlierEvent;
    const Event& last = batch.events.back();
    return std::holds_alternative<LostEvents>(last.payload) ? FrameBatch::noEvent : last.place;
}

void Tokenizer::addFrame(std::string_view text, bool isOnEventsLine, EventBatch& batch)
{
    const PrintedFrame printed = parseFrame(text);
    const NameId library = printed.function.empty() ? m_names.intern(printed.library) : emptyName;
    const Frame frame{printed.address, m_names.intern(printed.function)};
    batch.frames.entries.push_back({ownerOfFrames(batch), frame, library, isOnEventsLine});
}

void Tokenizer::takeAnyLine(const Line& line, EventBatch& batch)
{
    const std::string_view text = withoutScriptLineEnd(line.text);
    const auto prefix = parsePrefix(text);
    if (prefix || resemblesEvent(text))
        m_eventsBeforeDamage = batch.events.size();
    if (!prefix) {
        if (isStackFrame(text))
            addFrame(text, false, batch);
        takeOtherLine({text, line.offset, line.number, line.isEnded}, batch);
        return;
    }
    if (prefix->stamp == 0 && contains(prefix->body, "trace_event_clock_sync")) {
        ++batch.lines.structure;
        return;
    }
    if (prefix->cpu >= limits::cpus) {
        skipEvent(line, text, fmt::format("its CPU is past the limit of {}", limits::cpus), batch.problems);
        return;
    }

    if (prefix->isTicks != m_clock.isTicks) {
        skipEvent(line, text, "its stamp is of another clock", batch.problems);
        return;
    }

    if (!line.isEnded)
        noteCutLine(line.number, batch.problems);

    // Without its CPU, an event says nothing about scheduling.
    if (!prefix->cpu && hasMeaning(splitBody(prefix->body).name))
        batch.problems.note(problem::noCpuColumn, line.number, cpuColumnAdvice);
    auto [payload, type] = m_payloads.get(prefix->body, [&] { return m_bodies.interpret(prefix->body, m_names); });
    if (!prefix->cpu)
        payload = tracepoint::eventTick(splitBody(prefix->body).name, m_names);
    const bool isOfSample = isSample(*prefix);
    if (isOfSample)
        payload = ProfileSample{};
    const Nanos time = m_clock.isTicks ? ticksToNanos(prefix->stamp, m_clock.hertz) : prefix->stamp;
    batch.events.push_back(
        {time, line.offset, std::uint32_t(line.number), type, contextFrom(*prefix, m_names), payload});
    correctLogger(batch.events.back());
    if (const std::string_view frame = isOfSample ? splitBody(prefix->body).text : ""; !frame.empty())
        addFrame(frame, true, batch);

    // Past this column, all of a name's dashes are before the stamp, so the text there decides the context alone.
    constexpr std::size_t firstUsualColumn = 28;
    if (m_usesFastPath && prefix->colon >= firstUsualColumn && !prefix->isPerf && !prefix->isTicks) {
        m_colon = prefix->colon;
        m_decimals = decimalsOfStamp(text, m_colon);
    }
}

} // namespace tickscope::ftrace
