#include "formats/ctf/layout.h"

#include "base/limits.h"
#include "base/text.h"
#include "formats/ctf/lexer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

namespace tickscope::ctf {

namespace {

constexpr std::uint32_t byteBits = 8;

/// The structs that a packet and an event are made of, in their order.
enum Scope : std::uint8_t {
    PacketHeader,
    PacketContext,
    EventHeader,
    StreamContext,
    EventContext,
    EventFields,
    ScopeCount
};

constexpr std::array<std::string_view, ScopeCount> scopePaths{"trace.packet.header.", "stream.packet.context.",
                                                              "stream.event.header.", "stream.event.context.",
                                                              "event.context.",       "event.fields."};

std::string joined(std::string_view path, std::string_view name)
{
    return path.empty() ? std::string(name) : fmt::format("{}.{}", path, name);
}

std::string withoutUnderscores(std::string_view path)
{
    std::string plain;
    for (const std::string_view name : split(path, '.'))
        plain += fmt::format("{}{}", plain.empty() ? "" : ".", withoutUnderscore(name));
    return plain;
}

/// Unset if a step's place or size depends on what is read. A struct's first step has the alignment of all.
std::optional<FixedLayout> fixedLayoutOf(const std::vector<Step>& steps)
{
    constexpr unsigned wordBits = 64;
    constexpr std::uint64_t mostBits = std::uint64_t{1} << 24;
    FixedLayout layout;
    for (const Step& step : steps) {
        layout.bits = (layout.bits + step.alignmentMask) & ~std::uint64_t{step.alignmentMask};
        const auto byte = std::uint32_t(layout.bits / byteBits);
        const auto skipped = unsigned(layout.bits % byteBits);
        if (step.kind == Step::Kind::Text && step.reference == noSlot) {
            layout.fields.push_back({.byte = byte, .slot = step.slot, .length = step.length});
            layout.bits += std::uint64_t{step.length} * byteBits;
        } else if (step.size != 0 && skipped + step.size <= wordBits) {
            const auto shift = std::uint8_t(step.isBigEndian ? skipped : wordBits - skipped - step.size);
            layout.fields.push_back({byte, step.slot, 0, shift, step.size, step.isSigned, step.isBigEndian, step.role});
            layout.bits += step.size;
        } else if (step.kind != Step::Kind::Align) {
            return std::nullopt;
        }
    }
    // Texts of no length would be work that no bits pay for.
    const bool isWorthIt = layout.bits >= layout.fields.size() && layout.bits <= mostBits;
    return isWorthIt ? std::optional(std::move(layout)) : std::nullopt;
}

/// Turns structs into programs. A scope can refer to the fields of those before it, so they are compiled in order.
class Compiler {
public:
    explicit Compiler(const Metadata& metadata)
        : m_metadata(metadata)
    {
    }

    /// The type may be null. `mayHaveStamp` says whether a field named `timestamp` is the event's time.
    Program compile(Scope scope, const Type* type, bool mayHaveStamp = false)
    {
        m_scope = scope;
        m_mayHaveStamp = mayHaveStamp;
        // clear() would keep the buckets of the largest struct, and go through them all for each small one.
        m_integers[scope] = Integers();
        m_program = {.slotsEnd = scope == PacketHeader ? 0 : m_slotsEnd[scope - 1]};
        if (type)
            add(*type, {}, {});
        flushAlignment();
        m_program.fixed = fixedLayoutOf(m_program.steps);
        for (const Step& step : m_program.steps)
            m_program.isSelfContained = m_program.isSelfContained && step.reference >= m_program.steps.front().slot;
        m_slotsEnd[scope] = m_program.slotsEnd;
        return std::move(m_program);
    }

private:
    struct Integer {
        Slot slot;
        const Type* type;
    };
    using Integers = std::unordered_map<std::string, Integer>;

    /// Where a field is: from its scope on, for references, and from its array's element on, for people.
    struct Name {
        std::string path;
        std::string shown;
    };

    /// Types that are made of each other can multiply, so that a short text would need any amount of memory.
    void spend(std::size_t nameBytes)
    {
        constexpr std::size_t bytesLikeField = 64;
        m_spent += 1 + nameBytes / bytesLikeField;
        if (m_spent > limits::fieldsOfMetadata)
            refuseLine(m_line,
                       fmt::format("its types unfold to more fields than the limit of {}", limits::fieldsOfMetadata));
    }

