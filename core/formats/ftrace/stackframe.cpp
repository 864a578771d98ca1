#include "formats/ftrace/stackframe.h"

#include "base/text.h"

#include <optional>

namespace tickscope::ftrace {

namespace {

/// Takes " (...)" off the end, and returns what was within. It can hold brackets of its own: "(/tmp/a (deleted))".
std::optional<std::string_view> takeTail(std::string_view& text, char opening, char closing)
{
    if (!text.ends_with(closing))
        return std::nullopt;
    std::size_t depth = 0;
    for (std::size_t at = text.size(); at-- > 0;) {
        if (text[at] == closing)
            ++depth;
        if (text[at] != opening || --depth > 0)
            continue;

        // A bracket with no blank before it is a part of the name, as a C++ function's parameters are.
        if (at > 0 && !isBlank(text[at - 1]))
            return std::nullopt;
        const std::string_view within = text.substr(at + 1, text.size() - at - 2);
        text = trimmedEnd(text.substr(0, at));
        return within;
    }
    return std::nullopt;
}

std::optional<std::uint64_t> parseHex(std::string_view text)
{
    return parseInteger<std::uint64_t>(text.substr(text.starts_with("0x") ? 2 : 0), 16);
}

/// "f+0x10" and "f+0x10/0x90" as "f".
std::string_view withoutOffset(std::string_view symbol)
{
    const std::size_t plus = symbol.rfind("+0x");
    const bool isOffset = plus != npos && symbol.find_first_not_of("0123456789abcdefx/", plus + 1) == npos;
    return isOffset ? symbol.substr(0, plus) : symbol;
}

/// "kfree+0x10/0x90 [module] <ffffffff8120>", "0xffffffffc0a01000" or "<00007f1a2b3c>". trace-cmd puts the address in
/// round brackets.
PrintedFrame parseKernelFrame(std::string_view text)
{
    PrintedFrame frame;
    auto address = takeTail(text, '<', '>');
    if (!address)
        address = takeTail(text, '(', ')');
    frame.address = parseHex(address.value_or("")).value_or(0);
    takeTail(text, '[', ']');

    if (text.starts_with("0x"))
        frame.address = parseHex(text).value_or(frame.address);
    else if (text != "??" && text != "(null)" && text != "0")
        frame.function = withoutOffset(text);
    return frame;
}

PrintedFrame parsePerfFrame(std::string_view text)
{
    const std::string_view file = takeTail(text, '(', ')').value_or("");
    Scanner scanner(text);
    PrintedFrame frame{.address = scanner.integer<std::uint64_t>(16).value_or(0)};
    if (const std::string_view symbol = withoutOffset(trimmed(scanner.rest())); symbol != "[unknown]")
        frame.function = symbol;
    if (file.ends_with(".so") || contains(file, ".so.") || file == "[vdso]")
        frame.library = file;
    return frame;
}

} // namespace

bool isStackFrame(std::string_view line)
{
    Scanner scanner(line);
    const bool isIndented = scanner.skipBlanks();
    if (scanner.skip("=> "))
        return true;
    if (!isIndented || !scanner.integer<std::uint64_t>(16) || !(scanner.skipBlanks() || scanner.atEnd()))
        return false;

    // `perf script -F` can leave out the file, and then only the tab and the address's width tell.
    constexpr std::size_t lastDigitColumn = 16;
    const bool isAligned = line.starts_with('\t') && line.size() > lastDigitColumn && isHexDigit(line[lastDigitColumn])
                        && line.size() - scanner.rest().size() <= lastDigitColumn + 2;
    return line.ends_with(')') || isAligned;
}

PrintedFrame parseFrame(std::string_view line)
{
    Scanner scanner(trimmed(line));
    return scanner.skip("=>") ? parseKernelFrame(trimmed(scanner.rest())) : parsePerfFrame(scanner.rest());
}

} // namespace tickscope::ftrace
