#pragma once

#include "base/time.h"
#include "formats/perfetto/sequence.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace tickscope::perfetto {

/// A track of track events.
struct TrackDescriptor {
    std::string name;
    std::uint64_t parent = 0;
    /// Set for the track of a process, or of a thread.
    std::optional<std::int64_t> pid;
    std::optional<std::int64_t> tid;

    /// These are for a counter.
    std::int64_t multiplier = 1;
    bool isIncremental = false;
    ValueUnit unit = ValueUnit::None;
};

/// The process and the thread that a track is of, or is beneath.
struct Owner {
    std::optional<std::int64_t> pid;
    std::optional<std::int64_t> tid;

    auto operator<=>(const Owner&) const = default;
};

/// What a file says of its processes, threads and tracks, wherever it does. What it says later stands.
class Descriptors {
public:
    /// Each of these throws Malformed. Those that describe a thread return it.
    std::optional<DescribedThread> addTrack(std::string_view bytes);
    DescribedThread addThread(std::string_view bytes);
    std::int64_t addProcess(std::string_view bytes);
    void addProcessTree(std::string_view bytes);

    void nameProcess(std::int64_t pid, std::string_view name);
    void nameThread(std::int64_t pid, std::int64_t tid, std::string_view name);

    /// An empty one for a track that is never described.
    const TrackDescriptor& track(std::uint64_t uuid) const;
    Owner ownerOf(std::uint64_t uuid) const;
    /// The first track that was described for a thread.
    std::optional<std::uint64_t> trackOf(const Owner& thread) const;

    /// Empty if it has none.
    std::string_view threadName(const Owner& thread) const;
    /// Has every thread that was described, with a name or without.
    const std::map<Owner, std::string>& threadNames() const { return m_threadNames; }
    const std::map<std::int64_t, std::string>& processNames() const { return m_processNames; }

    /// By the kernel's ids, which a process in a container does not know.
    struct TreeThread {
        std::int64_t tgid = 0;
        std::string name;
    };
    const std::map<std::int64_t, TreeThread>& tree() const { return m_tree; }

private:
    std::map<std::uint64_t, TrackDescriptor> m_tracks;
    std::map<Owner, std::uint64_t> m_trackOfThread;
    std::map<Owner, std::string> m_threadNames;
    std::map<std::int64_t, std::string> m_processNames;
    std::map<std::int64_t, TreeThread> m_tree;
};

} // namespace tickscope::perfetto
