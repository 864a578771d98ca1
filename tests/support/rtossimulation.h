#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

namespace tickscope {

/// A queue or a semaphore of the simulated firmware.
struct SimulatedObject {
    std::uint32_t address;
    std::string_view name;
};

struct SimulatedTask {
    std::uint32_t address;
    std::string_view name;
    /// The larger is the more urgent.
    std::uint32_t urgency;
    /// What it waits for. Null for a task that sleeps for `period`.
    const SimulatedObject* object;
    std::uint64_t period;
    /// How long it works each time, and what it gives to when it is done. That may be null.
    std::uint64_t work;
    const SimulatedObject* output;
    /// The marker around its work. Empty if it has none.
    std::string_view marker;
};

struct SimulatedInterrupt {
    std::uint32_t number;
    std::string_view name;
    std::uint64_t period;
    std::uint64_t length;
    /// What it gives to. Null for the tick, which ends sleeps.
    const SimulatedObject* output;
};

/// What a recorder is told. A null task is idle.
class RtosRecorder {
public:
    virtual ~RtosRecorder() = default;

    /// In microseconds. The simulation sets it before each call.
    std::uint64_t now = 0;

    virtual void enter(const SimulatedInterrupt& interrupt) = 0;
    virtual void exit(const SimulatedInterrupt& interrupt) = 0;
    virtual void run(const SimulatedTask* task) = 0;
    virtual void ready(const SimulatedTask& task) = 0;
    virtual void give(const SimulatedObject& object) = 0;

    /// The task blocks, and `next` will run.
    virtual void wait(const SimulatedTask& task, const SimulatedTask* next) = 0;

    /// The task has come back from its wait, and begins its work.
    virtual void beginWork(const SimulatedTask& task) = 0;
    virtual void endWork(const SimulatedTask& task) = 0;
};

/// The simulation's own account of a task, in microseconds.
struct TaskBooks {
    std::uint64_t ownTime = 0;
    std::uint64_t longestResponse = 0;
    std::uint64_t blockedTime = 0;
};

std::span<const SimulatedTask> simulatedTasks();
std::span<const SimulatedObject> simulatedObjects();
std::span<const SimulatedInterrupt> simulatedInterrupts();

/// Now and then the logger writes a page of flash. With preemption off, that makes the control loop late.
enum class FlashWrite : std::uint8_t { HoldsCpu, IsPreemptible };

/// A motor controller with one CPU, for so many microseconds.
std::map<std::string_view, TaskBooks> simulateRtos(std::uint64_t length, RtosRecorder& recorder,
                                                   FlashWrite flashWrite = FlashWrite::HoldsCpu);

} // namespace tickscope
