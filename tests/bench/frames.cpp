#include "bench/bench.h"
#include "table/arrangement.h"
#include "timeline/timeline.h"
#include "window/application.h"

#include <QApplication>
#include <QCoreApplication>
#include <QEvent>
#include <QEventLoop>
#include <QMouseEvent>
#include <QPointF>
#include <QWheelEvent>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <vector>

namespace tickscope {

namespace {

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
        for (int quietTurns = 0; quietTurns < 5; quietTurns = Job::anyRunning() ? 0 : quietTurns + 1)
            QCoreApplication::processEvents(QEventLoop::AllEvents, 5);
    }

    void play()
    {
        // From the whole trace to 10 microseconds and back, with a pan and a scroll at every eighth of the way.
        constexpr int steps = 64;
        const double notches = std::log(double(m_session.viewport.range().length()) / 1e4) / std::log(1.35) / steps;
        for (const int direction : {1, -1}) {
            for (int step = 0; step < steps; ++step) {
                wheel(direction * notches, Qt::ControlModifier);
                for (int move = 0; step % 8 == 0 && move < 8; ++move) {
                    wheel(move < 4 ? 1 : -1, Qt::ShiftModifier);
                    wheel(move < 4 ? -4 : 4, Qt::NoModifier);
                }
            }
        }

        mouse(QEvent::MouseButtonPress, 500);
        for (int x = 520; x < 1800; x += 20) {
            mouse(QEvent::MouseMove, x);
            m_tables.push_back(millisecondsOf([this] { computeProcesses(); }));
        }

        mouse(QEvent::MouseButtonRelease, 1800);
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
    void computeProcesses() const
    {
        const Analysis& main = *offeredAnalyses(m_session.workspace.traces()).front();
        totalOf(computeTable(main, m_session.workspace.traces(), m_session.selection.range(), {}, {}), nullptr);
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
        QWheelEvent event({1000, 400}, {1000, 400}, {}, {0, int(120 * notches)}, Qt::NoButton, modifiers,
                          Qt::NoScrollPhase, false);
        frame(event);
    }

    void mouse(QEvent::Type type, int x)
    {
        QMouseEvent event(type, QPointF(x, 400), QPointF(x, 400), Qt::LeftButton, Qt::LeftButton, {});
        frame(event);
    }

    Session m_session;
    Timeline m_timeline;
    std::vector<double> m_frames;
    std::vector<double> m_tables;
};

} // namespace

void addFramesCommand(Arguments& program)
{
    const auto path = std::make_shared<std::string>();
    program
        .addCommand("frames", "Time a fixed script of zooms, pans, scrolls and a drag at 1920x1080",
                    [path] {
                        if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
                            qputenv("QT_QPA_PLATFORM", "offscreen");
                        int count = 1;
                        char* name = program_invocation_name;
                        const Application application(count, &name);
                        const auto waitForJobs = qScopeGuard(Job::waitForAll);
                        Player player(loadForBench(*path));
                        player.play();
                        player.print();
                        return Done;
                    })
        .add("FILE", *path, "", "The trace", true);
}

} // namespace tickscope
