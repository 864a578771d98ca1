#include "formats/ctf/kernelfields.h"

#include "base/text.h"
#include "model/kernel/profile.h"
#include "trackers/linux/rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace tickscope::ctf {

namespace {

using Conversion = KernelType::Conversion;

std::string kernelNameOfLttng(std::string_view name)
{
    // Before 2.6, a system call's entry is "sys_" and its name, and one event with no name stands for every exit.
    if (name.starts_with("sys_"))
        return "";

    constexpr std::array<std::pair<std::string_view, std::string_view>, 7> prefixes{
        {{"irq_softirq_", "softirq_"},
         {"timer_hrtimer_", "hrtimer_"},
         {"x86_irq_vectors_", ""},
         {"syscall_entry_", "sys_enter_"},
         {"syscall_exit_", "sys_exit_"},
         {"compat_syscall_entry_", "sys_enter_"},
         {"compat_syscall_exit_", "sys_exit_"}}};
    for (const auto& [own, kernels] : prefixes) {
        if (name.starts_with(own))
            return fmt::format("{}{}", kernels, name.substr(own.size()));
    }

    Scanner scanner(name);
    const bool hasSubsystem = scanner.skip("power_") && tracepoint::isListed(scanner.rest());
    return std::string(hasSubsystem ? scanner.rest() : name);
}

/// LTTng calls a thread's id its tid, and its process's the pid. The events of signals keep the kernel's word.
std::string kernelNameOfField(std::string_view event, std::string_view name)
{
    if (event.starts_with("signal_"))
        return std::string(name);

    const std::size_t lastWord = name.rfind('_') + 1;
    if (name.substr(lastWord) == "tid")
        return fmt::format("{}pid", name.substr(0, lastWord));
    if (name.substr(lastWord) == "pid")
        return fmt::format("{}tgid", name.substr(0, lastWord));
    return std::string(name);
}

/// Early versions leave the offset out of a wake event's priority, and no value tells which it is. The switch that
/// follows has it too. Those kernels' wake events have the field `success`.
bool hasDoubtfulPriority(const EventLayout& event)
{
    return event.name.starts_with("sched_wakeup") && event.fields.findInteger("success");
}

void addLttngField(KernelType& type, const EventLayout& event, const Step& field)
{
    const bool isPriority = type.name.starts_with("sched_") && field.name.ends_with("prio");
    if (isPriority && hasDoubtfulPriority(event))
        return;
    Conversion conversion = isPriority ? Conversion::Priority : Conversion::None;
    if (field.name == "rwbs")
        conversion = Conversion::RequestFlags;
    type.fields.push_back({kernelNameOfField(type.name, field.name), &field, conversion});
}

/// LTTng has bits where the kernel has letters.
std::string_view lettersOfRequest(std::uint64_t flags)
{
    enum Flag : std::uint8_t { Write = 1, Discard = 2, Read = 4 };
    if ((flags & Discard) != 0)
        return "D";
    if ((flags & Write) != 0)
        return "W";
    return (flags & Read) != 0 ? "R" : "N";
}

} // namespace

KernelType KernelType::of(const EventLayout& event, const Domain& domain)
{
    const bool isOfPerf = domain.tracer == Tracer::Perf;
    KernelType type{isOfPerf ? std::string(after(event.name, ":").value_or("")) : kernelNameOfLttng(event.name)};
    for (const Step* field : event.fields.plainFields()) {
        if (!isOfPerf)
            addLttngField(type, event, *field);
        else if (!field->name.starts_with("perf_") && !field->name.starts_with("common_"))
            type.fields.push_back({field->name, field});
    }
    for (Field& field : type.fields) {
        if (field.name == "function" || field.name == "fun" || field.name == "caller")
            field.conversion = Conversion::Function;
    }
    return type;
}

std::size_t KernelFields::indexOf(const FieldName& name) const
{
    std::vector<std::uint32_t>& known = m_type->indexPlusOneByName;
    if (name.id() >= known.size()) [[unlikely]]
        known.resize(name.id() + 1);
    if (known[name.id()] == 0) [[unlikely]] {
        const auto found = std::ranges::find(m_type->fields, name.text(), &KernelType::Field::name);
        known[name.id()] = std::uint32_t(found - m_type->fields.begin()) + 1;
    }
    const std::size_t index = known[name.id()] - 1;
    return index < m_type->fields.size() ? index : absent;
}

std::optional<Wide> KernelFields::numberAt(std::size_t index) const
{
    // LTTng counts priorities from the first that is not real-time.
    constexpr int priorityOffset = 100;
    const KernelType::Field& field = m_type->fields[index];
    if (field.step->isText())
        return std::nullopt;
    const Wide number = field.step->numberOf((*m_reader)[*field.step].bits);
    return field.conversion == Conversion::Priority ? number + priorityOffset : number;
}

std::string_view KernelFields::functionAt(std::uint64_t address) const
{
    std::string& name = m_functions[address];
    if (name.empty()) {
        const auto function = m_symbols ? m_symbols->find(address) : std::nullopt;
        name = function ? m_symbols->nameOf(*function) : kernel::addressText(address);
    }
    return name;
}

std::string_view KernelFields::textAt(std::size_t index) const
{
    const KernelType::Field& field = m_type->fields[index];
    const FieldValue& value = (*m_reader)[*field.step];
    if (field.step->isText())
        return value.text();
    if (field.conversion == Conversion::Function)
        return functionAt(value.bits);
    if (field.conversion == Conversion::RequestFlags)
        return lettersOfRequest(value.bits);

    if (index >= m_digits.size())
        m_digits.resize(index + 1);
    m_digits[index] = field.step->isSigned ? std::to_string(std::int64_t(value.bits)) : std::to_string(value.bits);
    return m_digits[index];
}

} // namespace tickscope::ctf
