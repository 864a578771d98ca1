#pragma once

#include "base/column.h"
#include "base/unaligned.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <iterator>
#include <limits>
#include <memory>
#include <span>

namespace tickscope {

/// Says how a PackedColumn's item is taken apart into numbers, and put together again. The first number is the one to
/// search by. Numbers that differ little between neighbours take the least room.
template <typename Item>
struct Packing;

template <>
struct Packing<std::int64_t> {
    using Numbers = std::array<std::int64_t, 1>;

    static Numbers numbersOf(std::int64_t item) { return {item}; }
    static std::int64_t itemOf(const Numbers& numbers) { return numbers[0]; }
};

/// A growing array of records, packed in blocks. A block has the least value of each of the records' numbers, and each
/// record has its differences from those, in as few bytes as the block needs. So any record is read in constant time.
/// The newest are kept unpacked, `keptOpen` of them at least, which makes them cheap to change.
template <typename Item, std::size_t keptOpen = 0>
class PackedColumn {
public:
    static constexpr std::size_t itemsPerBlock = 64;

    /// Gives items by value.
    class Iterator {
    public:
        using value_type = Item;
        using difference_type = std::ptrdiff_t;

        Iterator() = default;
        Iterator(const PackedColumn& column, std::size_t index)
            : m_column(&column)
            , m_index(index)
        {
        }

        Item operator*() const { return (*m_column)[m_index]; }
        Iterator& operator++() { return *this = {*m_column, m_index + 1}; }
        Iterator operator++(int) { return std::exchange(*this, {*m_column, m_index + 1}); }
        bool operator==(const Iterator& other) const { return m_index == other.m_index; }

    private:
        const PackedColumn* m_column = nullptr;
        std::size_t m_index = 0;
    };

    /// The items [first, last).
    struct Slice {
        const PackedColumn& column;
        std::size_t first = 0;
        std::size_t last = 0;

        Iterator begin() const { return {column, first}; }
        Iterator end() const { return {column, last}; }
        std::size_t size() const { return last - first; }
        bool empty() const { return first == last; }
        Item operator[](std::size_t index) const { return column[first + index]; }
    };

    void append(const Item& item)
    {
        if (m_open.isFull()) [[unlikely]]
            makeRoom();
        m_open.append(item);
    }

    /// Calls `edit(Item&)`. An item that is packed may cost the packing of its block anew.
    template <typename Edit>
    void change(std::size_t index, Edit edit)
    {
        if (index >= m_packedCount) [[likely]] {
            edit(m_open[index - m_packedCount]);
            return;
        }
        Item item = (*this)[index];
        edit(item);
        replacePacked(index, item);
    }

    void truncate(std::size_t count)
    {
        if (count >= m_packedCount) {
            m_open.truncate(count - m_packedCount);
            return;
        }

        const std::size_t firstOpen = count - count % itemsPerBlock;
        Column<Item> open;
        forEach(firstOpen, count, [&](const Item& item) { open.append(item); });
        m_open = std::move(open);
        m_packedCount = firstOpen;
        m_packed->blocks.truncate(firstOpen / itemsPerBlock);
        if (firstOpen == 0)
            m_packed.reset();
    }

    std::size_t size() const { return m_packedCount + m_open.size(); }
    bool empty() const { return size() == 0; }
    Iterator begin() const { return {*this, 0}; }
    Iterator end() const { return {*this, size()}; }
    Item back() const { return (*this)[size() - 1]; }

    /// Always inlined, so that the numbers which the caller does not use are not read.
    [[gnu::always_inline]] Item operator[](std::size_t index) const
    {
        if (index >= m_packedCount)
            return m_open[index - m_packedCount];
        const Block& block = m_packed->blocks[index / itemsPerBlock];
        return block.itemAt(recordsOf(block) + index % itemsPerBlock * block.recordBytes());
    }

    /// Calls `visit(const Item&)` for the items [first, last), faster than by index.
    template <typename Visitor>
    [[gnu::always_inline]] void forEach(std::size_t first, std::size_t last, Visitor visit) const
    {
        while (first < std::min(last, m_packedCount)) {
            // A copy stays in registers, whatever the visitor writes to.
            const Block block = m_packed->blocks[first / itemsPerBlock];
            const std::uint8_t* record = recordsOf(block) + first % itemsPerBlock * block.recordBytes();
            const std::size_t end = std::min(last, first - first % itemsPerBlock + itemsPerBlock);
            for (; first < end; ++first, record += block.recordBytes())
                visit(block.itemAt(record));
        }
        for (; first < last; ++first)
            visit(m_open[first - m_packedCount]);
    }

