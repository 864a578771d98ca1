#include "formats/systemview/source.h"

#include "base/text.h"
#include "formats/fieldcursor.h"
#include "formats/systemview/message.h"

#include <fmt/format.h>

#include <iterator>

namespace tickscope::systemview {

namespace {

class Cursor : public FieldCursor {
public:
    Cursor(const Recording& recording, const NameTable& names)
        : m_recording(recording)
        , m_names(names)
    {
    }

    const EventFields& fields(Place place) override
    {
        const auto holdsPlace = [place](const Core& core) { return place - core.offset < core.size; };
        const Core& core = *std::ranges::find_if(m_recording.cores, holdsPlace);
        m_setup = std::prev(m_recording.setups.upper_bound(place))->second;
        PayloadReader bytes(std::string_view(m_recording.bytes).substr(place));
        Packet packet;
        takePacket(bytes, packet);

        m_type = m_recording.nameOfType(packet.id);
        m_own.clear();
        m_reader = PayloadReader(packet.payload);
        if (packet.id >= firstCall)
            addArguments(packet.id);
        else
            addOwnFields(packet.id);
        m_fields = {.cpu = core.cpu, .own = &m_own, .isOfRunningThread = true};
        return m_fields;
    }

private:
    std::string_view typeName() const override { return m_type; }

    void addNumber(std::string_view name) { m_own.addNumber(name, m_reader.number()); }
    void addString(std::string_view name) { m_own.add(name, before(m_reader.string(), {"\0", 1})); }
    void addWord(std::string_view name, std::string word, std::uint64_t number)
    {
        m_own.addWord(name, m_own.keep(std::move(word)), number);
    }

    void addPointer(std::string_view name)
    {
        const std::uint64_t pointer = m_reader.number();
        addWord(name, kernel::addressText(pointer), pointer);
    }

    /// A task or an object, by its name where it has one.
    void addShrunkAddress(std::string_view field)
    {
        const rtos::Address address = m_setup.addressOf(m_reader.number());
        const auto task = m_recording.roster.tasks.find(address);
        const NameId name =
            task != m_recording.roster.tasks.end() ? task->second.name : m_recording.roster.nameOfObject(address);
        addWord(field, name != emptyName ? std::string(m_names[name]) : kernel::addressText(address), address);
    }

    void addMarker()
    {
        const std::uint64_t marker = m_reader.number();
        addWord("marker", m_recording.nameOfMarker(marker, m_names), marker);
    }

    void addArguments(std::uint64_t id)
    {
        const auto described = m_recording.api.find(id);
        for (std::size_t index = 0; !m_reader.atEnd(); ++index) {
            const bool isDescribed = described != m_recording.api.end() && index < described->second.parameters.size();
            const ApiFunction::Parameter parameter =
                isDescribed ? described->second.parameters[index] : ApiFunction::Parameter();
            const std::string_view name =
                m_own.keep(parameter.name.empty() ? fmt::format("arg{}", index) : parameter.name);
            if (parameter.conversion == 'I' || parameter.conversion == 't')
                addShrunkAddress(name);
            else if (parameter.conversion == 'p' || parameter.conversion == 'x')
                addPointer(name);
            else if (parameter.conversion == 's')
                addString(name);
            else if (parameter.conversion == 'd')
                m_own.addNumber(name, std::int32_t(m_reader.number()));
            else
                addNumber(name);
        }
    }

    void addMessage()
    {
        constexpr std::array<std::string_view, 3> levels{"log", "warning", "error"};
        const std::string_view format = m_reader.string();
        const std::uint64_t level = m_reader.number();
        m_own.addWord("level", level < levels.size() ? levels[level] : "log", level);
        m_own.add("message", trimmedEnd(m_own.keep(formatMessage(format, m_reader))));
    }

    void addExtended()
    {
        const std::uint64_t extension = m_reader.number();
        if (extension == Mark || extension == NameMarker) {
            addMarker();
        } else if (extension == RegisterData) {
            addNumber("counter");
            addString("name");
        } else {
            m_own.addNumber("extension", extension);
            addArguments(Extended);
        }
    }

    void addOwnFields(std::uint64_t id)
    {
        switch (id) {
        case Overflow:
        case NumModules:
            addNumber("count");
            break;
        case IsrEnter: {
            const std::uint64_t number = m_reader.number();
            m_own.addNumber("irq", number);
            if (const auto name = m_recording.interruptNames.find(number); name != m_recording.interruptNames.end())
                m_own.add("name", name->second);
            break;
        }
        case TaskStartExec:
        case TaskStartReady:
        case TaskCreate:
        case TaskTerminate:
            addShrunkAddress("task");
            break;
        case TaskStopReady:
            addShrunkAddress("task");
            addNumber("cause");
            break;
        case TaskInfo:
            addShrunkAddress("task");
            m_own.addNumber("priority", priorityOf(m_reader.number()));
            addString("name");
            break;
        case StackInfo:
            addShrunkAddress("task");
            addPointer("base");
            addNumber("size");
            addNumber("usage");
            break;
        case SysDesc:
            addString("description");
            break;
        case ModuleDesc:
            addNumber("module");
            addNumber("first_id");
            addString("description");
            break;
        case MarkStart:
        case MarkStop:
            addMarker();
            break;
        case TimerEnter:
            addShrunkAddress("timer");
            break;
        case DataSample: {
            const std::uint64_t counter = m_reader.number();
            addWord("counter", m_recording.nameOfCounter(counter, m_names), counter);
            m_own.add("value",
                      m_own.keep(fmt::format("{:.10g}", m_recording.valueOfSample(counter, m_reader.number()))));
            break;
        }
        case Init:
            addNumber("hz");
            addNumber("cpu_hz");
            addPointer("base");
            addNumber("shift");
            break;
        case NameResource:
            addShrunkAddress("object");
            addString("name");
            break;
        case PrintFormatted:
            addMessage();
            break;
        case EndCall: {
            const std::uint64_t call = m_reader.number();
            addWord("call", m_recording.nameOfType(call), call);
            if (!m_reader.atEnd())
                m_own.addNumber("result", std::int32_t(m_reader.number()));
            break;
        }
        case Extended:
            addExtended();
            break;
        default:
            addArguments(Nop);
            break;
        }
    }

    const Recording& m_recording;
    const NameTable& m_names;

    /// These are of the event that is being read.
    Setup m_setup;
    PayloadReader m_reader{std::string_view()};
    std::string m_type;
    FieldList m_own;
    EventFields m_fields;
};

class Source : public EventSource {
public:
    Source(std::unique_ptr<const Recording> recording, const NameTable& names)
        : m_recording(std::move(recording))
        , m_names(names)
    {
    }

    std::unique_ptr<EventCursor> cursor() const override { return std::make_unique<Cursor>(*m_recording, m_names); }

private:
    std::unique_ptr<const Recording> m_recording;
    const NameTable& m_names;
};

} // namespace

std::unique_ptr<EventSource> makeSource(std::unique_ptr<const Recording> recording, const NameTable& names)
{
    return std::make_unique<Source>(std::move(recording), names);
}

} // namespace tickscope::systemview
