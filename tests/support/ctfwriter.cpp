#include "support/ctfwriter.h"

#include "analysis/events/eventview.h"
#include "base/text.h"
#include "io/output.h"
#include "support/rtossimulation.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

namespace tickscope {

namespace {

class ZephyrRecorder : public RtosRecorder {
public:
    using enum ZephyrWriter::Id;

    void enter(const SimulatedInterrupt&) override { writer.add(now, IsrEnter); }
    void exit(const SimulatedInterrupt&) override { writer.add(now, IsrExit); }

    void run(const SimulatedTask* task) override
    {
        if (now > 0 || task)
            addThread(SwitchedOut, m_running);
        addThread(SwitchedIn, task);
        m_running = task;
    }

    void ready(const SimulatedTask& task) override
    {
        if (now == 0)
            writer.thread(now, PrioritySet, task.address, task.name)
                .stream.number(std::uint64_t(-std::int64_t{task.urgency}), 8);
        addThread(Ready, &task);
    }

    void give(const SimulatedObject& object) override
    {
        writer.call(now, PutEnter, object.address).call(now, PutExit, object.address);
    }

    void wait(const SimulatedTask& task, const SimulatedTask*) override
    {
        writer.call(now, task.object ? GetEnter : SleepEnter, task.object ? task.object->address : 0);
        addThread(Pend, &task);
        m_hasWaited.insert(&task);
    }

    void beginWork(const SimulatedTask& task) override
    {
        if (m_hasWaited.contains(&task))
            writer.call(now, task.object ? GetExit : SleepExit, task.object ? task.object->address : 0);
    }

    void endWork(const SimulatedTask&) override {}

    ZephyrWriter writer;

private:
    void addThread(ZephyrWriter::Id id, const SimulatedTask* task)
    {
        constexpr std::uint32_t idleThread = 0x20000800;
        writer.thread(now, id, task ? task->address : idleThread, task ? task->name : "idle");
    }

    const SimulatedTask* m_running = nullptr;
    std::set<const SimulatedTask*> m_hasWaited;
};

constexpr std::string_view lttngHead = R"(
trace { major = 1; minor = 8; byte_order = le; uuid = "00000000-0000-0000-0000-000000000001";
    packet.header := struct { u32 magic; u32 stream_id; u64 stream_instance_id; }; };
env { domain = "kernel"; tracer_name = "lttng-modules"; tracer_major = 2; tracer_minor = 13; };
clock { name = monotonic; freq = 1000000000; offset = 0; };
typealias integer { size = 27; align = 1; map = clock.monotonic.value; } := short_stamp;
typealias integer { size = 64; align = 8; map = clock.monotonic.value; } := stamp;
struct packet_context { stamp timestamp_begin; stamp timestamp_end; u64 content_size; u64 packet_size;
    u64 packet_seq_num; u64 events_discarded; u32 cpu_id; };
struct event_header {
    enum : integer { size = 5; align = 1; } { compact = 0 ... 30, extended = 31 } id;
    variant <id> { struct { short_stamp timestamp; } compact; struct { u32 id; stamp timestamp; } extended; } v;
} align(8);
)";

/// One of the kernel's fields, as LTTng has it.
struct LttngField {
    enum class Type : std::uint8_t { Number, Priority, State, Comm, String };

    FieldName name;
    Type type;

    std::string declaration() const
    {
        const std::string_view own = name.text();
        const std::string renamed =
            own.ends_with("pid") ? fmt::format("{}tid", own.substr(0, own.size() - 3)) : std::string(own);
        if (type == Type::Comm)
            return fmt::format("letter _{}[16]; ", renamed);
        return fmt::format("{} _{}; ", type == Type::String ? "string" : "i32", renamed);
    }

    void write(const Fields& fields, BitWriter& out) const
    {
        const std::string_view text = fields.text(name).value_or("");
        if (type == Type::Comm)
            out.text(text, 16);
        else if (type == Type::String)
            out.string(text);
        else if (type == Type::State)
            out.number(numberOfState(text), 32);
        else
            out.number(
                std::uint64_t(fields.number<std::int64_t>(name).value_or(0) - (type == Type::Priority ? 100 : 0)), 32);
    }

    static std::uint64_t numberOfState(std::string_view letters)
    {
        const std::size_t bit = std::string_view("SDTtXZPI").find(letters.front());
        return bit == npos ? 0 : std::uint64_t{1} << bit;
    }
};

struct LttngType {
    std::string name;
    std::vector<LttngField> fields;

