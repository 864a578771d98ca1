#pragma once

#include "base/hash.h"
#include "base/hashmap.h"
#include "formats/ftrace/body.h"
#include "formats/ftrace/dialects/dialect.h"
#include "trackers/linux/rules.h"

#include <optional>
#include <string_view>

namespace tickscope::ftrace {

/// Finds the type and the fields in what follows an event's stamp. One for each thread.
class FieldReader {
public:
    /// Every field that a filter can ask for, which is more than the rules need. Valid until the next call.
    FieldList& readFields(std::string_view body);

private:
    void addWordsOfNumbers();

    TextEvent m_event;
};

/// Hands the fields in what follows an event's stamp to the tracepoint's rule. One for each thread.
class BodyReader {
public:
    explicit BodyReader(NameTable& names)
        : m_names(names)
    {
    }

    /// Depends on nothing but the text, so its results can be remembered.
    kernel::Interpretation interpret(std::string_view body);

    /// For a line of the function_graph tracer, after its columns. Unset if that is no call.
    std::optional<kernel::Interpretation> interpretGraphCall(std::string_view text, std::optional<Nanos> duration);

private:
    /// What is worked out once for each type of event. Either pointer may be null.
    struct Plan {
        NameId type;
        const Dialect* dialect;
        const tracepoint::Rule* rule;
        /// Its row, if it has no rule.
        NameId tickRow;
    };

    Plan planOf(std::string_view type);
    kernel::Interpretation apply(const Plan& plan) const;

    NameTable& m_names;
    HashMap<std::string_view, Plan, TextHash> m_plans;
    TextEvent m_event;
};

/// Whether events that are printed with that name are more than ticks.
bool hasMeaning(std::string_view printedName);

} // namespace tickscope::ftrace
