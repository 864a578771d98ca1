#include "formats/ctf/decoder.h"

#include "base/errors.h"
#include "base/unaligned.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace tickscope::ctf {

namespace {

constexpr unsigned wordBits = 64;

std::uint64_t lowBits(unsigned count)
{
    return ~std::uint64_t{0} >> (wordBits - count);
}

std::uint64_t loadWord(const char* bytes, bool isBigEndian)
{
    const auto word = loadUnaligned<std::uint64_t>(bytes);
    return isBigEndian == (std::endian::native == std::endian::big) ? word : __builtin_bswap64(word);
}

} // namespace

std::string_view FieldValue::text() const
{
    return {data, strnlen(data, bits)};
}

void Decoder::moveTo(std::uint64_t position, std::string_view bytes, std::uint64_t limit)
{
    earnCredit();
    m_bytes = bytes;
    m_firstByte = position / 8;
    m_position = position;
    m_paidUntil = position;
    m_limit = std::min(limit, (m_firstByte + bytes.size()) * 8);
}

void Decoder::advanceClock(std::uint64_t reading, unsigned size)
{
    if (size == wordBits)
        m_clock = reading;
    else
        m_clock += (reading - std::uint64_t(m_clock)) & lowBits(size);
}

/// Takes a number that is at the top of a word, from where one shift takes it down with or without its sign.
[[gnu::always_inline]] inline void Decoder::store(Slot slot, std::uint64_t top, unsigned size, bool isSigned,
                                                  Step::Role role)
{
    const unsigned unused = wordBits - size;
    const std::uint64_t value = isSigned ? std::uint64_t(std::int64_t(top) >> unused) : top >> unused;
    m_values[slot].bits = value;
    if (role == Step::Role::None)
        return;
    if (role == Step::Role::Id)
        m_id = value;
    else
        advanceClock(value, size);
}

/// Returns false, having read nothing, unless a word can be loaded at each field.
bool Decoder::runFixed(const FixedLayout& layout)
{
    const std::uint64_t end = m_programStart + layout.bits;
    if (m_programStart % 8 != 0 || end > m_limit || end / 8 - m_firstByte + sizeof(std::uint64_t) > m_bytes.size())
        return false;

    const char* bytes = m_bytes.data() + (m_programStart / 8 - m_firstByte);
    for (const FixedField& field : layout.fields) {
        if (field.size == 0)
            m_values[field.slot] = {field.length, bytes + field.byte};
        else
            store(field.slot, loadWord(bytes + field.byte, field.isBigEndian) << field.shift, field.size,
                  field.isSigned, field.role);
    }
    m_position = end;
    return true;
}

/// Empty sequences and variants read nothing, so metadata could make each bit cost any amount of time.
inline void Decoder::countWork(std::uint64_t steps)
{
    m_credit -= std::int64_t(steps);
    if (m_credit >= 0) [[likely]]
        return;
    earnCredit();
    if (m_credit < 0)
        throw FileError("its metadata asks for far more fields than its events have bits");
}

void Decoder::earnCredit()
{
    constexpr std::int64_t stepsForEachBit = 16;
    m_credit += std::int64_t(m_position - std::exchange(m_paidUntil, m_position)) * stepsForEachBit;
}

/// For a field that is too near the end of the bytes, or too long, to be loaded in one word.
std::uint64_t Decoder::readBitByBit(const Step& step) const
{
    std::uint64_t value = 0;
    for (unsigned index = 0; index < step.size; ++index) {
        const std::uint64_t position = m_position + index;
        const auto byte = static_cast<unsigned char>(m_bytes[position / 8 - m_firstByte]);
        if (step.isBigEndian)
            value = value << 1 | (byte >> (7 - position % 8) & 1U);
        else
            value |= std::uint64_t(byte >> (position % 8) & 1U) << index;
    }
    return value;
}

