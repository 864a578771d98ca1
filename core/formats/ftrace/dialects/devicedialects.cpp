#include "base/text.h"
#include "formats/ftrace/dialects/dialect.h"

#include <array>
#include <cstdint>

namespace tickscope::ftrace {

// Each of these also takes the raw form of `trace-cmd report -R`, which is "name=value" throughout.

namespace {

/// "irq=28 name=radeon", the older "irq=7 handler=touch", or older NuttX's "irq=7". A name can hold anything.
void readHandlerEntry(std::string_view text, TextEvent& event)
{
    Scanner scanner(text);
    const auto irq = scanner.field<std::int32_t>("irq=");
    const bool hasName = scanner.skip(" name=") || scanner.skip(" handler=");
    if (!irq || (!hasName && !trimmed(scanner.rest()).empty()))
        return;

    event.fields.addNumber("irq", *irq);
    if (hasName)
        event.fields.add("name", scanner.rest());
}

/// "vec=9 [action=RCU]", or the older "softirq=6 action=TASKLET".
void readSoftirq(std::string_view text, TextEvent& event)
{
    event.fields.addPairs(text);
    event.fields.rename("softirq", "vec");
}

/// Adds the field that the text's last round brackets hold, if it ends in them.
void addBracketed(FieldList& fields, std::string_view name, std::string_view text)
{
    const auto inside = after(trimmedEnd(text), "(");
    if (inside && inside->ends_with(')'))
        fields.add(name, inside->substr(0, inside->size() - 1));
}

/// "(Rescheduling interrupts)".
void readIpi(std::string_view text, TextEvent& event)
{
    Scanner scanner(trimmedEnd(text));
    if (scanner.skip("reason="))
        event.fields.add("reason", scanner.rest());
    else if (text.starts_with('('))
        addBracketed(event.fields, "reason", text);
}

/// "target_mask=00000000,0000000c (Rescheduling interrupts)".
void readIpiRaise(std::string_view text, TextEvent& event)
{
    event.fields.addPairs(before(text, " ("));
    event.fields.rename("target_mask", "target_cpus");
    addBracketed(event.fields, "reason", text);
}

/// "perfcl_clk state=300000000 cpu_id=7" or "host1 flags-4 cnt-1": a name, and then whatever follows.
void readNameFirst(std::string_view text, TextEvent& event)
{
    Scanner scanner(text);
    scanner.skip("name=");
    event.fields.add("name", scanner.word());
    event.fields.addPairs(scanner.rest());
}

/// "pll 300000000".
void readClockRate(std::string_view text, TextEvent& event)
{
    readNameFirst(text, event);
    const auto rate = after(text, " ");
    if (rate && !contains(*rate, "="))
        event.fields.add("rate", *rate);
}

/// "name=radio type=0", "name=radio" or "radio state=0x10001". A name can hold blanks.
void readWakelock(std::string_view text, TextEvent& event)
{
    Scanner scanner(trimmedEnd(text));
    scanner.skip("name=");
    const std::string_view name = before(before(scanner.rest(), " type="), " state=");
    event.fields.add("name", name);
    event.fields.addPairs(scanner.rest().substr(name.size()));
}

/// "rpm_idle+0x15d/0x1a5:host1 ret=-16".
void readRuntimePmReturn(std::string_view text, TextEvent& event)
{
    if (text.starts_with("name=")) {
        readNameFirst(text, event);
    } else if (const auto rest = after(text, ":")) {
        event.fields.add("ip", before(text, ":"));
        readNameFirst(*rest, event);
    }
}

/// "suspend_enter[3] begin".
void readSuspendResume(std::string_view text, TextEvent& event)
{
    text = trimmedEnd(text);
    if (text.starts_with("action=")) {
        event.fields.addPairs(text);
        return;
    }

    event.fields.add("action", before(text, "["));
    event.fields.add("val", before(after(text, "[").value_or(""), "]"));
    if (text.ends_with(" begin"))
        event.fields.addWord("start", "begin", 1);
    else if (text.ends_with(" end"))
        event.fields.addWord("start", "end", 0);
}

/// "cpu: 0001 target: 0 step: 88 (takedown_cpu)" and "cpu: 0001 state: 88 step: 88 ret: 0".
void readHotplug(std::string_view text, TextEvent& event)
{
    if (text.starts_with("cpu=")) {
        event.fields.addPairs(text);
        return;
    }

    Scanner scanner(text);
    for (auto name = scanner.takeWhile(isWordCharacter); scanner.skip(':'); name = scanner.takeWhile(isWordCharacter)) {
        scanner.skipBlanks();
        event.fields.add(name, scanner.word());
        scanner.skipBlanks();
    }
    event.fields.rename("step", "idx");
    addBracketed(event.fields, "fun", scanner.rest());
}

/// Some kernels put a blank after "function", and no '='.
void readWithCallback(std::string_view text, TextEvent& event)
{
    event.fields.addPairs(text);
    if (contains(text, "function="))
        return;
    if (const auto function = after(text, "function "))
        event.fields.add("function", *function);
}

/// "work struct 00000000aaaa0001: function vmstat_update".
void readWork(std::string_view text, TextEvent& event)
{
    if (contains(text, "struct "))
        event.fields.add("work", before(wordAfter(text, "struct "), ":"));
    readWithCallback(text, event);
}

/// "spi0.1 ffff8881 len=4/4".
void readSpiMessage(std::string_view text, TextEvent& event)
{
    Scanner scanner(text);
    if (scanner.skip("spi")) {
        const std::string_view device = scanner.word();
        event.fields.add("bus_num", before(device, "."));
        if (const auto chip = after(device, "."))
            event.fields.add("chip_select", *chip);
        scanner.skipBlanks();
        event.fields.add("msg", scanner.word());
    }
    event.fields.addPairs(scanner.rest());
}

/// Some kernels call an hrtimer's pointer "timer".
void readHrtimer(std::string_view text, TextEvent& event)
{
    readWithCallback(text, event);
    event.fields.rename("timer", "hrtimer");
}

constexpr std::array dialects{
    Dialect{"irq_handler_entry", readHandlerEntry},
    Dialect{"softirq_entry", readSoftirq},
    Dialect{"softirq_exit", readSoftirq},
    Dialect{"ipi_entry", readIpi},
    Dialect{"ipi_exit", readIpi},
    Dialect{"ipi_raise", readIpiRaise},
    Dialect{"clock_set_rate", readNameFirst},
    Dialect{"clk_set_rate", readClockRate},
    Dialect{"wakelock_lock", readWakelock},
    Dialect{"wakelock_unlock", readWakelock},
    Dialect{"wakeup_source_activate", readWakelock},
    Dialect{"wakeup_source_deactivate", readWakelock},
    Dialect{"rpm_idle", readNameFirst},
    Dialect{"rpm_resume", readNameFirst},
    Dialect{"rpm_suspend", readNameFirst},
    Dialect{"rpm_return_int", readRuntimePmReturn},
    Dialect{"suspend_resume", readSuspendResume},
    Dialect{"cpuhp_enter", readHotplug},
    Dialect{"cpuhp_exit", readHotplug},
    Dialect{"workqueue_execute_start", readWork},
    Dialect{"workqueue_execute_end", readWork},
    Dialect{"spi_message_start", readSpiMessage},
    Dialect{"spi_message_done", readSpiMessage},
    Dialect{"hrtimer_start", readHrtimer},
    Dialect{"hrtimer_expire_entry", readHrtimer},
    Dialect{"timer_expire_entry", readWithCallback},
};

} // namespace

std::span<const Dialect> deviceDialects()
{
    return dialects;
}

} // namespace tickscope::ftrace
