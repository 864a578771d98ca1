#include "io/monitorstamps.h"

#include "base/text.h"
#include "io/lines.h"

#include <algorithm>
#include <optional>
#include <string>

namespace tickscope {

namespace {

/// `pattern` has a 0 for each digit.
bool skipDigitsLike(Scanner& scanner, std::string_view pattern)
{
    const std::string_view text = scanner.rest().substr(0, pattern.size());
    const auto fits = [](char c, char wanted) { return wanted == '0' ? isDigit(c) : c == wanted; };
    return std::ranges::equal(text, pattern, fits) && scanner.skip(text);
}

/// Unset if the line has no stamp.
std::optional<std::string_view> afterStamp(std::string_view line)
{
    Scanner scanner(line);
    const bool isBracketed = scanner.skip('[');
    if (!skipDigitsLike(scanner, "0000-00-00 "))
        skipDigitsLike(scanner, "0000-00-00T");
    if (!skipDigitsLike(scanner, "00:00:00"))
        return std::nullopt;
    if (scanner.skip('.') || scanner.skip(':'))
        scanner.takeWhile(isDigit);

    // Zephyr's own stamp, "[00:00:05.636,077]", goes on with a comma and so is none of these.
    if (isBracketed && !scanner.skip(']'))
        return std::nullopt;
    if (!isBracketed && !scanner.skip(" ->"))
        scanner.skip(" >");
    const bool isSetApart = scanner.skip(' ') || isBracketed;
    if (!isSetApart && !trimmed(scanner.rest()).empty())
        return std::nullopt;
    return scanner.rest();
}

class StampDropper : public FilterStream {
public:
    using FilterStream::FilterStream;

private:
    std::size_t filter(std::string_view input, bool isLast, std::string& output) override
    {
        // Only a line that is longer than the input is taken in pieces.
        const bool takesAll = isLast || !contains(input, "\n");
        const std::size_t end = takesAll ? input.size() : input.rfind('\n') + 1;
        for (std::string_view rest = input.substr(0, end); !rest.empty();) {
            const std::string_view line = before(rest, "\n");
            output += m_isWithinLine ? line : afterStamp(cleanLine(line, m_scratch)).value_or(line);
            m_isWithinLine = line.size() == rest.size();
            if (!m_isWithinLine)
                output += '\n';
            rest.remove_prefix(std::min(rest.size(), line.size() + 1));
        }
        return end;
    }

    bool m_isWithinLine = false;
    std::string m_scratch;
};

} // namespace

bool hasMonitorStamps(std::string_view head)
{
    const std::size_t lines = countLines(head, [](std::string_view line) { return !trimmed(line).empty(); });
    return 2 * countLines(head, afterStamp) > lines;
}

std::unique_ptr<Stream> dropMonitorStamps(std::unique_ptr<Stream> source)
{
    return std::make_unique<StampDropper>(std::move(source));
}

} // namespace tickscope