    static LttngType of(std::string_view event, const Fields& fields)
    {
        const bool isVector = fields.size() == 1 && fields.nameAt(0) == "vector";
        std::string_view prefix = isVector ? "x86_irq_vectors_" : "";
        if (event.starts_with("softirq_"))
            prefix = "irq_";
        else if (event.starts_with("cpu_"))
            prefix = "power_";

        LttngType type{fmt::format("{}{}", prefix, event)};
        const bool keepsFields = !prefix.empty() || event.starts_with("sched_") || event.starts_with("irq_");
        for (std::size_t index = 0; keepsFields && index < fields.size(); ++index) {
            const std::string_view name = fields.nameAt(index);
            LttngField::Type kind = fields.numberAt(index) ? LttngField::Type::Number : LttngField::Type::String;
            if (name.ends_with("comm"))
                kind = LttngField::Type::Comm;
            else if (name.ends_with("prio"))
                kind = LttngField::Type::Priority;
            else if (name == "prev_state")
                kind = LttngField::Type::State;
            type.fields.push_back({FieldName(name), kind});
        }
        return type;
    }
};

/// One CPU's packets.
struct LttngStream {
    std::string file;
    BitWriter events;
    std::uint64_t packets = 0;
    std::uint64_t begin = 0;
    std::uint64_t last = 0;

    void addHeader(std::uint64_t id, std::uint64_t time)
    {
        constexpr std::uint64_t extended = 31;
        constexpr unsigned shortStampBits = 27;
        if (events.bits == 0)
            begin = last = time;
        if (id < extended && (time - last) >> shortStampBits == 0)
            events.number(id, 5).number(time, shortStampBits);
        else
            events.number(extended, 5).align(8).number(id, 32).number(time, 64);
        last = time;
    }

    void flush(std::uint32_t cpu)
    {
        constexpr std::uint64_t headBits = std::uint64_t{68} * 8;
        const std::uint64_t size = headBits + events.bits;
        BitWriter head;
        head.number(0xc1fc1fc1, 32).number(0, 32).number(cpu, 64).number(begin, 64).number(last, 64);
        head.number(size, 64).number(size, 64).number(packets++, 64).number(0, 64).number(cpu, 32);
        file += head.bytes + std::exchange(events, {}).bytes;
    }
};

} // namespace

std::string tarOf(const CtfFiles& files)
{
    constexpr std::size_t blockBytes = 512;
    constexpr std::size_t checksumAt = 148;
    std::string archive;
    for (const auto& [name, content] : files) {
        BitWriter header;
        header.text(name, 100)
            .text("0000644", 8)
            .text("0", 8)
            .text("0", 8)
            .text(fmt::format("{:011o}", content.size()), 12)
            .text("0", 12);
        header.text("        0", 109).text("ustar", 6).text("00", 2).align(blockBytes * 8);
        const auto add = [](unsigned sum, char byte) { return sum + static_cast<unsigned char>(byte); };
        header.bytes.replace(
            checksumAt, 7,
            fmt::format("{:06o}{}", std::accumulate(header.bytes.begin(), header.bytes.end(), 0U, add), '\0'));
        archive += header.bytes + content;
        archive.append((blockBytes - content.size() % blockBytes) % blockBytes, '\0');
    }
    return archive.append(2 * blockBytes, '\0');
}

void writeFolder(const std::string& folder, const CtfFiles& files)
{
    for (const auto& [name, content] : files) {
        const auto path = std::filesystem::path(folder) / name;
        std::filesystem::create_directories(path.parent_path());
        writeFile(path, content);
    }
}

std::string ctfIntegers()
{
    std::string text = "/* CTF 1.8 */\ntypealias integer { size = 8; encoding = UTF8; } := letter;";
    for (const int size : {8, 16, 32, 64})
        text += fmt::format(
            " typealias integer {{ size = {0}; }} := u{0}; typealias integer {{ size = {0}; signed = true; }} := i{0};",
            size);
    return text + '\n';
}

CtfFiles everyCtfType(bool isBigEndian)
{
    const std::string metadata =
        ctfIntegers() + fmt::format("trace {{ major = 1; minor = 8; byte_order = {};", isBigEndian ? "be" : "le") + R"(
    packet.header := struct { u32 magic; }; };
typealias integer { size = 32; align = 32; base = hex; } := unsigned long;
typedef i16 sample_t, pair_t[2];
clock { name = cycles; freq = 0x3E8; offset_s = 100; offset = 500; description = "a \"slow\" one"; };
typealias integer { size = 64; map = clock.cycles.value; } := stamp_t;
callsite { name = "skipped"; func = "main"; file = "main.c"; line = 3; ip = 0x10; };
enum kinds : integer { size = 2; } { none, wide, "text" = 2 ... 3 };
variant detail { struct {} none; integer { size = 64; align = 64; } wide; string text; };
stream {
    packet.context := struct { u16 packet_size; u16 content_size; stamp_t timestamp_begin; u8 width; };
    event.header := struct { integer { size = 3; } id; integer { size = 9; map = clock.cycles.value; } low; } align(8);
};
event { name = "all:types"; id = 05; // in octal
    context := struct { u8 _channel; };
    fields := struct {
        integer { size = 11; signed = 1; } delta;
        enum kinds kind;
        variant detail <kind> detail;
        floating_point { exp_dig = 8; mant_dig = 24; align = 32; } volts;
        u8 count;
        struct { sample_t values[count]; pair_t pair; } window;
        letter code[stream.packet.context.width];
        const unsigned long address;
        integer { size = 16; byte_order = network; } port;
    };
};
)";

    BitWriter out{isBigEndian};
    out.number(0xc1fc1fc1, 32).number(0, 32).number(500, 64).number(3, 8);
    for (const bool isText : {false, true}) {
        // The second stamp's nine bits have wrapped. The fields are aligned as their widest member, but for the
        // variant's.
        out.align(8).number(5, 3).number(isText ? 2 : 510, 9).align(8).number(7, 8);
        out.align(32).number(std::uint64_t(-473), 11).number(isText ? 3 : 1, 2);
        if (isText)
            out.string("two words");
        else
            out.align(64).number(0xfedcba9876543210, 64);
        out.align(32)
            .number(0xbfc00000, 32)
            .number(2, 8)
            .number(std::uint64_t(-1), 16)
            .number(9, 16)
            .number(3, 16)
            .number(4, 16);
        out.text(isText ? "a" : "abc", 3).align(32).number(0x2000a1c0, 32).text("\x12\x34", 2);
    }
    const std::uint64_t content = out.bits;
    out.align(256);
    out.bytes.replace(4, 4, BitWriter{isBigEndian}.number(out.bits, 16).number(content, 16).bytes);
    return {{"metadata", metadata}, {"channel0_0", out.bytes}};
}

