#include "io/unicode.h"

#include "base/errors.h"
#include "io/file.h"

#include <fmt/format.h>
#include <iconv.h>

#include <cerrno>
#include <cstdint>
#include <string>

namespace tickscope {

using namespace std::string_view_literals;

namespace {

class Utf8Converter : public FilterStream {
public:
    Utf8Converter(std::string_view encoding, std::unique_ptr<Stream> source)
        : FilterStream(std::move(source))
        , m_encoding(encoding)
        , m_converter(iconv_open("UTF-8", m_encoding.c_str()))
    {
        if (reinterpret_cast<std::intptr_t>(m_converter) == -1)
            throw FileError(fmt::format("is {}, which this system cannot convert: {}", m_encoding, systemError()));
    }
    Utf8Converter(const Utf8Converter&) = delete;
    Utf8Converter& operator=(const Utf8Converter&) = delete;
    ~Utf8Converter() override { iconv_close(m_converter); }

private:
    /// A character that is cut at the input's end is left for the next call, or dropped with a cut last line.
    std::size_t filter(std::string_view input, bool, std::string& output) override
    {
        // No character is more than twice as long in UTF-8.
        output.resize(2 * input.size());
        char* from = const_cast<char*>(input.data());
        char* to = output.data();
        std::size_t unread = input.size();
        std::size_t room = output.size();
        const std::size_t status = iconv(m_converter, &from, &unread, &to, &room);
        const bool hasFailed = status == std::size_t(-1) && errno == EILSEQ;

        const std::size_t used = input.size() - unread;
        m_offset += used;
        if (hasFailed)
            throw FileError(fmt::format("begins as {0}, but the bytes at offset {1} are no {0}", m_encoding, m_offset));
        output.resize(output.size() - room);
        return used;
    }

    std::string m_encoding;
    iconv_t m_converter;
    std::uint64_t m_offset = 0;
};

} // namespace

std::optional<std::string_view> wideEncodingOf(std::string_view head)
{
    if (head.starts_with("\xff\xfe\0\0"sv) || head.starts_with("\0\0\xfe\xff"sv))
        return "UTF-32";
    if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff"))
        return "UTF-16";
    return std::nullopt;
}

std::unique_ptr<Stream> convertToUtf8(std::string_view encoding, std::unique_ptr<Stream> source)
{
    return std::make_unique<Utf8Converter>(encoding, std::move(source));
}

} // namespace tickscope
