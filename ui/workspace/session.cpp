#include "workspace/session.h"

#include "analysis/calls/scenarioset.h"
#include "base/text.h"
#include "catalog/loader.h"
#include "common/strings.h"

#include <QFileInfo>
#include <QScopedValueRollback>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace tickscope {

namespace {

/// Every file that the open traces and the baseline were read from.
std::vector<std::string> inputFilesOf(const Workspace& workspace)
{
    std::vector<std::string> inputs;
    const auto add = [&](const std::vector<PlacedTrace>& traces, const Options& options) {
        for (const PlacedTrace& placed : traces)
            std::ranges::copy(inputFiles(*placed.trace, options), std::back_inserter(inputs));
    };

    add(workspace.traces(), workspace.options());
    if (const auto& baseline = workspace.baseline())
        add(baseline->traces, workspace.baselineOptions());
    return inputs;
}

} // namespace

Session::Session()
    : m_callJob([this](const QString& cause) {
        selection.setCall(std::nullopt);
        emit messages.notice("The call's scenario was not found: " + cause);
    })
    , m_sampleMarksJob([this](const QString& cause) {
        selection.setSampleMarks(nullptr);
        emit messages.notice("The scenario's occurrences are not lit: " + cause);
    })
{
    connect(&workspace, &Workspace::tracesAboutToChange, this, [this] {
        m_shown.reset();
        m_justAsked.reset();
        viewport.forgetHistory();
        selection.clear();
        selection.setSearchResult(nullptr);
        selection.setHover(std::nullopt);
        rows.edit([](RowArrangement::State& state) {
            state = {.order = state.order, .hidesEmptyRows = state.hidesEmptyRows};
        });
    });
    for (const auto changed : {&Workspace::tracesChanged, &Workspace::offsetsChanged})
        connect(&workspace, changed, this, [this] { viewport.setBounds(workspace.range()); });
    connect(&workspace, &Workspace::offsetsChanged, this, [this] { selection.setEvent(std::nullopt); });
    // Queued, so that the timeline has laid the new rows out.
    connect(&workspace, &Workspace::derivedRowsChanged, this, &Session::selectAnswer, Qt::QueuedConnection);
    connect(
        &workspace, &Workspace::tracesChanged, this,
        [this] {
            if (!workspace.questions().empty())
                emit messages.workBegan("Reading the events of your plots and pairs", &workspace.derivingJob());
        },
        Qt::QueuedConnection);
    connect(&workspace, &Workspace::optionChanged, this, [this](const OptionSpec* option) {
        if (option == &eventOption || option == &whereOption)
            return;
        selection.setCall(std::nullopt);
        selection.setSampleMarks(nullptr);
        findChosenCall();
    });
    connect(&selection, &SelectionModel::rangeChanged, this, [this] {
        if (selection.call())
            markChosenCall();
    });
    connect(&selection, &SelectionModel::itemChanged, this, &Session::findChosenCall);
    connect(&explainer, &ItemExplainer::finished, this, &Session::gatherCast);
    connect(&selection, &SelectionModel::callChanged, this, [this] {
        if (!m_keepsSampleMarks)
            markChosenCall();
    });
}

void Session::ask(const Question& question)
{
    std::vector<Question> questions = workspace.questions();
    if (std::ranges::count(questions, question) == 0)
        questions.push_back(question);

    m_justAsked = question;
    workspace.setQuestions(std::move(questions));
    emit messages.workBegan("Reading " + toDisplayText(excerpt(question.title())), &workspace.derivingJob());
    emit messages.questionsWanted();
}

void Session::selectAnswer()
{
    const auto answers = m_justAsked ? workspace.answersTo(*m_justAsked) : std::nullopt;
    if (!answers)
        return;

    const bool isPlot = m_justAsked->isPlot();
    m_justAsked.reset();
    const auto answer =
        std::ranges::find_if(*answers, [](const DerivedRows::Answer& own) { return !own.rows.empty(); });
    if (answer == answers->end())
        return;

    const RowReference row{std::size_t(answer - answers->begin()), answer->rows.begin()->second};
    selection.setItem(std::nullopt);
    selection.setEvent(std::nullopt);
    selection.setRows({row});
    emit selection.revealRequested(row, 0);
    if (!isPlot)
        emit messages.status("N goes to the slowest, and then to the next slowest");
}

