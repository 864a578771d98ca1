#include "common/job.h"

#include "common/strings.h"

#include <QMetaObject>
#include <QPointer>
#include <QScopeGuard>
#include <QThreadPool>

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
        pool.setMaxThreadCount(32);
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
    threads().pool.start(
        [job = QPointer(this), task = std::exchange(m_next, {}), progress = m_progress, isStarved = areJobsStarved] {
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

            QMetaObject::invokeMethod(
                &threads().courier,
                [job, delivery = std::move(delivery), failure] {
                    const auto countDown = qScopeGuard([] { --jobsUnderWay; });
                    if (job)
                        job->finish(delivery, failure);
                },
                Qt::QueuedConnection);
        });
}

void Job::finish(const Delivery& delivery, const QString& failure)
{
    if (std::exchange(m_progress, nullptr)->isCancelled()) {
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

bool Job::anyRunning()
{
    return jobsUnderWay > 0;
}

void Job::waitForAll()
{
    threads().pool.waitForDone();
}

} // namespace tickscope
