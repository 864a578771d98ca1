#include "workspace/opener.h"

#include "analysis/findings/caught.h"
#include "catalog/loader.h"
#include "catalog/tables.h"
#include "catalog/tracefiles.h"
#include "common/filedialogs.h"
#include "common/strings.h"
#include "formats/ownlog/description.h"
#include "formats/ownlog/reader.h"
#include "workspace/settings.h"
#include "workspace/sources.h"
#include "workspace/viewfile.h"

#include <QFileInfo>

#include <fmt/format.h>

#include <algorithm>

namespace tickscope {

namespace {

/// How often the open files are checked for changes.
constexpr int watchMilliseconds = 1500;

void overrideOptions(Options& options, const Options& overrides)
{
    addLoadOptions(options, overrides);
    for (const OptionSpec* option : queryOptions()) {
        if (overrides.values().contains(option->name))
            options.set(*option, overrides.text(*option));
    }
}

/// A pipe is gone once it has been read.
bool isOnDisk(const std::string& path)
{
    const QFileInfo file(shownPath(path));
    return file.isFile() || file.isDir();
}

/// Makes one source of the files that are one trace.
std::vector<View::Source> joinParts(const std::vector<View::Source>& files)
{
    std::vector<std::string> paths;
    std::ranges::transform(files, std::back_inserter(paths), &View::Source::path);
    std::vector<View::Source> sources;
    for (const TraceFiles& trace : groupIntoTraces(paths))
        sources.emplace_back(files[trace.first]).parts = trace.parts;
    return sources;
}

/// Adds what the user opened to the recent files, and starts the file dialogs beside it.
void rememberFiles(const View& loaded, const std::string& viewPath)
{
    std::vector<std::string> paths;
    if (!viewPath.empty())
        paths.push_back(viewPath);
    for (const View::Source& source : loaded.sources) {
        // An entry is one file, and the first of several would open as only a part of the trace.
        if (viewPath.empty() && source.parts.empty())
            paths.push_back(source.loaded->path);
    }

    for (const std::string& path : paths) {
        if (isOnDisk(path))
            Settings().addRecentFile(shownPath(path));
    }
    const std::string& first = viewPath.empty() ? loaded.sources.front().loaded->path : viewPath;
    if (isOnDisk(first))
        startDialogsBeside(shownPath(first));
}

/// Also drops what an earlier description had and this one has not.
void takeDescription(Options& options, const Options& described)
{
    for (const OptionSpec* option : ownLogFormat.options)
        options.set(*option, described.text(*option));
}

bool isDescribable(const PlacedTrace& placed)
{
    return placed.trace->format == ownLogFormat.name && placed.trace->isReloadable;
}

/// Why the traces cannot be loaded again for a new value of the option. Empty if they can.
QString obstacleToReloading(const View& view, const OptionSpec& option)
{
    if (const View::Source* piped = findPipedSource(view, option))
        return shownPath(piped->path) + " is a pipe, which cannot be read again. Save the trace as a file first.";
    if (const View::Source* baseline = findIrreplaceableBaseline(view, option))
        return "the baseline would have to be read again, and " + shownPath(baseline->path)
             + " no longer holds it. Stop comparing first.";
    return {};
}

std::vector<View::Source> sourcesAt(const QStringList& paths)
{
    std::vector<View::Source> sources;
    for (const QString& path : paths)
        sources.push_back({nativePath(path)});
    return sources;
}

} // namespace

Opener::Opener(Session& session)
    : m_session(session)
    , m_job([this](const QString& message) {
        takeBackLoadOptions();
        emit failed(message);
    })
{
    connect(&m_job, &Job::cancelled, this, &Opener::takeBackLoadOptions);
    connect(this, &Opener::failed, this, [this](const QString& message) {
        emit m_session.messages.notice(message, std::exchange(m_offerOnFailure, {}));
    });
    connect(&session.workspace, &Workspace::optionChanged, this, [this](const OptionSpec* option) {
        Settings().rememberOption(*option, m_session.workspace.options());
        if (!m_session.workspace.isEmpty() && std::ranges::count(loadOptions(), option) > 0)
            reloadFor(*option);
    });
    m_watch.setInterval(watchMilliseconds);
    connect(&m_watch, &QTimer::timeout, this, &Opener::noticeChangedFiles);
}

void Opener::reloadFor(const OptionSpec& option)
{
    Workspace& workspace = m_session.workspace;
    if (workspace.options().text(option) == m_loadedWith.text(option)) {
        m_job.cancel();
        return;
    }

    const QString obstacle = obstacleToReloading(captureView(m_session), option);
    if (obstacle.isEmpty()) {
        loadAndShow(viewToReload());
        return;
    }

    workspace.setOption(option, m_loadedWith.text(option));
    emit m_session.messages.notice(toDisplayText(option.label) + " stays as it was, since " + obstacle);
}

View Opener::viewToReload() const
{
    View view = captureView(m_session);
    for (const OptionSpec* option : loadOptions()) {
        if (view.options.text(*option) == m_loadedWith.text(*option))
            continue;

        view.zoom.reset();
        view.selection.reset();
        unloadFor(view, *option);
        // At another rate, the baseline's range would be other calls. It is dropped as the selection is.
        if (view.baseline && option->type == OptionType::Hertz)
            view.baseline->range.reset();
    }
    return view;
}

void Opener::takeBackLoadOptions()
{
    for (const OptionSpec* option : loadOptions())
        m_session.workspace.setOption(*option, m_loadedWith.text(*option));
}

void Opener::open(const QStringList& paths, Mode mode)
{
    open(sourcesAt(paths), {}, mode);
}

Opener::Files Opener::classify(const std::vector<View::Source>& sources)
{
    Files files;
    for (const View::Source& source : joinParts(sources)) {
        if (isViewFile(source.path) && sources.size() > 1)
            throw FileError(fmt::format("{}: is a view file, so open it alone", source.path));
        if (isViewFile(source.path)) {
            files.view = readViewFile(source.path);
            files.viewPath = source.path;
        } else if (const OptionSpec* option = source.format.empty() ? companionOptionFor(source.path) : nullptr) {
            files.companions.add(*option, source.path);
        } else {
            if (!files.ownLog && (source.format == ownLogFormat.name || mayBeOwnLog(source.path)))
                files.ownLog = files.traces.size();
            files.traces.push_back(source);
        }
    }
    return files;
}

void Opener::open(const std::vector<View::Source>& sources, const Options& overrides, Mode mode)
{
    takeBackLoadOptions();
    m_offerOnFailure = {};
    const auto work = [sources](Progress&) { return classify(sources); };
    m_job.start(work, [this, sources, overrides, mode](Files files) {
        // Loading a companion as a trace fails with a message that says what it belongs to.
        const bool areAllCompanions = !files.view && files.traces.empty();
        if (areAllCompanions && m_session.workspace.isEmpty())
            files.traces = sources;
        chooseMode(files, overrides, mode);
    });
}

void Opener::chooseMode(const Files& files, const Options& overrides, Mode mode)
{
    if (files.view || m_session.workspace.isEmpty())
        openAs(files, overrides, Mode::Replace);
    else if (files.traces.empty())
        openAs(files, overrides, Mode::Add);
    else if (mode == Mode::Ask)
        emit modeWanted([=, this](Mode answer) { openAs(files, overrides, answer); });
    else
        openAs(files, overrides, mode);
}

void Opener::openAs(const Files& files, const Options& overrides, Mode mode)
{
    if (mode == Mode::Add)
        add(files, overrides);
    else
        emit consentToReplaceWanted([=, this] { replaceWith(files, overrides); });
}

void Opener::replaceWith(const Files& files, const Options& overrides)
{
    View view = files.view.value_or(View{files.traces, Settings().options()});
    addLoadOptions(view.options, files.companions);
    overrideOptions(view.options, overrides);
    for (const OptionSpec* option : loadOptions()) {
        if (view.baseline && !option->namesFiles() && overrides.values().contains(option->name))
            view.baseline->options.set(*option, overrides.text(*option));
    }
    const Options options = view.options;
    load(std::move(view), [this, viewPath = files.viewPath](const View& loaded) {
        rememberFiles(loaded, viewPath);
        show(loaded, viewPath.empty() ? Start::AtCatch : Start::AsInView);
        m_session.workspace.markBookmarksSaved();
        if (loaded.baseline)
            noticeChangedSince(loaded.baseline->sources, "it is not the baseline that it was");
        noticeChangedSince(loaded.sources, "the bookmarks and the selection may not fit it");
        if (viewPath.empty())
            offerToAlign();
    });
    offerToDescribe(files, options, Mode::Replace);
}

void Opener::noticeChangedSince(const std::vector<View::Source>& sources, const QString& consequence)
{
    for (const View::Source& source : sources) {
        if (!source.events)
            continue;
        const Trace& trace = *source.loaded;
        if (source.events != trace.events.size() || source.range != trace.range)
            emit m_session.messages.notice(shownPath(source.path) + " has changed since the view was saved, so "
                                           + consequence + '.');
    }
}

void Opener::offerToDescribe(const Files& files, const Options& options, Mode mode)
{
    if (!files.ownLog)
        return;
    const auto reopen = [this, files, mode](const Options& described) {
        Files chosen = files;
        chosen.traces[*files.ownLog].format = ownLogFormat.name;
        chosen.companions = {};
        openAs(chosen, described, mode);
    };
    const auto describe = [this, path = files.traces[*files.ownLog].path, options, reopen] {
        emit descriptionWanted(path, options, reopen);
    };
    m_offerOnFailure = {"Describe this log…", describe};
}

bool Opener::hasOwnLog(const Session& session)
{
    return std::ranges::any_of(session.workspace.traces(), isDescribable);
}

void Opener::describeOpenLog()
{
    const auto reread = [this](const Options& described) {
        View view = viewToReload();
        takeDescription(view.options, described);
        unload(view.sources, &ownlog::columnsOption);
        unload(view.sources, &clockHzOption);

        // Its times may now mean something else.
        view.zoom.reset();
        view.selection.reset();
        loadAndShow(std::move(view));
    };
    const Workspace& workspace = m_session.workspace;
    emit descriptionWanted(std::ranges::find_if(workspace.traces(), isDescribable)->trace->path, workspace.options(),
                           reread);
}

void Opener::add(const Files& files, const Options& overrides)
{
    View view = captureView(m_session);
    if (ownlog::describesLog(overrides))
        takeDescription(view.options, overrides);
    addLoadOptions(view.options, files.companions);
    for (const OptionSpec* option : loadOptions()) {
        if (!files.companions.values().contains(option->name))
            continue;
        if (findIrreplaceableBaseline(view, *option))
            unload(view.sources, option);
        else
            unloadFor(view, *option);
    }

    std::ranges::copy(files.traces, std::back_inserter(view.sources));
    if (std::ranges::all_of(view.sources, [](const View::Source& source) { return source.loaded != nullptr; })) {
        emit failed("That file is no trace, and none of the open traces can use it.");
        return;
    }

    if (!files.traces.empty())
        view.zoom.reset();
    const Options options = view.options;
    load(std::move(view), [this](const View& loaded) {
        showKeepingBookmarks(loaded);
        offerToAlign();
    });
    offerToDescribe(files, options, Mode::Add);
}

void Opener::reload()
{
    View view = viewToReload();
    unload(view.sources);
    for (View::Source& source : view.sources) {
        // The file may now be of another format, unless the user has said what it is.
        if (source.format != ownLogFormat.name || !ownlog::describesLog(view.options))
            source.format.clear();
    }
    loadAndShow(std::move(view));
}

void Opener::close()
{
    emit consentToReplaceWanted([this] {
        m_job.cancel();
        show({});
    });
}

void Opener::remove(std::size_t trace)
{
    View view = viewToReload();
    view.removeSource(trace);
    loadAndShow(std::move(view));
}

void Opener::openBaseline(const QStringList& paths)
{
    takeBackLoadOptions();
    m_job.start([sources = sourcesAt(paths)](Progress&) { return classify(sources); },
                [this](const Files& files) { compareWith(files); });
}

void Opener::compareWith(const Files& files)
{
    // The open traces' kernel log and symbols are their own, and would misname what the baseline has.
    Options shared;
    for (const OptionSpec* option : loadOptions()) {
        if (!option->namesFiles())
            shared.set(*option, m_session.workspace.options().text(*option));
    }

    View view = files.view.value_or(View{files.traces, shared});
    view.baseline.reset();
    addLoadOptions(view.options, files.companions);
    if (view.sources.empty()) {
        emit failed("That file is no trace. Choose it together with the baseline that it belongs to.");
        return;
    }

    load(std::move(view), [this](const View& loaded) {
        TraceScope baseline{tracesOf(loaded.sources), loaded.selection};
        // Every trace has the table of problems.
        if (comparableAnalyses(analyses(), baseline, {m_session.workspace.traces()}).size() <= 1)
            emit failed("The two have no table in common, so there is nothing to compare.");
        else
            m_session.workspace.setBaseline(std::move(baseline), loaded.options);
    });
}

void Opener::load(View view, const std::function<void(const View&)>& loaded)
{
    const auto pending = std::ranges::find(view.sources, nullptr, &View::Source::loaded);
    const QString name = pending == view.sources.end() ? QString() : QFileInfo(shownPath(pending->path)).fileName();
    m_offerOnFailure = {};
    const auto work = [view = std::move(view)](Progress& progress) { return withAllLoaded(view, progress); };
    m_job.start(work, loaded);
    emit m_session.messages.workBegan("Loading " + name, &m_job);
}

void Opener::loadAndShow(View view)
{
    load(std::move(view), [this](const View& loaded) { showKeepingBookmarks(loaded); });
}

/// The user may have written one while the view was loading.
void Opener::showKeepingBookmarks(View view)
{
    view.bookmarks = m_session.workspace.bookmarks();
    show(view);
}

void Opener::show(const View& view, Start start)
{
    m_loadedWith = view.options;
    m_offerOnFailure = {};
    applyView(view, m_session);
    if (start == Start::AtCatch)
        showCatch();
    m_watch.start();
    emit opened();
    noticeDamage();
    if (!view.baselineFailure.empty())
        emit m_session.messages.notice("There is no comparison, for want of its baseline: "
                                       + toDisplayText(view.baselineFailure));
}

/// A recording that a trigger stopped was made for that moment.
void Opener::showCatch()
{
    const auto caught = findCaught(*m_session.workspace.traces().front().trace);
    if (caught && caught->location)
        m_session.show(Item{0, *caught->location}, caught->text);
}

/// Most problems only need their count in the status bar, but these make every figure mislead.
void Opener::noticeDamage()
{
    for (const PlacedTrace& placed : m_session.workspace.traces()) {
        for (const Problem& found : placed.trace->problems.all()) {
            if (found.kind == problem::damagedFile || found.kind == problem::wildTimestamp)
                emit m_session.messages.notice(toDisplayText(placed.name() + ": " + found.message));
        }
    }
}

void Opener::offerToAlign()
{
    const auto& traces = m_session.workspace.traces();
    const auto isApart = [this](const PlacedTrace& placed) {
        return !placed.range().touches(m_session.workspace.traces().front().range());
    };
    if (std::ranges::none_of(traces, isApart))
        return;
    const auto align = [this, isApart] {
        Workspace& workspace = m_session.workspace;
        for (std::size_t trace = 1; trace < workspace.traces().size(); ++trace) {
            const PlacedTrace& placed = workspace.traces()[trace];
            const Nanos firstStart = workspace.traces().front().range().begin;
            if (isApart(placed))
                workspace.setOffset(trace, firstStart - placed.trace->range.begin);
        }

        m_session.viewport.jumpTo(workspace.range());
    };

    emit m_session.messages.notice("These traces share no time, so they probably have different clocks.",
                                   {"Align the starts", align});
}

void Opener::noticeChangedFiles()
{
    for (const PlacedTrace& placed : m_session.workspace.traces()) {
        if (!m_job.isRunning() && placed.trace->fileChanged && placed.trace->fileChanged()) {
            m_watch.stop();
            emit m_session.messages.notice(toDisplayText(placed.name())
                                               + " has changed on disk. What is shown is the earlier recording.",
                                           {"Reload", [this] { reload(); }});
        }
    }
}

} // namespace tickscope