[[gnu::always_inline]] inline bool Decoder::readNumber(const Step& step)
{
    if (m_position + step.size > m_limit)
        return false;

    const std::uint64_t byte = m_position / 8 - m_firstByte;
    const auto skipped = unsigned(m_position % 8);
    std::uint64_t top = 0;
    if (byte + sizeof top <= m_bytes.size() && skipped + step.size <= wordBits) [[likely]]
        top = loadWord(m_bytes.data() + byte, step.isBigEndian)
           << (step.isBigEndian ? skipped : wordBits - skipped - step.size);
    else
        top = readBitByBit(step) << (wordBits - step.size);
    m_position += step.size;
    store(step.slot, top, step.size, step.isSigned, step.role);
    return true;
}

inline bool Decoder::readText(const Step& step)
{
    const std::string_view bytes = rest().substr(0, (m_limit - m_position) / 8);
    const std::uint64_t length =
        step.kind == Step::Kind::String ? std::min(bytes.find('\0'), bytes.size()) + 1 : lengthOf(step);
    if (length > bytes.size())
        return false;
    m_values[step.slot] = {length, bytes.data()};
    m_position += length * 8;
    return true;
}

Decoder::Outcome Decoder::runArray(const Step* steps, std::uint32_t index, FieldListener* listener)
{
    const Step& array = steps[index];
    const std::uint64_t length = lengthOf(array);

    // Numbers with no padding between them are passed over at once.
    const bool isOfNumbers = array.end == index + 2 && steps[index + 1].size != 0;
    if (!listener && isOfNumbers && (steps[index + 1].size & steps[index + 1].alignmentMask) == 0) {
        const std::uint64_t size = steps[index + 1].size;
        if (length > (m_limit - m_position) / size)
            return Outcome::Short;
        m_position += length * size;
        return Outcome::Done;
    }

    if (listener)
        listener->beginArray(array);
    for (std::uint64_t element = 0; element < length; ++element) {
        const std::uint64_t start = m_position;
        if (const Outcome outcome = run(steps, index + 1, array.end, listener); outcome != Outcome::Done)
            return outcome;
        if (listener)
            listener->endElement();
        // If one element has no bits, neither have the rest.
        if (m_position == start)
            break;
    }
    if (listener)
        listener->endArray();
    return Outcome::Done;
}

[[gnu::always_inline]] inline Decoder::Outcome Decoder::runVariant(const Step* steps, std::uint32_t index,
                                                                   FieldListener* listener)
{
    const Step& variant = steps[index];
    const Wide tag = variant.numberOf(m_values[variant.reference].bits);
    const auto choice = std::ranges::find_if(
        variant.choices, [tag](const Step::Choice& known) { return known.low <= tag && tag <= known.high; });
    // A label is far cheaper to pass over than a field is to read.
    constexpr std::uint64_t labelsLikeStep = 16;
    countWork(std::uint64_t(choice - variant.choices.begin()) / labelsLikeStep);
    if (choice == variant.choices.end())
        return Outcome::Invalid;

    // In the header of nearly every event of LTTng, the member is one number.
    const bool isOneNumber =
        choice->end == choice->first + 1 && steps[choice->first].size != 0 && steps[choice->first].alignmentMask == 0;
    if (isOneNumber && !listener)
        return readNumber(steps[choice->first]) ? Outcome::Done : Outcome::Short;
    return run(steps, choice->first, choice->end, listener);
}

Decoder::Outcome Decoder::run(const Step* steps, std::uint32_t first, std::uint32_t end, FieldListener* listener)
{
    std::uint64_t taken = 0;
    for (std::uint32_t index = first; index < end; index = steps[index].end, ++taken) {
        const Step& step = steps[index];
        m_position = (m_position + step.alignmentMask) & ~std::uint64_t{step.alignmentMask};
        if (m_position > m_limit) [[unlikely]]
            return Outcome::Short;

        if (step.size != 0) {
            if (!readNumber(step))
                return Outcome::Short;
        } else if (step.isText()) {
            if (!readText(step))
                return Outcome::Short;
        } else {
            Outcome outcome = Outcome::Done;
            if (step.kind == Step::Kind::Variant)
                outcome = runVariant(steps, index, listener);
            else if (step.kind == Step::Kind::Array)
                outcome = runArray(steps, index, listener);
            if (outcome != Outcome::Done)
                return outcome;
            continue;
        }
        if (listener) [[unlikely]]
            listener->addField(step, m_values[step.slot]);
    }
    countWork(taken);
    return Outcome::Done;
}

} // namespace tickscope::ctf