ZephyrWriter& ZephyrWriter::add(std::uint64_t micros, Id id)
{
    stream.number(micros * 1000, 32).number(id, 8);
    return *this;
}

ZephyrWriter& ZephyrWriter::thread(std::uint64_t micros, Id id, std::uint32_t address, std::string_view name)
{
    add(micros, id).stream.number(address, 32).text(name, 20);
    return *this;
}

ZephyrWriter& ZephyrWriter::call(std::uint64_t micros, Id id, std::uint32_t object)
{
    add(micros, id).stream.number(object, 32);
    return *this;
}

CtfFiles ZephyrWriter::files() const
{
    std::string metadata = ctfIntegers()
                         + "trace { major = 1; minor = 8; byte_order = le; };\nstream { event.header := struct { u32 "
                           "timestamp; u8 id; }; };\n";
    int id = SwitchedIn;
    const auto declare = [&](std::initializer_list<std::string_view> names, std::string_view fields) {
        for (const std::string_view name : names)
            metadata +=
                fmt::format("event {{ name = {}; id = {}; fields := struct {{ {} }}; }};\n", name, id++, fields);
    };
    declare({"thread_switched_in", "thread_switched_out", "thread_sched_ready", "thread_sched_pend"},
            "u32 thread_id; letter name[20];");
    declare({"thread_priority_set"}, "u32 thread_id; letter name[20]; i8 prio;");
    declare({"isr_enter", "isr_exit", "idle"}, "");
    declare({"msgq_get_enter", "msgq_get_exit", "msgq_put_enter", "msgq_put_exit", "k_sleep_enter", "k_sleep_exit"},
            "u32 id;");
    return {{"metadata", metadata}, {"channel0_0", stream.bytes}};
}

CtfFiles simulatedZephyr(std::uint64_t micros)
{
    ZephyrRecorder recorder;
    simulateRtos(micros, recorder);
    return recorder.writer.files();
}

CtfFiles asLttng(const Trace& trace, bool hasTidContext, std::size_t packetBytes)
{
    std::map<EventType, LttngType> types;
    std::map<std::uint32_t, LttngStream> streams;
    EventView event(trace);
    for (std::size_t index = 0; index < trace.events.size(); ++index) {
        event.moveTo(index);
        const EventFields& fields = event.fields();
        if (!types.contains(event.type()))
            types.emplace(event.type(), LttngType::of(event.typeName(), *fields.own));

        LttngStream& stream = streams[fields.cpu.value_or(0)];
        stream.addHeader(event.type(), std::uint64_t(event.time()));
        if (hasTidContext)
            stream.events.number(std::uint64_t(fields.pid.value_or(0)), 32);
        for (const LttngField& field : types.at(event.type()).fields)
            field.write(*fields.own, stream.events);
        if (stream.events.bytes.size() >= packetBytes)
            stream.flush(fields.cpu.value_or(0));
    }

    CtfFiles files;
    for (auto& [cpu, stream] : streams) {
        if (stream.events.bits > 0)
            stream.flush(cpu);
        files[fmt::format("channel0_{}", cpu)] = std::move(stream.file);
    }

    std::string& metadata = files["metadata"] = ctfIntegers().append(lttngHead);
    metadata += fmt::format(
        "stream {{ id = 0; packet.context := struct packet_context; event.header := struct event_header;{} }};\n",
        hasTidContext ? " event.context := struct { i32 _tid; };" : "");
    for (const auto& [id, type] : types) {
        std::string fields;
        for (const LttngField& field : type.fields)
            fields += field.declaration();
        metadata += fmt::format("event {{ name = \"{}\"; id = {}; stream_id = 0; fields := struct {{ {}}}; }};\n",
                                type.name, id, fields);
    }
    return files;
}

} // namespace tickscope
