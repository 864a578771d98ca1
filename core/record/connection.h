#pragma once

#include "io/childprocess.h"
#include "record/route.h"

#include <functional>
#include <thread>

namespace tickscope::record {

/// A running shell on the target. The end of its input is what makes the script restore everything, so that happens
/// however this program ends.
class Connection {
public:
    using Reader = std::function<void(std::string_view)>;

    Connection(const Route& route, std::size_t scriptLines, const std::shared_ptr<const Doorbell>& bell);
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    /// Gives the script some seconds to restore the target.
    ~Connection();

    /// A shell that is gone shows in its output, so this never fails.
    void send(std::string_view text) const;

    /// From now on, a thread sends this again and again, whatever keeps the caller.
    void repeat(std::string text, std::chrono::seconds period);

    /// Waits until there is something to read, or the bell rings. `takeLine` gets the whole lines
    /// of its output. Returns false at that output's end.
    bool read(const Reader& takeLine, const Reader& takeErrors);

    /// Once its output has ended: passes on its last words, and returns its exit status.
    std::optional<int> awaitEnd(const Reader& takeErrors);

    /// For a shell that has not got the script, so that there is nothing to wait for.
    void abort() const;

    /// What is written to this comes back as its errors.
    int errorsDescriptor() const { return m_errors.theirs.number(); }

private:
    struct Channel {
        Channel();

        Descriptor ours;
        Descriptor theirs;
    };

    void endInput();
    bool readErrors(const Reader& takeErrors) const;

    Channel m_input;
    Channel m_output;
    Channel m_errors;
    std::shared_ptr<const Doorbell> m_bell;
    ChildProcess m_process;
    /// The start of a line whose end has not come.
    std::string m_pending;
    std::jthread m_repeater;
};

} // namespace tickscope::record
