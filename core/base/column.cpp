#include "base/column.h"

#include <sys/mman.h>

#include <bit>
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

/// One fault per 2 MB instead of 512. A smaller column would waste too much of its last page, and on a virtual machine
/// a huge page is seldom one that the host has at hand.
constexpr std::size_t hugeFrom = std::size_t{16} << 20;

constexpr std::size_t populatedAtOnce = std::size_t{64} << 10;

/// A mapped block's address space runs ahead of its size, so that it is seldom moved.
std::size_t mappedSize(std::size_t bytes)
{
    return std::bit_ceil(bytes);
}

void* mapMore(void* block, std::size_t oldBytes, std::size_t bytes)
{
    const bool wasMapped = oldBytes >= mappedFrom;
    if (wasMapped && mappedSize(oldBytes) == mappedSize(bytes))
        return block;

    void* moved = nullptr;
    if (wasMapped)
        moved = mremap(block, mappedSize(oldBytes), mappedSize(bytes), MREMAP_MAYMOVE);
    else
        moved = mmap(nullptr, mappedSize(bytes), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (moved == MAP_FAILED)
        throw std::bad_alloc();
    if (bytes > hugeFrom)
        madvise(moved, mappedSize(bytes), MADV_HUGEPAGE);
    return moved;
}

} // namespace

std::size_t nextSize(std::size_t bytes)
{
    if (bytes < mappedFrom)
        return 2 * bytes;
    if (bytes < hugeFrom)
        return bytes + populatedAtOnce;
    return bytes + hugePage;
}

void* grow(void* block, std::size_t oldBytes, std::size_t& bytes)
{
    if (bytes < mappedFrom) {
        void* moved = std::realloc(block, bytes);
        if (!moved)
            throw std::bad_alloc();
        return moved;
    }
    const std::size_t unit = bytes > hugeFrom ? hugePage : populatedAtOnce;
    bytes = (bytes + unit - 1) / unit * unit;
    auto* moved = static_cast<char*>(mapMore(block, oldBytes, bytes));
    const std::size_t kept = oldBytes >= mappedFrom ? oldBytes : 0;
#ifdef MADV_POPULATE_WRITE
    // One call is far cheaper than a fault for each page. A kernel before 5.14 refuses it, and faults as usual.
    madvise(moved + kept, bytes - kept, MADV_POPULATE_WRITE);
#endif
    if (kept == 0 && block) {
        std::memcpy(moved, block, oldBytes);
        std::free(block);
    }
    return moved;
}

void release(void* block, std::size_t bytes)
{
    if (bytes >= mappedFrom)
        munmap(block, mappedSize(bytes));
    else
        std::free(block);
}

} // namespace tickscope::storage
