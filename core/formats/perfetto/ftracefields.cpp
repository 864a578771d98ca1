#include "formats/perfetto/ftracefields.h"

#include "base/text.h"
#include "model/events.h"
#include "model/stacks.h"
#include "trackers/linux/rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace tickscope::perfetto {

namespace {

enum GenericEventField : std::uint8_t { EventName = 1, OneField = 2 };
enum GenericFieldField : std::uint8_t { Name = 1, TextValue = 3, SignedValue = 4, UnsignedValue = 5 };

constexpr std::string_view markerRecord = "print";

bool isPointer(std::string_view field)
{
    constexpr std::array<std::string_view, 5> pointers{"work", "hrtimer", "timer", "msg", "handler"};
    return std::ranges::count(pointers, field) > 0;
}

/// Whether the kernel's word for it does not begin with its number, and its reader takes only that in "name=value".
bool isReadAsNumber(std::string_view event, std::string_view field)
{
    return (event.starts_with("block_") && field == "dev") || (event == "suspend_resume" && field == "start");
}

/// How the kernel prints a number, where that is not in decimal. Empty for any other.
std::string wordFor(std::string_view event, std::string_view field, std::uint64_t number)
{
    constexpr unsigned minorBits = 20;
    if (isPointer(field))
        return fmt::format("{:016x}", number);
    if (event == "irq_handler_exit" && field == "ret")
        return number != 0 ? "handled" : "unhandled";
    if (event == "suspend_resume" && field == "start")
        return number != 0 ? "begin" : "end";
    if (event.starts_with("block_") && field == "dev")
        return fmt::format("{},{}", number >> minorBits, number & ((1U << minorBits) - 1));
    if (event == "ipi_raise" && field == "target_cpus")
        return fmt::format("{:08x},{:08x}", number >> 32, std::uint32_t(number));
    return {};
}

} // namespace

void FtraceFields::begin(std::string_view name)
{
    m_name = name;
    m_fields.clear();
    m_hasSymbols = false;
}

void FtraceFields::read(std::uint32_t type, std::string_view payload, PacketState& state)
{
    if (type == ftracetype::generic) {
        readGeneric(payload);
    } else if (type == ftracetype::marker) {
        constexpr std::uint32_t textField = 2;
        begin(markerRecord);
        m_fields.add("ip", markerEvent);
        addText("buf", Message(payload).text(textField));
    } else {
        const FtraceType* known = m_types.find(type);
        begin(known ? known->name : "");
        if (!known)
            m_name = m_fields.keep(fmt::format("ftrace-{}", type));
        readListed(known, payload, state);
    }
}

std::string_view FtraceFields::title() const
{
    return m_name == markerRecord ? markerEvent : m_name;
}

void FtraceFields::readListed(const FtraceType* type, std::string_view payload, PacketState& state)
{
    const std::size_t count = type ? type->fields.size() : 0;
    const auto isKnown = [&](const Field& field) {
        return field.id() <= count && !type->fields[field.id() - 1].name.empty();
    };
    m_found.assign(count, std::nullopt);
    bool hasUnknown = false;
    for (const Field& field : Message(payload)) {
        if (isKnown(field))
            m_found[field.id() - 1] = field;
        else
            hasUnknown = true;
    }

    for (std::size_t index = 0; index < count; ++index) {
        const FtraceField& known = type->fields[index];
        const std::optional<Field>& found = m_found[index];
        if (!found) {
            addAbsent(known);
        } else if (known.kind == FtraceField::Kind::List) {
            std::vector<std::uint64_t> items;
            for (const Field& field : Message(payload)) {
                if (field.id() == found->id())
                    field.forEachVarint([&](std::uint64_t item) { items.push_back(item); });
            }
            m_fields.add(known.name, m_fields.keep(fmt::format("{:x}", fmt::join(items, ", "))));
        } else {
            addField(known, *found, state);
        }
    }

    // A rule knows some events by having no other fields, so those that Perfetto adds to a known type are left out.
    if (!hasUnknown || type)
        return;
    for (const Field& field : Message(payload))
        addUnknown(field);
}

