#pragma once

#include <cstddef>
#include <cstdint>

/// What an input may hold. docs/formats.md lists these for users.
namespace tickscope::limits {

constexpr std::size_t lineBytes = std::size_t{16} << 20;
constexpr std::uint32_t cpus = 8192;
constexpr std::size_t rows = 1'000'000;
constexpr std::size_t callDepth = 1'000'000;
constexpr std::size_t jsonDepth = 256;
/// A Perfetto packet, and also what a compressed one unpacks to. One event of CTF.
constexpr std::size_t packetBytes = std::size_t{64} << 20;
constexpr std::size_t packedPacketDepth = 4;
constexpr std::size_t annotationDepth = 64;
/// CTF's metadata: its size, its kinds of stream, how deep its types nest, the fields of one event and of all, and the
/// length of an array.
constexpr std::size_t metadataBytes = std::size_t{32} << 20;
constexpr std::size_t streamClasses = 4096;
constexpr std::size_t typeDepth = 64;
constexpr std::size_t fieldsOfEvent = 16384;
constexpr std::size_t fieldsOfMetadata = 1'000'000;
constexpr std::uint64_t arrayLength = std::uint64_t{16} << 20;

constexpr std::size_t filterDepth = 64;
constexpr std::size_t printFormatDepth = 200;
constexpr std::uint64_t events = 4'000'000'000;
constexpr std::uint64_t unpackedBytes = std::uint64_t{256} << 30;
/// Real traces shrink 10 to 50 times. The ratio is checked once the output passes unpackedBytesAtAnyRatio.
constexpr std::uint64_t unpackRatio = 500;
constexpr std::uint64_t unpackedBytesAtAnyRatio = std::uint64_t{256} << 20;
/// The year 2049 on an epoch clock. Leaves room to add an offset to any two times and subtract them in 64 bits.
constexpr std::int64_t nanos = 2'500'000'000'000'000'000;
constexpr std::int64_t offset = 2'000'000'000'000'000'000;

} // namespace tickscope::limits
