#include "panels/charts.h"

#include "common/strings.h"
#include "common/theme.h"

#include <QAbstractAxis>
#include <QAbstractBarSeries>
#include <QAbstractSeries>
#include <QBarCategoryAxis>
#include <QBarSeries>
#include <QBarSet>
#include <QCategoryAxis>
#include <QChart>
#include <QChartView>
#include <QColor>
#include <QCursor>
#include <QFont>
#include <QFontInfo>
#include <QGraphicsLayout>
#include <QHorizontalStackedBarSeries>
#include <QMouseEvent>
#include <QObject>
#include <QPalette>
#include <QPointF>
#include <QToolTip>
#include <QValueAxis>

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

namespace tickscope {

namespace {

/// Takes a click anywhere over a bin, as a bar for one sample in a million is too low to hit.
class ClickFilter : public QObject {
public:
    ClickFilter(QObject* parent, std::function<void(QPointF)> clicked)
        : QObject(parent)
        , m_clicked(std::move(clicked))
    {
    }

    bool eventFilter(QObject*, QEvent* event) override
    {
        if (const auto* mouse = dynamic_cast<QMouseEvent*>(event); mouse && event->type() == QEvent::MouseButtonPress)
            m_clicked(mouse->position());
        return false;
    }

private:
    std::function<void(QPointF)> m_clicked;
};

void attach(QChart& chart, QAbstractSeries* series, QAbstractAxis* bottom, QAbstractAxis* left)
{
    chart.addSeries(series);
    chart.addAxis(bottom, Qt::AlignBottom);
    chart.addAxis(left, Qt::AlignLeft);
    series->attachAxis(bottom);
    series->attachAxis(left);
}

} // namespace

ChartFrame::ChartFrame(const QString& name, QWidget* parent)
    : QStackedWidget(parent)
    , m_remark(new QLabel)
{
    setAccessibleName(name);
    m_remark->setAlignment(Qt::AlignCenter);
    m_remark->setWordWrap(true);
    m_remark->setMargin(12);
    m_remark->setAutoFillBackground(true);
    m_remark->setBackgroundRole(QPalette::Base);
    m_remark->setForegroundRole(QPalette::PlaceholderText);
    addWidget(m_remark);
}

void ChartFrame::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange && m_view)
        rebuild();
    QStackedWidget::changeEvent(event);
}

void ChartFrame::showRemark(const QString& text)
{
    m_remark->setText(text);
    setCurrentWidget(m_remark);
}

QChartView& ChartFrame::beginChart(const QString& title)
{
    if (!m_view) {
        m_view = new QChartView;
        m_view->setFocusPolicy(Qt::NoFocus);
        m_view->setMinimumSize(120, 60);
        addWidget(m_view);
    }

    const Theme theme(palette());
    QChart& chart = *m_view->chart();
    chart.removeAllSeries();
    for (QAbstractAxis* axis : chart.axes()) {
        chart.removeAxis(axis);
        delete axis;
    }

    chart.setTitle(title.toHtmlEscaped());
    chart.setTitleFont(font());
    chart.setTitleBrush(theme.text);
    chart.setBackgroundBrush(theme.background);
    chart.setBackgroundRoundness(0);
    chart.setMargins({2, 2, 22, 0});
    chart.layout()->setContentsMargins(0, 0, 0, 0);
    chart.legend()->setAlignment(Qt::AlignRight);
    chart.legend()->setLabelColor(theme.text);
    chart.legend()->setFont(font());
    chart.legend()->layout()->setContentsMargins(0, 0, 0, 0);
    setCurrentWidget(m_view);
    return *m_view;
}

void ChartFrame::styleAxes()
{
    const Theme theme(palette());
    QFont small = font();
    small.setPixelSize(std::max(9, QFontInfo(font()).pixelSize() * 5 / 6));
    for (QAbstractAxis* axis : m_view->chart()->axes()) {
        axis->setLabelsFont(small);
        axis->setLabelsColor(theme.text);
        axis->setLinePenColor(theme.faintText);
        axis->setGridLineVisible(false);
        axis->setTruncateLabels(false);
    }

    m_view->chart()->legend()->setFont(small);
}

void BarsChart::setBars(Bars bars)
{
    m_bars = std::move(bars);
    rebuild();
}

void BarsChart::rebuild()
{
    if (m_bars.categories.empty()) {
        showRemark("Nothing in this range.");
        return;
    }

    const Theme theme(palette());
    QChart& chart =
        *beginChart(m_bars.omitted > 0 ? countText(m_bars.omitted) + " more are in the table only" : QString()).chart();
    auto* series = new QHorizontalStackedBarSeries;
    series->setBarWidth(0.78);
    for (const Bars::Series& stack : m_bars.series) {
        auto* set = new QBarSet(escaped(stack.name));
        // Qt Charts puts the first category at the bottom.
        std::for_each(stack.values.rbegin(), stack.values.rend(), [set](double value) { set->append(value); });
        set->setColor(theme.ink(stack.style, stack.depth));
        set->setBorderColor(theme.background);
        series->append(set);
    }

    connect(series, &QAbstractBarSeries::hovered, this, [this](bool isOver, int index, QBarSet* set) {
        QToolTip::showText(
            QCursor::pos(),
            isOver ? QString("<p>%1: %2 %</p>").arg(set->label()).arg(set->at(index), 0, 'f', 2) : QString(), this);
    });
    auto* categories = new QBarCategoryAxis;
    std::for_each(m_bars.categories.rbegin(), m_bars.categories.rend(),
                  [categories](const std::string& name) { categories->append(escaped(name)); });
    auto* percent = new QValueAxis;
    attach(chart, series, percent, categories);
    percent->setRange(0, 100);
    percent->setLabelFormat("%.0f %%");
    styleAxes();
}