void Session::takeBack(const Question& question)
{
    // The rows of the other questions get new ids, so nothing may point to any of them.
    const auto isOfQuestion = [this](RowReference row) {
        return workspace.row(row).kind == rowkind::plot || workspace.row(row).kind == rowkind::pairs;
    };
    if (std::ranges::any_of(selection.rows(), isOfQuestion)) {
        selection.setItem(std::nullopt);
        selection.setRows({});
    }
    selection.setSampleMarks(nullptr);
    viewport.forgetHistory();
    rows.edit([&](RowArrangement::State& state) {
        std::erase_if(state.pinned, isOfQuestion);
        std::erase_if(state.hidden, isOfQuestion);
        std::erase_if(state.isolated, isOfQuestion);
    });

    std::vector<Question> questions = workspace.questions();
    std::erase(questions, question);
    workspace.setQuestions(std::move(questions));
}

void Session::goTo(const Item& item)
{
    selection.setItem(item);
    viewport.bringIntoView(workspace.rangeOf(item));
    if (const auto row = item.row())
        emit selection.revealRequested(*row, item.location.depth.value_or(0));
}

void Session::goTo(const EventReference& event)
{
    selection.setItem(std::nullopt);
    selection.setEvent(event);
    viewport.bringIntoView({event.time, event.time});
}

void Session::beginStep()
{
    viewport.beginStep([this, earlier = rows.state(), scroll = rows.scroll, item = selection.item(),
                        wasHeld = selection.isItemHeld(), selectedRows = selection.rows()] {
        // Pins and the order are the user's own doing, which going to an item never touches.
        rows.edit([&](RowArrangement::State& state) {
            RowArrangement::State restored = earlier;
            restored.pinned = state.pinned;
            restored.order = state.order;
            restored.hidesEmptyRows = state.hidesEmptyRows;
            state = std::move(restored);
        });
        m_shown.reset();
        selection.setItem(item);
        selection.setItemHeld(wasHeld);
        selection.setRowsBesideItem(selectedRows);
        emit rows.scrollRequested(scroll);
    });
}

void Session::show(const Item& item, const std::string& sentence, Zoom zoom)
{
    if (zoom == Zoom::ToItem) {
        beginStep();
        viewport.bringIntoView(workspace.rangeOf(item));
    }
    m_shown = {item, sentence, zoom};
    selection.setItem(item);

    // The item may have been selected, and explained, before.
    if (explainer.result() || !explainer.failure().isEmpty())
        emit explainer.finished();
}

/// Who is involved is known only once the item is explained.
void Session::gatherCast()
{
    if (!m_shown || m_shown->item != selection.item() || !std::exchange(m_shown->awaitsCast, false))
        return;

    const Item item = m_shown->item;
    const auto& explained = explainer.result();
    const bool hasCast = explained && !explained->explanation.cast.empty();
    if (!hasCast && m_shown->zoom == Zoom::ToItem) {
        rows.dismissCast();
        if (const auto row = item.row())
            emit selection.revealRequested(*row, item.location.depth.value_or(0));
    }
    if (!hasCast)
        return;

    if (m_shown->zoom == Zoom::IfItHasCast) {
        beginStep();
        viewport.bringIntoView(workspace.rangeOf(item));
    }
    selection.setItemHeld(true);
    rows.edit([&](RowArrangement::State& state) {
        state.cast.clear();
        for (const RowId row : explained->explanation.cast)
            state.cast.push_back({item.trace, row});
        state.staged = explained->explanation.stages.empty() ? std::nullopt : item.row();
    });
}

void Session::clearSelection()
{
    selection.clear();
    rows.dismissCast();
    emit selectionCleared();
}

std::string Session::headlineOf(const ExplainedItem& explained) const
{
    const Item& item = explained.item;
    if (!explained.explanation.headline.empty())
        return explained.explanation.headline;
    if (m_shown && m_shown->item == item && !m_shown->sentence.empty())
        return m_shown->sentence;

    if (const auto& findings = workspace.findings()) {
        for (const Finding& finding : findings->all) {
            if (finding.trace == item.trace && finding.location == item.location)
                return finding.text;
        }
    }
    return {};
}

