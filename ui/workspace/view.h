#pragma once

#include "workspace/session.h"

#include <QString>

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace tickscope {

/// What is open and how it is shown, in terms that outlast the loaded traces: for a view file, and for a reload.
struct View {
    struct Source {
        std::string path;
        /// Empty to detect the format from the content.
        std::string format;
        Nanos offset = 0;
        /// The count of events and the range tell whether the file is still the same recording.
        std::optional<std::uint64_t> events;
        TimeRange range;
        /// Set if it need not be loaded again.
        TracePointer loaded;

        /// The further files of a trace that has several, such as one for each core.
        std::vector<std::string> parts;

        /// Whether loading it again would give what is loaded.
        bool isStillOnDisk() const { return loaded->isReloadable && !(loaded->fileChanged && loaded->fileChanged()); }
    };

    struct RowKey {
        std::size_t trace = 0;
        /// The RowKind's name, as a view file may have one that no format declares.
        std::string kind;
        std::string name;
        std::optional<std::int64_t> pid;
    };

    struct Baseline {
        std::vector<Source> sources;
        /// The options that it is loaded with, such as its own kernel log.
        Options options;
        std::optional<TimeRange> range;
    };

    std::vector<Source> sources;
    Options options;
    std::vector<Question> questions;
    std::optional<TimeRange> zoom;
    std::optional<TimeRange> selection;
    std::optional<RowArrangement::Order> order;
    QString filter;
    std::vector<RowKey> pinned;
    std::vector<RowKey> hidden;
    std::vector<RowKey> isolated;
    std::set<std::string> toggled;
    std::vector<Bookmark> bookmarks;
    std::optional<Baseline> baseline;
    /// Why there is no baseline, if there should be one.
    std::string baselineFailure;

    /// Of the sources, once they are loaded.
    std::shared_ptr<const Colouring> colouring;

    void removeSource(std::size_t index);
};

/// Every source must be loaded.
std::vector<PlacedTrace> tracesOf(const std::vector<View::Source>& sources);
View captureView(const Session& session);
/// Every source must be loaded.
void applyView(const View& view, Session& session);

} // namespace tickscope