    /// An alignment is a part of the step that follows it, where there is one.
    void flushAlignment()
    {
        if (m_alignment > 1)
            addStep(Step::Kind::Align, nullptr, {});
    }

    Step& addStep(Step::Kind kind, const Type* type, std::string name)
    {
        if (m_program.steps.size() >= limits::fieldsOfEvent)
            refuseLine(m_line,
                       fmt::format("a struct unfolds to more fields than the limit of {}", limits::fieldsOfEvent));
        return m_program.steps.emplace_back(Step{.kind = kind,
                                                 .alignmentMask = std::exchange(m_alignment, 1) - 1,
                                                 .slot = m_program.slotsEnd++,
                                                 .end = stepCount() + 1,
                                                 .type = type,
                                                 .name = std::move(name)});
    }

    std::uint32_t stepCount() const { return std::uint32_t(m_program.steps.size()); }

    void add(const Type& type, const Name& name, std::string_view ownName)
    {
        spend(name.path.size());
        m_alignment = std::max(m_alignment, type.alignment);
        switch (type.kind) {
        case Type::Kind::Integer:
        case Type::Kind::Float:
            addNumber(type, name, ownName);
            break;
        case Type::Kind::String:
            addStep(Step::Kind::String, &type, name.shown);
            break;
        case Type::Kind::Struct:
            for (const Member& member : type.members) {
                m_line = member.line;
                add(*member.type, {joined(name.path, member.name), joined(name.shown, member.name)}, member.name);
            }
            break;
        case Type::Kind::Variant:
            addVariant(type, name);
            break;
        case Type::Kind::Array:
            addArray(type, name);
            break;
        }
    }

    void addNumber(const Type& type, const Name& name, std::string_view ownName)
    {
        const bool isInteger = type.kind == Type::Kind::Integer;
        Step& step = addStep(isInteger ? Step::Kind::Integer : Step::Kind::Float, &type, name.shown);
        step.size = std::uint8_t(type.size);
        step.isSigned = type.isSigned;
        step.isBigEndian =
            type.byteOrder == ByteOrder::Native ? m_metadata.isBigEndian : type.byteOrder == ByteOrder::Big;
        if (!isInteger)
            return;

        m_integers[m_scope][name.path] = {step.slot, &type};
        if (m_scope == EventHeader && ownName == "id")
            step.role = Step::Role::Id;
        else if (isStamp(type, name, ownName))
            step.role = Step::Role::Stamp;
    }

    bool isStamp(const Type& integer, const Name& name, std::string_view ownName) const
    {
        if (m_scope == EventHeader)
            return !integer.clock.empty() || ownName == "timestamp";
        return m_mayHaveStamp && name.path == "timestamp";
    }

    void addArray(const Type& type, const Name& name)
    {
        const Type& element = *type.element;
        const bool isText = element.kind == Type::Kind::Integer && element.isText && element.size == byteBits
                         && element.alignment == byteBits;
        const Slot length = type.reference.empty() ? noSlot : resolve(type.reference, name.path).slot;
        const std::uint32_t index = stepCount();
        Step& step = addStep(isText ? Step::Kind::Text : Step::Kind::Array, &type, name.shown);
        step.reference = length;
        step.length = std::uint32_t(type.length);

        const std::uint64_t outerCount = m_elementCount;
        m_elementCount *= std::max<std::uint64_t>(type.length, 1);
        if (m_elementCount > limits::arrayLength)
            refuseLine(m_line, fmt::format("arrays within each other have more elements than the limit of {}",
                                           limits::arrayLength));
        if (!isText) {
            add(element, {name.path, ""}, {});
            flushAlignment();
            m_program.steps[index].end = stepCount();
        }
        m_elementCount = outerCount;
    }

