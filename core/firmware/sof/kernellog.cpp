#include "firmware/sof/kernellog.h"

#include "base/text.h"
#include "io/input.h"
#include "io/lines.h"

#include <fmt/format.h>

#include <optional>

namespace tickscope::sof {

namespace {

class NameCollector {
public:
    void take(std::string_view line)
    {
        auto created = after(line, "Create widget ");
        if (!created)
            created = after(line, "Create pipeline ");
        if (created) {
            create(*created);
        } else if (m_awaitingId && contains(line, "ipc tx      :") && contains(line, "MOD_INIT_INSTANCE")) {
            // The message's first word has the instance and the module's id in its low three bytes.
            constexpr std::uint32_t componentBits = 0xffffff;
            if (const auto word = integerAfter<std::uint32_t>(line, "ipc tx      : 0x", 16))
                widgets[{m_awaitingId->pipeline, *word & componentBits}] = m_awaitingId->widget;
            m_awaitingId.reset();
        }
    }

    Widgets widgets;

private:
    /// "gain.3.1 (pipe 3) - ID 6, instance 2, core 0", or the older "gain.3.1 instance 2 - pipe 3 - core 0".
    void create(std::string_view text)
    {
        m_awaitingId.reset();
        const std::string_view name = before(before(text, " (pipe "), " instance ");
        const std::string_view rest = text.substr(name.size());
        const auto pipe = integerAfter<std::uint32_t>(rest, "pipe ");
        const auto instance = integerAfter<std::uint32_t>(rest, "instance ");
        if (!pipe || !instance)
            return;
        if (name.starts_with("pipeline")) {
            m_instances[*pipe] = *instance;
            m_latest = *instance;
            return;
        }

        const auto pipeline = m_instances.contains(*pipe) ? m_instances[*pipe] : m_latest;
        if (!pipeline)
            return;
        const Widget widget{std::string(name), integerAfter<std::uint32_t>(rest, " core ")};
        // A component's id has the instance above the module's id.
        constexpr unsigned moduleIdBits = 16;
        if (const auto id = integerAfter<std::uint32_t>(rest, " ID "))
            widgets[{*pipeline, *instance << moduleIdBits | *id}] = widget;
        else
            m_awaitingId = {*pipeline, widget};
    }

    struct PlacedWidget {
        std::uint32_t pipeline;
        Widget widget;
    };

    /// The firmware's instance of each of the topology's pipelines, and of the one that was created last.
    std::map<std::uint32_t, std::uint32_t> m_instances;
    std::optional<std::uint32_t> m_latest;
    /// Older kernels print no id for a widget, so it is taken from the IPC message that follows.
    std::optional<PlacedWidget> m_awaitingId;
};

} // namespace

bool isKernelLog(std::string_view text)
{
    return contains(text, "Create widget ") || contains(text, "Create pipeline ");
}

Widgets readWidgets(const std::string& path, Progress& progress)
{
    try {
        Input input(path, {}, progress);
        NameCollector collector;
        forEachLine(input, [&](const Line& line) { collector.take(line.text); });
        input.refuseIfDamaged();
        return collector.widgets;
    } catch (const FileError& error) {
        throw FileError(fmt::format("its kernel log {}: {}", path, error.what()));
    }
}

} // namespace tickscope::sof
