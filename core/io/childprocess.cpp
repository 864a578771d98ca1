#include "io/childprocess.h"

#include "base/errors.h"
#include "base/text.h"
#include "io/file.h"

#include <fmt/format.h>

#include <condition_variable>
#include <csignal>
#include <mutex>
#include <thread>

#include <spawn.h>
#include <sys/eventfd.h>
#include <sys/wait.h>

namespace tickscope {

namespace {

pid_t spawn(std::vector<std::string>& command, const ChildProcess::Setup& setup)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int stream = STDIN_FILENO;
    for (const int descriptor : {setup.input, setup.output, setup.errors}) {
        if (descriptor >= 0)
            posix_spawn_file_actions_adddup2(&actions, descriptor, stream);
        ++stream;
    }

    // It would inherit that we ignore these two.
    sigset_t restored;
    sigemptyset(&restored);
    sigaddset(&restored, SIGPIPE);
    sigaddset(&restored, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &restored);
    posix_spawnattr_setflags(&attributes,
                             short(POSIX_SPAWN_SETSIGDEF | (setup.hasOwnSession ? POSIX_SPAWN_SETSID : 0)));

    std::vector<char*> words;
    std::ranges::transform(command, std::back_inserter(words), [](std::string& word) { return word.data(); });
    words.push_back(nullptr);

    pid_t pid = 0;
    const int error = posix_spawnp(&pid, words.front(), &actions, &attributes, words.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0)
        throw FileError(fmt::format("{} cannot be run: {}", command.front(), std::generic_category().message(error)));
    return pid;
}

} // namespace

Doorbell::Doorbell()
    : m_event(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK))
{
    if (descriptor() < 0)
        throw FileError("cannot record: " + systemError());
}

void Doorbell::ring() const
{
    eventfd_write(descriptor(), 1);
}

void Doorbell::clear() const
{
    eventfd_t rings = 0;
    eventfd_read(descriptor(), &rings);
}

bool isInstalled(const std::string& program)
{
    if (contains(program, "/"))
        return access(program.c_str(), X_OK) == 0;

    const char* path = std::getenv("PATH");
    const auto hasIt = [&](std::string_view folder) { return isInstalled(fmt::format("{}/{}", folder, program)); };
    return std::ranges::any_of(split(path ? path : "/bin:/usr/bin", ':'), hasIt);
}

struct ChildProcess::State {
    /// The child is reaped only under the lock, so that a signal cannot reach whoever gets its pid next.
    void awaitEnd()
    {
        constexpr int signalBase = 128;
        siginfo_t end{};
        while (waitid(P_PID, id_t(pid), &end, WEXITED | WNOWAIT) != 0 && errno == EINTR)
            continue;

        const std::lock_guard lock(mutex);
        waitpid(pid, nullptr, 0);
        status = end.si_code == CLD_EXITED ? end.si_status : signalBase + end.si_status;
        ended.notify_all();
    }

    pid_t pid = 0;
    bool leadsGroup = false;
    std::mutex mutex;
    std::condition_variable ended;
    std::optional<int> status;
};

ChildProcess::ChildProcess(std::vector<std::string> command, const Setup& setup, std::shared_ptr<const Doorbell> bell)
    : m_state(std::make_shared<State>())
{
    m_state->pid = spawn(command, setup);
    m_state->leadsGroup = setup.hasOwnSession;
    std::thread([state = m_state, bell = std::move(bell)] {
        state->awaitEnd();
        if (bell)
            bell->ring();
    }).detach();
}

std::optional<int> ChildProcess::status(std::chrono::milliseconds patience) const
{
    std::unique_lock lock(m_state->mutex);
    m_state->ended.wait_for(lock, patience, [this] { return m_state->status.has_value(); });
    return m_state->status;
}

int ChildProcess::wait() const
{
    std::unique_lock lock(m_state->mutex);
    while (!m_state->status)
        m_state->ended.wait(lock);
    return *m_state->status;
}

void ChildProcess::signal(int number) const
{
    const std::lock_guard lock(m_state->mutex);
    if (!m_state->status)
        kill(m_state->leadsGroup ? -m_state->pid : m_state->pid, number);
}

} // namespace tickscope