    void addVariant(const Type& type, const Name& name)
    {
        if (type.reference.empty())
            refuseLine(m_line, "a variant has no tag");
        const Integer tag = resolve(type.reference, name.path);
        if (tag.type->labels.empty())
            refuseLine(m_line, fmt::format("the tag '{}' is no enum", excerpt(type.reference)));

        const std::uint32_t index = stepCount();
        addStep(Step::Kind::Variant, &type, name.shown);
        std::unordered_map<std::string_view, std::pair<std::uint32_t, std::uint32_t>> stepsOfMember;
        for (const Member& member : type.members) {
            const std::uint32_t first = stepCount();
            m_line = member.line;
            add(*member.type, {joined(name.path, member.name), name.shown}, member.name);
            flushAlignment();
            stepsOfMember[member.name] = {first, stepCount()};
        }

        Step& step = m_program.steps[index];
        step.reference = tag.slot;
        step.isSigned = tag.type->isSigned;
        step.end = stepCount();
        for (const Label& label : tag.type->labels) {
            spend(label.name.size());
            auto member = stepsOfMember.find(withoutUnderscore(label.name));
            if (member == stepsOfMember.end())
                member = stepsOfMember.find(label.name);
            if (member != stepsOfMember.end())
                step.choices.push_back({label.low, label.high, member->second.first, member->second.second});
        }
    }

    const Integer* findIn(std::size_t scope, const std::string& path) const
    {
        const auto found = m_integers[scope].find(path);
        return found != m_integers[scope].end() ? &found->second : nullptr;
    }

    /// Searches outwards from the field at `from`, and then the earlier scopes.
    const Integer* findOutwards(const std::string& reference, std::string_view from)
    {
        while (!from.empty()) {
            const std::size_t dot = from.rfind('.');
            from = from.substr(0, dot == npos ? 0 : dot);
            spend(from.size() + reference.size());
            if (const Integer* found = findIn(m_scope, joined(from, reference)))
                return found;
        }
        for (std::size_t scope = m_scope; scope-- > 0;) {
            if (const Integer* found = findIn(scope, reference))
                return found;
        }
        return nullptr;
    }

    Integer resolve(std::string_view reference, std::string_view from)
    {
        const Integer* found = findOutwards(withoutUnderscores(reference), from);
        for (std::size_t scope = 0; scope <= m_scope && !found; ++scope) {
            if (reference.starts_with(scopePaths[scope]))
                found = findIn(scope, withoutUnderscores(reference.substr(scopePaths[scope].size())));
        }
        if (!found)
            refuseLine(m_line, fmt::format("no integer named '{}' comes before this field", excerpt(reference)));
        return *found;
    }

    const Metadata& m_metadata;
    std::array<Integers, ScopeCount> m_integers;
    std::array<Slot, ScopeCount> m_slotsEnd{};
    std::size_t m_spent = 0;

