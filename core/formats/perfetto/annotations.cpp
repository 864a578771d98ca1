#include "formats/perfetto/annotations.h"

#include <fmt/format.h>

namespace tickscope::perfetto {
namespace {

enum AnnotationField : std::uint8_t {
    NameById = 1,
    Truth = 2,
    Unsigned = 3,
    Signed = 4,
    Real = 5,
    Text = 6,
    Pointer = 7,
    OldNested = 8,
    Json = 9,
    Name = 10,
    Member = 11,
    Item = 12,
    TextById = 17,
};

/// How Chrome wrote members and items until 2021.
namespace ofnested {
enum : std::uint8_t { Key = 2, Member = 3, Item = 4, Signed = 5, Real = 6, Truth = 7, Text = 8 };
}

class AnnotationReader {
public:
    AnnotationReader(FieldList& fields, PacketState& state)
        : m_fields(fields)
        , m_state(state)
    {
    }

    std::string_view nameOf(const Message& annotation)
    {
        if (const auto id = annotation.find(NameById))
            return m_state.text(Interned::AnnotationName, id->number()).value_or("unknown");
        return annotation.text(Name);
    }

    void read(const Message& annotation, std::string_view path, std::size_t depth)
    {
        checkDepth(depth);
        std::size_t items = 0;
        for (const Field& field : annotation) {
            if (field.id() == Member)
                read(Message(field), memberPath(path, nameOf(Message(field))), depth + 1);
            else if (field.id() == Item)
                read(Message(field), itemPath(path, items++), depth + 1);
            else if (field.id() == OldNested)
                readOldNested(Message(field), path, depth + 1);
            else
                addValue(field, path);
        }
    }

private:
    /// Each member repeats the names above it, so without a limit a small packet could fill the memory.
    static constexpr std::size_t longestPath = 256;

    static void checkDepth(std::size_t depth)
    {
        if (depth > limits::annotationDepth)
            throw NestedTooDeeply();
    }

    std::string_view memberPath(std::string_view path, std::string_view name) const
    {
        return m_fields.keep(fmt::format("{}.{}", path.substr(0, longestPath), name.substr(0, longestPath)));
    }

    std::string_view itemPath(std::string_view path, std::size_t index) const
    {
        return m_fields.keep(fmt::format("{}.{}", path.substr(0, longestPath), index));
    }

    void addTruth(const Field& field, std::string_view path)
    {
        const bool isTrue = field.number() != 0;
        m_fields.addWord(path, isTrue ? "true" : "false", isTrue ? 1 : 0);
    }

    void addReal(const Field& field, std::string_view path)
    {
        m_fields.add(path, m_fields.keep(fmt::to_string(field.real())));
    }

    void addValue(const Field& field, std::string_view path)
    {
        switch (field.id()) {
        case Truth:
            addTruth(field, path);
            break;
        case Unsigned:
            m_fields.addNumber(path, field.number());
            break;
        case Signed:
            m_fields.addNumber(path, field.signedNumber());
            break;
        case Real:
            addReal(field, path);
            break;
        case Pointer:
            m_fields.addWord(path, m_fields.keep(fmt::format("{:#x}", field.number())), field.number());
            break;
        case Text:
        case Json:
            m_fields.add(path, field.bytes());
            break;
        case TextById:
            m_fields.add(path, m_state.text(Interned::AnnotationText, field.number()).value_or("unknown"));
            break;
        default:
            break;
        }
    }

    void readOldNested(const Message& value, std::string_view path, std::size_t depth)
    {
        checkDepth(depth);
        std::vector<std::string_view> keys;
        for (const Field& field : value) {
            if (field.id() == ofnested::Key)
                keys.push_back(field.bytes());
        }

        std::size_t members = 0;
        std::size_t items = 0;
        for (const Field& field : value) {
            if (field.id() == ofnested::Member && members < keys.size())
                readOldNested(Message(field), memberPath(path, keys[members++]), depth + 1);
            else if (field.id() == ofnested::Item)
                readOldNested(Message(field), itemPath(path, items++), depth + 1);
            else if (field.id() == ofnested::Signed)
                m_fields.addNumber(path, field.signedNumber());
            else if (field.id() == ofnested::Real)
                addReal(field, path);
            else if (field.id() == ofnested::Truth)
                addTruth(field, path);
            else if (field.id() == ofnested::Text)
                m_fields.add(path, field.bytes());
        }
    }

    FieldList& m_fields;
    PacketState& m_state;
};

} // namespace

void addAnnotation(FieldList& fields, std::string_view bytes, PacketState& state)
{
    AnnotationReader reader(fields, state);
    const Message annotation(bytes);
    reader.read(annotation, reader.nameOf(annotation), 1);
}

} // namespace tickscope::perfetto