HistogramChart::Data HistogramChart::Data::of(const Distribution& distribution, const Distribution* before)
{
    return {makeHistogram(before ? std::vector{before, &distribution} : std::vector{&distribution}), distribution.title,
            distribution.unit};
}

HistogramChart::HistogramChart(QWidget* parent)
    : ChartFrame("Histogram of durations", parent)
{
    setFocusPolicy(Qt::TabFocus);
    rebuild();
}

void HistogramChart::setData(Data data)
{
    m_data = std::move(data);
    m_chosen.reset();
    rebuild();
}

void HistogramChart::rebuild()
{
    if (!m_data.failure.isEmpty()) {
        showRemark(m_data.failure);
        return;
    }

    const auto& bins = m_data.histogram.bins;
    if (bins.empty()) {
        showRemark(m_data.title.empty() ? "Choose a row to see a histogram of its durations."
                                        : "It has no durations in this range.");
        return;
    }

    const Theme theme(palette());
    QChartView& view =
        beginChart(toDisplayText(excerpt(m_data.title)) + (m_data.histogram.isLogarithmic ? " (log scale)" : ""));
    QChart* chart = view.chart();
    const std::size_t sides = bins.front().counts.size();
    auto* series = new QBarSeries;
    series->setBarWidth(0.9);
    series->setLabelsVisible(true);
    series->setLabelsPrecision(12);
    series->setLabelsPosition(QAbstractBarSeries::LabelsOutsideEnd);
    double most = 1;
    for (std::size_t side = 0; side < sides; ++side) {
        auto* set = new QBarSet(side + 1 < sides ? "before" : "after");
        for (const Histogram::Bin& bin : bins) {
            set->append(double(bin.counts[side]));
            most = std::max(most, double(bin.counts[side]));
        }

        const QColor colour = side + 1 < sides ? theme.tinted(theme.text, 0.4) : theme.accent;
        set->setColor(colour);
        set->setBorderColor(colour);
        set->setSelectedColor(theme.mark);
        set->setLabelColor(theme.text);
        series->append(set);
    }

    // Bar n lies from n - 0.5 to n + 0.5, and the labels are its edges.
    auto* edges = new QCategoryAxis;
    edges->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
    edges->setStartValue(-0.6);
    edges->setLabelsAngle(bins.size() > 6 ? -40 : 0);
    for (std::size_t edge = 0; edge <= bins.size(); ++edge)
        edges->append(
            toDisplayText(formatRoundDuration(edge < bins.size() ? bins[edge].low : bins.back().high, m_data.unit)),
            double(edge) - 0.5);
    auto* counts = new QValueAxis;
    attach(*chart, series, edges, counts);
    edges->setRange(-0.6, double(bins.size()) - 0.4);
    counts->setRange(0, most * 1.25);
    counts->setVisible(false);
    chart->legend()->setVisible(sides > 1);
    styleAxes();
    for (QBarSet* set : series->barSets())
        set->setLabelFont(edges->labelsFont());
    view.viewport()->installEventFilter(new ClickFilter(series, [this, chart, series](QPointF position) {
        if (const double place = std::round(chart->mapToValue(position, series).x()); place >= 0)
            choose(std::size_t(place));
    }));
}

void HistogramChart::choose(std::size_t bin)
{
    if (bin >= m_data.histogram.bins.size() || m_data.histogram.bins[bin].counts.back() == 0)
        return;
    m_chosen = bin;
    QBarSet* bars = qobject_cast<QBarSeries*>(findChild<QChartView*>()->chart()->series().front())->barSets().back();
    bars->deselectAllBars();
    bars->selectBar(int(bin));
    emit binChosen(m_data.histogram.bins[bin]);
}

void HistogramChart::keyPressEvent(QKeyEvent* event)
{
    const auto& bins = m_data.histogram.bins;
    if (event->key() != Qt::Key_Left && event->key() != Qt::Key_Right) {
        ChartFrame::keyPressEvent(event);
        return;
    }

    const bool isForward = event->key() == Qt::Key_Right;
    const auto step = std::size_t(isForward ? 1 : -1);
    std::size_t bin = m_chosen ? *m_chosen + step : isForward ? 0 : bins.size() - 1;
    while (bin < bins.size() && bins[bin].counts.back() == 0)
        bin += step;
    choose(bin);
}

} // namespace tickscope
