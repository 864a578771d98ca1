#pragma once

#include "common/labelcache.h"
#include "common/theme.h"
#include "timeline/scene.h"
#include "timeline/strip.h"

#include <QImage>
#include <QRect>
#include <QRgb>

#include <cmath>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

namespace tickscope {

/// The pixels of one part of the timeline, and the texts that are to go over them.
struct Canvas {
    QImage image;
    /// Where the image's top is on the widget.
    int top = 0;
    /// The image's pixels for each of the widget's.
    double ratio = 1;
    std::vector<LabelCache::Label> labels;

    int column(double x) const { return int(std::lround(x * ratio)); }
    int row(double y) const { return int(std::lround((y - top) * ratio)); }
    /// The area is in the widget's coordinates.
    void fill(const QRect& area, QRgb colour);
};

/// Draws a row's tracks, at a cost that follows its pixels.
class TrackPainter {
public:
    TrackPainter(const Scene& scene, const Theme& theme)
        : m_scene(scene)
        , m_theme(theme)
    {
    }

    void paint(Canvas& canvas, const PlacedLine& placed, RowReference reference, QRgb background);
    /// Call when the rows, their legends or the theme change.
    void forgetColours() { m_colours.clear(); }

private:
    /// One strip's place, and what is to be drawn there.
    struct Lane {
        Canvas& canvas;
        RowReference reference;
        const Row& row;
        PixelScale scale;
        QRgb background;
        int top;
        int height;
        std::uint32_t depth = 0;
        std::uint32_t lastDepth = 0;
    };

    /// A counter's line, in the image's scanlines.
    struct Curve {
        ValueRange axis;
        int top = 0;
        int bottom = 0;

        /// In each column the line runs from `high` down to `low`, and the fill is below it.
        std::vector<int> high;
        std::vector<int> low;

        int scanlineOf(double value) const;
    };

    Lane laneOf(const Lane& line, const RowBand& band) const;
    void paintCpu(const Lane& lane, const RowLine& line);
    void paintLevels(Lane lane, const RowLine& line);
    void paintLayers(const Lane& lane);
    void paintCalls(const Lane& lane);
    void markSlowCalls(const Lane& lane);
    void paintCounter(const Lane& lane);
    void paintLimit(const Lane& lane, const Curve& own);
    Curve traceCurve(const Lane& lane, const CounterTrack& counter, TimeRange known, bool isLabelled);
    Curve traceOwnCurve(const Lane& lane, bool isLabelled);
    void paintBaselineCurve(const Lane& lane, const Curve& own);
    void addValueLabel(const Lane& lane, const Curve& curve, const CounterStep& step, int right);
    void paintCurve(const Lane& lane, const Curve& curve);
    static void paintLine(const Lane& lane, const Curve& curve, QRgb colour, unsigned opacity);
    void addLayer(const Lane& lane, const Layer& layer, bool sharesColumns);
    void addNamedRun(const PixelRun& run, QRgb colour, QRgb background);
    void addLabel(const Lane& lane, const PixelRun& run, std::string text);
    bool hasRoomForLabel(const Lane& lane, const PixelRun& run) const;
    void addHighlights(const Lane& lane, Strip::Shape shape = {}, Strip::Shape ofLesser = {0, 0});
    void dimUnmarked(const Lane& lane, const SampleMarks& marks);
    void finishStrip(const Lane& lane, std::size_t firstLabel);

    template <typename FindColour>
    QRgb colourOf(const void* owner, std::uint32_t value, FindColour findColour);

    const Scene& m_scene;
    const Theme& m_theme;
    Strip m_strip;
    TrackPixels m_pixels;
    std::vector<PixelRun> m_runs;
    std::vector<CounterStep> m_steps;

    /// The colour of each value of a legend or a name table. An entry is 0 until it is first needed.
    std::unordered_map<const void*, std::vector<QRgb>> m_colours;
    const void* m_lastOwner = nullptr;
    std::vector<QRgb>* m_lastColours = nullptr;
};

} // namespace tickscope
