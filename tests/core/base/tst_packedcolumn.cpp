#include "base/packedcolumn.h"
#include "base/sorting.h"
#include "model/span.h"
#include "support/suite.h"

#include <QObject>
#include <QTest>

#include <algorithm>
#include <limits>
#include <random>
#include <utility>
#include <vector>

namespace tickscope {

namespace {

using Random = std::mt19937_64;

/// Of any width up to that many bits, so that a block's numbers need every count of bytes.
std::uint64_t anyNumber(Random& random, unsigned mostBits)
{
    return random() >> (64 - 1 - random() % mostBits);
}

bool isSame(const Span& a, const Span& b)
{
    return a.range() == b.range() && a.value == b.value && a.detail == b.detail;
}

template <std::size_t keptOpen>
void changeAtRandom()
{
    Random random(keptOpen);
    PackedColumn<Span, keptOpen> packed;
    std::vector<Span> plain;
    for (unsigned step = 0; step < 40'000; ++step) {
        const unsigned bits = 1 + step / 500 % 61;
        const auto start = Nanos(anyNumber(random, bits)) - 1000;
        const Span span{start, start + Nanos(anyNumber(random, bits)), std::uint32_t(anyNumber(random, bits)),
                        std::uint32_t(random() % 2) - 1};

        const std::uint64_t choice = random() % 1000;
        if (choice == 0) {
            plain.resize(plain.size() - random() % (std::min<std::size_t>(plain.size(), 300) + 1));
            packed.truncate(plain.size());
        } else if (choice < 200 && !plain.empty()) {
            // Most repairs leave the start as it is, which lets them be written in place.
            const std::size_t index = random() % plain.size();
            const Nanos oldStart = plain[index].start;
            plain[index] = choice < 150 ? Span{oldStart, oldStart + span.duration(), span.value, span.detail} : span;
            packed.change(index, [&](Span& old) { old = plain[index]; });
        } else {
            plain.push_back(span);
            packed.append(span);
        }
    }

    QCOMPARE(packed.size(), plain.size());
    QVERIFY(std::ranges::equal(packed, plain, isSame));
    std::vector<Span> visited;
    packed.forEach(37, plain.size() - 1, [&](const Span& span) { visited.push_back(span); });
    QVERIFY(std::ranges::equal(visited, std::span(plain).subspan(37, plain.size() - 38), isSame));
}

} // namespace

class TestPackedColumn : public QObject {
    Q_OBJECT

private slots:
    void itHoldsWhatAVectorDoes()
    {
        changeAtRandom<0>();
        changeAtRandom<128>();
    }

    void theWidestNumbersComeBack()
    {
        constexpr std::int64_t least = std::numeric_limits<std::int64_t>::min();
        constexpr std::int64_t greatest = std::numeric_limits<std::int64_t>::max();
        PackedColumn<std::int64_t> column;
        for (int index = 0; index < 200; ++index)
            column.append(index < 10 ? least : greatest);
        QCOMPARE(column[9], least);
        QCOMPARE(column[10], greatest);
        QCOMPARE(column.between(greatest, greatest).size(), 190U);
    }

    void aSearchFindsTheFirstOfEqualKeys()
    {
        Random random(1);
        PackedColumn<std::int64_t> packed;
        std::vector<std::int64_t> plain;
        for (std::int64_t key = 0; plain.size() < 3000; key += std::int64_t(random() % 4)) {
            // Some runs of one key are longer than a block.
            for (int copies = random() % 100 == 0 ? 150 : 1; copies > 0; --copies) {
                plain.push_back(key);
                packed.append(key);
            }
        }

        for (std::int64_t key = -1; key <= plain.back() + 1; ++key) {
            const auto first = std::size_t(std::ranges::lower_bound(plain, key) - plain.begin());
            const std::size_t from = random() % (plain.size() + 1);
            QCOMPARE(packed.seek(key), first);
            QCOMPARE(packed.seek(key, from), std::max(first, from));
        }
    }

    /// The wide keys leave no room for an index beside them, and so take another way.
    void sortingIsStable()
    {
        using Item = std::pair<std::int64_t, int>;
        for (const std::int64_t step : {std::int64_t{1}, std::int64_t{1} << 55}) {
            Random random(1);
            std::vector<Item> items;
            for (int index = 0; index < 5000; ++index)
                items.emplace_back((std::int64_t(random() % 100) - 50) * step, index);

            std::vector<Item> expected = items;
            std::ranges::sort(expected);
            sortStably(items, &Item::first);
            QVERIFY(items == expected);
        }
    }
};

const Suite<TestPackedColumn> packedColumnSuite("packedcolumn");

} // namespace tickscope

#include "tst_packedcolumn.moc"
