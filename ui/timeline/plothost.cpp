#include "timeline/plothost.h"

#include "common/strings.h"
#include "timeline/overlaypainter.h"
#include "timeline/ruler.h"

#include <QFontMetrics>
#include <QPen>
#include <QRect>
#include <QSharedPointer>
#include <QStringList>
#include <QWidget>

#include <qcustomplot.h>

#include <algorithm>
#include <functional>
#include <new>

namespace tickscope {

namespace {

/// Whatever a function draws, on a layer of the plot.
class Drawing : public QCPLayerable {
public:
    Drawing(QCustomPlot* plot, const QString& layer, std::function<void(QCPPainter&)> draw)
        : QCPLayerable(plot, layer)
        , m_draw(std::move(draw))
    {
    }

protected:
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(false); }
    void draw(QCPPainter* painter) override { m_draw(*painter); }

private:
    std::function<void(QCPPainter&)> m_draw;
};

/// It does not draw by itself when it is resized, as its host then draws it anyway.
class Plot : public QCustomPlot {
public:
    using QCustomPlot::QCustomPlot;

protected:
    void resizeEvent(QResizeEvent*) override {}
};

} // namespace

PlotHost::PlotHost(QWidget* parent, const Scene& scene, const Theme& theme, RowsPainter& rows)
    : m_scene(scene)
    , m_theme(theme)
    , m_plot(new Plot(parent))
{
    m_plot->setAttribute(Qt::WA_TransparentForMouseEvents);
    m_plot->setAttribute(Qt::WA_OpaquePaintEvent);
    m_plot->setFocusPolicy(Qt::NoFocus);
    m_plot->axisRect()->setAutoMargins(QCP::msNone);
    m_plot->xAxis->setVisible(false);
    m_plot->yAxis->setVisible(false);
    m_plot->xAxis2->setVisible(true);
    m_plot->xAxis2->setTicker(QSharedPointer<QCPAxisTickerText>::create());
    m_plot->xAxis2->setTickLength(0, 4);
    m_plot->xAxis2->setTickLabelPadding(0);

    // The plot owns these.
    new Drawing(m_plot, "main", [this, &rows](QCPPainter& painter) {
        painter.setFont(m_plot->font());
        painter.setPen(m_theme.faintText);
        painter.drawText(QRect(6, 0, m_scene.labelWidth - 12, m_scene.rulerHeight - 3),
                         Qt::AlignRight | Qt::AlignBottom, m_corner);
        try {
            rows.paint(painter, painter.modes().testFlag(QCPPainter::pmVectorized));
        } catch (const std::bad_alloc&) {
            // A plot that is left by an exception believes for good that it is still drawing.
            painter.setClipping(false);
            painter.fillRect(m_scene.plotArea(), m_theme.background);
            painter.setPen(m_theme.text);
            painter.drawText(m_scene.plotArea(), Qt::AlignCenter, "There is not enough memory to draw the rows.");
        }
    });
    new Drawing(m_plot, "overlay", [this](QCPPainter& painter) {
        // The plot turns caching off when it draws for export.
        const bool isExport = painter.modes().testFlag(QCPPainter::pmNoCaching);
        painter.setFont(m_plot->font());
        paintOverlay(painter, m_scene, m_theme, isExport ? CursorLine::Hidden : CursorLine::Shown);
    });
}

QWidget* PlotHost::widget() const
{
    return m_plot;
}

void PlotHost::updateRuler()
{
    const Workspace& workspace = m_scene.session.workspace;
    const TimeRange view = m_scene.session.viewport.range();
    const QFontMetrics metrics(m_plot->font());
    const int markWidth = metrics.horizontalAdvance("+0,000,000 ms");
    const Ruler ruler = makeRuler(view, workspace.unit(), m_scene.plotArea().width() / markWidth);

    // Relative to the view, as a double cannot hold an epoch stamp to the nanosecond.
    QCPAxis& axis = *m_plot->xAxis2;
    axis.setRange(0, double(view.length()));
    const auto ticker = axis.ticker().staticCast<QCPAxisTickerText>();
    ticker->clear();
    for (const Ruler::Mark& mark : ruler.marks) {
        const QString label = toDisplayText(mark.label);
        const double room =
            std::min(m_scene.xOf(mark.time) - m_scene.labelWidth + 4, m_scene.size.width() - m_scene.xOf(mark.time));
        const bool fits = 2 * room >= metrics.horizontalAdvance(label);
        ticker->addTick(double(mark.time - view.begin), fits ? label : QString());
    }

    axis.setTickLabelFont(m_plot->font());
    axis.setTickLabelColor(m_theme.text);
    axis.setBasePen(QPen(m_theme.tinted(m_theme.text, 0.3)));
    axis.setTickPen(QPen(m_theme.faintText));

    updateCorner(ruler.origin);
    m_plot->setBackground(m_theme.tinted(m_theme.text, 0.035));
    m_plot->axisRect()->setMargins({m_scene.labelWidth, m_scene.rulerHeight, 0, 0});
}

void PlotHost::updateCorner(std::optional<Nanos> origin)
{
    const Workspace& workspace = m_scene.session.workspace;
    QStringList lines;
    for (const PlacedTrace& placed : workspace.traces()) {
        if (const std::string caveat = placed.trace->timeCaveat(); !caveat.empty())
            lines << "time is " + toDisplayText(caveat);
    }
    if (origin)
        lines << toDisplayText(formatTime(*origin, workspace.unit()));
    else if (workspace.unit() == TimeUnit::Ticks)
        lines << "ticks";

    constexpr qsizetype mostLines = 2;
    m_corner = lines.last(std::min(mostLines, lines.size())).join('\n');
}

void PlotHost::drawAll()
{
    updateRuler();
    m_plot->setViewport(m_plot->rect());
    m_plot->replot(QCustomPlot::rpQueuedRefresh);
}

void PlotHost::drawOverlay()
{
    m_plot->layer("overlay")->replot();
}

void PlotHost::drawOn(QPaintDevice& device, bool isVector)
{
    updateRuler();
    QCPPainter painter(&device);
    painter.setMode(QCPPainter::pmVectorized, isVector);
    m_plot->toPainter(&painter);
}

} // namespace tickscope
