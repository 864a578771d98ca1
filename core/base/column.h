#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace tickscope {

namespace storage {
/// The size to ask for when a block of `bytes` is full.
std::size_t nextSize(std::size_t bytes);
/// Moves a block to one of at least `bytes`, and updates `bytes` to its real size. Throws std::bad_alloc.
void* grow(void* block, std::size_t oldBytes, std::size_t& bytes);
void release(void* block, std::size_t bytes);
} // namespace storage

/// A growing array of plain records. Unlike std::vector, a large one grows by remapping its pages: nothing is
/// copied, the old and the new block never exist together, and spare capacity takes no memory.
template <typename T>
class Column {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    Column() = default;
    Column(Column&& other) noexcept { swap(other); }
    Column& operator=(Column&& other) noexcept
    {
        swap(other);
        return *this;
    }
    ~Column() { storage::release(m_data, m_bytes); }

    void append(const T& item)
    {
        if (isFull()) [[unlikely]]
            growTo(m_size + 2);
        m_data[m_size++] = item;
    }

    /// Adds items that the caller must fill in, and returns the first.
    T* extend(std::size_t count)
    {
        if ((m_size + count) * sizeof(T) > m_bytes)
            growTo(m_size + count);
        return m_data + std::exchange(m_size, m_size + count);
    }

    /// Whether the next append() would have to make room.
    bool isFull() const { return (m_size + 1) * sizeof(T) > m_bytes; }

    void reserve(std::size_t count)
    {
        std::size_t bytes = count * sizeof(T);
        if (bytes <= m_bytes)
            return;
        m_data = static_cast<T*>(storage::grow(m_data, m_bytes, bytes));
        m_bytes = bytes;
    }

    void truncate(std::size_t count) { m_size = std::min(m_size, count); }

    template <typename Predicate>
    void removeIf(Predicate predicate)
    {
        truncate(std::size_t(std::remove_if(begin(), end(), predicate) - begin()));
    }

    /// The index of the first item that is not `isBefore`, in a column that is partitioned by it.
    template <typename Predicate>
    std::size_t partitionPoint(Predicate isBefore) const
    {
        return std::size_t(std::partition_point(begin(), end(), isBefore) - begin());
    }

    /// The same, in O(log distance), for an answer known to be at or after `from`.
    template <typename Predicate>
    std::size_t gallop(std::size_t from, Predicate isBefore) const
    {
        std::size_t step = 1;
        while (from + step <= m_size && isBefore(m_data[from + step - 1])) {
            from += step;
            step *= 2;
        }
        const T* last = begin() + std::min(m_size, from + step - 1);
        return std::size_t(std::partition_point(begin() + from, last, isBefore) - begin());
    }

    std::size_t size() const { return m_size; }
    bool empty() const { return m_size == 0; }
    T* begin() { return m_data; }
    T* end() { return m_data + m_size; }
    const T* begin() const { return m_data; }
    const T* end() const { return m_data + m_size; }
    T& back() { return (*this)[m_size - 1]; }
    const T& back() const { return (*this)[m_size - 1]; }

    T& operator[](std::size_t index)
    {
        assert(index < m_size);
        return m_data[index];
    }

    const T& operator[](std::size_t index) const
    {
        assert(index < m_size);
        return m_data[index];
    }

private:
    [[gnu::noinline]] void growTo(std::size_t count)
    {
        reserve(std::max(count, storage::nextSize(m_bytes) / sizeof(T)));
    }

    void swap(Column& other) noexcept
    {
        std::swap(m_data, other.m_data);
        std::swap(m_size, other.m_size);
        std::swap(m_bytes, other.m_bytes);
    }

    T* m_data = nullptr;
    std::size_t m_size = 0;
    std::size_t m_bytes = 0;
};

} // namespace tickscope
