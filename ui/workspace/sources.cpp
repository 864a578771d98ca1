#include "workspace/sources.h"

#include "base/errors.h"
#include "catalog/formats.h"
#include "catalog/loader.h"

#include <algorithm>

namespace tickscope {

namespace {

bool takes(const View::Source& source, const OptionSpec& option)
{
    const Format* format = findFormat(source.format);
    return format && std::ranges::count(format->options, &option) > 0;
}

/// A clock rate is for both sides of a comparison, but a companion file belongs to one recording.
bool isForBaselineToo(const View& view, const OptionSpec& option)
{
    const auto isOnBothSides = [&](const View::Source& source) {
        return takes(source, option) && std::ranges::count(view.sources, source.loaded, &View::Source::loaded) > 0;
    };
    if (!view.baseline)
        return false;
    return !option.namesFiles() || std::ranges::any_of(view.baseline->sources, isOnBothSides);
}

Options loadOptionsOf(const Options& options)
{
    Options own;
    addLoadOptions(own, options);
    return own;
}

void loadSources(std::vector<View::Source>& sources, const Options& options, Progress& progress)
{
    for (View::Source& source : sources) {
        if (source.loaded)
            continue;
        source.loaded = loadTrace({.path = source.path,
                                   .format = source.format,
                                   .keepsSource = true,
                                   .read = {.options = options, .parts = source.parts},
                                   .dispose = Job::release},
                                  progress);
    }
}

void loadBaseline(View& view, Progress& progress)
{
    if (!view.baseline)
        return;

    // Two ranges of one trace need it only once.
    const bool isLoadedAlike = loadOptionsOf(view.baseline->options) == loadOptionsOf(view.options);
    for (View::Source& source : view.baseline->sources) {
        const auto same = std::ranges::find(view.sources, source.path, &View::Source::path);
        if (!source.loaded && isLoadedAlike && same != view.sources.end())
            source.loaded = same->loaded;
    }

    try {
        loadSources(view.baseline->sources, view.baseline->options, progress);
    } catch (const FileError& error) {
        view.baseline.reset();
        view.baselineFailure = error.what();
    }
}

} // namespace

void addLoadOptions(Options& options, const Options& more)
{
    for (const OptionSpec* option : loadOptions()) {
        if (more.values().contains(option->name))
            options.set(*option, more.text(*option));
    }
}

void unload(std::vector<View::Source>& sources, const OptionSpec* option)
{
    for (View::Source& source : sources) {
        const bool isAffected = !option || takes(source, *option);
        if (isAffected && source.loaded && source.loaded->isReloadable)
            source.loaded = nullptr;
    }
}

void unloadFor(View& view, const OptionSpec& option)
{
    if (view.baseline && isForBaselineToo(view, option)) {
        view.baseline->options.set(option, view.options.text(option));
        unload(view.baseline->sources, &option);
    }
    unload(view.sources, &option);
}

const View::Source* findPipedSource(const View& view, const OptionSpec& option)
{
    const auto found = std::ranges::find_if(view.sources, [&](const View::Source& source) {
        return takes(source, option) && source.loaded && !source.loaded->isReloadable;
    });
    return found == view.sources.end() ? nullptr : &*found;
}

const View::Source* findIrreplaceableBaseline(const View& view, const OptionSpec& option)
{
    if (!view.baseline || !isForBaselineToo(view, option))
        return nullptr;
    const auto found = std::ranges::find_if(view.baseline->sources, [&](const View::Source& source) {
        return takes(source, option) && source.loaded && !source.isStillOnDisk();
    });
    return found == view.baseline->sources.end() ? nullptr : &*found;
}

View withAllLoaded(View view, Progress& progress)
{
    loadSources(view.sources, view.options, progress);
    loadBaseline(view, progress);
    view.colouring = prepareToShow(tracesOf(view.sources));
    return view;
}

} // namespace tickscope
