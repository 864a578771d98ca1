#include "base/text.h"
#include "io/bytemap.h"
#include "support/suite.h"

#include <QObject>
#include <QScopeGuard>
#include <QTest>

#include <hwy/targets.h>

#include <random>
#include <string>
#include <vector>

namespace tickscope {

namespace {

std::uint64_t plainBitsFrom(std::string_view text, std::size_t offset, bool (*isOfClass)(char))
{
    std::uint64_t bits = 0;
    for (std::size_t bit = 0; bit < ByteMap::reach && offset + bit < text.size(); ++bit)
        bits |= std::uint64_t(isOfClass(text[offset + bit])) << bit;
    return bits;
}

void compareWithPlainCode(ByteMap& map, std::string_view text)
{
    using Class = ByteMap::Class;
    map.scan(text);
    std::vector<std::uint32_t> lineEnds;
    for (std::uint32_t at = 0; at < text.size(); ++at) {
        if (text[at] == '\n')
            lineEnds.push_back(at);
        QCOMPARE(map.bitsFrom(at, Class::Space), plainBitsFrom(text, at, [](char c) { return c == ' '; }));
        QCOMPARE(map.bitsFrom(at, Class::Digit), plainBitsFrom(text, at, isDigit));
        QCOMPARE(map.bitsFrom(at, Class::EqualsSign), plainBitsFrom(text, at, [](char c) { return c == '='; }));
    }
    QVERIFY(std::ranges::equal(map.lineEnds(), lineEnds));
    QCOMPARE(map.mayNeedCleaning(), text.find_first_of("\x1b\xc2") != npos);
}

} // namespace

class TestByteMap : public QObject {
    Q_OBJECT

private slots:
    void everySetOfInstructionsAgreesWithPlainCode()
    {
        const auto chooseAgain = qScopeGuard([] { hwy::SetSupportedTargetsForTest(0); });
        const auto targets = hwy::SupportedAndGeneratedTargets();
        QVERIFY(!targets.empty());
        for (const auto target : targets) {
            hwy::SetSupportedTargetsForTest(target);
            std::mt19937 random(1);
            // One map serves all, and the texts get shorter, so that what an earlier one left behind would show.
            ByteMap map;
            for (std::size_t size = 260; size-- > 0;) {
                std::string text(size, '\n');
                constexpr std::string_view usual = "\n\n  =09/:a";
                for (char& c : text)
                    c = random() % 4 == 0 ? char(random()) : usual[random() % usual.size()];
                compareWithPlainCode(map, text);
            }
            compareWithPlainCode(map, std::string(1000, '\n'));
        }
    }
};

const Suite<TestByteMap> byteMapSuite("bytemap");

} // namespace tickscope

#include "tst_bytemap.moc"
