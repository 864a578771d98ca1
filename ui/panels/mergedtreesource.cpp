#include "panels/mergedtreesource.h"

#include "analysis/calls/shaper.h"
#include "common/strings.h"
#include "model/kernel/records.h"
#include "workspace/navigation.h"

namespace tickscope {

struct MergedTreeSource::Request {
    std::vector<PlacedTrace> traces;
    std::optional<TimeRange> range;
    std::vector<RowReference> rows;
    Options options;
    Weight weight;
    std::optional<TraceScope> baseline;
    Colouring colouring;

    std::vector<RowId> rowsOf(std::size_t trace) const
    {
        std::vector<RowId> own;
        for (const RowReference row : rows) {
            if (row.trace == trace)
                own.push_back(row.row);
        }
        return own;
    }

    /// Whether the tree is of selected rows. The trace of the last one decides, and its rows must have the weight.
    bool isOfRows() const
    {
        if (rows.empty())
            return false;
        const std::size_t index = rows.back().trace;
        const Trace& trace = *traces[index].trace;
        const std::vector<RowId> own = rowsOf(index);
        return hasWeight(trace, {weight, RowChoice(trace, own)});
    }
};

namespace {

Weight chosenWeight(const Workspace& workspace)
{
    const std::vector<Weight> available = availableWeights(workspace);
    for (const PlacedTrace& placed : workspace.traces()) {
        const Weight weight = weightFor(*placed.trace, workspace.options());
        if (std::ranges::count(available, weight) > 0)
            return weight;
    }
    return available.empty() ? Weight::Calls : available.front();
}

/// The baseline's rows that have the kind and the name of one of those. Ids differ from run to run.
std::vector<RowId> namesakes(const Trace& trace, std::span<const RowId> rows, const Trace& baseline)
{
    // Within one trace, another thread of the same name is not the same thread.
    if (&trace == &baseline)
        return {rows.begin(), rows.end()};

    std::vector<RowId> found;
    for (RowId id = 0; id < baseline.rows.size(); ++id) {
        const Row& earlier = baseline.rows[id];
        const auto isAlike = [&](RowId row) {
            return trace.rows[row].kind == earlier.kind && trace.rows[row].name == earlier.name;
        };
        if (std::ranges::any_of(rows, isAlike))
            found.push_back(id);
    }
    return found;
}

QString rowsText(const Trace& trace, std::span<const RowId> rows)
{
    return rows.size() == 1 ? toDisplayText(trace.rows[rows.front()].title()) : counted(rows.size(), "selected row");
}

/// "all threads", or "tasks like motor*".
QString threadsText(const Trace& trace, const Options& options)
{
    const QString threads = toDisplayText(kernel::profileOf(trace).thread()) + 's';
    const std::string_view globs = options.text(threadOption);
    if (globs.empty())
        return "all " + threads;
    return threads + " like " + toDisplayText(excerpt(globs));
}

} // namespace

std::vector<Weight> availableWeights(const Workspace& workspace)
{
    std::vector<Weight> weights;
    for (const Weight weight : {Weight::Samples, Weight::Calls, Weight::Blocked}) {
        if (std::ranges::any_of(workspace.traces(),
                                [weight](const PlacedTrace& placed) { return namesFunctions(*placed.trace, weight); }))
            weights.push_back(weight);
    }
    return weights;
}

MergedTreeSource::MergedTreeSource(Session& session, QObject* parent)
    : QObject(parent)
    , m_session(session)
    , m_job([this](const QString& cause) { take({.caption = cause}); })
    , m_instancesJob(session.messages.noticeOfFailure("The frame's instances were not found"))
{
    m_refreshTimer.setSingleShot(true);
    connect(&m_refreshTimer, &QTimer::timeout, this, &MergedTreeSource::refresh);

    const Workspace* workspace = &session.workspace;
    connect(workspace, &Workspace::tracesAboutToChange, this, [this] {
        m_job.cancel();
        m_instancesJob.cancel();
        m_rows.clear();
        take({});
    });
    for (const auto signal : {&Workspace::tracesChanged, &Workspace::offsetsChanged, &Workspace::baselineChanged})
        connect(workspace, signal, this, &MergedTreeSource::invalidate);
    connect(workspace, &Workspace::optionChanged, this, [this](const OptionSpec* option) {
        if (option == &weightOption || option == &threadOption || option == &sampleEventOption
            || option == &ignoreNumbersOption)
            invalidate();
    });
    connect(&session.selection, &SelectionModel::rangeChanged, this, &MergedTreeSource::invalidate);

    // Queued, as one click changes both the rows and the item.
    connect(&session.selection, &SelectionModel::rowsChanged, this, &MergedTreeSource::followRows,
            Qt::QueuedConnection);
    followRows();
}

/// An item brings its row with it. That is no choice of a thread, and going to an instance must not change the graph.
void MergedTreeSource::followRows()
{
    const Workspace& workspace = m_session.workspace;
    std::vector<RowReference> rows;
    for (const RowReference selected : m_session.selection.rows()) {
        const RowReference row = workspace.subjectOf(selected);
        if (row.row < workspace.traces()[row.trace].trace->rows.size())
            rows.push_back(row);
    }
    if (m_session.selection.item() || rows == m_rows)
        return;
    m_rows = std::move(rows);
    invalidate();
}

void MergedTreeSource::setActive(bool isActive)
{
    m_isActive = isActive;
    if (isActive)
        m_refreshTimer.start(0);
}

void MergedTreeSource::invalidate()
{
    m_job.cancel();
    m_isStale = true;
    emit becameStale();
    m_refreshTimer.start(0);
}

void MergedTreeSource::refresh()
{
    const Workspace& workspace = m_session.workspace;
    if (!m_isActive || workspace.isEmpty() || !std::exchange(m_isStale, false))
        return;
    const Request request{workspace.traces(),   m_session.selection.range(), m_rows,
                          workspace.options(),  chosenWeight(workspace),     workspace.baseline(),
                          workspace.colouring()};
    m_job.start([request](Progress& progress) { return merge(request, progress); },
                [this](Result result) { take(std::move(result)); });
}

MergedTreeSource::Result MergedTreeSource::merge(const Request& request, const Progress& progress)
{
    // The trace is that of the selected threads, and else the first that has anything.
    const auto hasAny = [&](const PlacedTrace& placed) { return hasWeight(*placed.trace, {request.weight}); };
    const auto first = std::ranges::find_if(request.traces, hasAny);
    if (first == request.traces.end())
        return {.caption = "The trace has no calls, no samples and no stacks of blocked threads. Help > Recording says "
                           "how to get them."};
    const bool isOfRows = request.isOfRows();
    Result result{.trace = isOfRows ? request.rows.back().trace : std::size_t(first - request.traces.begin())};

    const PlacedTrace& placed = request.traces[result.trace];
    const Query query{*placed.trace, placed.ownRange(request.range), request.options, progress};
    const std::vector<RowId> rows = request.rowsOf(result.trace);
    result.choice = {request.weight, isOfRows ? RowChoice(*placed.trace, rows) : RowChoice(query)};
    result.look.tree = Job::share(mergeTree(query, result.choice));
    result.look.colours = coloursOf(*result.look.tree, request.colouring);

    std::optional<TimeRange> selection;
    if (request.range)
        selection = query.range.shifted(placed.offset);
    const QString threads = isOfRows ? rowsText(*placed.trace, rows) : threadsText(*placed.trace, request.options);
    result.caption = scopeText(selection, placed.trace->unit) + ", " + threads;
    if (request.traces.size() > 1)
        result.caption += " of " + toDisplayText(placed.name());

    if (request.baseline)
        compare(request, *request.baseline, result, progress);
    return result;
}

void MergedTreeSource::compare(const Request& request, const TraceScope& baseline, Result& result,
                               const Progress& progress)
{
    const MergedTreePointer& after = result.look.tree;
    const bool isOfRows = request.isOfRows();
    for (const PlacedTrace& placed : baseline.traces) {
        const Query query{*placed.trace, placed.ownRange(baseline.range), request.options, progress};
        const std::vector<RowId> rows = namesakes(*after->trace, request.rowsOf(result.trace), *placed.trace);
        const bool isComparable =
            placed.trace->unit == after->trace->unit && hasWeight(*placed.trace, {request.weight});
        const bool lacksTheRows = isOfRows && rows.empty();
        if (!isComparable || lacksTheRows)
            continue;

        const MergedTreePointer before =
            mergeTree(query, {request.weight, isOfRows ? RowChoice(*placed.trace, rows) : RowChoice(query)});
        if (before->isTimed() == after->isTimed())
            result.look.changes = Job::share(std::make_shared<const FlameChanges>(before, after, progress));
        return;
    }
}

void MergedTreeSource::take(Result result)
{
    m_result = std::move(result);
    emit changed();
}

void MergedTreeSource::lightInstances(const NodePattern& pattern, bool goesToLongest)
{
    if (!m_result.look.tree)
        return;
    const auto work = [tree = m_result.look.tree, choice = m_result.choice, trace = m_result.trace,
                       options = m_session.workspace.options(), pattern](Progress& progress) {
        Distribution instances = instancesOf({*tree->trace, tree->range, options, progress}, choice, pattern);
        instances.trace = trace;
        const auto longest = std::size_t(std::ranges::max_element(instances.samples, {}, &Distribution::Sample::value)
                                         - instances.samples.begin());
        return std::pair(std::make_shared<const SampleMarks>(std::move(instances)), longest);
    };
    m_instancesJob.start(
        work, [this, goesToLongest](const std::pair<std::shared_ptr<const SampleMarks>, std::size_t>& found) {
            const auto& [marks, longest] = found;
            const bool hasAny = !marks->distribution.samples.empty();
            m_session.selection.setCall(std::nullopt);
            m_session.selection.setSampleMarks(hasAny ? marks : nullptr);
            if (!hasAny)
                emit m_session.messages.status("It has no complete call in the range");
            else if (goesToLongest)
                goToSample(m_session, longest);
        });
}

} // namespace tickscope
