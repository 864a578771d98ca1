#pragma once

#include "model/trace.h"
#include "timeline/palette.h"

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

namespace tickscope {

/// Gives each name one of the few colours that can be told apart, such that names which lie side by side on the
/// timeline get different ones. A name has that colour everywhere, for as long as the same traces are open.
class Colouring {
public:
    Colouring() = default;

    /// It looks at a bounded sample of the spans, and so takes milliseconds on any trace.
    explicit Colouring(std::span<const Trace* const> traces);

    Rgb of(std::string_view name) const;

    /// Of a span with that value, whose legend has the style SpanStyle::Named.
    Rgb of(const Legend& legend, std::uint32_t value) const;

private:
    std::unordered_map<std::string, Rgb> m_colours;
};

} // namespace tickscope
