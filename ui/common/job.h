#pragma once

#include "base/progress.h"

#include <QObject>
#include <QString>

#include <functional>
#include <memory>

namespace tickscope {

/// Does one piece of work at a time off the GUI thread. Starting another cancels the last, whose result is never
/// delivered, so an answer that arrives is always the current one.
class Job : public QObject {
    Q_OBJECT

public:
    using Failure = std::function<void(const QString& message)>;

    /// There is no job without `failed`, which must tell the user: a result that never comes would read as "none".
    explicit Job(Failure failed, QObject* parent = nullptr)
        : QObject(parent)
        , m_failed(std::move(failed))
    {
    }
    ~Job() override { abandon(); }

    /// `work(Progress&)` runs on another thread, so it must own what it reads. `done(result)` runs on this one.
    template <typename Work, typename Done>
    void start(Work work, Done done)
    {
        enqueue([work = std::move(work), done = std::move(done)](Progress& progress) -> Delivery {
            return [result = std::make_shared<decltype(work(progress))>(work(progress)), done] {
                done(std::move(*result));
            };
        });
    }

    void cancel();

    bool isRunning() const { return m_next || (m_progress && !m_progress->isCancelled()); }
    /// Null if no work is under way.
    const Progress* progress() const { return m_progress.get(); }

    /// Lets go of something on another thread, where to free it could take longer than a frame. Any thread may call it.
    static void release(std::shared_ptr<const void> costly);

    /// Whoever drops the last copy of the result, it goes through release().
    template <typename Costly>
    static std::shared_ptr<const Costly> share(std::shared_ptr<const Costly> owner)
    {
        const Costly* const shared = owner.get();
        return {shared, [owner = std::move(owner)](const Costly*) mutable { release(std::move(owner)); }};
    }

    template <typename Costly>
    static std::shared_ptr<const Costly> share(Costly costly)
    {
        return share(std::make_shared<const Costly>(std::move(costly)));
    }

    static bool anyRunning();
    /// Call before the program ends, once every Job is cancelled or gone.
    static void waitForAll();
    /// While it is set, all work that begins fails for lack of memory. Tests have no other way to make most work fail.
    static void setStarved(bool isStarved);

signals:
    void runningChanged();
    void cancelled();

private:
    using Delivery = std::function<void()>;
    using Task = std::function<Delivery(Progress&)>;

    void enqueue(Task task);
    void launch();
    void finish(const Delivery& delivery, const QString& failure);
    void abandon();

    Failure m_failed;
    std::shared_ptr<Progress> m_progress;
    /// Waits for cancelled work to return, so that a drag does not pile up threads.
    Task m_next;
};

} // namespace tickscope