void FtraceFields::readGeneric(std::string_view payload)
{
    const Message event(payload);
    begin(event.text(EventName));
    if (m_name.empty())
        m_name = unnamedEvent;
    for (const Field& entry : event) {
        if (entry.id() != OneField)
            continue;
        const Message field(entry);
        const std::string_view name = field.text(Name);
        if (const auto text = field.find(TextValue))
            addText(name, text->bytes());
        else if (const auto value = field.find(SignedValue))
            addNumber(name, value->signedNumber());
        else
            addNumber(name, field.number(UnsignedValue));
    }
}

void FtraceFields::addField(const FtraceField& known, const Field& field, PacketState& state)
{
    // Some fields have changed their kind between Perfetto's versions.
    if (field.isBytes()) {
        addText(known.name, field.bytes());
    } else if (known.kind == FtraceField::Kind::Signed) {
        addNumber(known.name, field.signedNumber());
    } else if (known.kind != FtraceField::Kind::Symbol) {
        addNumber(known.name, field.number());
    } else if (!std::in_range<std::uint32_t>(field.number())) {
        // Old versions wrote the address itself.
        m_fields.add(known.name, m_fields.keep(fmt::format("{:#x}", field.number())));
    } else {
        // An id means another function once the state is emptied, so it must not stand in for the name.
        m_hasSymbols = true;
        m_fields.add(known.name, state.text(Interned::KernelSymbol, field.number()).value_or(unknownFrame));
    }
}

void FtraceFields::addUnknown(const Field& field)
{
    const std::string_view name = m_fields.keep(fmt::format("f{}", field.id()));
    if (field.isBytes())
        m_fields.add(name, field.bytes());
    else
        m_fields.addNumber(name, field.signedNumber());
}

void FtraceFields::addAbsent(const FtraceField& known)
{
    if (known.name.empty() || known.isOptional)
        return;
    if (known.kind == FtraceField::Kind::Text)
        m_fields.add(known.name, "");
    else if (known.kind == FtraceField::Kind::Signed || known.kind == FtraceField::Kind::Unsigned)
        addNumber(known.name, 0);
}

void FtraceFields::addText(std::string_view name, std::string_view text)
{
    if (text.ends_with('\n'))
        text.remove_suffix(1);
    m_fields.add(name, text);
}

void FtraceFields::addNumber(std::string_view name, Wide number)
{
    const auto bits = std::uint64_t(number);
    const bool isTaskState = name == "prev_state" && m_name == "sched_switch";
    std::string word = isTaskState ? m_states.textOf(bits) : wordFor(m_name, name, bits);
    if (word.empty())
        m_fields.addNumber(name, number);
    else
        m_fields.addWord(name, m_fields.keep(std::move(word)), number);

    if (name == "vec" && m_name.starts_with("softirq_") && !tracepoint::softirqName(std::uint32_t(bits)).empty())
        m_fields.add("action", tracepoint::softirqName(std::uint32_t(bits)));
}

std::string FtraceFields::print(bool isForReader) const
{
    static const FieldName message{"buf"};
    if (m_name == markerRecord)
        return std::string(before(m_fields.text(message).value_or(""), "\n"));

    std::string text;
    for (std::size_t index = 0; index < m_fields.size(); ++index) {
        const std::string_view name = m_fields.nameAt(index);
        // A handler's name runs to the end of its line.
        if (isForReader && m_name == "irq_handler_entry" && name == "handler")
            continue;
        if (!text.empty())
            text += name == "next_comm" ? " ==> " : " ";

        const auto number = isForReader && isReadAsNumber(m_name, name) ? m_fields.numberAt(index) : std::nullopt;
        if (number)
            text += fmt::format("{}={}", name, *number);
        else if (name == "action" && m_name.starts_with("softirq_"))
            text += fmt::format("[{}={}]", name, m_fields.textAt(index));
        else
            text += fmt::format("{}={}", name, m_fields.textAt(index));
    }
    return text;
}

std::string FtraceFields::kernelText() const
{
    return oneLineOf(fmt::format("{}: {}", title(), print(true)));
}

} // namespace tickscope::perfetto
