#include "support/proto.h"

#include <protozero/pbf_writer.hpp>
#include <zlib.h>

namespace tickscope {

Proto& Proto::number(std::uint32_t id, std::int64_t value)
{
    protozero::pbf_writer(m_bytes).add_int64(id, value);
    return *this;
}

Proto& Proto::real(std::uint32_t id, double value)
{
    protozero::pbf_writer(m_bytes).add_double(id, value);
    return *this;
}

Proto& Proto::fixed(std::uint32_t id, std::uint64_t value)
{
    protozero::pbf_writer(m_bytes).add_fixed64(id, value);
    return *this;
}

Proto& Proto::text(std::uint32_t id, std::string_view value)
{
    protozero::pbf_writer(m_bytes).add_bytes(id, value.data(), value.size());
    return *this;
}

Proto& Proto::packed(std::uint32_t id, const std::vector<std::int64_t>& values)
{
    protozero::pbf_writer(m_bytes).add_packed_int64(id, values.begin(), values.end());
    return *this;
}

std::string zlibPacket(std::string_view packets)
{
    uLongf size = compressBound(packets.size());
    std::string packed(size, '\0');
    compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(packets.data()),
             packets.size());
    packed.resize(size);
    return Proto().text(50, packed).asPacket();
}

} // namespace tickscope
