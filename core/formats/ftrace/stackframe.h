#pragma once

#include <cstdint>
#include <string_view>

namespace tickscope::ftrace {

/// One frame of a stack, as a line has it.
struct PrintedFrame {
    /// 0 if the line has none.
    std::uint64_t address = 0;
    /// Without its offset. Empty if the line has no name for it.
    std::string_view function;
    /// The shared library that perf says it is in. Empty for the kernel and for a program's own file.
    std::string_view library;
};

/// The kernel's " => kfree", or perf's indented "ffffffff8120 kfree+0x10 ([kernel.kallsyms])".
bool isStackFrame(std::string_view line);
/// Takes such a line, or what follows the event's name in a sample that has no call chain.
PrintedFrame parseFrame(std::string_view line);

} // namespace tickscope::ftrace
