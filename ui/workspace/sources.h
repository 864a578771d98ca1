#pragma once

// Which of a view's sources an option bears on, and the loading of those that are not loaded.

#include "workspace/view.h"

#include <vector>

namespace tickscope {

/// Copies those options that are given in `more` and that a format reads while it loads.
void addLoadOptions(Options& options, const Options& more);

/// Marks for loading again the sources whose format takes the option, or all if it is null. A pipe cannot be read
/// twice, so it stays loaded.
void unload(std::vector<View::Source>& sources, const OptionSpec* option = nullptr);

/// Marks for loading again every source that the option bears on, the baseline's included.
void unloadFor(View& view, const OptionSpec& option);

/// An open trace that the option bears on, but that came through a pipe. Null if there is none.
const View::Source* findPipedSource(const View& view, const OptionSpec& option);

/// A baseline that the option bears on, but whose file no longer holds that recording. Null if there is none.
const View::Source* findIrreplaceableBaseline(const View& view, const OptionSpec& option);

/// Loads what is not loaded yet, on any thread. A baseline that fails is dropped, so that the traces open all the same.
View withAllLoaded(View view, Progress& progress);

} // namespace tickscope
