#include "common/job.h"

#include "common/strings.h"

#include <QMetaObject>
#include <QPointer>
#include <QScopeGuard>
#include <QThreadPool>

#include <sys/resource.h>
#include <unistd.h>

#include <new>
#include <utility>

namespace tickscope {

namespace {

constexpr const char* noMemory = "There is not enough memory.";

int jobsUnderWay = 0;
bool areJobsStarved = false;

struct Threads {
    Threads()
    {
        // Every job that can run at one time should get a thread, so that short work never queues behind long work.
        constexpr int mostThreads = 32;
        pool.setMaxThreadCount(mostThreads);
        // Once memory is short, there may be none for a new thread's stack.
        pool.setExpiryTimeout(-1);
    }

    /// Receives the results on the GUI thread, as a Job may be gone by then.
    QObject courier;
    QThreadPool pool;
};

Threads& threads()
{
    static Threads threads;
    return threads;
}

/// Where jobs keep all cores busy, the GUI thread must still get one at once. On Linux, this is of the calling thread
/// alone, and of the threads that it starts.
void giveWayToWindow()
{
    constexpr int niceness = 10;
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, id_t(getpid())) + niceness);
}

} // namespace

void Job::enqueue(Task task)
{
    abandon();
    m_next = std::move(task);
    if (!m_progress)
        launch();
    emit runningChanged();
}

void Job::launch()
{
    m_progress = std::make_shared<Progress>();
    ++jobsUnderWay;
    Task next = std::exchange(m_next, {});

    auto run = [job = QPointer(this), task = std::move(next), progress = m_progress, isStarved = areJobsStarved] {
        giveWayToWindow();
        Delivery delivery;
        QString failure;
        try {
            if (isStarved)
                throw std::bad_alloc();
            delivery = task(*progress);
        } catch (const std::bad_alloc&) {
            failure = noMemory;
        } catch (const std::exception& error) {
            failure = toDisplayText(error.what());
        }

        auto deliver = [job, delivery = std::move(delivery), failure] {
            const auto countDown = qScopeGuard([] { --jobsUnderWay; });
            if (job)
                job->finish(delivery, failure);
        };
        QMetaObject::invokeMethod(&threads().courier, std::move(deliver), Qt::QueuedConnection);
    };
    threads().pool.start(std::move(run));
}

void Job::finish(const Delivery& delivery, const QString& failure)
{
    const bool wasCancelled = m_progress->isCancelled();
    m_progress.reset();
    if (wasCancelled) {
        if (m_next)
            launch();
        return;
    }

    emit runningChanged();
    try {
        if (delivery)
            delivery();
        else
            m_failed(failure);
    } catch (const std::bad_alloc&) {
        m_failed(noMemory);
    }
}

void Job::setStarved(bool isStarved)
{
    areJobsStarved = isStarved;
}

void Job::abandon()
{
    m_next = {};
    if (m_progress)
        m_progress->cancel();
}

void Job::cancel()
{
    const bool wasRunning = isRunning();
    abandon();
    if (!wasRunning)
        return;
    emit runningChanged();
    emit cancelled();
}

void Job::release(std::shared_ptr<const void> costly)
{
    threads().pool.start([held = std::move(costly)]() mutable {
        giveWayToWindow();
        held.reset();
    });
}

bool Job::anyRunning()
{
    return jobsUnderWay > 0;
}

void Job::waitForAll()
{
    threads().pool.waitForDone();
}

} // namespace tickscope
