#include "formats/fieldcursor.h"
#include "formats/format.h"
#include "formats/tracex/eventtypes.h"
#include "formats/tracex/schedule.h"
#include "model/kernel/profile.h"

#include <memory>

namespace tickscope {

using namespace tracex;

namespace {

class Cursor : public FieldCursor {
public:
    explicit Cursor(const Dump& dump)
        : m_dump(dump)
    {
    }

    const EventFields& fields(Place place) override
    {
        const Entry& entry = m_dump.entries[place];
        m_name = nameOfEvent(entry.id);
        m_own.clear();
        const auto names = namesOfFields(entry.id);
        for (std::size_t index = 0; index < names.size() && !names[index].empty(); ++index) {
            if (isAddressField(names[index]))
                m_own.addWord(names[index], m_own.keep(nameOf(entry.info[index])), entry.info[index]);
            else
                m_own.addNumber(names[index], entry.info[index]);
        }

        m_fields = {.cpu = entry.cpu, .own = &m_own};
        if (entry.isOfThread())
            m_fields.pid = entry.context;
        else
            m_fields.task = entry.context == Entry::inInterrupt ? "interrupt" : "start-up";
        return m_fields;
    }

private:
    std::string_view typeName() const override { return m_name; }

    std::string nameOf(std::uint32_t address) const
    {
        const auto found = m_dump.objects.find(address);
        const bool isNamed = found != m_dump.objects.end() && !found->second.name.empty();
        return isNamed ? found->second.name : kernel::addressText(address);
    }

    const Dump& m_dump;
    std::string m_name;
    FieldList m_own;
    EventFields m_fields;
};

class Source : public EventSource {
public:
    explicit Source(Dump dump)
        : m_dump(std::move(dump))
    {
    }

    std::unique_ptr<EventCursor> cursor() const override { return std::make_unique<Cursor>(m_dump); }

private:
    Dump m_dump;
};

/// A text may begin with those four letters too, but has none of the zeros that a header has.
bool recognises(std::string_view head)
{
    return isDump(head) && head.substr(0, headerBytes).find('\0') != std::string_view::npos;
}

void read(Input& input, const ReadRequest& request, TraceBuilder& trace)
{
    Dump dump = readDump(input.wholeContent(), trace.problems());
    const auto hertz = request.options.hertz(clockHzOption);
    if (!hertz)
        trace.draft().unit = TimeUnit::Ticks;
    buildSchedule(dump, hertz, trace, input.progress());
    if (input.keepsContent())
        trace.draft().source = std::make_unique<Source>(std::move(dump));
}

} // namespace

extern const Format traceXFormat{.name = "tracex",
                                 .title = "ThreadX TraceX dump",
                                 .expects = "entries of 32 bytes, in the buffer that its header points to",
                                 .recognises = recognises,
                                 .read = read,
                                 .options = {&clockHzOption},
                                 .isInOrderOfTime = false,
                                 .fileNames = {"*.trx"}};

} // namespace tickscope
