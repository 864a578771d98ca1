#include "formats/ftrace/tokenizer.h"

#include "base/limits.h"
#include "base/text.h"
#include "base/unaligned.h"
#include "formats/ftrace/notices.h"
#include "formats/ftrace/prefix.h"
#include "formats/ftrace/stackframe.h"
#include "formats/losses.h"

#include <fmt/format.h>

#include <cstdint>
#include <span>

namespace tickscope::ftrace {

using namespace kernel;

namespace {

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

Context contextFrom(const Prefix& prefix, NameTable& names)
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
    const std::string_view text = chunk.text();
    const ByteMap& map = m_usual.scan(text);
    const bool mayBeUsual = m_usesFastPath && !m_clock.isTicks;

    LineMaker lines(text, chunk.offset, 0, map.mayNeedCleaning() && needsCleaning(text));
    for (const std::uint32_t end : map.lineEnds()) {
        const Line line = lines.takeUntil(end);
        if (!mayBeUsual || !takeUsualLine(line, batch)) [[unlikely]]
            takeAnyLine(line, batch);
        if (line.number % PendingList::capacity == 0)
            readPending(batch);
    }
    if (!lines.atEnd())
        takeAnyLine(lines.takeUntil(text.size()), batch);
    readPending(batch);

    batch.lines.total = lines.lastNumber();
    batch.frames.lastEvent = ownerOfFrames(batch);
}

/// Returns false, having added nothing, for any other line.
inline bool Tokenizer::takeUsualLine(const Line& line, EventBatch& batch)
{
    if (line.text.empty() || !m_usual.canRead(line.text))
        return false;
    const bool mayHaveScriptLineEnd = line.text.back() == '\\' || line.text.back() == ';';
    if (mayHaveScriptLineEnd && withoutScriptLineEnd(line.text) != line.text)
        return false;

    Event& event = batch.events.emplace_back();
    const std::string_view body = m_usual.readPrefix(line.text, event);
    if (body.empty()) {
        batch.events.pop_back();
        return false;
    }
    event.place = line.offset;
    event.line = std::uint32_t(line.number);

    m_unsorted.add({batch.events.size() - 1, body});
    return true;
}

/// It is flattened, as the hash of each body is otherwise a call.
[[gnu::flatten]] void Tokenizer::readPending(EventBatch& batch)
{
    for (const Pending& pending : m_unsorted.takeAll()) {
        const auto start = loadUnaligned<std::uint64_t>(pending.body.data());
        const bool isSwitch = start == loadUnaligned<std::uint64_t>("sched_sw");
        const bool isWake = start == loadUnaligned<std::uint64_t>("sched_wa");
        // This is Other where neither holds, and takes no branch.
        const std::size_t kind = std::size_t(isSwitch) * Switches + std::size_t(isWake) * Wakes;
        m_pending[kind].add(pending);
    }

    for (const Pending& pending : m_pending[Switches].takeAll()) {
        if (!m_usual.readSwitch(pending.body, batch.events[pending.event]))
            m_pending[Other].add(pending);
    }
    for (const Pending& pending : m_pending[Wakes].takeAll()) {
        if (!m_usual.readWake(pending.body, batch.events[pending.event]))
            m_pending[Other].add(pending);
    }

    for (const Pending& pending : m_pending[Other].takeAll()) {
        const Interpretation& interpreted =
            m_payloads.get(pending.body, [&] { return m_bodies.interpret(pending.body); });
        Event& event = batch.events[pending.event];
        event.payload = interpreted.payload;
        event.type = interpreted.type;
        correctLogger(event);
    }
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

void Tokenizer::takeAnyLine(const Line& written, EventBatch& batch)
{
    const std::string_view text = withoutScriptLineEnd(written.text);
    const Line line{text, written.offset, written.number, written.isEnded};
    const auto prefix = parsePrefix(text);
    if (prefix || resemblesEvent(text))
        m_eventsBeforeDamage = batch.events.size();
    if (!prefix) {
        if (isStackFrame(text))
            addFrame(text, false, batch);
        takeOtherLine(line, batch);
        return;
    }
    if (prefix->stamp == 0 && contains(prefix->body, "trace_event_clock_sync")) {
        ++batch.lines.structure;
        return;
    }
    if (prefix->cpu >= limits::cpus) {
        skipDamagedEvent(line, fmt::format("its CPU is past the limit of {}", limits::cpus), batch.problems);
        return;
    }

    if (prefix->isTicks != m_clock.isTicks) {
        skipDamagedEvent(line, "its stamp is of another clock", batch.problems);
        return;
    }

    if (!line.isEnded)
        noteCutLine(line.number, batch.problems);

    // Without its CPU, an event says nothing about scheduling.
    if (!prefix->cpu && hasMeaning(splitBody(prefix->body).name))
        batch.problems.note(problem::noCpuColumn, line.number, cpuColumnAdvice);
    auto [payload, type] = m_payloads.get(prefix->body, [&] { return m_bodies.interpret(prefix->body); });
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

    if (m_usesFastPath)
        m_usual.learnFrom(text, *prefix);
}

} // namespace tickscope::ftrace
