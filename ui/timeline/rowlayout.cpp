#include "timeline/rowlayout.h"

#include "analysis/scheduling/processes.h"
#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <string_view>

namespace tickscope {

namespace {

constexpr std::uint32_t usualLevels = 16;
/// Keeps every position within an int.
constexpr int tallestLayout = 1 << 30;

std::uint64_t packed(RowReference row)
{
    return std::uint64_t(row.trace) << 32 | row.row;
}

// View files store these keys, so their text must not change.
std::string traceKey(std::size_t trace)
{
    return fmt::format("{}", trace);
}

std::string rowKey(std::size_t trace, const Row& row)
{
    return validUtf8(fmt::format("{}/{}", trace, row.path()));
}

/// Which group of threads a row is in, if the user groups them.
std::optional<std::string> threadGroupKey(std::size_t trace, const Row& row, ThreadGrouping grouping)
{
    if (row.kind != rowkind::thread)
        return std::nullopt;
    if (grouping == ThreadGrouping::Name)
        return validUtf8(fmt::format("{}/name/{}", trace, row.name));
    if (grouping == ThreadGrouping::Process && row.processId)
        return fmt::format("{}/process/{}", trace, *row.processId);
    return std::nullopt;
}

/// The trace's name, and how far the user has shifted it.
std::string headingOf(const PlacedTrace& placed)
{
    if (placed.offset == 0)
        return placed.name();
    const std::string_view sign = placed.offset > 0 ? "+" : "";
    return fmt::format("{} ({}{})", placed.name(), sign, formatDuration(placed.offset, placed.trace->unit));
}

class Arranger {
public:
    Arranger(const Session& session, int unit, LineList& lines)
        : m_session(session)
        , m_workspace(session.workspace)
        , m_state(session.rows.state())
        , m_grouping(threadGroupingOf(session.workspace.options()))
        , m_unit(unit)
        , m_lines(lines)
        , m_filter(lowerCase(m_state.filter.toStdString()))
        , m_words(split(m_filter, ' '))
    {
        std::erase(m_words, "");
    }

    void addPinned(RowReference reference)
    {
        m_trace = reference.trace;
        RowLine line = lineOf(reference.row, 0);
        if (const Row& row = rowAt(reference.row); row.calls)
            line.title = row.title() + ' ' + std::string(row.kind.name());
        if (m_workspace.traces().size() > 1)
            line.title += " in " + m_workspace.traces()[m_trace].name();
        m_lines.append(std::move(line));
    }

    void addTrace(std::size_t trace)
    {
        m_trace = trace;
        const PlacedTrace& placed = m_workspace.traces()[trace];

        m_view = m_session.viewport.range().shifted(-placed.offset);
        indexRows();

        const auto addAll = [&](int indent) {
            if (const DerivedRows* derived = m_workspace.derivedRows(trace); derived && !derived->failure.empty())
                m_lines.append({.trace = trace, .title = "⚠ " + derived->failure, .indent = indent, .height = m_unit});
            return addRows(m_children.back(), indent, {});
        };
        if (m_workspace.traces().size() == 1) {
            addAll(0);
            return;
        }

        RowLine heading{.trace = trace, .title = headingOf(placed), .foldKey = traceKey(trace), .height = m_unit + 4};
        addBranch(std::move(heading), true, [&] { return addAll(1); });
    }

private:
    /// What a row has from those above it.
    struct Inherited {
        bool matches = false;
        bool isIsolated = false;
    };

    const Row& rowAt(RowId id) const { return m_workspace.row({m_trace, id}); }

    void indexRows()
    {
        const std::vector<Row>& rows = m_workspace.traces()[m_trace].trace->rows;
        m_children.assign(rows.size() + 1, {});
        for (RowId id = 0; id < rows.size(); ++id)
            m_children[rows[id].parent.value_or(rows.size())].push_back(id);

        m_derivedAbove.clear();
        if (const DerivedRows* derived = m_workspace.derivedRows(m_trace)) {
            for (std::size_t index = 0; index < derived->entries.size(); ++index)
                m_derivedAbove[derived->entries[index].above].push_back(RowId(rows.size() + index));
        }
    }

    bool matches(const Row& row) const
    {
        const auto hasWord = [&](const std::string& name) {
            return std::ranges::any_of(
                m_words, [lower = lowerCase(name)](std::string_view word) { return contains(lower, word); });
        };
        return m_words.empty() || hasWord(row.title()) || std::ranges::any_of(row.formerNames, hasWord);
    }

