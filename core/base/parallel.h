#pragma once

#include <cstddef>
#include <functional>

namespace tickscope {

/// The cores that this process may use, up to the number that loading gains from.
unsigned usableCores();

/// Runs `work(worker)` on that many threads, this one included, and rethrows the first exception.
void runOnThreads(unsigned count, const std::function<void(unsigned)>& work);

/// Runs `task(0)` to `task(count - 1)` in any order. `items` is about how many things they go through in all:
/// a small job is not worth a thread.
void forEachInParallel(std::size_t count, std::size_t items, const std::function<void(std::size_t)>& task);

} // namespace tickscope
