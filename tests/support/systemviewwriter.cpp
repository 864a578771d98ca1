#include "support/systemviewwriter.h"

#include "support/rtossimulation.h"

#include <fmt/format.h>

#include <utility>

namespace tickscope {

using namespace systemview;

namespace {

void appendNumber(std::string& bytes, std::uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        bytes += char(number | 0x80);
    bytes += char(number);
}

enum Api : std::uint8_t { Delay = 34, Receive = 92, Send = 90, SendFromIsr = 96 };

/// FreeRTOS logs a delay before it blocks, and a receive only once it has succeeded.
class Recorder : public RtosRecorder {
public:
    Recorder()
    {
        for (const SimulatedInterrupt& interrupt : simulatedInterrupts())
            writer.add(0, SysDesc, {}, fmt::format("I#{}={}", interrupt.number, interrupt.name));
        for (const SimulatedObject& object : simulatedObjects())
            writer.add(0, NameResource, {object.address}, object.name);
        for (const SimulatedTask& task : simulatedTasks())
            writer.task(task.address, task.name, task.urgency)
                .add(0, Extended, {NameMarker, task.urgency}, task.marker);
        writer.add(0, Extended, {RegisterData, 0}, "motor current (mA)");
    }

    void enter(const SimulatedInterrupt& interrupt) override
    {
        m_isInInterrupt = true;
        writer.enter(now, interrupt.number);
    }

    void exit(const SimulatedInterrupt&) override
    {
        m_isInInterrupt = false;
        writer.exit(now);
    }

    void run(const SimulatedTask* task) override
    {
        if (task)
            writer.run(now, task->address);
        else
            writer.idle(now);
    }

    void ready(const SimulatedTask& task) override { writer.ready(now, task.address); }
    void give(const SimulatedObject& object) override
    {
        writer.add(now, m_isInInterrupt ? SendFromIsr : Send, {object.address, 0});
    }

    void wait(const SimulatedTask& task, const SimulatedTask*) override
    {
        if (!task.object)
            writer.add(now, Delay, {task.period / 1000});
        writer.block(now, task.address);
    }

    void beginWork(const SimulatedTask& task) override
    {
        if (task.object)
            writer.add(now, Receive, {task.object->address, 0xffffffff});
        writer.add(now, MarkStart, {task.urgency});
        if (&task != simulatedTasks().data())
            return;
        // The current overshoots by as much as the loop is late.
        const std::uint64_t period = now - std::exchange(m_lastControl, now);
        writer.add(now, DataSample, {0, 400 + period / 4});
    }

    void endWork(const SimulatedTask& task) override { writer.add(now, MarkStop, {task.urgency}); }

    SystemViewWriter writer{"N=Motor controller,D=Simulated,O=FreeRTOS"};

private:
    bool m_isInInterrupt = false;
    std::uint64_t m_lastControl = 0;
};

} // namespace

SystemViewWriter::SystemViewWriter(std::string_view description)
{
    sync(0);
    if (!description.empty())
        add(0, SysDesc, {}, description);
}

SystemViewWriter& SystemViewWriter::sync(std::uint64_t micros, std::uint64_t hertz, std::uint64_t base,
                                         std::uint64_t shift)
{
    bytes.append(syncZeros, '\0');
    return add(micros, TraceStart).add(micros, Init, {hertz, hertz, base, shift});
}

SystemViewWriter& SystemViewWriter::add(std::uint64_t micros, std::uint64_t id,
                                        std::initializer_list<std::uint64_t> numbers,
                                        std::optional<std::string_view> text)
{
    std::string payload;
    for (const std::uint64_t number : numbers)
        appendNumber(payload, number);
    if (text && text->size() >= 0xff)
        payload += {'\xff', char(text->size() >> 8)};
    if (text)
        payload.append(1, char(text->size())).append(*text);
    return addPayload(micros, id, payload);
}

SystemViewWriter& SystemViewWriter::addPayload(std::uint64_t micros, std::uint64_t id, std::string_view payload)
{
    appendNumber(bytes, id);
    if (id >= Init)
        appendNumber(bytes, payload.size());
    bytes += payload;
    appendNumber(bytes, micros - std::exchange(m_micros, micros));
    return *this;
}

std::string simulatedSystemView(std::uint64_t micros, FlashWrite flashWrite)
{
    Recorder recorder;
    simulateRtos(micros, recorder, flashWrite);
    return std::move(recorder.writer.add(recorder.now, TraceStop).bytes);
}

std::string_view simulatedApiNames()
{
    return "# The calls of the sample's firmware\n"
           "34 vTaskDelay xTicksToDelay=%u\n"
           "90 xQueueGenericSend xQueue=%I xTicksToWait=%u\n"
           "92 xQueueReceive xQueue=%I xTicksToWait=%u\n"
           "96 xQueueGenericSendFromISR xQueue=%I xCopyPosition=%u\n";
}

} // namespace tickscope
