#pragma once

#include "base/time.h"
#include "io/file.h"

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tickscope::ctf {

/// Native is the trace's own.
enum class ByteOrder : std::uint8_t { Native, Little, Big };

struct Type;

struct Member {
    /// Without the one underscore that a name may begin with.
    std::string name;
    const Type* type = nullptr;
    std::uint32_t line = 0;
};

struct Label {
    std::string name;
    Wide low = 0;
    Wide high = 0;
};

/// A type as TSDL declares it. An enum is an Integer with labels. Sizes and alignments are in bits.
struct Type {
    enum class Kind : std::uint8_t { Integer, Float, String, Struct, Variant, Array };

    Kind kind = Kind::Integer;
    std::uint32_t size = 0;
    std::uint32_t alignment = 1;
    ByteOrder byteOrder = ByteOrder::Native;
    bool isSigned = false;
    bool isText = false;
    bool isHex = false;

    /// Of a Float's size.
    std::uint32_t exponentBits = 0;

    /// The clock that an integer's `map` names; empty if it has none.
    std::string_view clock;
    std::span<const Label> labels;
    std::span<const Member> members;

    const Type* element = nullptr;
    std::uint64_t length = 0;

    /// The field that is a variant's tag, or a sequence's length.
    std::string_view reference;

    /// How many levels of types there are within it.
    std::uint32_t depth = 0;
};

struct Clock {
    std::int64_t hertz = nanosPerSecond;
    Wide offsetSeconds = 0;
    Wide offsetTicks = 0;
    std::uint32_t line = 0;
};

/// Each type is a struct, or null.
struct StreamDeclaration {
    std::uint64_t id = 0;
    const Type* packetContext = nullptr;
    const Type* eventHeader = nullptr;
    const Type* eventContext = nullptr;
    std::uint32_t line = 0;
};

struct EventDeclaration {
    std::string name;
    std::uint64_t id = 0;
    std::optional<std::uint64_t> streamId;
    const Type* context = nullptr;
    const Type* fields = nullptr;
    std::uint32_t line = 0;
};

/// What a file `metadata` declares. Its types point into it, so it can be moved but not copied.
struct Metadata {
    Metadata() = default;
    Metadata(Metadata&&) = default;
    Metadata& operator=(Metadata&&) = default;

    bool isBigEndian = false;
    std::string uuid;
    const Type* packetHeader = nullptr;
    std::map<std::string, std::string, std::less<>> environment;
    std::map<std::string, Clock, std::less<>> clocks;
    std::vector<StreamDeclaration> streams;
    std::vector<EventDeclaration> events;

    std::deque<Type> types;
    std::deque<std::vector<Member>> memberLists;
    std::deque<std::vector<Label>> labelLists;
    std::deque<std::string> texts;

    /// Empty if the block `env` does not have it.
    std::string_view environmentOf(std::string_view name) const;
};

/// Whether a file that begins so is CTF's metadata, of any version.
bool isMetadata(std::string_view head);

/// Takes a file `metadata` out of its packets, if it has them. Throws FileError.
std::string readMetadataText(const std::shared_ptr<const RandomAccess>& file);

/// Throws FileError, with the line.
Metadata parseMetadata(std::string_view text);

/// The name by which a field is known, and found.
std::string_view withoutUnderscore(std::string_view name);

} // namespace tickscope::ctf
