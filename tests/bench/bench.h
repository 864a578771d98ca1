#pragma once

#include "arguments.h"
#include "model/trace.h"

#include <functional>
#include <string>

namespace tickscope {

double millisecondsOf(const std::function<void()>& work);
TracePointer loadForBench(const std::string& path);

/// Prints the longest stall of the GUI thread over a script, and on standard error that of each step.
void findStalls(const std::string& path);

void addRequired(Arguments& command, const std::string& name, std::string& value, const std::string& help);

/// Adds a command whose only argument is the path of a trace.
void addTraceCommand(Arguments& program, const std::string& name, const std::string& help,
                     const std::function<int(const std::string& path)>& run);

void addFrameCommands(Arguments& program);
void addTableCommands(Arguments& program);
void addWriterCommands(Arguments& program);
void addKernelSharkCommand(Arguments& program);

} // namespace tickscope
