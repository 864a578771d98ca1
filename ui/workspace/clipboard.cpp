#include "workspace/clipboard.h"

#include "common/strings.h"
#include "export/storypicture.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QImage>
#include <QPainter>
#include <QSvgRenderer>
#include <fmt/format.h>

namespace tickscope {

namespace {

/// The story with a headline in any case, as a copy has no title above it. If there is none, the user is told.
std::optional<Story> storyToCopy(Session& session)
{
    auto story = session.story();
    if (!story) {
        emit session.messages.status("First select something on the timeline, or show a finding");
        return std::nullopt;
    }

    if (story->headline.empty()) {
        const Nanos length = story->location.range.length();
        story->headline = session.explainer.result()->description.title;
        if (length > 0)
            story->headline += ", " + formatDuration(length, story->placed.trace->unit);
    }
    return story;
}

QImage drawn(const std::string& svg)
{
    // Twice the size stays sharp where it is pasted.
    constexpr int scale = 2;
    QSvgRenderer renderer(QByteArray::fromStdString(svg));
    if (!renderer.isValid())
        return {};

    QImage image(renderer.defaultSize() * scale, QImage::Format_RGB32);
    QPainter painter(&image);
    renderer.render(&painter);
    return image;
}

} // namespace

void copyExplanation(Session& session)
{
    const auto story = storyToCopy(session);
    if (!story)
        return;

    const ExplainedItem& explained = *session.explainer.result();
    std::vector<Fact> facts = explained.description.facts;
    if (!explained.code.sourceLine.empty())
        facts.push_back({"Defined at", explained.code.sourceLine});
    if (!explained.code.stack.empty())
        facts.push_back({explained.code.stackTitle, fmt::format("{}", fmt::join(explained.code.stack, " <- "))});
    if (!explained.source.empty())
        facts.push_back({"Source", std::string(trimmed(explained.source))});
    QGuiApplication::clipboard()->setText(QString::fromStdString(plainText(*story, facts)));
    emit session.messages.status("Copied the explanation");
}

void copyPicture(Session& session)
{
    const auto story = storyToCopy(session);
    if (!story)
        return;

    auto* job = new Job(session.messages.noticeOfFailure("The picture was not copied"), &session);
    const auto work = [story = *story, colouring = session.workspace.colouring()](Progress&) {
        const std::string svg = storySvg(story, colouring, Caption::Included);
        return svg.empty() ? QImage() : drawn(svg);
    };
    job->start(work, [&session](const QImage& picture) {
        if (!picture.isNull())
            QGuiApplication::clipboard()->setImage(picture);
        emit session.messages.status(picture.isNull() ? "It has no picture of its own: copy the timeline instead"
                                                      : "Copied the picture");
    });
    QObject::connect(job, &Job::runningChanged, job, &QObject::deleteLater);
}

} // namespace tickscope
