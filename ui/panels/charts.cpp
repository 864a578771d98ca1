#include "panels/charts.h"

#include "common/strings.h"
#include "common/theme.h"
#include "table/histogram.h"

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
#include <QFontMetrics>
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
#include <cstdint>
#include <functional>
#include <utility>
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

/// Bar n lies from n - 0.5 to n + 0.5, and the axis reaches a little further, so that its first and last labels show.
constexpr double halfBar = 0.5;
constexpr double axisOverhang = 0.6;

/// One set of bars for each distribution, of which the baseline's comes first.
QBarSeries* makeBinSeries(const std::vector<Histogram::Bin>& bins, const Theme& theme)
{
    constexpr int digitsOfCount = 12;
    auto* series = new QBarSeries;
    series->setBarWidth(0.9);
    series->setLabelsPrecision(digitsOfCount);
    series->setLabelsPosition(QAbstractBarSeries::LabelsOutsideEnd);

    const std::size_t sides = bins.front().counts.size();
    for (std::size_t side = 0; side < sides; ++side) {
        const bool isBaseline = side + 1 < sides;
        auto* set = new QBarSet(isBaseline ? "before" : "after");
        for (const Histogram::Bin& bin : bins)
            set->append(double(bin.counts[side]));

        const QColor colour = isBaseline ? theme.tinted(theme.text, 0.4) : theme.accent;
        set->setColor(colour);
        set->setBorderColor(colour);
        set->setSelectedColor(theme.mark);
        set->setLabelColor(theme.text);
        series->append(set);
    }
    return series;
}

/// Many labels would run together if they were level. A slanted label is centred on its edge, so a long one, such as
/// a sector number, would seem to name the next edge, and stands upright instead.
int angleOfLabels(std::size_t bins, qsizetype longestLabel)
{
    constexpr std::size_t mostLevelBins = 6;
    constexpr qsizetype longestSlantedLabel = 8;
    constexpr int slanted = -40;
    constexpr int upright = -90;
    if (longestLabel > longestSlantedLabel)
        return upright;
    return bins > mostLevelBins ? slanted : 0;
}

/// An axis whose labels are at the edges of the bins.
QCategoryAxis* makeEdgeAxis(const std::vector<Histogram::Bin>& bins, SampleScale unit)
{
    auto* axis = new QCategoryAxis;
    axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
    axis->setStartValue(-axisOverhang);

    qsizetype longestLabel = 0;
    for (std::size_t edge = 0; edge <= bins.size(); ++edge) {
        const std::int64_t value = edge < bins.size() ? bins[edge].low : bins.back().high;
        const QString label = toDisplayText(unit.roundText(value));
        axis->append(label, double(edge) - halfBar);
        longestLabel = std::max(longestLabel, label.size());
    }

    axis->setLabelsAngle(angleOfLabels(bins.size(), longestLabel));
    return axis;
}

std::size_t highestCount(const std::vector<Histogram::Bin>& bins)
{
    std::size_t highest = 1;
    for (const Histogram::Bin& bin : bins)
        highest = std::max(highest, std::ranges::max(bin.counts));
    return highest;
}

