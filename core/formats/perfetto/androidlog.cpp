#include "formats/perfetto/androidlog.h"

#include "base/text.h"

namespace tickscope::perfetto {
namespace {

enum LogField : std::uint8_t { OneMessage = 1 };
enum MessageField : std::uint8_t { Pid = 2, Tid = 3, Realtime = 5, Tag = 6, Priority = 7, Text = 8 };

} // namespace

std::string_view LogMessage::priorityLetter() const
{
    constexpr std::string_view letters = "??VDIWEF";
    return letters.substr(priority < letters.size() ? priority : 0, 1);
}

std::vector<LogMessage> readLogMessages(std::string_view payload)
{
    std::vector<LogMessage> messages;
    for (const Field& field : Message(payload)) {
        if (field.id() != OneMessage)
            continue;

        const Message message(field);
        messages.push_back({.stamp = {checkedTime(message.number(Realtime)), clock::realtime},
                            .pid = std::int64_t(message.number(Pid)),
                            .tid = std::int64_t(message.number(Tid)),
                            .priority = message.number(Priority),
                            .tag = message.text(Tag),
                            .text = trimmedEnd(message.text(Text))});
    }

    return messages;
}

} // namespace tickscope::perfetto