    /// These are of the struct that is being compiled.
    Scope m_scope = PacketHeader;
    bool m_mayHaveStamp = false;
    Program m_program;
    std::uint32_t m_alignment = 1;
    std::uint32_t m_line = 0;
    /// How often the arrays of fixed length around this field repeat it.
    std::uint64_t m_elementCount = 1;
};

const Step* findStamp(const Program& program)
{
    const auto found = std::ranges::find(program.steps, Step::Role::Stamp, &Step::role);
    return found != program.steps.end() ? &*found : nullptr;
}

/// A stamp that names no clock is on the only one, or else in nanoseconds.
Clock clockOf(const Metadata& metadata, std::string_view name, std::uint32_t line)
{
    if (name.empty())
        return metadata.clocks.size() == 1 ? metadata.clocks.begin()->second : Clock();

    const auto found = metadata.clocks.find(name);
    if (found == metadata.clocks.end())
        refuseLine(line,
                   fmt::format("the stream's stamps are on the clock '{}', which is not declared", excerpt(name)));
    return found->second;
}

void checkOffset(const Clock& clock)
{
    const Wide seconds = clock.offsetSeconds + clock.offsetTicks / clock.hertz;
    if (seconds >= limits::nanos / nanosPerSecond || seconds <= -limits::nanos / nanosPerSecond)
        refuseLine(clock.line,
                   fmt::format("the clock's offset is past the limit of {} s", limits::nanos / nanosPerSecond));
}

void addToStream(StreamLayout& stream, const EventDeclaration& declared, const EventLayout& event)
{
    if (stream.eventWithId(declared.id))
        refuseLine(declared.line, fmt::format("a second event has the id {}", declared.id));

    // Ids are mostly dense, and then need no search.
    constexpr std::uint64_t largestSmallId = 4095;
    if (declared.id > largestSmallId) {
        stream.largeIds[declared.id] = &event;
        return;
    }
    stream.smallIds.resize(std::max<std::size_t>(stream.smallIds.size(), declared.id + 1));
    stream.smallIds[declared.id] = &event;
}

void addStream(Layout& layout, Compiler& compiler, const StreamDeclaration& declared,
               const std::vector<const EventDeclaration*>& events)
{
    const auto [entry, isNew] = layout.streams.try_emplace(declared.id);
    if (!isNew)
        refuseLine(declared.line, fmt::format("a second stream has the id {}", declared.id));
    if (layout.streams.size() > limits::streamClasses)
        refuseLine(declared.line, fmt::format("it declares more streams than the limit of {}", limits::streamClasses));

    StreamLayout& stream = entry->second;
    stream.id = declared.id;
    stream.packetContext = compiler.compile(PacketContext, declared.packetContext);
    const Program& context = stream.packetContext;
    stream.known = {context.findInteger("packet_size"),      context.findInteger("content_size"),
                    context.findInteger("timestamp_begin"),  context.findInteger("packet_seq_num"),
                    context.findInteger("events_discarded"), context.findInteger("cpu_id")};
    stream.eventHeader = compiler.compile(EventHeader, declared.eventHeader);
    const bool needsOwnStamps = findStamp(stream.eventHeader) == nullptr;
    stream.eventContext = compiler.compile(StreamContext, declared.eventContext, needsOwnStamps);

    std::vector<const Step*> stamps{findStamp(stream.eventHeader), stream.known.timestampBegin,
                                    findStamp(stream.eventContext)};
    for (const EventDeclaration* event : events) {
        EventLayout& added = layout.events.emplace_back();
        added.name = event->name.empty() ? fmt::format("event {}", event->id) : event->name;
        added.index = std::uint32_t(layout.events.size() - 1);
        added.context = compiler.compile(EventContext, event->context, needsOwnStamps);
        added.fields = compiler.compile(EventFields, event->fields, needsOwnStamps);
        addToStream(stream, *event, added);
        stamps.insert(stamps.end(), {findStamp(added.context), findStamp(added.fields)});
    }

    std::erase(stamps, nullptr);
    layout.hasStamps = layout.hasStamps || !stamps.empty();
    const auto mapped = std::ranges::find_if(stamps, [](const Step* stamp) { return !stamp->type->clock.empty(); });
    stream.clock = clockOf(layout.metadata, mapped != stamps.end() ? (*mapped)->type->clock : "", declared.line);
    checkOffset(stream.clock);
}

} // namespace

std::vector<const Step*> Program::plainFields() const
{
    std::vector<const Step*> fields;
    for (std::size_t index = 0; index < steps.size(); index = steps[index].end) {
        if (steps[index].kind == Step::Kind::Integer || steps[index].isText())
            fields.push_back(&steps[index]);
    }
    return fields;
}

const Step* Program::findInteger(std::string_view name) const
{
    for (const Step* field : plainFields()) {
        if (field->name == name && !field->isText())
            return field;
    }
    return nullptr;
}

const Step* Program::findText(std::string_view name) const
{
    for (const Step* field : plainFields()) {
        if (field->name == name && field->isText())
            return field;
    }
    return nullptr;
}

Layout layOut(Metadata metadata)
{
    Layout layout{std::move(metadata)};
    std::vector<StreamDeclaration> streams = layout.metadata.streams;
    if (streams.empty())
        streams.emplace_back();

    std::map<std::uint64_t, std::vector<const EventDeclaration*>> eventsOfStream;
    for (const StreamDeclaration& stream : streams)
        eventsOfStream.try_emplace(stream.id);
    const std::uint64_t defaultStream = streams.size() == 1 ? streams.front().id : 0;
    for (const EventDeclaration& event : layout.metadata.events) {
        const auto stream = eventsOfStream.find(event.streamId.value_or(defaultStream));
        if (stream == eventsOfStream.end())
            refuseLine(event.line, fmt::format("the event's stream {} is not declared", event.streamId.value_or(0)));
        stream->second.push_back(&event);
    }

    Compiler compiler(layout.metadata);
    layout.packetHeader = compiler.compile(PacketHeader, layout.metadata.packetHeader);
    const Program& header = layout.packetHeader;
    layout.known = {header.findInteger("magic"), header.findInteger("stream_id"),
                    header.findInteger("stream_instance_id")};
    for (const StreamDeclaration& stream : streams)
        addStream(layout, compiler, stream, eventsOfStream[stream.id]);
    return layout;
}

} // namespace tickscope::ctf
