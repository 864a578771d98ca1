#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope {

/// Writes a protobuf message, field by field.
class Proto {
public:
    Proto& number(std::uint32_t id, std::int64_t value);
    Proto& real(std::uint32_t id, double value);
    Proto& fixed(std::uint32_t id, std::uint64_t value);
    Proto& text(std::uint32_t id, std::string_view value);
    Proto& message(std::uint32_t id, const Proto& value) { return text(id, value.bytes()); }
    Proto& packed(std::uint32_t id, const std::vector<std::int64_t>& values);

    const std::string& bytes() const { return m_bytes; }
    /// As a Perfetto file has it.
    std::string asPacket() const { return Proto().message(1, *this).bytes(); }

private:
    std::string m_bytes;
};

/// One packet that holds those.
std::string zlibPacket(std::string_view packets);

} // namespace tickscope
