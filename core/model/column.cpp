#include "model/column.h"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <new>

namespace tickscope::storage {

namespace {

// ThreadSanitizer does not follow mremap, and would report races on addresses that were reused.
#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define TICKSCOPE_HEAP_ONLY
#endif
#endif
#ifdef TICKSCOPE_HEAP_ONLY
constexpr std::size_t mappedFrom = std::size_t(-1);
#else
constexpr std::size_t mappedFrom = std::size_t{256} << 10;
#endif

constexpr std::size_t hugePage = std::size_t{2} << 20;

std::size_t roundUp(std::size_t bytes, std::size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

} // namespace

void* grow(void* block, std::size_t oldBytes, std::size_t& bytes)
{
    if (bytes < mappedFrom) {
        void* moved = std::realloc(block, bytes);
        if (!moved)
            throw std::bad_alloc();
        return moved;
    }
    bytes = roundUp(bytes, bytes >= hugePage ? hugePage : mappedFrom);
    const bool wasMapped = oldBytes >= mappedFrom;
    void* moved = wasMapped ? mremap(block, oldBytes, bytes, MREMAP_MAYMOVE)
                            : mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (moved == MAP_FAILED)
        throw std::bad_alloc();
    // One fault per 2 MB instead of 512. Smaller columns would waste too much of their last page.
    if (bytes >= 2 * hugePage)
        madvise(moved, bytes, MADV_HUGEPAGE);
    if (!wasMapped && block) {
        std::memcpy(moved, block, oldBytes);
        std::free(block);
    }
    return moved;
}

void release(void* block, std::size_t bytes)
{
    if (bytes >= mappedFrom)
        munmap(block, bytes);
    else
        std::free(block);
}

} // namespace tickscope::storage
