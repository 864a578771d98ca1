#include "support/printedrecord.h"

#include "formats/tracedat/printedfields.h"

#include <fmt/format.h>

#include <cstdint>

namespace tickscope {

namespace {

constexpr std::string_view declarations = R"(name: sample
ID: 1
format:
    field:unsigned short common_type; offset:0; size:2; signed:0;
    field:int common_pid; offset:4; size:4; signed:1;
    field:int ret; offset:8; size:4; signed:1;
    field:unsigned int dev; offset:12; size:4; signed:0;
    field:long state; offset:16; size:8; signed:1;
    field:void * fn; offset:24; size:8; signed:0;
    field:const char * why; offset:32; size:8; signed:0;
    field:char comm[8]; offset:40; size:8; signed:0;
    field:u16 args[2]; offset:48; size:4; signed:0;
    field:__u8 addr[4]; offset:52; size:4; signed:0;
    field:__data_loc char[] path; offset:56; size:4; signed:0;

print fmt: )";

std::string sampleBytes()
{
    std::string bytes;
    const auto add = [&](std::uint64_t number, std::size_t size) {
        for (std::size_t byte = 0; byte < size; ++byte)
            bytes += char(number >> (8 * byte));
    };

    constexpr std::uint64_t pathAt = 60;
    add(1, 4);
    add(77, 4);
    add(std::uint64_t(-5), 4);
    add(8 << 20 | 16, 4);
    add(0x106, 8);
    add(0x1010, 8);
    add(0x9000, 8);
    bytes.append("dd\0junk", 8);
    add(0xff0003, 4);
    add(0x0100a8c0, 4);
    add(3 << 16 | pathAt, 4);
    return bytes.append("/a", 3);
}

} // namespace

PrintedRecord printSampleRecord(std::string_view printFormat)
{
    tracedat::DatFile dat{.symbols = "1000 T probe\n", .printkFormats = "0x9000 : \"timeout\"\n"};
    dat.formats.push_back(tracedat::parseEventFormat(std::string(declarations).append(printFormat)));
    const tracedat::Printer printer(dat);
    const std::string bytes = sampleBytes();
    const tracedat::Record record{bytes};

    PrintedRecord printed{printer.text(dat.formats.front(), record)};
    tracedat::PrintedFields fields(printer, dat.formats.front());
    fields.setRecord(record);
    for (std::size_t index = 0; index < fields.size(); ++index) {
        const auto number = fields.valueAt(index);
        printed.fields += fmt::format("{}={}({}) ", fields.nameAt(index), fields.textAt(index),
                                      number ? fmt::to_string(double(*number)) : "");
    }
    return printed;
}

} // namespace tickscope
