#pragma once

#include "panels/charts.h"
#include "table/histogram.h"
#include "workspace/session.h"

#include <QWidget>

#include <functional>
#include <memory>

namespace tickscope {

/// A histogram that works its samples out in the background, and whose bars lead to them on the timeline.
class HistogramPane : public HistogramChart {
    Q_OBJECT

public:
    /// Runs on another thread.
    using Source = std::function<Distribution(const Progress&)>;

    explicit HistogramPane(Session& session, QWidget* parent = nullptr);

    /// `before` gives the baseline's samples, and may be unset. With no `source`, the histogram is empty.
    void setSource(const Source& source, const Source& before = {});

    /// Null while there is none.
    const std::shared_ptr<const Distribution>& distribution() const { return m_distribution; }

signals:
    void distributionChanged();

private:
    void goToBin(const Histogram::Bin& bin);

    Session& m_session;
    std::shared_ptr<const Distribution> m_distribution;
    Job m_job;
    Job m_binJob;
};

} // namespace tickscope
