#include "analysis/calls/fingerprint.h"

#include "base/unaligned.h"

namespace tickscope::fingerprint {

namespace {

std::uint64_t ofShortName(std::string_view name)
{
    std::uint64_t bytes = 0;
    if (name.size() >= 4) {
        const std::uint64_t start = loadUnaligned<std::uint32_t>(name.data());
        const std::uint64_t end = loadUnaligned<std::uint32_t>(name.data() + name.size() - 4);
        bytes = start << 32 | end;
    } else {
        for (const char c : name)
            bytes = bytes << 8 | static_cast<unsigned char>(c);
    }
    return combine(bytes, name.size());
}

} // namespace

std::uint64_t ofName(std::string_view name)
{
    const std::size_t size = name.size();
    if (size < 8)
        return ofShortName(name);

    const auto wordAt = [name](std::size_t at) { return loadUnaligned<std::uint64_t>(name.data() + at); };
    std::uint64_t value = size;
    for (std::size_t at = 0; at + 16 < size; at += 16)
        value = combine(wordAt(at), wordAt(at + 8) ^ value);

    const std::size_t lastPair = size < 16 ? 0 : size - 16;
    return combine(wordAt(lastPair), wordAt(size - 8) ^ value);
}

std::uint64_t combine(std::uint64_t first, std::uint64_t second)
{
    __extension__ using Product = unsigned __int128;
    const Product product = Product(first ^ 0x9e3779b97f4a7c15) * (second ^ 0xd1b54a32d192ed03);
    return std::uint64_t(product) ^ std::uint64_t(product >> 64);
}

} // namespace tickscope::fingerprint
