#include "base/errors.h"
#include "panels/eventlistview.h"
#include "support/script.h"
#include "ui/user.h"

#include <QClipboard>
#include <QCoreApplication>
#include <QGuiApplication>
#include <QObject>
#include <QScopeGuard>
#include <QScrollBar>
#include <QString>
#include <QTest>
#include <QThread>

#include <atomic>
#include <memory>
#include <string>
#include <utility>

namespace tickscope {

namespace {

constexpr int eventCount = 5000;

/// Stands in for a trace's file, and records who reads it.
class WatchedSource : public EventSource {
public:
    explicit WatchedSource(std::string text)
        : m_text(std::move(text))
    {
    }

    std::unique_ptr<EventCursor> cursor() const override { return std::make_unique<Cursor>(*this); }

    void noteRead() const
    {
        ++reads;
        const bool isGuiThread = QThread::currentThread() == QCoreApplication::instance()->thread();
        if (isGuiThread)
            ++readsOnGuiThread;
        while (isHeldUp && !isGuiThread)
            QThread::msleep(1);

        if (hasChanged)
            throw FileError("the file has changed");
    }

    mutable std::atomic<int> reads = 0;
    mutable std::atomic<int> readsOnGuiThread = 0;
    std::atomic<bool> isHeldUp = false;
    std::atomic<bool> hasChanged = false;

private:
    class Cursor : public EventCursor {
    public:
        explicit Cursor(const WatchedSource& source)
            : m_source(source)
        {
        }

        EventText text(Place) override { return {m_source.m_text}; }
        std::string_view searchedText(Place) override { return m_source.m_text; }

        const EventFields& fields(Place) override
        {
            m_source.noteRead();
            return m_fields;
        }

    private:
        const WatchedSource& m_source;
        FieldList m_own;
        EventFields m_fields{.cpu = 3, .task = "task", .flags = "d..2.", .own = &m_own};
    };

    std::string m_text;
};

struct WatchedTrace {
    explicit WatchedTrace(const std::string& text = "text")
    {
        Script script;
        for (int micros = 0; micros < eventCount; ++micros)
            script.wake(micros, 0, 1, 7);
        trace = script.load();

        auto watched = std::make_unique<WatchedSource>(text);
        source = watched.get();
        std::const_pointer_cast<Trace>(trace)->source = std::move(watched);
    }

    ~WatchedTrace() { source->isHeldUp = false; }

    TracePointer trace;
    WatchedSource* source = nullptr;
};

struct ShownPanel {
    explicit ShownPanel(const WatchedTrace& watched)
    {
        session.workspace.setTraces({{watched.trace}}, {});
        panel.resize(800, 300);
        panel.show();
    }

    QString textAt(std::size_t position) const { return panel.cellsAt(position).back(); }

    void scrollTo(int position)
    {
        panel.verticalScrollBar()->setValue(position);
        QTRY_VERIFY(!textAt(std::size_t(position)).isEmpty());
    }

    Session session;
    EventListView panel{session};
};

} // namespace

class TestEventsPanel : public QObject {
    Q_OBJECT

private slots:
    void onlyLinesNearTheViewAreReadAndNoneOnTheGuiThread()
    {
        const WatchedTrace watched;
        ShownPanel shown(watched);
        QTRY_COMPARE(shown.panel.cellsAt(1).join('|'), "1.000001 s|3|task|d..2.|sched_waking|text");
        shown.scrollTo(3000);
        User::settle();

        QCOMPARE(watched.source->readsOnGuiThread.load(), 0);
        QVERIFY(watched.source->reads < eventCount / 5);
    }

    void aSlowFileLeavesOnlyTheTimesUntilItIsRead()
    {
        const WatchedTrace watched;
        watched.source->isHeldUp = true;
        const ShownPanel shown(watched);
        QTRY_VERIFY(watched.source->reads > 0);
        QCOMPARE(shown.panel.cellsAt(1).join('|'), "1.000001 s|||||");

        watched.source->isHeldUp = false;
        QTRY_COMPARE(shown.textAt(1), "text");
    }

    void linesFarFromTheViewAreForgotten()
    {
        const WatchedTrace watched;
        ShownPanel shown(watched);
        for (int position = 0; position < eventCount; position += 400) {
            shown.scrollTo(position);
            User::settle();
        }

        QCOMPARE(shown.textAt(0), "");
    }

    void aLineOfATraceThatWasClosedIsDropped()
    {
        const WatchedTrace first("first");
        const WatchedTrace second("second");
        first.source->isHeldUp = true;
        ShownPanel shown(first);
        QTRY_VERIFY(first.source->reads > 0);

        shown.session.workspace.setTraces({{second.trace}}, {});
        first.source->isHeldUp = false;
        QTRY_COMPARE(shown.textAt(0), "second");
    }

    void aFailureStandsWhereTheTextWould()
    {
        const WatchedTrace watched;
        watched.source->hasChanged = true;
        ShownPanel shown(watched);
        QTRY_VERIFY(shown.textAt(0).contains("the file has changed"));
        QCOMPARE(watched.source->readsOnGuiThread.load(), 0);
        User::settle();

        Job::setStarved(true);
        const auto feed = qScopeGuard([] { Job::setStarved(false); });
        shown.scrollTo(3000);
        VERIFY_HAS(shown.textAt(3000), "not enough memory");
    }

    void copyingDoesNotWaitForTheFile()
    {
        const WatchedTrace watched;
        watched.source->isHeldUp = true;
        ShownPanel shown(watched);
        QGuiApplication::clipboard()->clear();
        shown.session.selection.setEvent(EventReference{Script::time(2), 0, 2});
        QTest::keyClick(&shown.panel, Qt::Key_C, Qt::ControlModifier);
        QCOMPARE(QGuiApplication::clipboard()->text(), "");

        watched.source->isHeldUp = false;
        QTRY_COMPARE(QGuiApplication::clipboard()->text(), "1.000002 s\t3\ttask\td..2.\tsched_waking\ttext");
        QCOMPARE(watched.source->readsOnGuiThread.load(), 0);
    }
};

const Suite<TestEventsPanel> eventsPanelSuite("eventspanel");

} // namespace tickscope

#include "tst_eventspanel.moc"
