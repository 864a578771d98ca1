#include "timeline/rowlayout.h"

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

std::string traceKey(std::size_t trace)
{
    return fmt::format("{}", trace);
}

std::string rowKey(std::size_t trace, const Row& row)
{
    return validUtf8(fmt::format("{}/{}/{}", trace, row.kind, row.title()));
}

/// Which group of threads a row is in, if the user groups them.
std::optional<std::string> threadGroupKey(const Workspace& workspace, RowReference reference)
{
    const Row& row = workspace.row(reference);
    const std::string_view grouping = workspace.options().text(groupThreadsOption);
    if (row.kind != rowkind::thread || grouping.empty() || (grouping == "process" && !row.processId))
        return std::nullopt;
    return validUtf8(fmt::format("{}/{}/{}", reference.trace, grouping,
                                 grouping == "name" ? row.name : std::to_string(*row.processId)));
}

class Arranger {
public:
    Arranger(const Session& session, int unit, LineList& lines)
        : m_session(session)
        , m_workspace(session.workspace)
        , m_state(session.rows.state())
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
            line.title = row.title() + ' ' + row.kind;
        if (m_workspace.traces().size() > 1)
            line.title += " in " + m_workspace.traces()[m_trace].name();
        m_lines.append(std::move(line));
    }

    void addTrace(std::size_t trace)
    {
        m_trace = trace;
        const PlacedTrace& placed = m_workspace.traces()[trace];
        const std::vector<Row>& rows = placed.trace->rows;
        m_view = m_session.viewport.range().shifted(-placed.offset);
        m_children.assign(rows.size() + 1, {});
        for (RowId id = 0; id < rows.size(); ++id)
            m_children[rows[id].parent.value_or(rows.size())].push_back(id);
        m_derivedAbove.clear();
        if (const DerivedRows* derived = m_workspace.derivedRows(trace)) {
            for (std::size_t index = 0; index < derived->entries.size(); ++index)
                m_derivedAbove[derived->entries[index].above].push_back(RowId(rows.size() + index));
        }

        const auto addAll = [&](int indent) {
            if (const DerivedRows* derived = m_workspace.derivedRows(trace); derived && !derived->failure.empty())
                m_lines.append({.trace = trace, .title = "⚠ " + derived->failure, .indent = indent, .height = m_unit});
            return addRows(m_children.back(), indent, {});
        };
        if (m_workspace.traces().size() == 1) {
            addAll(0);
            return;
        }

        const std::string offset = placed.offset == 0 ? ""
                                                      : fmt::format(" ({}{})", placed.offset > 0 ? "+" : "",
                                                                    formatDuration(placed.offset, placed.trace->unit));
        addBranch({.trace = trace, .title = placed.name() + offset, .foldKey = traceKey(trace), .height = m_unit + 4},
                  true, [&] { return addAll(1); });
    }

private:
    /// What a row has from those above it.
    struct Inherited {
        bool matches = false;
        bool isIsolated = false;
    };

    const Row& rowAt(RowId id) const { return m_workspace.row({m_trace, id}); }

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
            line.title = row.kind;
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

    /// Adds a line that folds, with what is beneath it, unless nothing of it is wanted.
    bool addBranch(RowLine line, bool isWanted, const std::function<bool()>& addBeneath)
    {
        const std::size_t start = m_lines.lines().size();
        const bool isFolded = line.isFolded = m_state.toggled.contains(line.foldKey);
        m_lines.append(std::move(line));
        isWanted = addBeneath() || isWanted;
        if (isFolded || !isWanted)
            m_lines.truncate(isWanted ? start + 1 : start);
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
        if (const auto derived = m_derivedAbove.find(id);
            derived != m_derivedAbove.end() && (!row.calls || !m_state.toggled.contains(rowKey(m_trace, row))))
            addRows(derived->second, indent, row.calls ? own : inherited);

        const bool isWanted =
            own.matches && own.isIsolated && !row.isGroup() && (!m_state.hidesEmptyRows || row.hasAnythingIn(m_view));
        RowLine line = lineOf(id, indent);
        if (id + 1 >= m_children.size() || m_children[id].empty()) {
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
            if (const auto key = threadGroupKey(m_workspace, {m_trace, id}))
                groups[*key].push_back(id);
        }

        bool isAny = false;
        for (const RowId id : ids) {
            const auto key = threadGroupKey(m_workspace, {m_trace, id});
            if (!key || groups[*key].size() == 1)
                isAny = addRow(id, indent, inherited) || isAny;
            else if (groups[*key].front() == id)
                isAny = addThreadGroup(*key, groups[*key], indent, inherited) || isAny;
        }

        return isAny;
    }

    bool addThreadGroup(const std::string& key, const std::vector<RowId>& threads, int indent, Inherited inherited)
    {
        const Row* named = &rowAt(threads.front());
        Nanos total = 0;
        for (const RowId id : threads) {
            total = saturatingSum(total, rowAt(id).totalTime.value_or(0));
            named = rowAt(id).pid == rowAt(id).processId ? &rowAt(id) : named;
        }

        const bool isProcess = m_workspace.options().text(groupThreadsOption) == "process";
        const std::string title =
            fmt::format("{}{}, {} threads", named->name,
                        isProcess ? fmt::format(":{}", named->processId.value_or(0)) : "", threads.size());
        return addBranch(
            {.trace = m_trace, .title = title, .totalTime = total, .foldKey = key, .indent = indent, .height = m_unit},
            false, [&] {
                bool isAny = false;
                for (const RowId id : threads)
                    isAny = addRow(id, indent + 1, inherited) || isAny;
                return isAny;
            });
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
    int m_unit;
    LineList& m_lines;
    std::string m_filter;
    std::vector<std::string_view> m_words;
    std::size_t m_trace = 0;
    TimeRange m_view;
    /// By row; the last entry has the rows with no parent.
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
    for (; m_lines.size() > count; m_lines.pop_back()) {
        if (const auto reference = m_lines.back().reference())
            m_places.erase(packed(*reference));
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
    for (std::optional<RowId> id = row.row; id; id = workspace.row({row.trace, *id}).parent) {
        state.hidden.erase({row.trace, *id});
        state.toggled.erase(rowKey(row.trace, workspace.row({row.trace, *id})));
        state.toggled.erase(threadGroupKey(workspace, {row.trace, *id}).value_or(""));
    }
}

std::string fullDepthKey(const RowLine& line)
{
    return line.foldKey + "/all";
}

} // namespace tickscope
