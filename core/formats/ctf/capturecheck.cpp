#include "formats/ctf/capturecheck.h"

#include "base/errors.h"
#include "base/text.h"

#include <fmt/format.h>

#include <utility>

namespace tickscope::ctf {

void CaptureCheck::noteSwitch(const StreamReader& reader)
{
    const Packet& packet = reader.packet();
    if (std::exchange(m_lastPackets[reader.cpu()], &packet) == &packet)
        return;

    const StreamReader* instance = packet.file->domain->layout.known.instanceId ? &reader : nullptr;
    Files& files = m_files[{reader.cpu(), packet.layout->id, instance}];
    const StreamFile* previous = std::exchange(files.last, packet.file);
    const bool isNew = files.all.insert(packet.file).second;
    if (isNew || previous == packet.file)
        return;

    throw FileError(fmt::format("{} and {} both say who runs on cpu{} at one time, so they are two captures: keep each "
                                "in a folder of its own, with the metadata, and open that",
                                printable(packet.file->file.name), printable(previous->file.name), reader.cpu()));
}

} // namespace tickscope::ctf
