#include "analysis/profile/merge.h"
#include "bench/bench.h"
#include "catalog/tables.h"
#include "panels/flameview.h"
#include "table/arrangement.h"
#include "timeline/timeline.h"
#include "window/application.h"

#include <QApplication>
#include <QCoreApplication>
#include <QEvent>
#include <QEventLoop>
#include <QMouseEvent>
#include <QPointF>
#include <QScopeGuard>
#include <QTemporaryDir>
#include <QWheelEvent>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

namespace tickscope {

namespace {

/// Where the mouse rests on the timeline.
constexpr QPointF pointer(1000, 400);

/// Sends real events to a real timeline, and times each until its pixels are in the window's backing store.
class Player {
public:
    explicit Player(const TracePointer& trace)
        : m_timeline(m_session)
    {
        m_timeline.resize(1920, 1080);
        m_timeline.show();
        m_session.workspace.setTraces({{trace}}, {});
        m_session.viewport.jumpTo(trace->range);
        waitUntilQuiet();
    }

    void play()
    {
        zoomInAndOut();
        dragSelection();
    }

    void print()
    {
        std::ranges::sort(m_frames);
        std::ranges::sort(m_tables);
        fmt::print("median_ms={:.2f} p99_ms={:.2f}\n", m_frames[m_frames.size() / 2],
                   m_frames[m_frames.size() * 99 / 100]);
        fmt::print(stderr, "table_ms={:.3f}\n", m_tables[m_tables.size() / 2]);
    }

private:
    static void waitUntilQuiet()
    {
        constexpr int enoughQuietTurns = 5;
        constexpr int turnMilliseconds = 5;
        int quietTurns = 0;
        while (quietTurns < enoughQuietTurns) {
            QCoreApplication::processEvents(QEventLoop::AllEvents, turnMilliseconds);
            quietTurns = Job::anyRunning() ? 0 : quietTurns + 1;
        }
    }

    /// Goes from the whole trace to 10 microseconds and back, with a pan and a scroll at every eighth of the way.
    void zoomInAndOut()
    {
        constexpr int steps = 64;
        constexpr double closestNanos = 1e4;
        constexpr double zoomPerNotch = 1.35;
        const double wholeZoom = double(m_session.viewport.range().length()) / closestNanos;
        const double notches = std::log(wholeZoom) / std::log(zoomPerNotch) / steps;

        for (const int direction : {1, -1}) {
            for (int step = 0; step < steps; ++step) {
                wheel(direction * notches, Qt::ControlModifier);
                if (step % (steps / 8) == 0)
                    panAndScroll();
            }
        }
    }

    /// Goes away and comes back, so that the zoom carries on from the same place.
    void panAndScroll()
    {
        constexpr int movesEachWay = 4;
        constexpr int scrolledNotches = 4;
        for (const int direction : {1, -1}) {
            for (int move = 0; move < movesEachWay; ++move) {
                wheel(direction, Qt::ShiftModifier);
                wheel(-direction * scrolledNotches, Qt::NoModifier);
            }
        }
    }

    void dragSelection()
    {
        constexpr int startX = 500;
        constexpr int endX = 1800;
        constexpr int stride = 20;
        mouse(QEvent::MouseButtonPress, startX);
        for (int x = startX + stride; x < endX; x += stride) {
            mouse(QEvent::MouseMove, x);
            m_tables.push_back(millisecondsOf([this] { computeMainTable(); }));
        }
        mouse(QEvent::MouseButtonRelease, endX);
    }

    void computeMainTable() const
    {
        const TraceScope scope{m_session.workspace.traces(), m_session.selection.range()};
        totalsOf(computeTable(mainAnalysis(scope.traces), scope, {}, {}), nullptr);
    }

    void frame(QEvent& event)
    {
        m_frames.push_back(millisecondsOf([&] {
            QCoreApplication::sendEvent(&m_timeline, &event);
            m_timeline.flush();
            m_timeline.repaint();
        }));
    }

    void wheel(double notches, Qt::KeyboardModifiers modifiers)
    {
        const QPoint angle(0, int(int(QWheelEvent::DefaultDeltasPerStep) * notches));
        QWheelEvent event(pointer, pointer, {}, angle, Qt::NoButton, modifiers, Qt::NoScrollPhase, false);
        frame(event);
    }

    void mouse(QEvent::Type type, int x)
    {
        const QPointF point(x, pointer.y());
        QMouseEvent event(type, point, point, Qt::LeftButton, Qt::LeftButton, {});
        frame(event);
    }

    Session m_session;
    Timeline m_timeline;
    std::vector<double> m_frames;
    std::vector<double> m_tables;
};

void playTimeline(const std::string& path)
{
    const TracePointer trace = loadForBench(path);
    fmt::print("prepare_ms={:.1f}\n", millisecondsOf([&] { trace->prepareToDraw(); }));
    Player player(trace);
    player.play();
    player.print();
}

/// Zooms to each of the heaviest frames and out again, so that every frame is laid out anew.
void playFlameGraph(const std::string& path)
{
    constexpr std::size_t zooms = 100;
    const TracePointer trace = loadForBench(path);
    const MergedTreePointer tree = mergeTree({*trace, trace->range, {}, {}}, {weightFor(*trace, {})});
    FlameGraphView graph;
    graph.resize(1920, 1080);
    graph.show();
    graph.setLook({tree, coloursOf(*tree, Colouring())}, {});
    QCoreApplication::processEvents();

    const std::vector<std::uint32_t> heaviest = FlameMatches(*tree, "").nodes;
    std::vector<double> frames;
    for (std::size_t place = 0; place < std::min(heaviest.size(), zooms); ++place) {
        for (const std::uint32_t node : {heaviest[place], MergedTree::root}) {
            frames.push_back(millisecondsOf([&] {
                graph.zoomTo(node);
                graph.viewport()->repaint();
            }));
        }
    }
    std::ranges::sort(frames);
    fmt::print("median_ms={:.2f} p99_ms={:.2f} paths={}\n", frames.at(frames.size() / 2),
               frames.at(frames.size() * 99 / 100), tree->nodes.size());
}

int withApplication(const std::string& path, void (*play)(const std::string& path))
{
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        qputenv("QT_QPA_PLATFORM", "offscreen");
    // The window must neither read the user's settings nor add to them.
    const QTemporaryDir settings;
    qputenv("XDG_CONFIG_HOME", settings.path().toLocal8Bit());
    int count = 1;
    char* name = program_invocation_name;
    const Application application(count, &name);
    const auto waitForJobs = qScopeGuard(Job::waitForAll);
    play(path);
    return Done;
}

void addPlayCommand(Arguments& program, const std::string& name, const std::string& help,
                    void (*play)(const std::string& path))
{
    addTraceCommand(program, name, help, [play](const std::string& path) { return withApplication(path, play); });
}

} // namespace

void addFrameCommands(Arguments& program)
{
    addPlayCommand(program, "frames", "Time a fixed script of zooms, pans, scrolls and a drag at 1920x1080",
                   playTimeline);
    addPlayCommand(program, "flame", "Time zooms into and out of the flame graph at 1920x1080", playFlameGraph);
    addPlayCommand(program, "stalls",
                   "Find the longest stall of the window over a script of filter, sort, fold, every tab and reload",
                   findStalls);
}

} // namespace tickscope
