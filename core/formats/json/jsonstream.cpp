#include "formats/json/jsonstream.h"

#include "base/limits.h"
#include "io/lines.h"
#include "io/terminaltext.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>

namespace tickscope::json {

namespace {

constexpr std::size_t windowBytes = 256 << 10;
constexpr std::size_t largestValue = 1 << 30;

} // namespace

std::size_t nestedLength(std::string_view text)
{
    std::size_t depth = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '"') {
            const std::size_t length = stringLength(text.substr(at));
            if (length == invalid || length == incomplete)
                return length;
            at += length - 1;
        } else if (c == '{' || c == '[') {
            // Were there no limit, each damaged event could be followed to the file's end.
            ++depth;
            if (depth > limits::jsonDepth)
                return invalid;
        } else if (c == '}' || c == ']') {
            --depth;
            if (depth == 0)
                return at + 1;
        }
    }
    return incomplete;
}

std::string_view textOf(std::string_view value, std::string& scratch)
{
    if (!value.starts_with('"'))
        return value;
    const std::string_view content = value.substr(1, value.size() - 2);
    if (content.find('\\') == npos)
        return content;
    thread_local simdjson::dom::parser parser;
    std::string_view unescaped;
    if (parser.parse(validUtf8(value)).get(unescaped) != simdjson::SUCCESS)
        return content;
    scratch = unescaped;
    return scratch;
}

std::string textOf(std::string_view value)
{
    std::string scratch;
    return std::string(textOf(value, scratch));
}

std::set<std::string_view> keysOf(std::string_view text)
{
    std::set<std::string_view> keys;
    std::string_view lastKey;
    const auto addKey = [&](std::string_view key, std::string_view) { keys.insert(key); };
    scanObject(text, addKey, &lastKey);
    if (!lastKey.empty())
        keys.insert(lastKey);
    return keys;
}

std::optional<std::size_t> findStart(std::string_view head)
{
    constexpr int mostLinesAbove = 20;
    constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";
    std::size_t at = head.starts_with(byteOrderMark) ? byteOrderMark.size() : 0;
    for (int line = 0; line <= mostLinesAbove; ++line) {
        at = skipSpace(head, at);
        if (at >= head.size())
            break;

        const std::string_view opening = head.substr(skipSpace(head, at + 1), 1);
        const bool beginsObject = head[at] == '{' && opening == "\"";
        const bool beginsList = head[at] == '[' && opening == "{";
        if (beginsObject || beginsList)
            return at;
        at = std::min(head.find('\n', at), head.size());
    }

    return std::nullopt;
}

JsonStream::JsonStream(Input& input, ProblemLog& problems)
    : m_input(input)
{
    if (contains(input.head(), "\x1b"))
        input.addFilter(dropEscapes);
    const auto start = findStart(input.head());
    if (!start)
        throw FileError("is not JSON: expected an object, or a list of objects");
    forEachLine(input.head().substr(0, *start), 0, 0, [&](const Line& line) {
        if (!trimmed(line.text).empty())
            problems.skipLine(line.number, line.text);
    });
    readMore();
    m_position = std::min(*start, m_buffer.size());
}

bool JsonStream::readMore()
{
    if (m_hasReadAll)
        return false;
    // The lines that have been passed must be counted before they leave the buffer.
    line();
    m_buffer.erase(0, m_position);
    m_offset += m_position;
    m_position = 0;
    m_counted = 0;

    const std::size_t kept = m_buffer.size();
    if (kept >= largestValue)
        throw FileError(fmt::format("line {}: a value is larger than the limit of 1 GiB", m_line));
    const std::size_t wanted = std::max(windowBytes, kept);
    m_buffer.resize(kept + wanted);
    m_buffer.resize(kept + m_input.readFully(m_buffer.data() + kept, wanted));
    m_hasReadAll = m_buffer.size() < kept + wanted;
    return m_buffer.size() > kept;
}

std::uint64_t JsonStream::line()
{
    const std::string_view passed = std::string_view(m_buffer).substr(0, m_position);
    for (std::size_t at = passed.find('\n', m_counted); at != npos; at = passed.find('\n', at + 1))
        ++m_line;
    m_counted = m_position;
    return m_line;
}

bool JsonStream::skip(char c)
{
    if (peek() != c)
        return false;
    ++m_position;
    return true;
}

std::optional<std::string> JsonStream::takeKey()
{
    if (peek() != '"')
        return std::nullopt;
    const auto quoted = takeValue();
    if (!quoted)
        return std::nullopt;

    // Looking for the colon may move the buffer that `quoted` points into.
    std::string key = textOf(*quoted);
    if (!skip(':'))
        return std::nullopt;
    return key;
}

void JsonStream::skipToNextObject()
{
    const auto isSeparator = [](char c) { return c == '\n' || c == ','; };
    do {
        while (hasByte() && !isSeparator(m_buffer[m_position]))
            ++m_position;
    } while (peek() != 0 && peek() != '{');
}

bool JsonStream::restContains(std::string_view text)
{
    while (m_buffer.find(text, m_position) == npos) {
        // The buffer may end within the text.
        m_position = m_buffer.size() - std::min(text.size(), m_buffer.size() - m_position);
        if (!readMore())
            return false;
    }
    return true;
}

void JsonStream::noteRest(ProblemLog& problems)
{
    if (peek() == 0)
        return;
    const std::uint64_t firstLine = line();
    problems.skipLine(firstLine, before(std::string_view(m_buffer).substr(m_position), "\n"));

    // A prompt does no harm, but a second run that was appended to the file has events that are not read.
    if (restContains("\"ph\""))
        problems.addLoss({problem::skippedLine, Loss::Anywhere(), firstLine});
}

} // namespace tickscope::json
