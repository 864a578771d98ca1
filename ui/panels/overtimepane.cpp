#include "panels/overtimepane.h"

#include "analysis/rhythm/bounds.h"
#include "common/strings.h"
#include "common/theme.h"
#include "panels/bounddialog.h"
#include "panels/histogrampane.h"

#include <QContextMenuEvent>
#include <QMenu>
#include <QPainter>
#include <QToolTip>

#include <cmath>

namespace tickscope {

namespace {

constexpr int margin = 6;
constexpr auto noRowRemark = "Choose a row to see its durations over time.";

const OptionSpec& boundOptionOf(const Distribution& distribution)
{
    return distribution.unit.isNumber ? limitOption : deadlineOption;
}

QPoint positionIn(const QRect& area, const TimePlot::Point& point)
{
    return {area.left() + int(std::lround(point.x * (area.width() - 1))),
            area.bottom() - int(std::lround(point.y * (area.height() - 1)))};
}

QString boundWordOf(const Distribution& distribution)
{
    return distribution.unit.isNumber ? "limit" : "deadline";
}

} // namespace

OverTimePane::OverTimePane(Session& session, const HistogramPane& histogram, QWidget* parent)
    : QWidget(parent)
    , m_session(session)
    , m_remark(noRowRemark)
    , m_job([this](const QString& cause) {
        replot(nullptr);
        m_remark = "There is no chart: " + cause;
    })
{
    setAccessibleName("Durations over time");
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(120, 60);

    const auto follow = [this, &histogram] { replot(histogram.distribution()); };
    connect(&histogram, &HistogramPane::distributionChanged, this, follow);
    connect(&session.workspace, &Workspace::optionChanged, this, [follow](const OptionSpec* option) {
        if (option == &deadlineOption || option == &limitOption)
            follow();
    });
    connect(&session.selection, &SelectionModel::itemChanged, this, qOverload<>(&QWidget::update));
}

void OverTimePane::replot(const std::shared_ptr<const Distribution>& distribution)
{
    if (!distribution || distribution->samples.empty()) {
        m_job.cancel();
        m_distribution = nullptr;
        m_plot = nullptr;
        m_remark = distribution ? "It has no durations in this range." : noRowRemark;
        update();
        return;
    }

    const auto work = [distribution, options = m_session.workspace.options()](Progress&) {
        return std::make_shared<const TimePlot>(*distribution, boundOf(*distribution, options));
    };
    m_job.start(work, [this, distribution](std::shared_ptr<const TimePlot> made) {
        m_distribution = distribution;
        m_plot = std::move(made);
        setAccessibleDescription(title());
        update();
    });
}

QString OverTimePane::title() const
{
    if (!m_plot)
        return {};
    QString name = toDisplayText(excerpt(m_distribution->title));
    if (!m_plot->bound)
        return name;
    return name + ": " + countText(m_plot->misses) + " of " + countText(m_distribution->samples.size()) + " over the "
         + boundWordOf(*m_distribution) + " of " + toDisplayText(m_distribution->unit.roundText(*m_plot->bound));
}

QRect OverTimePane::plotArea() const
{
    const SampleScale& unit = m_distribution->unit;
    int labelWidth = 0;
    for (const std::int64_t value : {m_plot->low, m_plot->high - m_plot->step, m_plot->high})
        labelWidth = std::max(labelWidth, fontMetrics().horizontalAdvance(toDisplayText(unit.roundText(value))));
    const int line = fontMetrics().height();
    return rect().adjusted(labelWidth + 2 * margin, line + 2 * margin, -2 * margin, -line - margin);
}

QPoint OverTimePane::positionOf(const TimePlot::Point& point) const
{
    return positionIn(plotArea(), point);
}

Item OverTimePane::itemOf(const TimePlot::Point& point) const
{
    return {m_distribution->trace, m_distribution->samples[point.sample].location};
}

QString OverTimePane::timeText(Nanos time) const
{
    const PlacedTrace& placed = m_session.workspace.traces()[m_distribution->trace];
    return toDisplayText(formatTime(time + placed.offset, placed.trace->unit));
}

void OverTimePane::paintEvent(QPaintEvent*)
{
    const Theme theme(palette());
    QPainter painter(this);
    painter.fillRect(rect(), theme.background);
    painter.setPen(m_plot ? theme.text : theme.faintText);
    if (!m_plot) {
        painter.drawText(rect().adjusted(margin, 0, -margin, 0), Qt::AlignCenter | Qt::TextWordWrap, m_remark);
        return;
    }

    const QRect heading(margin, margin / 2, width() - 2 * margin, fontMetrics().height());
    painter.drawText(heading, Qt::AlignCenter, fontMetrics().elidedText(title(), Qt::ElideLeft, heading.width()));
    paintAxes(painter);
    paintPoints(painter);
}

void OverTimePane::paintAxes(QPainter& painter) const
{
    const Theme theme(palette());
    const QRect area = plotArea();
    const int line = fontMetrics().height();
    const auto yOf = [&](std::int64_t value) { return positionIn(area, {0, m_plot->heightOf(value)}).y(); };

    int lastLabel = height() + line;
    for (Wide value = m_plot->low; value <= m_plot->high; value += m_plot->step) {
        const int y = yOf(std::int64_t(value));
        painter.setPen(theme.line);
        painter.drawLine(area.left(), y, area.right(), y);
        if (lastLabel - y < line)
            continue;
        lastLabel = y;
        painter.setPen(theme.faintText);
        painter.drawText(QRect(0, y - line / 2, area.left() - margin, line), Qt::AlignRight,
                         toDisplayText(m_distribution->unit.roundText(std::int64_t(value))));
    }

    const QRect times(area.left(), area.bottom() + margin, area.width(), line);
    const QString first = timeText(m_plot->range.begin);
    const QString last = timeText(m_plot->range.end);
    painter.setPen(theme.faintText);
    painter.drawText(times, Qt::AlignLeft, first);
    if (fontMetrics().horizontalAdvance(first + "  " + last) <= times.width())
        painter.drawText(times, Qt::AlignRight, last);

    if (m_plot->bound) {
        painter.setPen(QPen(theme.text, 1, Qt::DashLine));
        painter.drawLine(area.left(), yOf(*m_plot->bound), area.right(), yOf(*m_plot->bound));
    }
}

void OverTimePane::paintPoints(QPainter& painter) const
{
    const Theme theme(palette());
    const QRect area = plotArea();
    const auto around = [&](const TimePlot::Point& point, int radius) {
        return QRect(positionIn(area, point) - QPoint(radius, radius), QSize(2 * radius + 1, 2 * radius + 1));
    };

    // A miss is larger as well as red, and lies on top.
    for (const TimePlot::Point& point : m_plot->points) {
        if (!point.isMiss)
            painter.fillRect(around(point, 1), theme.accent);
    }
    for (const TimePlot::Point& point : m_plot->points) {
        if (point.isMiss)
            painter.fillRect(around(point, 3), theme.highlight);
    }
    if (const TimePlot::Point* selected = selectedPoint()) {
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(theme.text, 1.5));
        painter.drawEllipse(around(*selected, 6));
    }
}

