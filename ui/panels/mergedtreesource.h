#pragma once

#include "analysis/profile/merge.h"
#include "export/flamepicture.h"
#include "workspace/session.h"

#include <QTimer>

namespace tickscope {

/// Keeps the merged tree of the selected range and threads, for all the pages of the Flame graph panel.
class MergedTreeSource : public QObject {
    Q_OBJECT

public:
    explicit MergedTreeSource(Session& session, QObject* parent = nullptr);

    /// Its tree is null while there is none.
    const FlameLook& look() const { return m_result.look; }
    /// What the tree covers, or why there is none.
    const QString& caption() const { return m_result.caption; }

    /// It works only while it is active.
    void setActive(bool isActive);
    /// Lights those calls, samples or blocks on the timeline.
    void lightInstances(const NodePattern& pattern, bool goesToLongest);

signals:
    /// The tree is out of date, and a new one is coming.
    void becameStale();
    void changed();

private:
    struct Request;

    struct Result {
        FlameLook look;
        QString caption;
        /// What the tree was made of.
        std::size_t trace = 0;
        MergeChoice choice;
    };

    static Result merge(const Request& request, const Progress& progress);
    static void compare(const Request& request, const TraceScope& baseline, Result& result, const Progress& progress);
    void followRows();
    void invalidate();
    void refresh();
    void take(Result result);

    Session& m_session;
    std::vector<RowReference> m_rows;
    Result m_result;
    bool m_isActive = false;
    bool m_isStale = true;
    QTimer m_refreshTimer;
    Job m_job;
    Job m_instancesJob;
};

/// The weights that any of the open traces has something for.
std::vector<Weight> availableWeights(const Workspace& workspace);

} // namespace tickscope
