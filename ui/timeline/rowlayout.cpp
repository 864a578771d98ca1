#include "timeline/rowlayout.h"

#include "base/text.h"
#include "timeline/foldkeys.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <string_view>

namespace tickscope {

namespace {

/// Up to this many CPUs are all shown at first. Of more, only the busiest few are, so that threads stay in sight.
constexpr std::size_t mostCpusInFull = 8;
constexpr std::size_t fewCpus = 4;

/// Rows with a finding are moved to the top, in a trace that has more rows than are taken in at a glance.
constexpr std::size_t fewRows = 8;

/// They may fill a third of the timeline, so that threads stay in sight. Even a low timeline takes a few.
std::size_t mostRowsOfFindings(int unit, int height)
{
    constexpr int inLowTimeline = 5;
    const int rowsInSight = height / unit;
    return std::size_t(std::max(inLowTimeline, rowsInSight / 3));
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
    Arranger(const LayoutRequest& request, const Progress& progress, LineList& lines)
        : m_request(request)
        , m_progress(progress)
        , m_state(request.state)
        , m_grouping(request.grouping)
        , m_unit(request.unit)
        , m_mostRowsOfFindings(mostRowsOfFindings(request.unit, request.height))
        , m_lines(lines)
        , m_filter(lowerCase(m_state.filter.toStdString()))
        , m_words(split(m_filter, ' '))
    {
        std::erase(m_words, "");
    }

    void addPinned(RowReference reference)
    {
        m_trace = reference.trace;
        indexDerivedRows();
        RowLine line = lineOf(reference.row, 0);
        const Row& row = rowAt(reference.row);
        if (row.calls || !line.title.empty())
            line.title = row.title() + ' ' + std::string(row.kind.name());
        if (row.cpu)
            addBands(line, *row.cpu, m_unit * 3 / 2);
        if (m_request.traces.size() > 1)
            line.title = fmt::format("{} in {}", line.title.empty() ? row.title() : line.title,
                                     m_request.traces[m_trace].name());
        if (reference == m_state.staged) {
            line.roomBelow = m_unit + m_unit / 4;
            line.height += line.roomBelow;
        }
        m_lines.append(std::move(line));
    }

    void addCast()
    {
        if (m_state.cast.empty())
            return;
        m_lines.append({.trace = m_state.cast.front().trace,
                        .title = "Who was involved  (Alt+← goes back, Esc closes)",
                        .height = m_unit});
        for (const RowReference row : m_state.cast)
            addPinned(row);
    }

    void addTrace(std::size_t trace)
    {
        m_trace = trace;
        const PlacedTrace& placed = m_request.traces[trace];

        m_view = m_request.view.shifted(-placed.offset);
        indexRows();

        const auto addAll = [&](int indent) {
            if (const DerivedRows* derived = m_request.derived[trace].get(); derived && !derived->failure.empty())
                m_lines.append({.trace = trace, .title = "⚠ " + derived->failure, .indent = indent, .height = m_unit});
            return addTopRows(indent);
        };
        if (m_request.traces.size() == 1) {
            addAll(0);
            return;
        }

        RowLine line = heading(headingOf(placed), traceKey(trace), 0);
        line.height += 4;
        addBranch(std::move(line), true, [&] { return addAll(1); });
    }

private:
    /// What a row has from those above it.
    struct Inherited {
        bool matches = false;
        bool isIsolated = false;
    };

    const Row& rowAt(RowId id) const
    {
        return rowOf(*m_request.traces[m_trace].trace, m_request.derived[m_trace].get(), id);
    }

    void indexRows()
    {
        const std::vector<Row>& rows = m_request.traces[m_trace].trace->rows;
        m_children.assign(rows.size() + 1, {});
        m_ofFindings = rowsOfFindings();
        for (RowId id = 0; id < rows.size(); ++id) {
            if (std::ranges::count(m_ofFindings, id) == 0)
                m_children[rows[id].parent.value_or(rows.size())].push_back(id);
        }
        m_cpuCount = std::size_t(std::ranges::count_if(rows, [](const Row& row) { return row.cpu != nullptr; }));

        indexDerivedRows();
    }

    void indexDerivedRows()
    {
        const std::size_t ownCount = m_request.traces[m_trace].trace->rows.size();
        m_derivedAbove.clear();
        m_derivedBeneath.clear();
        m_ofQuestions.clear();
        const DerivedRows* derived = m_request.derived[m_trace].get();
        for (std::size_t index = 0; derived && index < derived->entries.size(); ++index) {
            const auto& [row, above] = derived->entries[index];
            const auto id = RowId(ownCount + index);
            if (above)
                m_derivedAbove[*above].push_back(id);
            else if (row.parent)
                m_derivedBeneath[*row.parent].push_back(id);
            else if (row.kind != rowkind::cpu)
                m_ofQuestions.push_back(id);
        }
    }

    /// The worst first. A thread's calls bring the thread along, and a CPU stays among the CPUs.
    std::vector<RowId> rowsOfFindings() const
    {
        const std::vector<Row>& rows = m_request.traces[m_trace].trace->rows;
        // A row that is asked for by its group's name must be in that group.
        if (!m_request.findings || rows.size() <= fewRows || isNarrowed())
            return {};

        std::vector<RowId> ids;
        for (const Finding& finding : m_request.findings->all) {
            if (finding.trace != m_trace || !finding.location || !finding.location->row)
                continue;

            RowId id = *finding.location->row;
            if (rows[id].parent && !rows[*rows[id].parent].isGroup())
                id = *rows[id].parent;
            const bool isInShownGroup = rows[id].parent && !m_state.hidden.contains({m_trace, *rows[id].parent});
            const bool canMove = isInShownGroup && rows[id].kind != rowkind::cpu;
            if (canMove && ids.size() < m_mostRowsOfFindings && std::ranges::count(ids, id) == 0)
                ids.push_back(id);
        }
        return ids;
    }

    /// Whether a thread is at the top for a finding that is not about its calls. They then start folded, so as to leave
    /// room for the threads below.
    bool isMovedForItself(RowId id) const
    {
        const auto isOfItsCalls = [&](const Finding& finding) {
            const auto row = finding.location ? finding.location->row : std::nullopt;
            return finding.trace == m_trace && row && rowAt(*row).parent == id;
        };
        return std::ranges::count(m_ofFindings, id) > 0 && std::ranges::none_of(m_request.findings->all, isOfItsCalls);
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
            line.height = m_unit * 7 / 9;
        if (row.parent && !rowAt(*row.parent).isGroup() && rowAt(*row.parent).title() == row.title())
            line.title = row.kind.name();
        if (!row.calls)
            return line;
        line.levels = std::uint32_t(row.calls->lanes().size());
        if (line.levels > 1) {
            line.foldKey = rowKey(m_trace, row);
            line.isFolded = m_state.toggled.contains(line.foldKey);
            if (!m_state.toggled.contains(fullDepthKey(line.foldKey)))
                line.levels = std::min(line.levels, usualCallLevels);
        }

        line.levels = line.isFolded ? 1 : std::max(1U, line.levels);
        line.height = int(line.levels) * m_unit;

        const auto strip = m_derivedAbove.find(id);
        if (strip != m_derivedAbove.end() && !m_state.hidden.contains({m_trace, strip->second.front()})) {
            line.roomAbove = m_unit * 2 / 5;
            line.height += line.roomAbove;
            line.bands.push_back({strip->second.front(), 0, line.roomAbove + 1});
        }
        return line;
    }

    /// Threads fill the line, interrupts and the frequency lie over them, and the C-states are a thin band beneath.
    void addBands(RowLine& line, const CpuSummary& cpu, int height) const
    {
        const bool hasUpperPart = cpu.runs || cpu.interrupts || cpu.frequency;
        const int statesHeight = hasUpperPart ? height / 4 + 1 : height;
        const int upperHeight = cpu.states ? height - statesHeight + 1 : height;
        const int interruptsTop = cpu.runs ? upperHeight * 3 / 5 : 0;
        const auto add = [&](std::optional<RowId> row, int top, int bottom, bool canBeHit = true) {
            if (row && !m_state.hidden.contains({m_trace, *row}))
                line.bands.push_back({*row, top, bottom - top, canBeHit});
        };

        line.height = height;
        add(cpu.interrupts, interruptsTop, upperHeight);
        add(cpu.runs, 0, upperHeight);
        add(cpu.states, std::max(0, height - statesHeight - 1), height);
        add(cpu.frequency, 0, upperHeight, false);
    }

    RowLine heading(std::string title, std::string foldKey, int indent) const
    {
        const bool isFolded = m_state.toggled.contains(foldKey);
        return {.trace = m_trace,
                .title = std::move(title),
                .foldKey = std::move(foldKey),
                .isFolded = isFolded,
                .indent = indent,
                .height = m_unit};
    }

    /// The user's plots and pairs come first, then the CPUs, then the rows with a finding, and then the rest in the
    /// trace's order.
    bool addTopRows(int indent)
    {
        std::span<const RowId> rest = m_children.back();
        const auto addOfQuestions = [&] { return addEach(m_ofQuestions, indent + 1, {}); };
        bool isAny = addBranch(heading("Your plots and pairs", questionsKey(m_trace), indent), false, addOfQuestions);
        if (m_cpuCount > 0 && !rest.empty() && holdsCpus(rest.front())) {
            isAny = addRow(rest.front(), indent, {}) || isAny;
            rest = rest.subspan(1);
        }

        const auto addOfFindings = [&] { return addEach(m_ofFindings, indent + 1, {}); };
        isAny = addBranch(heading("Worth a look", findingsKey(m_trace), indent), false, addOfFindings) || isAny;
        return addEach(rest, indent, {}) || isAny;
    }

    bool holdsCpus(RowId group) const
    {
        return std::ranges::any_of(m_children[group], [this](RowId id) { return rowAt(id).cpu != nullptr; });
    }

    /// Whether the user has asked for some rows only, all of which must then be in sight.
    bool isNarrowed() const { return !m_words.empty() || !m_state.isolated.empty(); }

    bool addManyCpus(const std::vector<RowId>& ids, int indent, Inherited inherited)
    {
        std::vector<RowId> busiest = ids;
        std::erase_if(busiest, [this](RowId id) { return !rowAt(id).cpu; });
        std::ranges::stable_sort(busiest, std::greater(), [this](RowId id) { return rowAt(id).cpu->busy; });
        busiest.resize(fewCpus);
        // The rows of a CPU's idle calls follow its own line, and go where it goes.
        std::vector<RowId> shown;
        bool isOfBusiest = false;
        for (const RowId id : ids) {
            if (rowAt(id).cpu)
                isOfBusiest = std::ranges::count(busiest, id) > 0;
            if (isOfBusiest)
                shown.push_back(id);
        }

        // This line starts folded.
        RowLine more = heading({}, moreCpusKey(m_trace), indent);
        more.isFolded = !more.isFolded;
        if (more.isFolded) {
            const bool isAny = addEach(shown, indent, inherited);
            more.title = fmt::format("{} more CPUs", groupDigits(std::int64_t(m_cpuCount - fewCpus)));
            m_lines.append(std::move(more));
            return isAny || !m_state.hidesEmptyRows;
        }

        more.title = fmt::format("All {} CPUs", groupDigits(std::int64_t(m_cpuCount)));
        m_lines.append(std::move(more));
        return addEach(ids, indent, inherited);
    }

    bool addCpu(RowLine line, Inherited own)
    {
        const RowId id = line.row.value_or(0);
        const bool isChosen = own.matches && own.isIsolated;
        line.foldKey = rowKey(m_trace, rowAt(id));

        // If only some of its rows are asked for, they are what is shown.
        line.isFolded = isChosen && !m_state.toggled.contains(line.foldKey);
        if (line.isFolded && standsAbove({m_trace, id}))
            return true;

        const int indent = line.indent;
        if (!line.isFolded) {
            std::vector<RowId> beneath = m_children[id];
            std::ranges::copy(m_derivedBeneath[id], std::back_inserter(beneath));
            return addBranch(std::move(line), false, [&] { return addEach(beneath, indent + 1, own); });
        }

        const auto hasAnything = [this](RowId child) { return rowAt(child).hasAnythingIn(m_view); };
        if (m_state.hidesEmptyRows && std::ranges::none_of(m_children[id], hasAnything))
            return false;
        addBands(line, *rowAt(id).cpu, heightOfCpu());
        m_lines.append(std::move(line));
        return true;
    }

    /// The more CPUs are shown at first, the lower is each.
    int heightOfCpu() const
    {
        const bool showsMoreThanFew = m_cpuCount > fewCpus && m_cpuCount <= mostCpusInFull;
        return showsMoreThanFew ? m_unit + 2 : m_unit * 3 / 2;
    }

    bool standsAbove(RowReference row) const
    {
        return std::ranges::count(m_state.pinned, row) > 0 || std::ranges::count(m_state.cast, row) > 0;
    }

    bool addEach(std::span<const RowId> ids, int indent, Inherited inherited)
    {
        bool isAny = false;
        for (const RowId id : ids)
            isAny = addRow(id, indent, inherited) || isAny;
        return isAny;
    }

    /// Adds a line that folds, with what is beneath it, unless nothing of it is wanted. Like the functions below, it
    /// returns whether anything was wanted, even if that is folded away or pinned.
    bool addBranch(RowLine line, bool isWanted, const std::function<bool()>& addBeneath)
    {
        const std::size_t start = m_lines.lines().size();
        const bool isFolded = line.isFolded;
        m_lines.append(std::move(line));
        isWanted = addBeneath() || isWanted;
        if (!isWanted)
            m_lines.truncate(start);
        else if (isFolded)
            m_lines.truncate(start + 1);
        return isWanted;
    }

    /// Most of a system's processes are one thread and nothing else, and need no heading.
    bool isLoneThreadsProcess(RowId id) const
    {
        const Row& row = rowAt(id);
        if (!row.isGroup() || !row.processId || m_children[id].size() != 1)
            return false;
        const Row& only = rowAt(m_children[id].front());
        return only.kind == rowkind::thread && only.pid == row.processId;
    }

    bool addRow(RowId id, int indent, Inherited inherited)
    {
        m_progress.throwIfCancelled();
        const RowReference reference{m_trace, id};
        const Row& row = rowAt(id);
        if (m_state.hidden.contains(reference))
            return false;
        const Inherited own{inherited.matches || matches(row),
                            inherited.isIsolated || m_state.isolated.empty() || m_state.isolated.contains(reference)};

        const bool isChosen = own.matches && own.isIsolated && !row.isGroup();
        const bool isWanted = isChosen && (!m_state.hidesEmptyRows || row.hasAnythingIn(m_view));
        RowLine line = lineOf(id, indent);
        if (row.cpu)
            return addCpu(std::move(line), own);
        if (isLoneThreadsProcess(id))
            return addRow(m_children[id].front(), indent, own);

        const bool isDerived = id >= m_request.traces[m_trace].trace->rows.size();
        if (isDerived || m_children[id].empty()) {
            if (isWanted && !standsAbove(reference))
                m_lines.append(std::move(line));
            return isWanted;
        }

        line.foldKey = rowKey(m_trace, row);
        line.isFolded = m_state.toggled.contains(line.foldKey);
        if (isMovedForItself(id)) {
            line.foldKey = callsOfMovedKey(m_trace, row);
            line.isFolded = !m_state.toggled.contains(line.foldKey);
        }

        std::vector<RowId>& children = m_children[id];
        if (row.sortsChildren)
            sort(children);
        return addBranch(std::move(line), isWanted, [&] {
            const bool isGroupedAlready = row.processId && m_grouping == ThreadGrouping::Process;
            if (isGroupedAlready)
                return addEach(children, indent + 1, own);
            return holdsCpus(id) ? addCpus(children, indent + 1, own) : addRows(children, indent + 1, own);
        });
    }

    /// The clusters' rows come before the first CPU's.
    bool addCpus(const std::vector<RowId>& ids, int indent, Inherited inherited)
    {
        const auto clusters = m_derivedAbove.find(ids.front());
        const bool hasClusters = clusters != m_derivedAbove.end() && !rowAt(ids.front()).calls;
        const bool isAnyCluster = hasClusters && addEach(clusters->second, indent, inherited);

        const bool areMany = m_cpuCount > mostCpusInFull && !isNarrowed();
        const bool isAnyCpu = areMany ? addManyCpus(ids, indent, inherited) : addEach(ids, indent, inherited);
        return isAnyCluster || isAnyCpu;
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

        RowLine line = heading(title, key, indent);
        line.totalTime = total;
        return addBranch(std::move(line), false, [&] { return addEach(threads, indent + 1, inherited); });
    }

    void sort(std::vector<RowId>& ids) const
    {
        const std::vector<Row>& rows = m_request.traces[m_trace].trace->rows;
        std::ranges::stable_sort(ids, [&](RowId first, RowId second) {
            const Row& a = rows[first];
            const Row& b = rows[second];
            if (a.rank != b.rank)
                return a.rank < b.rank;
            if (m_state.order == RowArrangement::Order::Time && a.totalTime != b.totalTime)
                return a.totalTime > b.totalTime;
            if (m_state.order == RowArrangement::Order::Pid && a.pid != b.pid)
                return a.pid < b.pid;
            return a.name == b.name ? a.pid < b.pid : naturalLess(a.name, b.name);
        });
    }

    const LayoutRequest& m_request;
    const Progress& m_progress;
    const RowArrangement::State& m_state;
    ThreadGrouping m_grouping;
    int m_unit;
    std::size_t m_mostRowsOfFindings;
    LineList& m_lines;
    std::string m_filter;
    std::vector<std::string_view> m_words;
    std::size_t m_trace = 0;
    TimeRange m_view;
    /// The children of each row. One more entry, the last, has the rows with no parent.
    std::vector<std::vector<RowId>> m_children;
    std::map<RowId, std::vector<RowId>> m_derivedAbove;
    std::map<RowId, std::vector<RowId>> m_derivedBeneath;
    std::vector<RowId> m_ofQuestions;
    std::vector<RowId> m_ofFindings;
    std::size_t m_cpuCount = 0;
};

} // namespace

LayoutRequest::LayoutRequest(const Session& session, int rowHeight, int timelineHeight)
    : traces(session.workspace.traces())
    , findings(session.workspace.findings())
    , state(session.rows.state())
    , grouping(threadGroupingOf(session.workspace.options()))
    , view(session.viewport.range())
    , unit(rowHeight)
    , height(timelineHeight)
{
    for (std::size_t trace = 0; trace < traces.size(); ++trace)
        derived.push_back(session.workspace.holdDerivedRows(trace));
}

bool LayoutRequest::isSmall() const
{
    constexpr std::size_t mostRows = 2000;
    std::size_t rows = 0;
    for (std::size_t trace = 0; trace < traces.size(); ++trace)
        rows += traces[trace].trace->rows.size() + (derived[trace] ? derived[trace]->entries.size() : 0);
    return rows <= mostRows;
}

RowLayout layOutRows(const LayoutRequest& request, const Progress& progress)
{
    RowLayout layout;
    Arranger pinned(request, progress, layout.pinned);
    for (const RowReference row : request.state.pinned) {
        if (std::ranges::count(request.state.cast, row) == 0)
            pinned.addPinned(row);
    }
    pinned.addCast();
    Arranger scrolling(request, progress, layout.scrolling);
    for (std::size_t trace = 0; trace < request.traces.size(); ++trace)
        scrolling.addTrace(trace);
    return layout;
}

} // namespace tickscope
