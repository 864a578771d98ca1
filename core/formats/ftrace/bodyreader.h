#pragma once

#include "formats/ftrace/body.h"
#include "formats/ftrace/dialects/dialect.h"
#include "trackers/linux/rules.h"

#include <optional>
#include <string_view>

namespace tickscope::ftrace {

/// Finds the type and the fields in what follows an event's stamp, and hands them to the tracepoint's rule.
/// One for each thread.
class BodyReader {
public:
    /// Every field that a filter can ask for, which is more than the rules need. Valid until the next call.
    FieldList& readFields(std::string_view body);

    /// Depends on nothing but the text, so its results can be remembered.
    kernel::Interpretation interpret(std::string_view body, NameCache& names);

    /// For a line of the function_graph tracer, after its columns. Unset if that is no call.
    std::optional<kernel::Interpretation> interpretGraphCall(std::string_view text, std::optional<Nanos> duration,
                                                             NameCache& names);

private:
    void reset(std::string_view type);
    void readNamed(const Body& body, const Dialect* dialect);
    void addWordsOfNumbers();
    kernel::Interpretation applyRule(const tracepoint::Rule* rule, NameCache& names) const;

    TextEvent m_event;
};

/// Whether events that are printed with that name are more than ticks.
bool hasMeaning(std::string_view printedName);

} // namespace tickscope::ftrace
