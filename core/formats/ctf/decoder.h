#pragma once

#include "formats/ctf/layout.h"

#include <cstdint>
#include <string_view>
#include <vector>

namespace tickscope::ctf {

/// What was read last into a slot. A text points into the bytes, and ends at its first zero.
struct FieldValue {
    /// A signed number is extended to 64 bits. For a text, it is the length of its bytes.
    std::uint64_t bits = 0;
    const char* data = nullptr;

    std::string_view text() const;
};

/// Is told of each field as it is read, for a list of them all.
class FieldListener {
public:
    virtual ~FieldListener() = default;

    /// An event is read again if its bytes were not all at hand.
    virtual void restart() = 0;
    virtual void addField(const Step& step, const FieldValue& value) = 0;
    virtual void beginArray(const Step& step) = 0;
    virtual void endElement() = 0;
    virtual void endArray() = 0;
};

/// Runs programs over the bits of a packet. Positions are in bits from the packet's start.
class Decoder {
public:
    /// Short is for bits that end within a field. Invalid is for a variant that has no member for its tag.
    enum class Outcome : std::uint8_t { Done, Short, Invalid };

    /// `bytes` are the packet's from the one that has `position` on. No field may reach past `limit`.
    void moveTo(std::uint64_t position, std::string_view bytes, std::uint64_t limit);
    std::uint64_t position() const { return m_position; }

    /// Whether it is at that position, and has so many bytes from there on, so that it need not be moved.
    bool isReadyAt(std::uint64_t position, std::size_t bytes) const
    {
        return position == m_position && position / 8 - m_firstByte + bytes <= m_bytes.size();
    }

    /// Throws FileError if programs take far more steps than they read bits.
    Outcome run(const Program& program, FieldListener* listener = nullptr)
    {
        if (program.steps.empty())
            return Outcome::Done;
        if (m_values.size() < program.slotsEnd) [[unlikely]]
            m_values.resize(program.slotsEnd);

        const std::uint64_t mask = program.steps.front().alignmentMask;
        m_programStart = (m_position + mask) & ~mask;
        if (program.fixed && !listener && runFixed(*program.fixed))
            return Outcome::Done;
        return run(program.steps.data(), 0, std::uint32_t(program.steps.size()), listener);
    }

    /// The bytes that the last program with any steps read. Empty unless they begin and end at a byte's edge.
    std::string_view bytesOfProgram() const
    {
        if ((m_programStart | m_position) % 8 != 0)
            return {};
        return {m_bytes.data() + (m_programStart / 8 - m_firstByte), (m_position - m_programStart) / 8};
    }

    const FieldValue& operator[](const Step& field) const { return m_values[field.slot]; }

    /// What the fields with a Step::Role have said.
    std::uint64_t id() const { return m_id; }
    void forgetId() { m_id = 0; }
    Wide clock() const { return m_clock; }
    void setClock(Wide clock) { m_clock = clock; }

    /// Replaces the clock's low bits with the field's. If those fall, they have wrapped.
    void advanceClock(const Step& stamp) { advanceClock(m_values[stamp.slot].bits, stamp.size); }

private:
    Outcome run(const Step* steps, std::uint32_t first, std::uint32_t end, FieldListener* listener);
    bool runFixed(const FixedLayout& layout);
    Outcome runArray(const Step* steps, std::uint32_t index, FieldListener* listener);
    Outcome runVariant(const Step* steps, std::uint32_t index, FieldListener* listener);
    bool readNumber(const Step& step);
    std::uint64_t readBitByBit(const Step& step) const;
    bool readText(const Step& step);
    std::uint64_t lengthOf(const Step& step) const
    {
        return step.reference != noSlot ? m_values[step.reference].bits : step.length;
    }
    std::string_view rest() const { return m_bytes.substr(m_position / 8 - m_firstByte); }
    void store(Slot slot, std::uint64_t top, unsigned size, bool isSigned, Step::Role role);
    void advanceClock(std::uint64_t reading, unsigned size);
    void countWork(std::uint64_t steps);
    void earnCredit();

    std::string_view m_bytes;
    std::uint64_t m_firstByte = 0;
    std::uint64_t m_position = 0;
    std::uint64_t m_limit = 0;
    std::uint64_t m_programStart = 0;

    std::vector<FieldValue> m_values;
    std::uint64_t m_id = 0;
    Wide m_clock = 0;

    /// How many steps may still be taken. Each bit that is read earns more.
    std::int64_t m_credit = 1 << 20;
    std::uint64_t m_paidUntil = 0;
};

} // namespace tickscope::ctf
