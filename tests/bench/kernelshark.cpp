#include "base/errors.h"
#include "bench/bench.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <string>

namespace tickscope {

namespace {

/// Found at run time, so that the build does not need KernelShark.
template <typename Function>
Function* findFunction(const char* name)
{
    static void* const library = dlopen("libkshark.so.2", RTLD_NOW);
    void* function = library ? dlsym(library, name) : nullptr;
    if (!function)
        throw FileError("libkshark is missing: install the package kernelshark");
    return reinterpret_cast<Function*>(function);
}

ssize_t loadEntries(void* context, const std::string& path)
{
    const int stream = findFunction<int(void*, const char*)>("kshark_open")(context, path.c_str());
    if (stream < 0)
        return 0;
    void* entries = nullptr;
    return findFunction<ssize_t(void*, int, void**)>("kshark_load_entries")(context, stream, &entries);
}

int timeLoading(const std::string& path)
{
    void* context = nullptr;
    findFunction<bool(void**)>("kshark_instance")(&context);

    ssize_t count = 0;
    const double time = millisecondsOf([&] { count = loadEntries(context, path); });
    fmt::print("load_ms={:.1f} events={}\n", time, count);
    return count > 0 ? Done : FileFailed;
}

} // namespace

void addKernelSharkCommand(Arguments& program)
{
    addTraceCommand(program, "kernelshark",
                    "Time KernelShark's loader on a trace.dat: kshark_open and kshark_load_entries", timeLoading);
}

} // namespace tickscope
