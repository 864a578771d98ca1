#pragma once

#include "io/stream.h"
#include "io/wrapperfault.h"

#include <optional>
#include <span>

namespace tickscope {

enum class Compression : std::uint8_t { Gzip, Zlib, Zstd, Xz, Lzma, Bzip2 };

/// By magic number. A bare zlib stream has none worth trusting.
std::optional<Compression> detectCompression(std::string_view head);

/// A cut or corrupt stream ends at the fault, which goes to `faults`.
std::unique_ptr<Stream> decompress(Compression compression, std::unique_ptr<Stream> source, WrapperFaults& faults);

/// Unpacks one zlib or zstd block. False unless it fills `output` exactly.
bool decompressBlock(Compression compression, std::string_view block, std::span<char> output);

} // namespace tickscope
