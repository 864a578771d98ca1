#pragma once

#include "formats/ctf/streamreader.h"
#include "model/fields.h"
#include "symbols/symbols.h"

#include <string>
#include <unordered_map>
#include <vector>

namespace tickscope::ctf {

/// A type of LTTng's or of perf's events, under the names that the kernel gives it and its fields.
struct KernelType {
    /// What must be done to a field's value.
    enum class Conversion : std::uint8_t { None, Priority, Function, RequestFlags };

    struct Field {
        std::string name;
        const Step* step = nullptr;
        Conversion conversion = Conversion::None;
    };

    /// Empty for an event that only resembles one of the kernel's.
    std::string name;
    std::vector<Field> fields;

    /// Each field's index plus one, by the id of a FieldName. It is 0 for a name that has not been asked for yet.
    mutable std::vector<std::uint32_t> indexPlusOneByName;

    static KernelType of(const EventLayout& event, const Domain& domain);
};

/// The current event of a stream, as the Linux rules read it.
class KernelFields final : public Fields {
public:
    /// `symbols` name the functions that events give by address, and may be null.
    explicit KernelFields(const Symbols* symbols)
        : m_symbols(symbols)
    {
    }

    void bind(const KernelType& type, const StreamReader& reader)
    {
        m_type = &type;
        m_reader = &reader;
    }

    std::size_t size() const override { return m_type->fields.size(); }
    std::string_view nameAt(std::size_t index) const override { return m_type->fields[index].name; }
    std::string_view textAt(std::size_t index) const override;
    std::optional<Wide> numberAt(std::size_t index) const override;
    std::optional<Number> valueAt(std::size_t index) const override { return numberAt(index); }
    std::optional<std::uint64_t> addressAt(std::size_t index) const override { return numberAt(index); }

private:
    std::size_t indexOf(const FieldName& name) const override;
    std::string_view functionAt(std::uint64_t address) const;

    const Symbols* m_symbols;
    const KernelType* m_type = nullptr;
    const StreamReader* m_reader = nullptr;

    /// The digits of each field that has been asked for as a text. A deque keeps them in place as it grows.
    mutable std::deque<std::string> m_digits;
    mutable std::unordered_map<std::uint64_t, std::string> m_functions;
};

} // namespace tickscope::ctf
