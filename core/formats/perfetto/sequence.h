#pragma once

#include "formats/perfetto/content.h"
#include "model/names.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace tickscope::perfetto {

/// A value that packets replace, which can be asked for as it was at any of them.
template <typename Value>
class History {
public:
    struct Version {
        Address from;
        Value value;
    };

    /// In order of address.
    void set(Address from, Value value) { m_versions.push_back({from, std::move(value)}); }

    /// Null before the first.
    const Version* at(Address packet) const
    {
        const auto next = std::ranges::upper_bound(m_versions, packet, {}, &Version::from);
        return next == m_versions.begin() ? nullptr : &*std::prev(next);
    }

private:
    std::vector<Version> m_versions;
};

/// The texts that a writer gives once, and then refers to by id.
enum class Interned : std::uint8_t { Category, EventName, AnnotationName, AnnotationText, KernelSymbol };

/// What a sequence's packets mean where they say nothing.
struct Defaults {
    std::uint32_t clock = 0;
    std::optional<std::uint64_t> track;
    /// The tracks of an event's extra samples: whole numbers, and doubles.
    std::vector<std::uint64_t> counters;
    std::vector<std::uint64_t> realCounters;
};

/// The thread that a sequence has described, which its events are of if they name no track.
struct DescribedThread {
    std::int64_t pid = 0;
    std::int64_t tid = 0;
    /// Unset for a bare thread.
    std::optional<std::uint64_t> track;
    /// What old writers' stamps count from, and the packet that gave it.
    std::optional<std::int64_t> startMicros;
    Address startGivenAt = 0;
};

/// The state of one writer. It keeps all that it ever was, so that any packet can be read again on its own.
class Sequence {
public:
    /// `texts` holds what it interns.
    explicit Sequence(NameTable& texts)
        : m_texts(texts)
    {
    }

    /// These take the packets in order. Those that read bytes throw Malformed.
    void clear(Address packet) { m_clearings.set(packet, true); }
    void addInterned(Address packet, std::string_view bytes);
    void setDefaults(Address packet, std::string_view bytes);
    void describeThread(Address packet, DescribedThread thread);

    /// The packet that last emptied the state, or 0.
    Address clearedAt(Address packet) const;

    std::optional<std::string_view> text(Address packet, Interned kind, std::uint64_t id) const;
    const Defaults& defaults(Address packet) const;
    /// Null if there is none.
    const History<DescribedThread>::Version* thread(Address packet) const { return m_threads.at(packet); }

private:
    NameTable& m_texts;
    History<bool> m_clearings;
    std::map<std::pair<Interned, std::uint64_t>, History<NameId>> m_interned;
    History<Defaults> m_defaults;
    History<DescribedThread> m_threads;
};

/// A sequence's state as one packet sees it. It remembers whether that packet has used an id that it does not have.
class PacketState {
public:
    PacketState(const Sequence& sequence, Address packet)
        : m_sequence(sequence)
        , m_packet(packet)
    {
    }

    std::optional<std::string_view> text(Interned kind, std::uint64_t id)
    {
        const auto found = m_sequence.text(m_packet, kind, id);
        if (!found)
            ++m_unknownIds;
        return found;
    }

    const Defaults& defaults() const { return m_sequence.defaults(m_packet); }
    const History<DescribedThread>::Version* thread() const { return m_sequence.thread(m_packet); }
    Address clearedAt() const { return m_sequence.clearedAt(m_packet); }
    std::size_t unknownIds() const { return m_unknownIds; }

private:
    const Sequence& m_sequence;
    Address m_packet;
    std::size_t m_unknownIds = 0;
};

} // namespace tickscope::perfetto