    RowLine lineOf(RowId id, int indent) const
    {
        const Row& row = rowAt(id);
        RowLine line{.trace = m_trace, .row = id, .totalTime = row.totalTime, .indent = indent, .height = m_unit};
        if (row.counter)
            line.height = m_unit * 7 / 4;
        else if (row.thin)
            line.height = m_unit * 2 / 3;
        if (!row.calls)
            return line;
        if (row.parent && rowAt(*row.parent).title() == row.title())
            line.title = row.kind.name();
        line.levels = std::uint32_t(row.calls->lanes().size());
        if (line.levels > 1) {
            line.foldKey = rowKey(m_trace, row);
            line.isFolded = m_state.toggled.contains(line.foldKey);
            if (!m_state.toggled.contains(fullDepthKey(line)))
                line.levels = std::min(line.levels, usualLevels);
        }

        line.levels = line.isFolded ? 1 : std::max(1U, line.levels);
        line.height = int(line.levels) * m_unit;
        return line;
    }

    /// Adds a line that folds, with what is beneath it, unless nothing of it is wanted. Like the functions below, it
    /// returns whether anything was wanted, even if that is folded away or pinned.
    bool addBranch(RowLine line, bool isWanted, const std::function<bool()>& addBeneath)
    {
        const std::size_t start = m_lines.lines().size();
        const bool isFolded = m_state.toggled.contains(line.foldKey);
        line.isFolded = isFolded;
        m_lines.append(std::move(line));
        isWanted = addBeneath() || isWanted;
        if (!isWanted)
            m_lines.truncate(start);
        else if (isFolded)
            m_lines.truncate(start + 1);
        return isWanted;
    }

    bool addRow(RowId id, int indent, Inherited inherited)
    {
        const RowReference reference{m_trace, id};
        const Row& row = rowAt(id);
        if (m_state.hidden.contains(reference))
            return false;
        const Inherited own{inherited.matches || matches(row),
                            inherited.isIsolated || m_state.isolated.empty() || m_state.isolated.contains(reference)};

        // The strip above a row of calls is part of that row: it folds with it, and is found by its name.
        if (const auto derived = m_derivedAbove.find(id); derived != m_derivedAbove.end()) {
            if (!row.calls)
                addRows(derived->second, indent, inherited);
            else if (!m_state.toggled.contains(rowKey(m_trace, row)))
                addRows(derived->second, indent, own);
        }

        const bool isChosen = own.matches && own.isIsolated && !row.isGroup();
        const bool isWanted = isChosen && (!m_state.hidesEmptyRows || row.hasAnythingIn(m_view));
        RowLine line = lineOf(id, indent);
        const bool isDerived = id + 1 >= m_children.size();
        if (isDerived || m_children[id].empty()) {
            if (isWanted && !m_session.rows.isPinned(reference))
                m_lines.append(std::move(line));
            return isWanted;
        }

        line.foldKey = rowKey(m_trace, row);
        std::vector<RowId>& children = m_children[id];
        if (row.sortsChildren)
            sort(children);
        return addBranch(std::move(line), isWanted, [&] { return addRows(children, indent + 1, own); });
    }

    bool addRows(const std::vector<RowId>& ids, int indent, Inherited inherited)
    {
        std::map<std::string, std::vector<RowId>> groups;
        for (const RowId id : ids) {
            if (const auto key = threadGroupKey(m_trace, rowAt(id), m_grouping))
                groups[*key].push_back(id);
        }

        bool isAny = false;
        for (const RowId id : ids) {
            const auto key = threadGroupKey(m_trace, rowAt(id), m_grouping);
            if (!key || groups[*key].size() == 1)
                isAny = addRow(id, indent, inherited) || isAny;
            else if (groups[*key].front() == id)
                isAny = addThreadGroup(*key, groups[*key], indent, inherited) || isAny;
        }

        return isAny;
    }

