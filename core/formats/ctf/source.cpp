#include "formats/ctf/source.h"

#include "base/errors.h"
#include "formats/ctf/loggers.h"
#include "formats/ctf/packetreader.h"
#include "formats/ctf/zephyr.h"
#include "formats/fieldcursor.h"
#include "formats/ftrace/flags.h"
#include "model/kernel/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace tickscope::ctf {

namespace {

double floatOf(const Step& step, std::uint64_t bits)
{
    // The size counts the sign in the place of the mantissa's hidden bit.
    const unsigned exponentBits = step.type->exponentBits;
    const unsigned fractionBits = step.size - exponentBits - 1;
    const std::uint64_t fraction = bits & ((std::uint64_t{1} << fractionBits) - 1);
    const int largestExponent = (1 << exponentBits) - 1;
    const int exponent = int(bits >> fractionBits) & largestExponent;

    double magnitude = fraction == 0 ? HUGE_VAL : std::nan("");
    if (exponent != largestExponent) {
        const std::uint64_t mantissa = exponent == 0 ? fraction : fraction | std::uint64_t{1} << fractionBits;
        magnitude = std::ldexp(double(mantissa), std::max(exponent, 1) - largestExponent / 2 - int(fractionBits));
    }
    return (bits >> (step.size - 1) & 1U) != 0 ? -magnitude : magnitude;
}

std::string textOf(const Step& step, const FieldValue& value)
{
    constexpr unsigned singleBits = 32;
    if (step.isText())
        return std::string(value.text());
    if (step.kind == Step::Kind::Float)
        return step.size <= singleBits ? fmt::to_string(float(floatOf(step, value.bits)))
                                       : fmt::to_string(floatOf(step, value.bits));

    const Wide number = step.numberOf(value.bits);
    for (const Label& label : step.type->labels) {
        if (label.low <= number && number <= label.high)
            return label.name;
    }
    return step.type->isHex && number >= 0 ? kernel::addressText(value.bits) : fmt::to_string(number);
}

/// Lists an event's fields. A struct's are named like "window.count", and an array is one field: "[1, 2]".
class Lister : public FieldListener {
public:
    const FieldList& fields() const { return m_fields; }

    void restart() override
    {
        m_fields.clear();
        m_depth = 0;
    }

    void addField(const Step& step, const FieldValue& value) override
    {
        if (m_depth > 0)
            append(step, textOf(step, value));
        else if (step.kind == Step::Kind::Integer)
            m_fields.addWord(step.name, m_fields.keep(textOf(step, value)), step.numberOf(value.bits));
        else
            m_fields.add(step.name, m_fields.keep(textOf(step, value)));
    }

    void beginArray(const Step& step) override
    {
        if (m_depth++ > 0) {
            append(step, "[");
        } else {
            m_arrayName = step.name;
            m_array.assign(1, '[');
        }
        m_separator = "";
    }

    void endElement() override { m_separator = ", "; }

    void endArray() override
    {
        if (!isFull() || m_depth == 1)
            m_array += isFull() ? "…]" : "]";
        m_separator = " ";
        if (--m_depth == 0)
            m_fields.add(m_arrayName, m_fields.keep(std::move(m_array)));
    }

private:
    bool isFull() const
    {
        constexpr std::size_t longestText = 4096;
        return m_array.size() >= longestText;
    }

    void append(const Step& step, std::string_view text)
    {
        if (!isFull())
            m_array += fmt::format("{}{}{}{}", m_separator, step.name, step.name.empty() ? "" : "=", text);
        m_separator = " ";
    }

    FieldList m_fields;
    std::size_t m_depth = 0;
    std::string_view m_arrayName;
    std::string m_array;
    std::string_view m_separator;
};

class Cursor : public FieldCursor {
public:
    explicit Cursor(const Recording& recording)
        : m_recording(recording)
    {
    }

    const EventFields& fields(Place place) override
    {
        const Packet& packet = **std::prev(std::ranges::upper_bound(m_recording.packets, place, {}, &Packet::place));
        OpenFile& file = m_files[packet.file];
        if (file.packet != &packet)
            file.reader.open(packet);
        file.packet = &packet;
        if (file.reader.readEvent(place - packet.place, &m_lister) != PacketReader::Fault::None)
            throw FileError(fileHasChanged);

        const Known& known = knownOf(file.reader.event(), packet);
        m_typeName = known.typeName;
        m_fields = {.cpu = packet.cpu.value_or(0), .own = &m_lister.fields()};
        fillInLogger(known, file.reader.decoder());
        return m_fields;
    }

private:
    struct OpenFile {
        PacketReader reader;
        const Packet* packet = nullptr;
    };

    struct Known {
        std::string_view typeName;
        LoggerFields logger;
    };

    std::string_view typeName() const override { return m_typeName; }

    const Known& knownOf(const EventLayout& event, const Packet& packet)
    {
        const auto [entry, isNew] = m_known.try_emplace(&event);
        if (!isNew)
            return entry->second;

        const Tracer tracer = packet.file->domain->tracer;
        entry->second = {typeNameOf(event, tracer), LoggerFields::of(event, *packet.layout, tracer)};
        // Zephyr's other events name the thread that they are about, which may not be the one that logs them.
        const Meaning meaning = tracer == Tracer::Firmware ? Meaning::of(event) : Meaning();
        if (meaning.kind == Meaning::Kind::FunctionEntry || meaning.kind == Meaning::Kind::FunctionExit)
            entry->second.logger = {.pid = meaning.task, .name = meaning.taskName};
        return entry->second;
    }

    void fillInLogger(const Known& known, const Decoder& values)
    {
        const LoggerFields& logger = known.logger;
        if (logger.pid)
            m_fields.pid = std::int64_t(values[*logger.pid].bits);
        else
            m_fields.isOfRunningThread = true;
        if (logger.name)
            m_fields.task = values[*logger.name].text();
        if (logger.flags && logger.preemptCount) {
            m_flags = ftrace::flagLetters(values[*logger.flags].bits, values[*logger.preemptCount].bits);
            m_fields.flags = m_flags;
        }
    }

    const Recording& m_recording;
    std::unordered_map<const StreamFile*, OpenFile> m_files;
    std::unordered_map<const EventLayout*, Known> m_known;

    /// These are of the event that was read last.
    Lister m_lister;
    std::string_view m_typeName;
    std::string m_flags;
    EventFields m_fields;
};

class Source : public EventSource {
public:
    explicit Source(std::shared_ptr<const Recording> recording)
        : m_recording(std::move(recording))
    {
    }

    std::unique_ptr<EventCursor> cursor() const override { return std::make_unique<Cursor>(*m_recording); }

private:
    std::shared_ptr<const Recording> m_recording;
};

} // namespace

std::unique_ptr<EventSource> makeSource(std::shared_ptr<const Recording> recording)
{
    return std::make_unique<Source>(std::move(recording));
}

} // namespace tickscope::ctf
