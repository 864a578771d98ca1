#include "support/script.h"
#include "timeline/colouring.h"

#include <QObject>
#include <QTest>

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <set>

namespace tickscope {

namespace {

using Vector = std::array<double, 3>;
using Matrix = std::array<Vector, 3>;

/// Normal sight, and then protanopia and deuteranopia after Machado, Oliveira and Fernandes (2009), on linear RGB.
constexpr std::array<Matrix, 3> sights{
    {{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
     {{{0.152286, 1.052583, -0.204868}, {0.114503, 0.786281, 0.099216}, {-0.003882, -0.048116, 1.051998}}},
     {{{0.367322, 0.860646, -0.227968}, {0.280085, 0.672501, 0.047413}, {-0.011820, 0.042940, 0.968881}}}}};

/// The two steps from linear RGB to Ottosson's Oklab, in which 0.02 is about the least difference that can be seen.
constexpr Matrix toCones{
    {{0.412221, 0.536333, 0.051446}, {0.211903, 0.680700, 0.107397}, {0.088302, 0.281719, 0.629979}}};
constexpr Matrix toOklab{
    {{0.210454, 0.793618, -0.004072}, {1.977998, -2.428592, 0.450594}, {0.025904, 0.782772, -0.808676}}};

Vector times(const Matrix& matrix, const Vector& vector)
{
    Vector product{};
    for (std::size_t row = 0; row < product.size(); ++row)
        product[row] = matrix[row][0] * vector[0] + matrix[row][1] * vector[1] + matrix[row][2] * vector[2];
    return product;
}

Vector seen(Rgb colour, const Matrix& sight)
{
    Vector linear{double(colour >> 16 & 0xff), double(colour >> 8 & 0xff), double(colour & 0xff)};
    for (double& channel : linear)
        channel = std::pow((channel / 255 + 0.055) / 1.055, 2.4);

    Vector cones = times(toCones, times(sight, linear));
    for (double& cone : cones)
        cone = std::cbrt(cone);
    return times(toOklab, cones);
}

/// The first two of the colours that any sight finds closer than that. Empty if there are none.
QString closePair(const std::vector<Rgb>& colours, double least)
{
    for (const Matrix& sight : sights) {
        for (std::size_t first = 0; first < colours.size(); ++first) {
            for (std::size_t second = 0; second < first; ++second) {
                const Vector a = seen(colours[first], sight);
                const Vector b = seen(colours[second], sight);
                if (std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]) < least)
                    return fmt::format("{:06x} and {:06x}", colours[first], colours[second]).c_str();
            }
        }
    }
    return {};
}

} // namespace

class TestColours : public QObject {
    Q_OBJECT

private slots:
    void coloursCanBeToldApartWithRedGreenBlindnessToo()
    {
        QCOMPARE(closePair({nameColours.begin(), nameColours.end()}, 0.09), "");
        for (const Palette& palette : {Palette(), Palette{true, 0x1d1f23, 0xe2e5ea}}) {
            const auto of = [&](SpanStyle style) { return palette.colourOf(style); };
            const Rgb running = of(SpanStyle::Running);
            const Rgb waiting = of(SpanStyle::Waiting);
            QCOMPARE(
                closePair({running, waiting, of(SpanStyle::Blocked), of(SpanStyle::Interrupted), palette.highlight()},
                          0.08),
                "");
            QCOMPARE(closePair({of(SpanStyle::TimerLate), of(SpanStyle::Delivery), waiting, running}, 0.08), "");
        }
        QVERIFY(!closePair({0x2f9657, 0xb8642e}, 0.08).isEmpty());
    }

    void neighboursDifferThoughThereAreMoreNamesThanColours()
    {
        constexpr int threads = 60;
        Script script;
        for (int pid = 1; pid <= threads; ++pid)
            script.change(pid * 10, 0, pid - 1, 'S', pid);
        const TracePointer trace = script.event(1000, 0, threads, "end: ").load();

        const Colouring colouring(std::array{trace.get()});
        const auto colourOf = [&](int pid) { return colouring.of(fmt::format("t{0}:{0}", pid)); };
        for (int pid = 1; pid < threads; ++pid)
            QVERIFY(colourOf(pid) != colourOf(pid + 1));
    }

    void threadsOfOneNameDiffer()
    {
        Script script;
        for (int cpu = 0; cpu < 8; ++cpu) {
            script.event(0, cpu, 0,
                         fmt::format("sched_switch: prev_comm=swapper prev_pid=0 prev_prio=120 prev_state=R ==> "
                                     "next_comm=worker next_pid={} next_prio=120",
                                     cpu + 1));
        }
        const TracePointer trace = script.event(100, 8, 0, "end: ").load();

        const Colouring colouring(std::array{trace.get()});
        std::set<Rgb> colours;
        for (int pid = 1; pid <= 8; ++pid)
            colours.insert(colouring.of(fmt::format("worker:{}", pid)));
        QCOMPARE(colours.size(), 8U);
    }

    void allCpusShareOneScaleAndSoDoAllComponents()
    {
        for (const auto& [sample, top] : {std::pair{"kernel.txt.xz", 2'800'000.0}, {"sof-mtrace.txt", 52.307}}) {
            const TracePointer trace = loadBytes(contentOf(samplePath(sample)));
            std::set<double> tops;
            for (const Row& row : trace->rows) {
                if ((row.unit == ValueUnit::Mcps && row.kind == rowkind::counter)
                    || (row.counter && row.kind == rowkind::cpu))
                    tops.insert(row.axis().high);
            }
            QCOMPARE(tops, std::set{top});
        }
    }
};

const Suite<TestColours> coloursSuite("colours");

} // namespace tickscope

#include "tst_colours.moc"
