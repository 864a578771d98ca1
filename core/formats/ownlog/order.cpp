#include "formats/ownlog/order.h"

#include "base/errors.h"
#include "base/limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace tickscope::ownlog {

namespace {

constexpr ProblemKind damagedStamp{"damaged-stamp"};
constexpr ProblemKind clockRestart{"clock-restart"};

/// A line that an interrupt or another core overtook is no further than this from its place.
constexpr std::size_t mostLinesDisplaced = 8;

bool mostlyFalls(const Column<Entry>& entries)
{
    std::size_t rises = 0;
    std::size_t drops = 0;
    for (std::size_t index = 1; index < entries.size(); ++index) {
        rises += entries[index].time > entries[index - 1].time ? 1U : 0U;
        drops += entries[index].time < entries[index - 1].time ? 1U : 0U;
    }
    return drops > 1 && drops > 4 * rises;
}

/// Falling times are of a log with its newest line first, or of a counter that counts down, as SysTick does. In the
/// second, a call's entry still comes before its exit.
bool countsDown(const Column<Entry>& entries, const Vocabulary& words)
{
    std::size_t entriesFirst = 0;
    std::size_t exitsFirst = 0;
    for (std::size_t index = 1; index < entries.size(); ++index) {
        const Entry& above = entries[index - 1];
        const Entry& below = entries[index];
        if (above.name != below.name && above.name != emptyName && below.name != emptyName)
            continue;
        const std::pair actions(words.actionOf(above.event), words.actionOf(below.event));
        entriesFirst += actions == std::pair(Action::Enter, Action::Exit) ? 1U : 0U;
        exitsFirst += actions == std::pair(Action::Exit, Action::Enter) ? 1U : 0U;
    }
    if (entriesFirst > 0 && entriesFirst == exitsFirst)
        throw FileError("is ambiguous: its times fall, and its calls do not show whether the counter counts down or "
                        "the newest line is first. Let it begin with an entry and end with an exit");
    return entriesFirst > exitsFirst;
}

void turnRound(Column<Entry>& entries, const Vocabulary& words, const TimeSyntax& syntax, ProblemLog& problems)
{
    const std::uint32_t firstLine = entries[0].line;
    if (syntax.isTimeOfDay || !countsDown(entries, words)) {
        problems.note(problem::outOfOrder, firstLine, "the newest line is first, so the log was read from its end");
        std::ranges::reverse(entries);
        return;
    }
    problems.note(problem::outOfOrder, firstLine, "the counter counts down, so time is taken from its highest value");
    const std::int64_t highest = std::ranges::max_element(entries, {}, &Entry::time)->time;
    for (Entry& entry : entries)
        entry.time = std::int64_t(std::min<Wide>(Wide(highest) - entry.time, limits::nanos));
}

/// An uptime is printed like a time of day, so only a drop of nearly a whole day is midnight, and not a reboot.
void passMidnights(Column<Entry>& entries)
{
    constexpr Nanos hour = 3600 * nanosPerSecond;
    constexpr Nanos day = 24 * hour;
    Nanos offset = 0;
    Nanos last = entries[0].time;
    for (Entry& entry : entries) {
        const Nanos drop = std::exchange(last, entry.time) - entry.time;
        if (drop > day - hour && drop < day)
            offset = std::min(offset + day, limits::nanos);
        else if (-drop > day - hour && offset > 0)
            offset -= day;
        entry.time = std::min(entry.time + offset, limits::nanos);
    }
}

/// The time after which a counter of that width wraps. Unset if it never does.
std::optional<std::int64_t> periodOf(const Column<Entry>& entries, const TimeSyntax& syntax,
                                     std::optional<std::int64_t> bits)
{
    constexpr int usualBits = 32;
    const Wide period = Wide(syntax.scale()) << bits.value_or(usualBits);
    if (period > limits::nanos)
        return std::nullopt;

    // A count that was printed as a signed number wraps from its highest value to its lowest.
    const bool isSigned = std::ranges::any_of(entries, [](const Entry& entry) { return entry.time < 0; });
    const Wide lowest = isSigned ? -period / 2 : 0;
    const auto* beyond = std::ranges::find_if(
        entries, [&](const Entry& entry) { return entry.time < lowest || entry.time >= lowest + period; });
    if (beyond == entries.end())
        return std::int64_t(period);
    if (bits)
        throw FileError(
            fmt::format("line {}: its time does not fit into the {} bits of --counter-bits", beyond->line, *bits));
    return std::nullopt;
}

/// Unless the user has said that the counter wraps, only a drop of half its period is taken for that: any log starts
/// again after a reboot.
void unwrap(Column<Entry>& entries, std::int64_t period, bool isKnownToWrap)
{
    const std::int64_t jitter = period / 256;
    const auto goesOnFrom = [&](const Entry& earlier, std::size_t index) {
        if (index == entries.size())
            return false;
        const std::int64_t step = entries[index].time - earlier.time;
        return step >= 0 && step <= jitter;
    };

    std::int64_t offset = 0;
    Entry last = entries[0];
    for (std::size_t index = 1; index < entries.size(); ++index) {
        Entry& entry = entries[index];
        const Entry raw = entry;
        const std::int64_t drop = last.time - raw.time;

        // It was stamped before the last wrap, and written after it.
        if (offset > 0 && -drop > period - jitter) {
            entry.time += offset - period;
            continue;
        }

        const bool isWrap = drop >= period / 2 || (isKnownToWrap && drop > jitter && raw.cpu == last.cpu);

        // A time that has lost digits drops too, but then the next line goes on from the one before it.
        const bool hasLostDigits = isWrap && period - drop > jitter && goesOnFrom(last, index + 1);
        if (isWrap && !hasLostDigits)
            offset = std::min(offset + period, limits::nanos - period);
        if (!hasLostDigits)
            last = raw;
        entry.time += offset;
    }
}

/// Whether the lines of each task and CPU are in order, as where their buffers are written out one after another.
bool isEachSourceInOrder(const Column<Entry>& entries)
{
    std::map<std::pair<NameId, std::uint16_t>, std::int64_t> lastTimes;
    return std::ranges::all_of(entries, [&](const Entry& entry) {
        std::int64_t& last = lastTimes.try_emplace({entry.task, entry.cpu}, entry.time).first->second;
        return std::exchange(last, entry.time) <= entry.time;
    });
}

/// Whether it is a ring that was written out from its first slot, and not from its oldest.
bool isRotated(const Column<Entry>& entries)
{
    const Entry* oldest = std::ranges::is_sorted_until(entries, {}, &Entry::time);
    const std::int64_t seam = entries[0].time - entries.back().time;
    if (seam < 0 || !std::ranges::is_sorted(oldest, entries.end(), {}, &Entry::time))
        return false;

    // A ring's last slot and its first follow each other like any two. A long silence between them is a reboot.
    constexpr int slack = 4;
    std::int64_t longestStep = 0;
    for (std::size_t index = 1; index < entries.size(); ++index)
        longestStep = std::max(longestStep, entries[index].time - entries[index - 1].time);
    return seam / slack <= longestStep;
}

/// Decides, for each time that steps back, what that means.
class StepMender {
public:
    StepMender(Column<Entry>& entries, ProblemLog& problems)
        : m_entries(entries)
        , m_problems(problems)
    {
    }