const TimePlot::Point* OverTimePane::selectedPoint() const
{
    const auto& item = m_session.selection.item();
    const auto found =
        std::ranges::find_if(m_plot->points, [&](const TimePlot::Point& point) { return item == itemOf(point); });
    return found == m_plot->points.end() ? nullptr : &*found;
}

const TimePlot::Point* OverTimePane::pointNear(QPoint position) const
{
    constexpr int reach = 24;
    if (!m_plot)
        return nullptr;
    const QRect area = plotArea();
    const auto distance = [&](const TimePlot::Point& point) {
        return (positionIn(area, point) - position).manhattanLength();
    };
    const TimePlot::Point& nearest = *std::ranges::min_element(m_plot->points, {}, distance);
    return distance(nearest) <= reach ? &nearest : nullptr;
}

void OverTimePane::mousePressEvent(QMouseEvent* event)
{
    if (const TimePlot::Point* point = event->button() == Qt::LeftButton ? pointNear(event->pos()) : nullptr)
        m_session.show(itemOf(*point));
}

void OverTimePane::keyPressEvent(QKeyEvent* event)
{
    const int key = event->key();
    if (!m_plot || (key != Qt::Key_Left && key != Qt::Key_Right && key != Qt::Key_Up)) {
        QWidget::keyPressEvent(event);
        return;
    }

    const std::vector<TimePlot::Point>& points = m_plot->points;
    std::ptrdiff_t place = 0;
    if (key == Qt::Key_Up) {
        place = std::ranges::max_element(points, {}, &TimePlot::Point::y) - points.begin();
    } else if (const TimePlot::Point* selected = selectedPoint()) {
        const std::ptrdiff_t step = key == Qt::Key_Right ? 1 : -1;
        place = std::clamp<std::ptrdiff_t>(selected - points.data() + step, 0, std::ssize(points) - 1);
    }
    m_session.goTo(itemOf(points[std::size_t(place)]));
}

bool OverTimePane::event(QEvent* event)
{
    const auto* help = event->type() == QEvent::ToolTip ? dynamic_cast<QHelpEvent*>(event) : nullptr;
    if (!help)
        return QWidget::event(event);

    QString tip;
    if (const TimePlot::Point* point = pointNear(help->pos())) {
        const Distribution::Sample& sample = m_distribution->samples[point->sample];
        tip = toDisplayText(m_distribution->unit.text(sample.value)) + " at " + timeText(sample.location.range.begin);
    } else if (m_plot && !m_distribution->subject.empty()) {
        tip = "Right-click to set a " + boundWordOf(*m_distribution) + " at that height";
    }
    QToolTip::showText(help->globalPos(), tip, this);
    return true;
}

void OverTimePane::contextMenuEvent(QContextMenuEvent* event)
{
    if (!m_plot || m_distribution->subject.empty())
        return;
    const QRect area = plotArea();
    const std::int64_t value =
        m_plot->valueAt(double(area.bottom() - event->pos().y()) / std::max(1, area.height() - 1));
    std::string suggestion = m_distribution->unit.roundText(value);
    std::erase(suggestion, ',');

    const OptionSpec& option = boundOptionOf(*m_distribution);
    const std::string name = m_distribution->subject;
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction("&Set a " + boundWordOf(*m_distribution) + "…", this,
                    [this, &option, name, suggestion] { askForBound(this, m_session, option, name, suggestion); });
    Workspace& workspace = m_session.workspace;
    if (!typedBound(option, workspace.options(), name).empty())
        menu->addAction("&Remove the " + boundWordOf(*m_distribution), this, [&workspace, &option, name] {
            workspace.setOption(option, withBound(option, workspace.options(), name, {}));
        });
    menu->popup(event->globalPos());
}

} // namespace tickscope
