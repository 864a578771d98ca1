#include "base/text.h"
#include "formats/format.h"
#include "formats/ftrace/ftracetext.h"
#include "io/lines.h"
#include "symbols/symbols.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace tickscope {

namespace {

/// What a page has besides its ftrace text.
struct PageNotes {
    std::string processDump;
    bool endsWithinTrace = false;
};

/// Keeps the ftrace text of a systrace page, and empties every other line, so that lines keep their numbers.
class PageFilter : public FilterStream {
public:
    PageFilter(std::unique_ptr<Stream> page, std::shared_ptr<PageNotes> notes)
        : FilterStream(std::move(page))
        , m_notes(std::move(notes))
    {
        *m_notes = {};
    }

private:
    enum class Within : std::uint8_t { Page, BlockStart, Trace, Json, ProcessDump };

    static Within blockBegunBy(std::string_view line)
    {
        if (line.starts_with('{') || line.starts_with('['))
            return Within::Json;
        return line.starts_with("PROCESS DUMP") ? Within::ProcessDump : Within::Trace;
    }

    std::size_t filter(std::string_view input, bool isLast, std::string& output) override
    {
        // The viewer's script has lines of megabytes, which come in pieces.
        const std::size_t end = isLast || !contains(input, "\n") ? input.size() : input.rfind('\n') + 1;
        for (std::string_view rest = input.substr(0, end); !rest.empty();) {
            const std::string_view line = before(rest, "\n");
            output += keptPartOf(line);
            if (line.size() < rest.size())
                output += '\n';
            rest.remove_prefix(std::min(rest.size(), line.size() + 1));
        }

        m_notes->endsWithinTrace = isLast && m_within == Within::Trace;
        return end;
    }

    std::string_view keptPartOf(std::string_view line)
    {
        const std::string_view text = trimmed(cleanLine(line, m_scratch));
        if (m_within == Within::Page) {
            if (text.starts_with("<script class=\"trace-data\"") || text.starts_with("var linuxPerfData = \""))
                m_within = Within::BlockStart;
            return {};
        }

        const bool isEnd = text.ends_with("</script>");
        const bool beginsBlock = m_within == Within::BlockStart && !text.empty();
        if (beginsBlock)
            m_within = blockBegunBy(text);

        std::string_view kept = isEnd ? text.substr(0, text.rfind("</script>")) : line;
        if (m_within == Within::ProcessDump) {
            m_notes->processDump.append(kept).append("\n");
            kept = {};
        } else if (m_within == Within::Json) {
            // This text is no event, so it reaches the user as a skipped line.
            kept = beginsBlock ? "a block of JSON, which is not read" : "";
        }

        if (isEnd)
            m_within = Within::Page;
        return kept;
    }

    std::shared_ptr<PageNotes> m_notes;
    Within m_within = Within::Page;
    std::string m_scratch;
};

bool beginsHtml(std::string_view line)
{
    constexpr std::string_view doctype = "<!doctype html";
    return line.starts_with("<html") || lowerCase(line.substr(0, doctype.size())) == doctype;
}

bool recognises(std::string_view head)
{
    constexpr std::size_t searchedBytes = 4096;
    return countLines(head.substr(0, searchedBytes), beginsHtml) > 0;
}

void read(Input& input, const ReadRequest& request, TraceBuilder& trace)
{
    const auto notes = std::make_shared<PageNotes>();
    input.addFilter(
        [notes](std::unique_ptr<Stream> page) { return std::make_unique<PageFilter>(std::move(page), notes); });
    ftrace::readText(input, request, notes->processDump, trace);
    if (notes->endsWithinTrace && !trace.problems().find(problem::cutLine))
        trace.problems().noteLoss({problem::damagedFile, Loss::AfterLastEvent()},
                                  "the page is cut within its ftrace text");
    if (trace.events().empty())
        throw FileError("is an HTML page with no ftrace text in it; expected one that systrace wrote");
}

} // namespace

extern const Format systraceFormat{.name = "systrace",
                                   .title = "systrace HTML",
                                   .expects = "a block of ftrace text",
                                   .recognises = recognises,
                                   .read = read,
                                   .options = {&clockHzOption, &symbolsOption},
                                   .fileNames = {"*.html"}};

} // namespace tickscope