    bool addThreadGroup(const std::string& key, const std::vector<RowId>& threads, int indent, Inherited inherited)
    {
        // The group is named after its main thread, or else its first.
        const Row* named = &rowAt(threads.front());
        Nanos total = 0;
        for (const RowId id : threads) {
            const Row& thread = rowAt(id);
            total = saturatingSum(total, thread.totalTime.value_or(0));
            if (thread.pid == thread.processId)
                named = &thread;
        }

        std::string title = named->name;
        if (m_grouping == ThreadGrouping::Process)
            title += fmt::format(":{}", named->processId.value_or(0));
        title += fmt::format(", {} threads", threads.size());

        const auto addThreads = [&] {
            bool isAny = false;
            for (const RowId id : threads)
                isAny = addRow(id, indent + 1, inherited) || isAny;
            return isAny;
        };
        RowLine heading{
            .trace = m_trace, .title = title, .totalTime = total, .foldKey = key, .indent = indent, .height = m_unit};
        return addBranch(std::move(heading), false, addThreads);
    }

    void sort(std::vector<RowId>& ids) const
    {
        const std::vector<Row>& rows = m_workspace.traces()[m_trace].trace->rows;
        std::ranges::stable_sort(ids, [&](RowId first, RowId second) {
            const Row& a = rows[first];
            const Row& b = rows[second];
            if (m_state.order == RowArrangement::Order::Time && a.totalTime != b.totalTime)
                return a.totalTime > b.totalTime;
            if (m_state.order == RowArrangement::Order::Pid && a.pid != b.pid)
                return a.pid < b.pid;
            return a.name == b.name ? a.pid < b.pid : naturalLess(a.name, b.name);
        });
    }

    const Session& m_session;
    const Workspace& m_workspace;
    const RowArrangement::State& m_state;
    ThreadGrouping m_grouping;
    int m_unit;
    LineList& m_lines;
    std::string m_filter;
    std::vector<std::string_view> m_words;
    std::size_t m_trace = 0;
    TimeRange m_view;
    /// The children of each row. One more entry, the last, has the rows with no parent.
    std::vector<std::vector<RowId>> m_children;
    std::map<RowId, std::vector<RowId>> m_derivedAbove;
};

} // namespace

void LineList::append(RowLine line)
{
    line.top = height();
    if (line.top > tallestLayout)
        return;
    if (const auto reference = line.reference())
        m_places[packed(*reference)] = m_lines.size();
    m_lines.push_back(std::move(line));
}

void LineList::truncate(std::size_t count)
{
    while (m_lines.size() > count) {
        if (const auto reference = m_lines.back().reference())
            m_places.erase(packed(*reference));
        m_lines.pop_back();
    }
}

std::span<const RowLine> LineList::between(int top, int bottom) const
{
    const auto first =
        std::ranges::upper_bound(m_lines, top, {}, [](const RowLine& line) { return line.top + line.height; });
    return {first, std::ranges::lower_bound(first, m_lines.end(), bottom, {}, &RowLine::top)};
}

const RowLine* LineList::find(RowReference row) const
{
    const auto found = m_places.find(packed(row));
    return found == m_places.end() ? nullptr : &m_lines[found->second];
}

RowLayout layOutRows(const Session& session, int unit)
{
    RowLayout layout;
    Arranger pinned(session, unit, layout.pinned);
    for (const RowReference row : session.rows.state().pinned)
        pinned.addPinned(row);
    Arranger scrolling(session, unit, layout.scrolling);
    for (std::size_t trace = 0; trace < session.workspace.traces().size(); ++trace)
        scrolling.addTrace(trace);
    return layout;
}

void uncover(const Workspace& workspace, RowArrangement::State& state, RowReference row, std::uint32_t depth)
{
    if (depth >= usualLevels)
        state.toggled.insert(fullDepthKey({.foldKey = rowKey(row.trace, workspace.row(row))}));
    state.toggled.erase(traceKey(row.trace));
    if (!state.isolated.empty())
        state.isolated.insert(row);

    const ThreadGrouping grouping = threadGroupingOf(workspace.options());
    for (std::optional<RowId> id = row.row; id; id = workspace.row({row.trace, *id}).parent) {
        state.hidden.erase({row.trace, *id});
        const Row& enclosing = workspace.row({row.trace, *id});
        state.toggled.erase(rowKey(row.trace, enclosing));
        if (const auto group = threadGroupKey(row.trace, enclosing, grouping))
            state.toggled.erase(*group);
    }
}

std::string fullDepthKey(const RowLine& line)
{
    return line.foldKey + "/all";
}

} // namespace tickscope
