#include "formats/ownlog/order.h"

#include "base/limits.h"
#include <algorithm>
#include <fmt/format.h>
#include <map>

namespace tickscope::ownlog {

namespace {

constexpr ProblemKind outOfOrder{"out-of-order"};
constexpr ProblemKind damagedStamp{"damaged-stamp"};
constexpr ProblemKind clockRestart{"clock-restart"};

/// A line that an interrupt or another core overtook is no further than this from its place.
constexpr std::size_t mostLinesDisplaced = 8;

bool isNewestFirst(const Column<Entry>& entries)
{
    std::size_t rises = 0;
    std::size_t drops = 0;
    for (std::size_t index = 1; index < entries.size(); ++index) {
        rises += entries[index].time > entries[index - 1].time ? 1U : 0U;
        drops += entries[index].time < entries[index - 1].time ? 1U : 0U;
    }
    return drops > 1 && drops > 4 * rises;
}

/// The time after which a counter of that width wraps. Unset if it never does.
std::optional<std::int64_t> periodOf(const Column<Entry>& entries, const TimeSyntax& syntax,
                                     std::optional<std::int64_t> bits)
{
    constexpr int usualBits = 32;
    const Wide period = Wide(syntax.scale()) << bits.value_or(usualBits);
    if (period > limits::nanos)
        return std::nullopt;
    const auto* beyond =
        std::ranges::find_if(entries, [period](const Entry& entry) { return entry.time < 0 || entry.time >= period; });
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
        const std::int64_t nextStep = isWrap && index + 1 < entries.size() ? entries[index + 1].time - last.time : -1;
        const bool hasLostDigits = nextStep >= 0 && nextStep <= jitter && period - drop > jitter;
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
    return std::ranges::is_sorted(oldest, entries.end(), {}, &Entry::time) && entries.back().time <= entries[0].time;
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
            m_problems.note(outOfOrder, entry.line, "a line is out of order, and was sorted by its time");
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
        m_shift = std::min(m_shift + (latest - entry.time), limits::nanos);
        m_runStart = m_kept;
        entry.time = latest;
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

void putInOrder(Column<Entry>& entries, const TimeSyntax& syntax, std::optional<std::int64_t> counterBits,
                ProblemLog& problems)
{
    if (isInOrder(entries))
        return;
    if (isNewestFirst(entries))
        std::ranges::reverse(entries);
    if (const auto period = periodOf(entries, syntax, counterBits))
        unwrap(entries, *period, counterBits.has_value());
    if (isInOrder(entries))
        return;

    if (isRotated(entries)) {
        Entry* oldest = std::ranges::is_sorted_until(entries, {}, &Entry::time);
        problems.note(outOfOrder, oldest->line, "the oldest events begin here, as in a ring, so they were put first");
        std::ranges::rotate(entries, oldest);
        return;
    }
    if (!isEachSourceInOrder(entries))
        StepMender(entries, problems).mend();
    std::ranges::stable_sort(entries, {}, &Entry::time);
}

} // namespace tickscope::ownlog
