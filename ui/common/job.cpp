#include "common/job.h"

#include "common/strings.h"

#include <QMetaObject>
#include <QPointer>
#include <QThreadPool>

#include <utility>

namespace tickscope {

namespace {

int jobsUnderWay = 0;

struct Threads {
    Threads() { pool.setMaxThreadCount(32); }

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
    threads().pool.start([job = QPointer(this), task = std::exchange(m_next, {}), progress = m_progress] {
        Delivery delivery;
        QString failure;
        try {
            delivery = task(*progress);
        } catch (const std::bad_alloc&) {
            failure = "There is not enough memory.";
        } catch (const std::exception& error) {
            failure = shown(error.what());
        }

        QMetaObject::invokeMethod(
            &threads().courier,
            [job, delivery = std::move(delivery), failure] {
                if (job)
                    job->finish(delivery, failure);
                --jobsUnderWay;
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
    if (delivery)
        delivery();
    else
        emit failed(failure);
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
    if (wasRunning)
        emit runningChanged();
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
