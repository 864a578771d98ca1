#include "panels/histogrampane.h"

#include "table/histogram.h"
#include "workspace/navigation.h"

#include <utility>

namespace tickscope {

HistogramPane::HistogramPane(Session& session, QWidget* parent)
    : HistogramChart(parent)
    , m_session(session)
    , m_job([this](const QString& cause) {
        m_distribution = nullptr;
        setData({.failure = "There is no histogram: " + cause});
        emit distributionChanged();
    })
    , m_binJob(session.messages.noticeOfFailure("The bar's samples were not found"))
{
    connect(this, &HistogramChart::binChosen, this, &HistogramPane::goToBin);
    connect(&session.workspace, &Workspace::tracesAboutToChange, this, [this] { setSource({}); });
}

void HistogramPane::setSource(const Source& source, const Source& before)
{
    m_binJob.cancel();
    if (!source) {
        m_job.cancel();
        const bool showsSomething = m_distribution || hasFailed();
        m_distribution = nullptr;
        if (showsSomething)
            setData({});
        emit distributionChanged();
        return;
    }

    const auto work = [source, before](Progress& progress) {
        const auto distribution = std::make_shared<const Distribution>(source(progress));
        const Distribution earlier = before ? before(progress) : Distribution{};
        return std::pair(distribution, Data::of(*distribution, before ? &earlier : nullptr));
    };

    m_job.start(work, [this](std::pair<std::shared_ptr<const Distribution>, Data> result) {
        m_distribution = std::move(result.first);
        setData(std::move(result.second));
        emit distributionChanged();
    });
}

void HistogramPane::goToBin(const Histogram::Bin& bin)
{
    const auto work = [distribution = m_distribution, bin](Progress&) {
        return std::make_shared<const SampleMarks>(samplesIn(*distribution, bin));
    };
    m_binJob.start(work, [this](const std::shared_ptr<const SampleMarks>& sampleMarks) {
        m_session.selection.setSampleMarks(sampleMarks);
        goToSample(m_session, 0);
    });
}

} // namespace tickscope
