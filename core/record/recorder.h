#pragma once

#include "io/childprocess.h"
#include "record/request.h"

#include <atomic>
#include <chrono>
#include <functional>

namespace tickscope::record {

struct Status {
    enum class Stage : std::uint8_t { Connecting, Recording, Fetching };

    /// "Recording board: 12 s, 48,000 events".
    std::string text(const Target& target) const;

    Stage stage = Stage::Connecting;
    std::chrono::steady_clock::time_point startedAt;
    std::uint64_t events = 0;
    /// How much has been fetched, where the whole is known.
    std::optional<double> fraction;
};

/// Whoever waits for a recording. It is called on the thread that records, and all of it must be set.
struct Listener {
    std::function<void(const Status&)> statusChanged;
    /// A sentence on what the recording lacks, or on what had to be done for it.
    std::function<void(const std::string&)> noted;
    /// What ssh, sudo, adb and the command print.
    std::function<void(std::string_view)> printed;
    /// For sudo on the target. Unset if the user gives none.
    std::function<std::optional<std::string>()> askPassword;

    /// Whether ssh and sudo may ask on our terminal, and a local command may use our input and output.
    bool sharesTerminal = false;
};

struct Recording {
    enum class Ending : std::uint8_t { AsAsked, Caught, NothingCaught, Interrupted, CutShort };

    /// A sentence for the user. It is empty where nothing needs saying.
    std::string remark() const;

    std::string path;
    Ending ending = Ending::AsAsked;
    /// Why it was cut short.
    std::string cause;
};

/// Makes one recording. Only run() waits, and the other two may be called on any thread, or in a signal handler.
class Recorder {
public:
    /// Throws FileError where there is nothing to keep, and Cancelled if it was stopped before it began.
    Recording run(const Request& request, const std::string& path, const Listener& listener);

    /// Ends the recording, and fetches its events.
    void stop();
    /// Also gives up the events that have not been fetched.
    void abandon();

private:
    class Run;

    std::shared_ptr<const Doorbell> m_bell = std::make_shared<Doorbell>();
    std::atomic<bool> m_isStopped = false;
    std::atomic<bool> m_isAbandoned = false;
};

} // namespace tickscope::record