    void mend()
    {
        for (std::size_t index = 0; index < m_entries.size(); ++index) {
            Entry entry = m_entries[index];
            entry.time = timeAt(index);
            if (m_kept == 0 || entry.time >= lastKept().time || mendStep(entry, index))
                m_entries[m_kept++] = entry;
        }
        m_entries.truncate(m_kept);
    }

private:
    std::int64_t timeAt(std::size_t index) const { return std::min(m_entries[index].time + m_shift, limits::nanos); }
    const Entry& lastKept() const { return m_entries[m_kept - 1]; }
    /// Of the entries kept since the clock last started, that many from the end.
    std::int64_t timeBack(std::size_t count) const
    {
        return m_entries[std::max(m_kept, m_runStart + count) - count].time;
    }

    /// Whether one of the next few lines is back at that time. At the log's end, nothing says that it is not.
    bool reaches(std::int64_t time, std::size_t index, std::size_t lines) const
    {
        for (std::size_t next = index + 1; next <= index + lines; ++next) {
            if (next == m_entries.size() || timeAt(next) >= time)
                return true;
        }
        return false;
    }

    /// Returns whether the entry is to be kept.
    bool mendStep(Entry& entry, std::size_t index)
    {
        const std::int64_t latest = lastKept().time;
        const bool isNear = entry.time >= timeBack(mostLinesDisplaced);
        if (isNear && reaches(latest, index, mostLinesDisplaced)) {
            m_problems.note(problem::outOfOrder, entry.line, "a line is out of order, and was sorted by its time");
            return true;
        }
        if (!isNear && reaches(latest, index, 1)) {
            drop(entry);
            return false;
        }
        if (m_kept > m_runStart + 1 && entry.time >= timeBack(2)) {
            drop(m_entries[--m_kept]);
            return true;
        }

        m_problems.note(clockRestart, entry.line,
                        "the time steps back, as after a reboot, so it goes on from the line before, and no call lasts "
                        "across; if the counter wrapped, give its width with --counter-bits");
        // One tick apart, so that what begins with the first line is plainly after the restart.
        m_shift = std::min(m_shift + (latest + 1 - entry.time), limits::nanos);
        m_runStart = m_kept;
        entry.time = timeAt(index);
        entry.followsBreak = true;
        return true;
    }

    void drop(const Entry& entry)
    {
        m_problems.noteLoss({damagedStamp, Loss::AtLine{entry.place}, entry.line},
                            "a line's time is far from those around it, so it was skipped");
    }

    Column<Entry>& m_entries;
    ProblemLog& m_problems;
    std::size_t m_kept = 0;
    std::size_t m_runStart = 0;
    /// What is added to the times, for the restarts so far.
    std::int64_t m_shift = 0;
};

bool isInOrder(const Column<Entry>& entries)
{
    return std::ranges::is_sorted(entries, {}, &Entry::time);
}

} // namespace

void putInOrder(Column<Entry>& entries, const Vocabulary& words, const TimeSyntax& syntax,
                std::optional<std::int64_t> counterBits, ProblemLog& problems)
{
    if (isInOrder(entries))
        return;
    if (mostlyFalls(entries))
        turnRound(entries, words, syntax, problems);
    if (syntax.isTimeOfDay)
        passMidnights(entries);
    if (const auto period = periodOf(entries, syntax, counterBits))
        unwrap(entries, *period, counterBits.has_value());
    if (isInOrder(entries))
        return;

    if (isRotated(entries)) {
        Entry* oldest = std::ranges::is_sorted_until(entries, {}, &Entry::time);
        problems.note(problem::outOfOrder, oldest->line,
                      "the oldest events begin here, as in a ring, so they were put first");
        std::ranges::rotate(entries, oldest);
        return;
    }
    if (!isEachSourceInOrder(entries))
        StepMender(entries, problems).mend();
    std::ranges::stable_sort(entries, {}, &Entry::time);
}

} // namespace tickscope::ownlog