    /// In a column that is in order of its first number: the index of the first item whose number is at least `key`.
    /// It looks no further back than `from`, and takes O(log distance).
    std::size_t seek(std::int64_t key, std::size_t from = 0) const
    {
        if (from < m_packedCount) {
            from = seekPacked(key, from);
            if (from < m_packedCount)
                return from;
        }
        const auto isBefore = [key](const Item& item) { return Packing<Item>::numbersOf(item)[0] < key; };
        return m_packedCount + m_open.gallop(from - m_packedCount, isBefore);
    }

    /// The same, for the first that is greater than `key`.
    std::size_t seekPast(std::int64_t key, std::size_t from = 0) const
    {
        return key == std::numeric_limits<std::int64_t>::max() ? size() : seek(key + 1, from);
    }

    /// The items whose first number is from `least` to `most`.
    Slice between(std::int64_t least, std::int64_t most) const
    {
        const std::size_t first = seek(least);
        return {*this, first, seekPast(most, first)};
    }

    /// Starts to bring the place of the next item into the processor's cache.
    void prefetchEnd() const { __builtin_prefetch(m_open.end(), 1); }

private:
    using Numbers = typename Packing<Item>::Numbers;
    static constexpr std::size_t numberCount = std::tuple_size_v<Numbers>;
    static constexpr std::size_t wordBytes = sizeof(std::uint64_t);
    static constexpr std::size_t mostOpen = 2 * keptOpen + itemsPerBlock;
    static_assert(keptOpen % itemsPerBlock == 0);

    /// Calls `visit(which)` for each of an item's numbers. Unlike a loop, it is always unrolled.
    template <typename Visitor>
    [[gnu::always_inline]] static void forEachNumber(Visitor visit)
    {
        [&]<std::size_t... which>(std::index_sequence<which...>) __attribute__((always_inline))
        {
            (visit(which), ...);
        }
        (std::make_index_sequence<numberCount>());
    }

    struct Block {
        Numbers least;
        std::size_t firstByte;
        /// Where each number begins within a record, and at last where the record ends.
        std::array<std::uint8_t, numberCount + 1> offsets;

        std::size_t recordBytes() const { return offsets.back(); }
        [[gnu::always_inline]] std::uint64_t maskOf(std::size_t which) const
        {
            return lowBytes(std::size_t(offsets[which + 1]) - offsets[which]);
        }

        [[gnu::always_inline]] std::int64_t numberAt(const std::uint8_t* record, std::size_t which) const
        {
            return std::int64_t(std::uint64_t(least[which])
                                + (loadLittleEndian(record + offsets[which]) & maskOf(which)));
        }

        [[gnu::always_inline]] Item itemAt(const std::uint8_t* record) const
        {
            Numbers numbers;
            forEachNumber([&](std::size_t which) { numbers[which] = numberAt(record, which); });
            return Packing<Item>::itemOf(numbers);
        }
    };

    /// It is kept apart, as most columns are too short to need it.
    struct Packed {
        Column<Block> blocks;
        /// A number is read and written as a whole word, so there is always room for one more after the last.
        Column<std::uint8_t> bytes;
    };

    using BlockItems = std::span<const Item, itemsPerBlock>;

    const std::uint8_t* recordsOf(const Block& block) const { return m_packed->bytes.begin() + block.firstByte; }

    [[gnu::noinline]] void makeRoom()
    {
        constexpr std::size_t fewestOpen = 8;
        if (m_open.size() < mostOpen) {
            m_open.reserve(std::clamp(2 * m_open.size(), fewestOpen, mostOpen));
            return;
        }

        if (!m_packed)
            m_packed = std::make_unique<Packed>();
        const std::size_t count = (m_open.size() - keptOpen) / itemsPerBlock * itemsPerBlock;
        for (std::size_t first = 0; first < count; first += itemsPerBlock)
            m_packed->blocks.append(pack(BlockItems(&m_open[first], itemsPerBlock)));
        m_packedCount += count;
        std::copy(m_open.begin() + count, m_open.end(), m_open.begin());
        m_open.truncate(m_open.size() - count);
    }

    [[gnu::flatten]] static Block layOut(BlockItems items)
    {
        Numbers least = Packing<Item>::numbersOf(items.front());
        Numbers most = least;
        for (const Item& item : items) {
            const Numbers numbers = Packing<Item>::numbersOf(item);
            forEachNumber([&](std::size_t which) {
                least[which] = std::min(least[which], numbers[which]);
                most[which] = std::max(most[which], numbers[which]);
            });
        }

        Block block{.least = least};
        for (std::size_t which = 0; which < numberCount; ++which) {
            const auto bits = std::size_t(std::bit_width(std::uint64_t(most[which]) - std::uint64_t(least[which])));
            block.offsets[which + 1] = std::uint8_t(block.offsets[which] + (bits + 7) / 8);
        }
        return block;
    }

