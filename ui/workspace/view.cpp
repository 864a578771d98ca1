#include "workspace/view.h"

#include "base/text.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace tickscope {

namespace {

/// Finds rows again. A new recording has new pids, so a name that only one row has is enough.
class RowFinder {
public:
    /// Only the names that the view asks for are indexed, as a trace can have a million rows.
    RowFinder(const Workspace& workspace, const View& view)
        : m_workspace(workspace)
    {
        for (const auto* keys : {&view.pinned, &view.hidden, &view.isolated}) {
            for (const View::RowKey& key : *keys)
                m_wanted.insert(key.name);
        }
        if (!m_wanted.empty())
            index();
    }

    std::vector<RowReference> find(const std::vector<View::RowKey>& keys)
    {
        std::vector<RowReference> found;
        for (const View::RowKey& key : keys) {
            const std::vector<RowId>& named = m_byName[{key.trace, key.kind, key.name}];
            const auto same = std::ranges::find(named, key.pid, [&](RowId row) {
                return m_workspace.row({key.trace, row}).pid;
            });
            if (same != named.end()) {
                found.push_back({key.trace, *same});
            } else if (named.size() == 1 || !key.pid) {
                for (const RowId row : named)
                    found.push_back({key.trace, row});
            } else if (const auto renamed = findRenamed(key)) {
                found.push_back({key.trace, *renamed});
            }
        }

        return found;
    }

private:
    std::optional<RowId> findRenamed(const View::RowKey& key) const
    {
        const auto found = m_byFormerName.find({key.trace, key.kind, key.name, key.pid});
        return found == m_byFormerName.end() ? std::nullopt : std::optional(found->second);
    }

    void index()
    {
        for (std::size_t trace = 0; trace < m_workspace.traces().size(); ++trace) {
            const std::vector<Row>& rows = m_workspace.traces()[trace].trace->rows;
            for (RowId row = 0; row < rows.size(); ++row) {
                const std::string_view kind = rows[row].kind.name();
                if (const std::string name = validUtf8(rows[row].name); m_wanted.contains(name))
                    m_byName[{trace, std::string(kind), name}].push_back(row);
                for (const std::string& former : rows[row].formerNames) {
                    if (const std::string name = validUtf8(former); m_wanted.contains(name))
                        m_byFormerName[{trace, std::string(kind), name, rows[row].pid}] = row;
                }
            }
        }
    }

    const Workspace& m_workspace;
    std::set<std::string> m_wanted;
    std::map<std::tuple<std::size_t, std::string, std::string>, std::vector<RowId>> m_byName;
    std::map<std::tuple<std::size_t, std::string, std::string, std::optional<std::int64_t>>, RowId> m_byFormerName;
};

TimeRange busyRangeOf(const std::vector<View::Source>& sources)
{
    std::optional<TimeRange> busy;
    for (const View::Source& source : sources) {
        const TimeRange own = source.loaded->busyRange.shifted(source.offset);
        busy = own.united(busy.value_or(own));
    }
    return busy.value_or(TimeRange{});
}

void arrangeRows(const View& view, Session& session)
{
    RowFinder finder(session.workspace, view);
    const auto setOf = [&](const std::vector<View::RowKey>& keys) {
        const auto found = finder.find(keys);
        return std::set(found.begin(), found.end());
    };

    session.rows.edit([&](RowArrangement::State& rows) {
        rows = {.order = view.order.value_or(rows.order),
                .filter = view.filter,
                .hidesEmptyRows = rows.hidesEmptyRows,
                .pinned = finder.find(view.pinned),
                .hidden = setOf(view.hidden),
                .isolated = setOf(view.isolated),
                .toggled = view.toggled};
    });
}

std::vector<View::Source> sourcesOf(const std::vector<PlacedTrace>& traces)
{
    std::vector<View::Source> sources;
    sources.reserve(traces.size());
    for (const auto& [trace, offset] : traces)
        sources.push_back(
            {trace->path, trace->format, offset, trace->events.size(), trace->range, trace, trace->parts});
    return sources;
}

} // namespace

void View::removeSource(std::size_t index)
{
    sources.erase(sources.begin() + std::ptrdiff_t(index));
    toggled.clear();
    for (auto* keys : {&pinned, &hidden, &isolated}) {
        std::erase_if(*keys, [&](const RowKey& key) { return key.trace == index; });
        for (RowKey& key : *keys) {
            if (key.trace > index)
                --key.trace;
        }
    }
}

std::vector<PlacedTrace> tracesOf(const std::vector<View::Source>& sources)
{
    std::vector<PlacedTrace> traces;
    traces.reserve(sources.size());
    for (const View::Source& source : sources)
        traces.push_back({source.loaded, source.offset});
    return traces;
}

View captureView(const Session& session)
{
    const Workspace& workspace = session.workspace;
    const RowArrangement::State& rows = session.rows.state();
    const auto keysOf = [&](const auto& references) {
        std::vector<View::RowKey> keys;
        for (const RowReference reference : references) {
            const Row& row = workspace.row(reference);
            keys.push_back({reference.trace, std::string(row.kind.name()), validUtf8(row.name), row.pid});
        }

        return keys;
    };

    View view{.sources = sourcesOf(workspace.traces()),
              .options = workspace.options(),
              .questions = workspace.questions(),
              .zoom = session.viewport.range(),
              .selection = session.selection.range(),
              .order = rows.order,
              .filter = rows.filter,
              .pinned = keysOf(rows.pinned),
              .hidden = keysOf(rows.hidden),
              .isolated = keysOf(rows.isolated),
              .toggled = rows.toggled,
              .bookmarks = workspace.bookmarks()};
    if (view.zoom == session.viewport.bounds())
        view.zoom.reset();
    if (const auto& baseline = workspace.baseline())
        view.baseline = {sourcesOf(baseline->traces), workspace.baselineOptions(), baseline->range};
    return view;
}

void applyView(const View& view, Session& session)
{
    Workspace& workspace = session.workspace;
    if (view.baseline)
        workspace.setBaseline(TraceScope{tracesOf(view.baseline->sources), view.baseline->range},
                              view.baseline->options);
    else
        workspace.setBaseline(std::nullopt);
    workspace.setTraces(tracesOf(view.sources), view.options, view.questions, view.colouring);
    workspace.setBookmarks(view.bookmarks);

    // A new recording on a clock that has run on shares no time with the old one.
    const auto stillFits = [&](const std::optional<TimeRange>& range) {
        return range && range->touches(workspace.range()) ? range : std::nullopt;
    };
    session.viewport.jumpTo(stillFits(view.zoom).value_or(busyRangeOf(view.sources)));
    session.viewport.forgetHistory();
    session.selection.setRange(stillFits(view.selection));

    arrangeRows(view, session);
}

} // namespace tickscope
