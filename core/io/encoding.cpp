#include "io/encoding.h"

#include "base/text.h"

#include <algorithm>
#include <cstdint>

namespace tickscope {

using namespace std::string_view_literals;

namespace {

void appendUtf8(std::string& text, std::uint32_t point)
{
    if (point < 0x80) {
        text += char(point);
        return;
    }
    const int continuations = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    text += char((0xff80U >> continuations) | (point >> (6 * continuations)));
    for (int shift = 6 * (continuations - 1); shift >= 0; shift -= 6)
        text += char(0x80U | ((point >> shift) & 0x3fU));
}

class WideToUtf8 : public FilterStream {
public:
    WideToUtf8(WideEncoding encoding, std::unique_ptr<Stream> source)
        : FilterStream(std::move(source))
        , m_encoding(encoding)
    {
    }

private:
    std::uint32_t unitAt(std::string_view input, std::size_t at) const
    {
        std::uint32_t unit = 0;
        for (std::size_t i = 0; i < m_encoding.unitBytes; ++i)
            unit = unit << 8
                 | static_cast<unsigned char>(input[at + (m_encoding.bigEndian ? i : m_encoding.unitBytes - 1 - i)]);
        return unit;
    }

    std::size_t filter(std::string_view input, bool isLast, std::string& output) override
    {
        const std::size_t step = m_encoding.unitBytes;
        std::size_t at = 0;
        for (; at + (isLast ? step : 2 * step) <= input.size(); at += step) {
            std::uint32_t point = unitAt(input, at);
            if (point >> 10 == 0x36 && at + 2 * step <= input.size() && unitAt(input, at + step) >> 10 == 0x37) {
                at += step;
                point = 0x10000 + ((point & 0x3ff) << 10 | (unitAt(input, at) & 0x3ff));
            }
            appendUtf8(output, point >> 11 == 0x1b || point > 0x10ffff ? 0xfffd : point);
        }
        return at;
    }

    WideEncoding m_encoding;
};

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
    ahead.takeWhile(ahead.skip('[') ? between(' ', '?') : between(' ', '/'));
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
        const std::size_t count = isLast || last == npos || last == 0 ? input.size() : last;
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

std::optional<WideEncoding> detectWideEncoding(std::string_view head)
{
    if (head.starts_with("\xff\xfe\0\0"sv) || head.starts_with("\0\0\xfe\xff"sv))
        return WideEncoding{4, head[0] == 0};
    if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff"))
        return WideEncoding{2, head[0] == '\xfe'};

    const std::size_t units = std::min<std::size_t>(head.size() / 2, 256);
    for (const bool bigEndian : {false, true}) {
        std::size_t ascii = 0;
        for (std::size_t i = 0; i < units; ++i)
            ascii += head[2 * i + (bigEndian ? 0 : 1)] == 0 && head[2 * i + (bigEndian ? 1 : 0)] != 0 ? 1U : 0U;
        if (units >= 8 && ascii * 10 >= units * 9)
            return WideEncoding{2, bigEndian};
    }
    return std::nullopt;
}

std::unique_ptr<Stream> convertToUtf8(WideEncoding encoding, std::unique_ptr<Stream> source)
{
    return std::make_unique<WideToUtf8>(encoding, std::move(source));
}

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
