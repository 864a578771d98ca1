#include "formats/ftrace/bodyreader.h"

#include "base/hash.h"
#include "base/text.h"
#include "trackers/linux/taskstate.h"

#include <string>
#include <unordered_map>

namespace tickscope::ftrace {

namespace {

/// How the events with one printed name are read. Either part may be null.
struct Reading {
    const Dialect* dialect = nullptr;
    const tracepoint::Rule* rule = nullptr;
};

using ReadingsByName = std::unordered_map<std::string_view, Reading, TextHash>;

ReadingsByName collectDialects()
{
    ReadingsByName readings;
    for (const std::span<const Dialect> group :
         {schedulerDialects(), deviceDialects(), callDialects(), operationDialects()}) {
        for (const Dialect& dialect : group)
            readings[dialect.printedName] = {&dialect, tracepoint::findRule(dialect.printedName)};
    }
    return readings;
}

Reading findReading(std::string_view name)
{
    static const ReadingsByName withDialect = collectDialects();
    const auto found = withDialect.find(name);
    return found != withDialect.end() ? found->second : Reading{findSyscallDialect(name), tracepoint::findRule(name)};
}

bool mayPrintNumbersTwice(std::string_view text)
{
    return contains(text, "(") && contains(text, "=0x");
}

/// The option `fields` prints every number twice: "state=0x3 (3)" becomes "state=3".
std::string withPlainNumbers(std::string_view text)
{
    std::string plain;
    while (const auto hexDigits = after(text, "=0x")) {
        plain += before(text, "=0x");

        Scanner scanner(*hexDigits);
        const bool opensBracket = scanner.integer<std::uint64_t>(16) && scanner.skip(" (");
        const std::string_view decimal = scanner.takeWhile([](char c) { return isDigit(c) || c == '-'; });
        if (opensBracket && !decimal.empty() && scanner.skip(')')) {
            plain.append("=").append(decimal);
            text = scanner.rest();
        } else {
            plain += "=0x";
            text = *hexDigits;
        }
    }
    return plain.append(text);
}

void reset(TextEvent& event, std::string_view type)
{
    event.type = type;
    event.fields.clear();
}

void readNamed(const Body& body, const Dialect* dialect, TextEvent& event)
{
    std::string_view text = body.text;
    const bool isUsersText = dialect && dialect->isUsersText;
    if (!isUsersText && mayPrintNumbersTwice(text))
        text = event.fields.keep(withPlainNumbers(text));

    if (dialect)
        dialect->read(text, event);
    else
        event.fields.addPairs(text);
}

} // namespace

bool hasMeaning(std::string_view printedName)
{
    return findReading(printedName).dialect || tracepoint::isListed(printedName);
}

FieldList& FieldReader::readFields(std::string_view body)
{
    static const FieldName message{"buf"};
    const Body named = splitBody(body);
    reset(m_event, named.name);
    if (named.name.empty()) {
        if (!readNameless(body, m_event))
            m_event.fields.addPairs(body);
        return m_event.fields;
    }

    const Dialect* dialect = findReading(named.name).dialect;
    if (dialect || !readProbe(named.text, m_event))
        readNamed(named, dialect, m_event);
    addWordsOfNumbers();

    // What a user writes to trace_marker or trace_printk often has fields of its own.
    if (m_event.type == "print" || m_event.type == "bprint")
        m_event.fields.addPairs(m_event.fields.text(message).value_or(""));
    return m_event.fields;
}

/// The raw forms have a number where the kernel prints a word.
void FieldReader::addWordsOfNumbers()
{
    static const FieldName state{"prev_state"};
    static const FieldName vector{"vec"};
    static const FieldName action{"action"};
    FieldList& fields = m_event.fields;
    if (m_event.type == "sched_switch") {
        const auto index = fields.find(state);
        if (index && fields.numberAt(*index))
            fields.replaceWithWord(*index, fields.keep({tracepoint::stateLetter(fields.textAt(*index))}));
    } else if (m_event.type.starts_with("softirq_") && !fields.has(action)) {
        if (const auto number = fields.number<std::uint32_t>(vector))
            fields.add(action.text(), tracepoint::softirqName(*number));
    }
}

kernel::Interpretation BodyReader::interpret(std::string_view body)
{
    const Body named = splitBody(body);
    reset(m_event, named.name);
    if (named.name.empty()) {
        if (readNameless(body, m_event))
            return apply(planOf(m_event.type));
        const Plan unnamed = planOf(unnamedEvent);
        return {kernel::Malformed{unnamed.tickRow}, unnamed.type};
    }

    Plan plan = planOf(named.name);
    if (!plan.dialect && readProbe(named.text, m_event)) {
        plan.rule = &tracepoint::probeRule();
        return apply(plan);
    }

    const bool ruleReadsFields = plan.rule && plan.rule->reads != tracepoint::Rule::Reads::Nothing;
    if (plan.dialect || ruleReadsFields)
        readNamed(named, plan.dialect, m_event);
    if (m_event.type == named.name)
        return apply(plan);

    // A marker is known to its users by the name that the text gives it.
    kernel::Interpretation interpreted = apply(planOf(m_event.type));
    if (m_event.type == "print")
        interpreted.type = named.name == markerEvent ? plan.type : m_names.intern(markerEvent);
    return interpreted;
}

std::optional<kernel::Interpretation> BodyReader::interpretGraphCall(std::string_view text,
                                                                     std::optional<Nanos> duration)
{
    reset(m_event, {});
    if (!readGraphCall(text, duration, m_event))
        return std::nullopt;
    return apply(planOf(m_event.type));
}

BodyReader::Plan BodyReader::planOf(std::string_view type)
{
    if (const auto known = m_plans.find(type); known != m_plans.end())
        return known->second;

    const auto [dialect, rule] = findReading(type);
    const Plan plan{m_names.intern(type), dialect, rule, rule ? emptyName : tracepoint::eventTick(type, m_names).row};
    m_plans.emplace(m_names[plan.type], plan);
    return plan;
}

kernel::Interpretation BodyReader::apply(const Plan& plan) const
{
    if (!plan.rule)
        return {kernel::Tick{kernel::Kind::Event, plan.tickRow}, plan.type};
    return {tracepoint::interpret(plan.rule, {m_event.type, m_event.fields, m_names}), plan.type};
}

} // namespace tickscope::ftrace
