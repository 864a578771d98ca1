#include "support/tracexwriter.h"

#include "formats/tracex/dump.h"
#include "formats/tracex/eventtypes.h"
#include "support/rtossimulation.h"

#include <algorithm>
#include <utility>

namespace tickscope {

namespace {

namespace id = tracex::id;

class Recorder : public RtosRecorder {
public:
    void enter(const SimulatedInterrupt& interrupt) override
    {
        m_isInInterrupt = true;
        add(id::isrEnter, {0, interrupt.number});
    }

    void exit(const SimulatedInterrupt& interrupt) override
    {
        add(id::isrExit, {0, interrupt.number});
        m_isInInterrupt = false;
    }

    void run(const SimulatedTask* task) override
    {
        m_running = task;
        if (task)
            add(id::running, {});
    }

    void ready(const SimulatedTask& task) override { add(id::resume, {task.address}); }
    void give(const SimulatedObject& object) override { add(queueSend, {object.address}); }

    void wait(const SimulatedTask& task, const SimulatedTask* next) override
    {
        constexpr std::uint32_t sleepState = 4;
        constexpr std::uint32_t queueState = 5;
        add(task.object ? queueReceive : id::sleep, {task.object ? task.object->address : 1});
        add(id::suspend, {task.address, task.object ? queueState : sleepState, 0, next ? next->address : 0});
    }

    void beginWork(const SimulatedTask&) override {}
    void endWork(const SimulatedTask&) override {}

    TraceXWriter writer;

private:
    static constexpr std::uint32_t queueReceive = 68;
    static constexpr std::uint32_t queueSend = 69;

    void add(std::uint32_t event, std::array<std::uint32_t, 4> info)
    {
        std::uint32_t context = m_running ? m_running->address : tracex::Entry::inStartUp;
        if (m_isInInterrupt)
            context = tracex::Entry::inInterrupt;
        writer.entries.push_back({context, event, std::uint32_t(now), info, m_running ? 10 - m_running->urgency : 0});
    }

    const SimulatedTask* m_running = nullptr;
    bool m_isInInterrupt = false;
};

} // namespace

std::string TraceXWriter::bytes() const
{
    constexpr std::uint32_t base = 0x20010000;
    constexpr std::uint32_t nameBytes = 32;
    constexpr std::uint32_t entryBytes = 32;
    const std::uint64_t registry = base + 48;
    const std::uint64_t buffer = registry + objects.size() * (16 + nameBytes);

    BitWriter out{isBigEndian};
    out.number(0x54585442, 32)
        .number(timerMask, 32)
        .number(base, 32)
        .number(registry, 32)
        .number(0, 16)
        .number(nameBytes, 16);
    out.number(buffer, 32)
        .number(buffer, 32)
        .number(buffer + entries.size() * entryBytes, 32)
        .number(buffer + firstSlot * entryBytes, 32)
        .text("", 12);
    for (const Object& object : objects)
        out.number(0, 8)
            .number(object.type, 8)
            .number(0, 16)
            .number(object.address, 32)
            .text("", 8)
            .text(object.name, nameBytes);

    std::vector<Entry> slots = entries;
    std::ranges::rotate(slots, slots.end() - std::ptrdiff_t(firstSlot));
    for (const Entry& entry : slots) {
        out.number(entry.context, 32).number(entry.priority, 32).number(entry.id, 32).number(entry.stamp, 32);
        for (const std::uint32_t info : entry.info)
            out.number(info, 32);
    }
    return out.bytes;
}

TraceXWriter simulatedTraceX(std::uint64_t micros)
{
    constexpr std::uint8_t queueType = 3;
    Recorder recorder;
    for (const SimulatedTask& task : simulatedTasks())
        recorder.writer.objects.push_back({task.address, task.name});
    for (const SimulatedObject& object : simulatedObjects())
        recorder.writer.objects.push_back({object.address, object.name, queueType});
    simulateRtos(micros, recorder);
    return std::move(recorder.writer);
}

} // namespace tickscope
