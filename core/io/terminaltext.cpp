#include "io/terminaltext.h"

#include "base/text.h"

#include <algorithm>
#include <cstdint>

namespace tickscope {

namespace {

class CrLfToLf : public FilterStream {
public:
    using FilterStream::FilterStream;

private:
    std::size_t filter(std::string_view input, bool isLast, std::string& output) override
    {
        const std::size_t count = isLast ? input.size() : input.size() - 1;
        for (std::size_t at = 0; at < count; ++at) {
            if (input.substr(at, 2) != "\r\n")
                output += input[at];
        }
        return count;
    }
};

/// Drops the rest of an escape sequence: colours and cursor moves (CSI), a window title (OSC), or a short one.
/// A torn one must not take the "[ 1.5]" that begins a log's next record.
void skipEscape(Scanner& scanner)
{
    const auto between = [](char low, char high) { return [=](char c) { return c >= low && c <= high; }; };
    Scanner ahead = scanner;
    if (ahead.skip(']') && isDigit(ahead.peek())) {
        scanner.takeWhile([](char c) { return c != '\a' && c != '\x1b' && c != '\n'; });
        scanner.skip('\a');
        return;
    }
    ahead = scanner;
    const bool isCsi = ahead.skip('[');
    const char highestParameter = isCsi ? '?' : '/';
    ahead.takeWhile(between(' ', highestParameter));
    if (ahead.peek() == ']')
        return;
    if (between('0', '~')(ahead.peek()) && ahead.peek() != '[')
        ahead.skip(ahead.peek());
    scanner = ahead;
}

class EscapeDropper : public FilterStream {
public:
    using FilterStream::FilterStream;

private:
    std::size_t filter(std::string_view input, bool isLast, std::string& output) override
    {
        const std::size_t last = input.rfind('\x1b');
        // The last escape may be cut by the end of the input, so it waits for the next call.
        const bool holdsBack = !isLast && last != npos && last != 0;
        const std::size_t count = holdsBack ? last : input.size();
        output = withoutEscapes(input.substr(0, count));
        return count;
    }
};

class CrToLf : public FilterStream {
public:
    using FilterStream::FilterStream;

private:
    std::size_t filter(std::string_view input, bool, std::string& output) override
    {
        output = input;
        std::ranges::replace(output, '\r', '\n');
        return input.size();
    }
};

} // namespace

std::unique_ptr<Stream> undoCrLf(std::unique_ptr<Stream> source)
{
    return std::make_unique<CrLfToLf>(std::move(source));
}

std::unique_ptr<Stream> dropEscapes(std::unique_ptr<Stream> source)
{
    return std::make_unique<EscapeDropper>(std::move(source));
}

std::string withoutEscapes(std::string_view text)
{
    std::string plain;
    for (Scanner scanner(text); !scanner.atEnd();) {
        plain += scanner.takeWhile([](char c) { return c != '\x1b'; });
        if (scanner.skip('\x1b'))
            skipEscape(scanner);
    }
    return plain;
}

std::unique_ptr<Stream> endLinesAtCr(std::unique_ptr<Stream> source)
{
    return std::make_unique<CrToLf>(std::move(source));
}

} // namespace tickscope
