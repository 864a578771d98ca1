#include "formats/tracex/dump.h"

#include "base/errors.h"
#include "base/text.h"
#include "io/filewindow.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace tickscope::tracex {

namespace {

constexpr std::string_view bigEndianMagic = "TXTB";
constexpr std::string_view littleEndianMagic = "BTXT";
constexpr std::size_t entryBytes = 32;

/// The offsets of the fields in ThreadX's three structs.
namespace inheader {
enum : std::uint8_t {
    TimerMask = 4,
    Base = 8,
    RegistryStart = 12,
    NameBytes = 18,
    RegistryEnd = 20,
    BufferStart = 24,
    BufferEnd = 28,
    Current = 32
};
}
namespace inobject {
enum : std::uint8_t { IsDeleted = 0, Type = 1, PriorityHigh = 2, PriorityLow = 3, Address = 4, Name = 16 };
}
namespace inentry {
enum : std::uint8_t { Context = 0, Priority = 4, Id = 8, Stamp = 12, I1 = 16, I2 = 20, I3 = 24, I4 = 28 };
}

/// Bytes of the target's memory, in its byte order.
class Memory {
public:
    Memory(std::string_view bytes, bool isBigEndian)
        : m_bytes(bytes)
        , m_isBigEndian(isBigEndian)
    {
    }

    std::uint32_t number(std::size_t offset, std::size_t size = 4) const
    {
        std::uint32_t value = 0;
        for (std::size_t index = 0; index < size; ++index)
            value =
                value << 8 | static_cast<unsigned char>(m_bytes[offset + (m_isBigEndian ? index : size - 1 - index)]);
        return value;
    }

private:
    std::string_view m_bytes;
    bool m_isBigEndian;
};

/// Its pointers as offsets in the file.
struct Header {
    bool isBigEndian = false;
    std::uint32_t timerMask = 0;
    std::uint32_t nameBytes = 0;
    std::uint32_t registryStart = 0;
    std::uint32_t registryEnd = 0;
    std::uint32_t bufferStart = 0;
    std::uint32_t bufferEnd = 0;
    std::uint32_t current = 0;
};

Header readHeader(FileWindow& file)
{
    const std::string_view bytes = file.from(0, headerBytes);
    if (!isDump(bytes))
        throw FileError("is no TraceX dump: it must begin at the buffer's header, with the word 0x54585442");
    if (bytes.size() < headerBytes)
        throw FileError(fmt::format("ends at offset {}, within its header", bytes.size()));

    const bool isBigEndian = bytes.starts_with(bigEndianMagic);
    const Memory memory(bytes, isBigEndian);
    const std::uint32_t base = memory.number(inheader::Base);
    const Header header{.isBigEndian = isBigEndian,
                        .timerMask = memory.number(inheader::TimerMask),
                        .nameBytes = memory.number(inheader::NameBytes, 2),
                        .registryStart = memory.number(inheader::RegistryStart) - base,
                        .registryEnd = memory.number(inheader::RegistryEnd) - base,
                        .bufferStart = memory.number(inheader::BufferStart) - base,
                        .bufferEnd = memory.number(inheader::BufferEnd) - base,
                        .current = memory.number(inheader::Current) - base};

    if (!std::has_single_bit(std::uint64_t{header.timerMask} + 1) || header.timerMask == 0)
        throw FileError(fmt::format("offset 4: the timer's mask 0x{:x} is not a run of low bits", header.timerMask));
    if (header.registryStart > header.registryEnd)
        throw FileError("offset 12: the registry ends before it starts");
    const bool isInBuffer = header.bufferStart <= header.current && header.current <= header.bufferEnd;
    if (!isInBuffer || (header.current - header.bufferStart) % entryBytes != 0)
        throw FileError("offset 32: the pointer to the current entry is at no entry of the buffer");
    return header;
}

void readRegistry(FileWindow& file, const Header& header, Dump& dump)
{
    constexpr std::uint32_t threadType = 1;
    constexpr std::uint32_t hasPriorityFlag = 0x80;
    const std::size_t size = inobject::Name + header.nameBytes;
    for (std::uint64_t offset = header.registryStart; offset + size <= header.registryEnd; offset += size) {
        const std::string_view bytes = file.from(offset, size);
        if (bytes.size() < size)
            return;
        const Memory memory(bytes, header.isBigEndian);
        const std::uint32_t type = memory.number(inobject::Type, 1);
        if (type == 0)
            continue;

        Object object{std::string(before(bytes.substr(inobject::Name, header.nameBytes), {"\0", 1})),
                      type == threadType};
        const std::uint32_t highByte = memory.number(inobject::PriorityHigh, 1);
        if (object.isThread && (highByte & hasPriorityFlag) != 0)
            object.priority = (highByte & ~hasPriorityFlag) << 8 | memory.number(inobject::PriorityLow, 1);

        // An object that was deleted keeps its name, unless a living one has its address now.
        const bool isDeleted = memory.number(inobject::IsDeleted, 1) != 0;
        const std::uint32_t address = memory.number(inobject::Address);
        if (!isDeleted || !dump.objects.contains(address))
            dump.objects[address] = std::move(object);
    }
}

/// Returns whether the file has all of that part.
bool readEntries(FileWindow& file, const Header& header, std::pair<std::uint64_t, std::uint64_t> part, Dump& dump,
                 ProblemLog& problems)
{
    constexpr std::uint32_t invalidId = 0xffffffff;
    constexpr unsigned cpuShift = 24;
    for (std::uint64_t offset = part.first; offset + entryBytes <= part.second; offset += entryBytes) {
        const std::string_view bytes = file.from(offset, entryBytes);
        if (bytes.size() < entryBytes)
            return false;
        const Memory memory(bytes, header.isBigEndian);
        if (memory.number(inentry::Context) == Entry::unused)
            continue;

        const std::uint32_t id = memory.number(inentry::Id);
        if (id == invalidId) {
            problems.note(problem::unknownRecord, 0,
                          fmt::format("offset {}: an entry is marked as invalid, and was skipped", offset));
            continue;
        }
        dump.entries.push_back({.context = memory.number(inentry::Context),
                                .priorityWord = memory.number(inentry::Priority),
                                .id = id & ((1U << cpuShift) - 1),
                                .stamp = memory.number(inentry::Stamp) & header.timerMask,
                                .info = {memory.number(inentry::I1), memory.number(inentry::I2),
                                         memory.number(inentry::I3), memory.number(inentry::I4)},
                                .cpu = std::uint8_t(id >> cpuShift)});
    }
    return true;
}

} // namespace

