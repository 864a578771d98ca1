#pragma once

#include "formats/ctf/metadata.h"

#include <deque>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace tickscope::ctf {

/// Where a decoder keeps a field's value.
using Slot = std::uint32_t;
constexpr Slot noSlot = std::numeric_limits<Slot>::max();

/// One step of reading a struct, with every name and reference resolved. A Program is a list of them in the order of
/// the bits. The steps within an array or a variant follow it.
struct Step {
    /// Text is an array of bytes with an encoding.
    enum class Kind : std::uint8_t { Align, Integer, Float, String, Text, Array, Variant };

    /// What an integer says of its event.
    enum class Role : std::uint8_t { None, Id, Stamp };

    struct Choice {
        Wide low;
        Wide high;
        /// The steps of the variant's member for those values of its tag.
        std::uint32_t first;
        std::uint32_t end;
    };

    Kind kind = Kind::Align;
    Role role = Role::None;
    std::uint8_t size = 0;
    bool isSigned = false;
    bool isBigEndian = false;
    /// The alignment less one.
    std::uint32_t alignmentMask = 0;
    Slot slot = noSlot;

    /// A sequence's length, or a variant's tag, which then has `isSigned`.
    Slot reference = noSlot;
    std::uint32_t length = 0;

    /// The index of the step after it and those within it.
    std::uint32_t end = 0;
    std::vector<Choice> choices;

    const Type* type = nullptr;
    /// "window.count". Within an array, it is from the element on.
    std::string name;

    Wide numberOf(std::uint64_t bits) const { return isSigned ? Wide(std::int64_t(bits)) : Wide(bits); }
    bool isText() const { return kind == Kind::String || kind == Kind::Text; }
};

/// A field at a place that never changes. It is all that a decoder needs of its Step, in far fewer bytes.
struct FixedField {
    std::uint32_t byte = 0;
    Slot slot = 0;
    /// For a text, which has no size.
    std::uint32_t length = 0;
    /// The shift that takes a number to the top of the word that is loaded from `byte`.
    std::uint8_t shift = 0;
    std::uint8_t size = 0;
    bool isSigned = false;
    bool isBigEndian = false;
    Step::Role role = Step::Role::None;
};

/// Most structs have the same size every time, and can be read with one check of the bounds.
struct FixedLayout {
    std::vector<FixedField> fields;
    std::uint64_t bits = 0;
};

struct Program {
    std::vector<Step> steps;

    /// The slots up to this one are its own, or those of the programs before it.
    Slot slotsEnd = 0;

    /// It holds where the struct begins at a byte.
    std::optional<FixedLayout> fixed;

    /// Whether its own bytes say all that there is to it, as it has no length or tag in another struct.
    bool isSelfContained = true;

    /// The numbers and texts that are always there, and so in no array or variant.
    std::vector<const Step*> plainFields() const;

    /// Null if it has no plain field of that name and kind.
    const Step* findInteger(std::string_view name) const;
    const Step* findText(std::string_view name) const;
};

struct EventLayout {
    std::string name;
    /// Its number among all the events of its metadata.
    std::uint32_t index = 0;
    Program context;
    Program fields;
};

struct StreamLayout {
    std::uint64_t id = 0;
    Program packetContext;
    Program eventHeader;
    Program eventContext;
    Clock clock;

    /// The fields of the packet's context that CTF gives a meaning. Each is null if it is not declared.
    struct Known {
        const Step* packetSize = nullptr;
        const Step* contentSize = nullptr;
        const Step* timestampBegin = nullptr;
        const Step* sequenceNumber = nullptr;
        const Step* discardedEvents = nullptr;
        const Step* cpu = nullptr;
    } known;

    /// Null for an id that the metadata does not declare.
    const EventLayout* eventWithId(std::uint64_t id) const
    {
        if (id < smallIds.size())
            return smallIds[id];
        const auto found = largeIds.find(id);
        return found != largeIds.end() ? found->second : nullptr;
    }

    std::vector<const EventLayout*> smallIds;
    std::unordered_map<std::uint64_t, const EventLayout*> largeIds;
};

/// How the bits of one trace's streams are read. It points into itself, so it can be moved but not copied.
struct Layout {
    Metadata metadata;
    Program packetHeader;

    /// The same for the packet's header.
    struct Known {
        const Step* magic = nullptr;
        const Step* streamId = nullptr;
        const Step* instanceId = nullptr;
    } known;

    std::map<std::uint64_t, StreamLayout> streams;
    std::deque<EventLayout> events;

    /// Whether any event has a time.
    bool hasStamps = false;
};

/// Throws FileError, with the line of the metadata.
Layout layOut(Metadata metadata);

} // namespace tickscope::ctf