/// Counts over narrow bars would run together and read as one number, so an axis stands in for them there.
void showCountsWhereTheyFit(QBarSeries& series, QValueAxis& counts, std::size_t highest)
{
    constexpr int gap = 3;
    const QBarSet& bars = *series.barSets().front();
    const double barWidth = series.chart()->plotArea().width() * series.barWidth() / (bars.count() * series.count());
    const bool fits = QFontMetrics(bars.labelFont()).horizontalAdvance(QString::number(highest)) + gap <= barWidth;
    series.setLabelsVisible(fits);
    counts.setVisible(!fits);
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
    constexpr int smallestReadable = 9;
    small.setPixelSize(std::max(smallestReadable, QFontInfo(font()).pixelSize() * 5 / 6));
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
        showRemark("There is no chart, as the table has no rows.");
        return;
    }

    const Theme theme(palette());
    const QString title = m_bars.omitted > 0 ? countText(m_bars.omitted) + " more are in the table only" : QString();
    QChart& chart = *beginChart(title).chart();

    auto* series = new QHorizontalStackedBarSeries;
    series->setBarWidth(0.78);
    for (const Bars::Series& stack : m_bars.series) {
        auto* set = new QBarSet(escaped(stack.name));
        // Qt Charts puts the first category at the bottom.
        std::for_each(stack.values.rbegin(), stack.values.rend(), [set](double value) { set->append(value); });
        set->setColor(theme.colourOf(stack.style, stack.depth));
        set->setBorderColor(theme.background);
        series->append(set);
    }

    connect(series, &QAbstractBarSeries::hovered, this, [this](bool isOver, int index, QBarSet* set) {
        QString tip;
        if (isOver)
            tip = QString("<p>%1: %2 %</p>").arg(set->label()).arg(set->at(index), 0, 'f', 2);
        QToolTip::showText(QCursor::pos(), tip, this);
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
    std::vector<const Distribution*> sides;
    if (before)
        sides.push_back(before);
    sides.push_back(&distribution);
    return {makeHistogram(sides), distribution.title, distribution.unit};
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

    QString title = toDisplayText(excerpt(m_data.title));
    if (m_data.histogram.isLogarithmic)
        title += " (log scale)";
    QChartView& view = beginChart(title);
    QChart* chart = view.chart();

    QBarSeries* series = makeBinSeries(bins, Theme(palette()));
    QCategoryAxis* edges = makeEdgeAxis(bins, m_data.unit);
    auto* counts = new QValueAxis;
    attach(*chart, series, edges, counts);

    // The highest bar needs room for its label above it.
    constexpr double headroom = 1.25;
    edges->setRange(-axisOverhang, double(bins.size() - 1) + axisOverhang);
    const std::size_t highest = highestCount(bins);
    counts->setRange(0, double(highest) * headroom);
    counts->setTickType(QValueAxis::TicksDynamic);
    counts->setTickInterval(double(highest));
    counts->setLabelFormat("%.0f");
    chart->legend()->setVisible(series->count() > 1);
    styleAxes();
    for (QBarSet* set : series->barSets())
        set->setLabelFont(edges->labelsFont());

    // The signal comes in the midst of the chart's layout, which showing an axis starts anew.
    const auto showCounts = [series, counts, highest] { showCountsWhereTheyFit(*series, *counts, highest); };
    connect(chart, &QChart::plotAreaChanged, series, showCounts, Qt::QueuedConnection);
    showCounts();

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
    const QChart* chart = findChild<QChartView*>()->chart();
    const auto* series = qobject_cast<QBarSeries*>(chart->series().front());
    QBarSet* bars = series->barSets().back();
    bars->deselectAllBars();
    bars->selectBar(int(bin));
    emit binChosen(m_data.histogram.bins[bin]);
}

std::optional<std::size_t> HistogramChart::nextFilledBin(bool isForward) const
{
    const auto& bins = m_data.histogram.bins;
    const std::ptrdiff_t step = isForward ? 1 : -1;
    std::ptrdiff_t bin = isForward ? 0 : std::ssize(bins) - 1;
    if (m_chosen)
        bin = std::ptrdiff_t(*m_chosen) + step;

    for (; bin >= 0 && bin < std::ssize(bins); bin += step) {
        if (bins[std::size_t(bin)].counts.back() > 0)
            return std::size_t(bin);
    }
    return std::nullopt;
}

void HistogramChart::keyPressEvent(QKeyEvent* event)
{
    if (event->key() != Qt::Key_Left && event->key() != Qt::Key_Right) {
        ChartFrame::keyPressEvent(event);
        return;
    }

    const bool isForward = event->key() == Qt::Key_Right;
    if (const auto bin = nextFilledBin(isForward))
        choose(*bin);
}

} // namespace tickscope
