#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <unistd.h>

namespace tickscope {

/// Closes a file descriptor with itself.
class Descriptor {
public:
    explicit Descriptor(int number = -1)
        : m_number(number)
    {
    }
    Descriptor(Descriptor&& other) noexcept
        : m_number(std::exchange(other.m_number, -1))
    {
    }
    Descriptor& operator=(Descriptor other) noexcept
    {
        std::swap(m_number, other.m_number);
        return *this;
    }
    ~Descriptor()
    {
        if (m_number >= 0)
            close(m_number);
    }

    int number() const { return m_number; }

private:
    int m_number;
};

/// Wakes a poll() from another thread, or from a signal handler.
class Doorbell {
public:
    Doorbell();

    void ring() const;
    void clear() const;
    int descriptor() const { return m_event.number(); }

private:
    Descriptor m_event;
};

bool isInstalled(const std::string& program);

/// Another program. It is left running when this object goes, as one of root's could not be ended anyway.
class ChildProcess {
public:
    struct Setup {
        /// Each is ours where it is negative.
        int input = -1;
        int output = -1;
        int errors = -1;
        /// It then has no terminal, and no signal to our process group reaches it.
        bool hasOwnSession = false;
    };

    /// Rings the bell, if there is one, when it ends. Throws FileError if it cannot be started.
    ChildProcess(std::vector<std::string> command, const Setup& setup, std::shared_ptr<const Doorbell> bell = {});

    /// As a shell has it, with 128 added to a signal's number. Unset if it still runs after that time.
    std::optional<int> status(std::chrono::milliseconds patience = {}) const;

    /// Waits for as long as it runs, and returns that status.
    int wait() const;

    /// Reaches its children too, if it has its own session.
    void signal(int number) const;

private:
    struct State;

    std::shared_ptr<State> m_state;
};

} // namespace tickscope
