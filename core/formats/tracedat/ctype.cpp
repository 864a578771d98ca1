#include "formats/tracedat/ctype.h"

#include "base/text.h"

#include <algorithm>
#include <vector>

namespace tickscope::tracedat {

namespace {

/// "u32", "__s8" or "uint16_t".
std::optional<IntegerType> parseSizedType(std::string_view word)
{
    Scanner scanner(word);
    scanner.skip("__");
    const bool isUnsigned = scanner.skip('u');
    const bool isNamed = scanner.skip("int") || isUnsigned || scanner.skip('s');
    const auto bits = scanner.integer<std::size_t>();
    scanner.skip("_t");
    const bool isWidth = bits == 8U || bits == 16U || bits == 32U || bits == 64U;
    if (!isNamed || !isWidth || !scanner.atEnd())
        return std::nullopt;
    return IntegerType{*bits / 8, !isUnsigned};
}

} // namespace

std::optional<IntegerType> parseIntegerType(std::string_view name, std::size_t longSize)
{
    const std::vector<std::string_view> words = split(name, ' ');
    const auto has = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
    if (contains(name, "*") || has("size_t"))
        return IntegerType{longSize, false};
    for (const std::string_view word : words) {
        if (const auto type = parseSizedType(word))
            return type;
    }

    const bool isSigned = !has("unsigned");
    if (has("long") || has("ssize_t"))
        return IntegerType{std::ranges::count(words, "long") > 1 ? 8 : longSize, isSigned};
    if (has("short"))
        return IntegerType{2, isSigned};
    if (has("char"))
        return IntegerType{1, isSigned};
    if (has("int") || has("unsigned") || has("signed"))
        return IntegerType{4, isSigned};
    return std::nullopt;
}

} // namespace tickscope::tracedat