std::optional<Story> Session::story() const
{
    const auto& explained = explainer.result();
    if (!explained)
        return std::nullopt;

    // A strip is drawn with the row of calls that it describes.
    const Item& item = explained->item;
    Location location = item.location;
    if (const auto row = item.row(); row && workspace.row(workspace.subjectOf(*row)).calls)
        location.row = workspace.subjectOf(*row).row;
    return Story{workspace.traces()[item.trace], location, headlineOf(*explained), explained->explanation};
}

void Session::findChosenCall()
{
    m_callJob.cancel();
    const auto& item = selection.item();
    const auto row = item ? item->row() : std::nullopt;
    if (!item || !row)
        return;
    const RowReference subject = workspace.subjectOf(*row);
    if (!workspace.row(subject).calls) {
        selection.setCall(std::nullopt);
        return;
    }

    const Location location{item->location.range, subject.row, item->location.depth};
    const auto work = [placed = workspace.traces()[subject.trace], range = selection.range(),
                       options = workspace.options(), location](Progress& progress) {
        return findScenarios({*placed.trace, placed.ownRange(range), options, progress})->locate(location);
    };

    m_callJob.start(work, [this, subject, location](const std::optional<ScenarioSet::Found>& found) {
        // Stepping through a function's calls or a histogram's bar must not replace them.
        const QScopedValueRollback keeping(m_keepsSampleMarks, selection.placeInSampleMarks().has_value());
        if (found)
            selection.setCall(CallChoice{subject.trace, found->position, location});
        else
            selection.setCall(std::nullopt);
    });
}

void Session::markChosenCall()
{
    const auto& call = selection.call();
    if (!call) {
        m_sampleMarksJob.cancel();
        selection.setSampleMarks(nullptr);
        return;
    }

    const auto work = [placed = workspace.traces()[call->trace], range = selection.range(),
                       options = workspace.options(), call = *call](Progress& progress) {
        const auto scenarios = findScenarios({*placed.trace, placed.ownRange(range), options, progress});
        Distribution durations = scenarios->durationsOf(call.position, progress);
        durations.trace = call.trace;
        return durations.samples.empty() ? nullptr : std::make_shared<const SampleMarks>(std::move(durations));
    };

    m_sampleMarksJob.start(work, [this](std::shared_ptr<const SampleMarks> sampleMarks) {
        selection.setSampleMarks(std::move(sampleMarks));
    });
}

void Session::save(const QString& path, const std::function<void(Output&, const Progress&)>& write,
                   const std::function<void()>& saved)
{
    const auto work = [inputs = inputFilesOf(workspace), target = nativePath(path), write](Progress& progress) {
        for (const std::string& input : inputs)
            refuseToOverwrite(input, target);
        FileOutput output(target);
        write(output, progress);
        progress.throwIfCancelled();
        output.commit();
        return true;
    };

    auto* job = new Job(
        [this](const QString& message) {
            emit savingEnded(false);
            emit messages.notice(message);
        },
        this);
    job->start(work, [this, path, saved](bool) {
        emit messages.status("Saved " + path);
        if (saved)
            saved();
        emit savingEnded(true);
    });

    connect(job, &Job::cancelled, this, [this] { emit savingEnded(false); });
    connect(job, &Job::runningChanged, job, &QObject::deleteLater);
    std::erase(m_saves, nullptr);
    m_saves.emplace_back(job);
    emit messages.workBegan("Saving " + QFileInfo(path).fileName(), job);
}

void Session::save(const QString& path, const QByteArray& bytes, const std::function<void()>& saved)
{
    const auto write = [bytes](Output& output, const Progress&) {
        output.write({bytes.data(), std::size_t(bytes.size())});
    };
    save(path, write, saved);
}

bool Session::isSaving() const
{
    return std::ranges::any_of(m_saves, [](const QPointer<Job>& job) { return job && job->isRunning(); });
}

void Session::cancelSaving()
{
    const auto saves = std::exchange(m_saves, {});
    for (const QPointer<Job>& job : saves) {
        if (job)
            job->cancel();
    }
}

QString Session::suggestName(const QString& what) const
{
    QString name;
    if (!workspace.isEmpty()) {
        const QString fileName = shownPath(workspace.traces().front().name());
        name = fileName.section('.', 0, 0, QString::SectionSkipEmpty);
    }
    return what.isEmpty() ? name : name + '-' + what;
}

} // namespace tickscope