std::uint32_t Entry::priority() const
{
    // Newer versions set the top bit, and have the preemption threshold in the upper half.
    constexpr std::uint32_t hasThresholdFlag = 0x80000000;
    constexpr std::uint32_t lowerHalf = 0xffff;
    return (priorityWord & hasThresholdFlag) != 0 ? priorityWord & lowerHalf : priorityWord;
}

bool isDump(std::string_view head)
{
    return head.starts_with(bigEndianMagic) || head.starts_with(littleEndianMagic);
}

Dump readDump(const std::shared_ptr<const File>& content, ProblemLog& problems)
{
    FileWindow file(content);
    const Header header = readHeader(file);
    Dump dump{.timerMask = header.timerMask};
    readRegistry(file, header, dump);

    // The current entry is the next to be overwritten, and so the oldest.
    const bool hasOlder = readEntries(file, header, {header.current, header.bufferEnd}, dump, problems);
    const std::size_t olderCount = dump.entries.size();
    const bool hasNewer = readEntries(file, header, {header.bufferStart, header.current}, dump, problems);
    if (hasOlder && hasNewer)
        return dump;

    const std::string message =
        fmt::format("the file ends at offset {}, and its buffer at {}", content->size(), header.bufferEnd);
    if (!hasNewer)
        problems.noteLoss({problem::damagedFile, Loss::AfterLastEvent()}, message);
    else
        problems.note(problem::damagedFile, 0, message);
    if (olderCount > 0 && olderCount < dump.entries.size())
        dump.entries[olderCount].followsGap = true;
    return dump;
}

} // namespace tickscope::tracex
