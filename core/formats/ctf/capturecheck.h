#pragma once

#include "formats/ctf/streamreader.h"
#include "trackers/system/recordsbuilder.h"

#include <map>
#include <set>
#include <tuple>

namespace tickscope::ctf {

/// Two captures of one firmware have the same metadata, and so look like two streams of one capture. They give
/// themselves away by taking turns at saying who runs on a CPU.
class CaptureCheck {
public:
    /// The reader's event is a switch. Throws FileError.
    void noteSwitch(const StreamReader& reader);

private:
    /// A CPU, a stream_id, and the stream where it has an instance id. Streams that say that they differ may share a
    /// CPU.
    using Lane = std::tuple<kernel::CpuId, std::uint64_t, const StreamReader*>;

    struct Files {
        const StreamFile* last = nullptr;
        std::set<const StreamFile*> all;
    };

    kernel::StateTable<const Packet*> m_lastPackets;
    std::map<Lane, Files> m_files;
};

} // namespace tickscope::ctf