    /// Adds the items' records to the bytes.
    [[gnu::flatten]] Block pack(BlockItems items)
    {
        Column<std::uint8_t>& bytes = m_packed->bytes;
        Block block = layOut(items);
        block.firstByte = bytes.size();
        std::uint8_t* record = bytes.extend(itemsPerBlock * block.recordBytes() + wordBytes);
        for (const Item& item : items) {
            // Each word overwrites the excess of the one before.
            const Numbers numbers = Packing<Item>::numbersOf(item);
            forEachNumber([&](std::size_t which) {
                const std::uint64_t difference = std::uint64_t(numbers[which]) - std::uint64_t(block.least[which]);
                storeLittleEndian(record + block.offsets[which], difference);
            });
            record += block.recordBytes();
        }
        bytes.truncate(bytes.size() - wordBytes);
        return block;
    }

    /// Returns false, having changed nothing, if the item does not fit its block as that is laid out.
    bool overwrite(std::size_t index, const Item& item)
    {
        const Block& block = m_packed->blocks[index / itemsPerBlock];
        std::uint8_t* const record =
            &m_packed->bytes.begin()[block.firstByte + index % itemsPerBlock * block.recordBytes()];
        const Numbers numbers = Packing<Item>::numbersOf(item);
        const auto differenceOf = [&](std::size_t which) {
            return std::uint64_t(numbers[which]) - std::uint64_t(block.least[which]);
        };

        // A search takes a block's least first number for that of its first item.
        bool fits = numbers[0] == block.numberAt(record, 0);
        for (std::size_t which = 1; which < numberCount; ++which)
            fits = fits && differenceOf(which) <= block.maskOf(which);
        for (std::size_t which = 1; fits && which < numberCount; ++which) {
            std::uint8_t* const word = record + block.offsets[which];
            storeLittleEndian(word, (loadLittleEndian(word) & ~block.maskOf(which)) | differenceOf(which));
        }
        return fits;
    }

    [[gnu::noinline]] void replacePacked(std::size_t index, const Item& replacement)
    {
        if (overwrite(index, replacement))
            return;

        const std::size_t first = index - index % itemsPerBlock;
        std::array<Item, itemsPerBlock> items;
        auto next = items.begin();
        forEach(first, first + itemsPerBlock, [&](const Item& item) { *next++ = item; });
        items[index - first] = replacement;

        // A block moves only when it has grown, so its old place is seldom wasted.
        Block& block = m_packed->blocks[index / itemsPerBlock];
        const Block old = std::exchange(block, pack(items));
        if (block.recordBytes() > old.recordBytes())
            return;
        Column<std::uint8_t>& bytes = m_packed->bytes;
        std::copy(bytes.begin() + block.firstByte, bytes.end(), bytes.begin() + old.firstByte);
        bytes.truncate(block.firstByte);
        block.firstByte = old.firstByte;
    }

    std::size_t seekPacked(std::int64_t key, std::size_t from) const
    {
        const Column<Block>& blocks = m_packed->blocks;
        const auto beginsBefore = [key](const Block& block) { return block.least[0] < key; };
        const std::size_t after =
            from == 0 ? blocks.partitionPoint(beginsBefore) : blocks.gallop(from / itemsPerBlock, beginsBefore);
        if (after * itemsPerBlock <= from)
            return from;

        // Otherwise each step of the search would wait for memory in its turn.
        constexpr std::size_t cacheLine = 64;
        const Block& block = blocks[after - 1];
        const std::uint8_t* records = recordsOf(block);
        for (std::size_t offset = 0; offset <= itemsPerBlock * block.recordBytes(); offset += cacheLine)
            __builtin_prefetch(records + offset);

        // The block's first item is before the key. Each step halves the rest, with no branch to mispredict.
        std::size_t lastBefore = 0;
        for (std::size_t step = itemsPerBlock / 2; step > 0; step /= 2) {
            const bool isBefore = block.numberAt(records + (lastBefore + step) * block.recordBytes(), 0) < key;
            lastBefore += step * std::size_t(isBefore);
        }
        return std::max(from, (after - 1) * itemsPerBlock + lastBefore + 1);
    }

    Column<Item> m_open;
    std::size_t m_packedCount = 0;
    std::unique_ptr<Packed> m_packed;
};

} // namespace tickscope
