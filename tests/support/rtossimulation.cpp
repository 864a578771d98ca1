#include "support/rtossimulation.h"

#include <algorithm>
#include <array>
#include <random>
#include <utility>
#include <vector>

namespace tickscope {

namespace {

constexpr std::array objects{SimulatedObject{0x20000100, "pwm period"}, SimulatedObject{0x20000180, "can frames"},
                             SimulatedObject{0x20000200, "log lines"}};
constexpr std::array tasks{SimulatedTask{0x20001000, "motor", 5, objects.data(), 0, 180, nullptr, "control loop"},
                           SimulatedTask{0x20001800, "can", 4, &objects[1], 0, 120, &objects[2], "decode frame"},
                           SimulatedTask{0x20002000, "sensors", 3, nullptr, 5000, 450, nullptr, "read sensors"},
                           SimulatedTask{0x20002800, "display", 2, nullptr, 20000, 2600, nullptr, "draw"},
                           SimulatedTask{0x20003000, "logger", 1, &objects[2], 0, 90, nullptr, "write log"}};
constexpr std::array interrupts{SimulatedInterrupt{15, "SysTick", 1000, 6, nullptr},
                                SimulatedInterrupt{41, "TIM1", 2000, 9, objects.data()},
                                SimulatedInterrupt{36, "CAN1_RX", 3700, 22, &objects[1]}};

/// Every so many lines, the logger fills a page of flash.
constexpr std::uint64_t linesInPage = 23;
constexpr std::uint64_t pageTime = 2400;

class Simulation {
public:
    Simulation(RtosRecorder& recorder, FlashWrite flashWrite)
        : m_recorder(recorder)
        , m_flashWrite(flashWrite)
        , m_now(recorder.now)
    {
        for (const SimulatedTask& task : tasks)
            m_tasks.push_back({&task});
        for (const SimulatedInterrupt& interrupt : interrupts)
            m_dueTimes.push_back(interrupt.period + interrupt.number * std::uint64_t{7});
    }

    std::map<std::string_view, TaskBooks> run(std::uint64_t length)
    {
        m_recorder.run(nullptr);
        for (Task& task : m_tasks)
            wake(task);
        switchTo(mostUrgent());

        // It ends where the CPU is idle, so that all that has begun is over.
        while (m_now < length || m_running) {
            const auto due = std::ranges::min_element(m_dueTimes);
            const std::uint64_t untilDue = *due - std::min(*due, m_now);
            if (m_running && m_running->workLeft <= untilDue) {
                pass(m_running->workLeft);
                finishWork(*m_running);
            } else {
                pass(untilDue);
                const SimulatedInterrupt& interrupt = interrupts[std::size_t(due - m_dueTimes.begin())];
                *due += interrupt.period;
                serve(interrupt);
            }
        }

        for (Task& task : m_tasks)
            task.books.blockedTime += m_now - task.since;

        std::map<std::string_view, TaskBooks> books;
        for (const Task& task : m_tasks)
            books[task.is->name] = task.books;
        return books;
    }

private:
    struct Task {
        const SimulatedTask* is;
        bool isReady = false;
        bool isWorking = false;
        bool holdsCpu = false;
        std::uint64_t workLeft = 0;
        std::uint64_t rounds = 0;
        /// When it last became ready, or blocked.
        std::uint64_t since = 0;
        TaskBooks books;
    };

    std::uint64_t varied(std::uint64_t time) { return time * (85 + m_random() % 30) / 100; }

    void pass(std::uint64_t time)
    {
        m_now += time;
        if (!m_running)
            return;
        m_running->books.ownTime += time;
        m_running->workLeft -= std::min(time, m_running->workLeft);
    }

    Task* mostUrgent()
    {
        const auto found = std::ranges::find(m_tasks, true, &Task::isReady);
        return found != m_tasks.end() ? &*found : nullptr;
    }

    void switchTo(Task* task)
    {
        if (std::exchange(m_running, task) == task)
            return;
        m_recorder.run(task ? task->is : nullptr);
        if (!task || std::exchange(task->isWorking, true))
            return;

        pass(2);
        m_recorder.beginWork(*task->is);
        const bool isLogger = task == &m_tasks.back();
        const bool writesPage = isLogger && ++task->rounds % linesInPage == 0;
        task->holdsCpu = writesPage && m_flashWrite == FlashWrite::HoldsCpu;
        task->workLeft = varied(writesPage ? pageTime : task->is->work);
    }

    void wake(Task& task)
    {
        if (std::exchange(task.isReady, true))
            return;
        if (task.since > 0)
            task.books.blockedTime += m_now - task.since;
        task.since = m_now;
        m_recorder.ready(*task.is);
    }

    void give(const SimulatedObject& object)
    {
        m_recorder.give(object);
        wake(*std::ranges::find(m_tasks, &object, [](const Task& task) { return task.is->object; }));
    }

    void serve(const SimulatedInterrupt& interrupt)
    {
        m_recorder.enter(interrupt);
        m_now += varied(interrupt.length);
        if (interrupt.output)
            give(*interrupt.output);
        for (Task& task : m_tasks) {
            if (!interrupt.output && !task.is->object && m_now >= task.since + task.is->period)
                wake(task);
        }
        ++m_now;
        m_recorder.exit(interrupt);
        if (!m_running || !m_running->holdsCpu)
            switchTo(mostUrgent());
    }

    void finishWork(Task& task)
    {
        m_recorder.endWork(*task.is);
        if (task.is->output)
            give(*task.is->output);
        pass(3);

        task.books.longestResponse = std::max(task.books.longestResponse, m_now - task.since);
        task.since = m_now;
        task.isReady = false;
        task.isWorking = false;
        Task* next = mostUrgent();
        m_recorder.wait(*task.is, next ? next->is : nullptr);
        switchTo(next);
    }

    RtosRecorder& m_recorder;
    FlashWrite m_flashWrite;
    std::uint64_t& m_now;
    /// The most urgent is first.
    std::vector<Task> m_tasks;
    std::vector<std::uint64_t> m_dueTimes;
    Task* m_running = nullptr;
    std::minstd_rand m_random; // NOLINT(cert-msc32-c,cert-msc51-cpp): every run must be the same.
};

} // namespace

std::span<const SimulatedTask> simulatedTasks()
{
    return tasks;
}
std::span<const SimulatedObject> simulatedObjects()
{
    return objects;
}
std::span<const SimulatedInterrupt> simulatedInterrupts()
{
    return interrupts;
}

std::map<std::string_view, TaskBooks> simulateRtos(std::uint64_t length, RtosRecorder& recorder, FlashWrite flashWrite)
{
    return Simulation(recorder, flashWrite).run(length);
}

} // namespace tickscope
