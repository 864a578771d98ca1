#pragma once

#include "base/limits.h"
#include "base/time.h"

#include <protozero/pbf_reader.hpp>

#include <bit>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string_view>

namespace tickscope::perfetto {

/// What protozero throws for bytes that are no message. Ours are for a message that makes no sense.
using Malformed = protozero::exception;

struct WrongType : Malformed {
    const char* what() const noexcept override { return "a field has the wrong type"; }
};

struct OutOfRange : Malformed {
    const char* what() const noexcept override { return "a time, a CPU or a pid is out of range"; }
};

/// For people, as protozero's own words are those of its classes.
inline std::string_view faultOf(const Malformed& fault)
{
    if (dynamic_cast<const protozero::end_of_buffer_exception*>(&fault))
        return "a length reaches past the end of its message";
    const bool isOurs = dynamic_cast<const WrongType*>(&fault) || dynamic_cast<const OutOfRange*>(&fault);
    return isOurs ? fault.what() : "its bytes are no protobuf";
}

inline Nanos checkedTime(Wide nanos)
{
    if (nanos < -limits::nanos || nanos > limits::nanos)
        throw OutOfRange();
    return Nanos(nanos);
}

/// One field of a message. Where protozero would assert that the caller knows its type, this throws WrongType.
class Field {
public:
    /// Takes the reader's current field.
    [[gnu::always_inline]] void read(protozero::pbf_reader& reader)
    {
        m_id = reader.tag();
        m_type = reader.wire_type();
        if (m_type == Type::varint) {
            m_number = reader.get_uint64();
        } else if (m_type == Type::length_delimited) {
            const protozero::data_view view = reader.get_view();
            m_bytes = {view.data(), view.size()};
        } else {
            m_number = m_type == Type::fixed64 ? reader.get_fixed64() : reader.get_fixed32();
        }
    }

    std::uint32_t id() const { return m_id; }
    bool isBytes() const { return m_type == Type::length_delimited; }

    /// A text or a message.
    std::string_view bytes() const
    {
        require(isBytes());
        return m_bytes;
    }

    std::uint64_t number() const
    {
        require(!isBytes());
        return m_number;
    }

    std::int64_t signedNumber() const { return std::int64_t(number()); }

    /// A double or a float.
    double real() const
    {
        require(m_type == Type::fixed64 || m_type == Type::fixed32);
        return m_type == Type::fixed64 ? std::bit_cast<double>(m_number)
                                       : std::bit_cast<float>(std::uint32_t(m_number));
    }

    /// For a list of varints, of which the field is one item or a packed run.
    template <typename Visit>
    void forEachVarint(Visit visit) const
    {
        if (!isBytes()) {
            visit(m_number);
            return;
        }
        const char* end = m_bytes.data() + m_bytes.size();
        for (const char* at = m_bytes.data(); at != end;)
            visit(protozero::decode_varint(&at, end));
    }

    /// The same for a list of fixed64, or of the bits of doubles.
    template <typename Visit>
    void forEachFixed64(Visit visit) const
    {
        if (!isBytes()) {
            visit(m_number);
            return;
        }
        require(m_bytes.size() % sizeof(std::uint64_t) == 0);
        const protozero::const_fixed_iterator<std::uint64_t> end(m_bytes.data() + m_bytes.size());
        for (protozero::const_fixed_iterator<std::uint64_t> at(m_bytes.data()); at != end; ++at)
            visit(*at);
    }

private:
    using Type = protozero::pbf_wire_type;

    static void require(bool isRightType)
    {
        if (!isRightType) [[unlikely]]
            throw WrongType();
    }

    std::uint32_t m_id = 0;
    Type m_type = Type::varint;
    std::uint64_t m_number = 0;
    std::string_view m_bytes;
};

/// A message's fields, for a range-based for. Going through them may throw Malformed.
class Message {
public:
    class Iterator {
    public:
        explicit Iterator(std::string_view bytes)
            : m_reader(bytes.data(), bytes.size())
        {
            ++*this;
        }

        const Field& operator*() const { return m_field; }
        bool operator==(std::default_sentinel_t) const { return m_isAtEnd; }

        [[gnu::always_inline]] Iterator& operator++()
        {
            m_isAtEnd = !m_reader.next();
            if (!m_isAtEnd)
                m_field.read(m_reader);
            return *this;
        }

    private:
        protozero::pbf_reader m_reader;
        Field m_field;
        bool m_isAtEnd = false;
    };

    explicit Message(std::string_view bytes)
        : m_bytes(bytes)
    {
    }

    explicit Message(const Field& field)
        : m_bytes(field.bytes())
    {
    }

    Iterator begin() const { return Iterator(m_bytes); }
    static std::default_sentinel_t end() { return {}; }

    /// The last field with that id, as that is the one that counts. These suit small messages, as each reads it all.
    std::optional<Field> find(std::uint32_t id) const
    {
        std::optional<Field> found;
        for (const Field& field : *this) {
            if (field.id() == id)
                found = field;
        }
        return found;
    }

    /// An absent field is 0, or empty.
    std::uint64_t number(std::uint32_t id) const
    {
        const auto field = find(id);
        return field ? field->number() : 0;
    }

    std::string_view text(std::uint32_t id) const
    {
        const auto field = find(id);
        return field ? field->bytes() : std::string_view();
    }

    Message message(std::uint32_t id) const { return Message(text(id)); }

private:
    std::string_view m_bytes;
};

} // namespace tickscope::perfetto
