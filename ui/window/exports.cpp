#include "window/exports.h"

#include "catalog/report.h"
#include "catalog/tables.h"
#include "common/filedialogs.h"
#include "common/strings.h"
#include "cut/cut.h"
#include "timeline/timeline.h"
#include "workspace/settings.h"
#include "workspace/viewfile.h"

#include <QString>

#include <algorithm>
#include <stdexcept>

namespace tickscope {

namespace {

void writeView(Session& session, const QString& path, const std::function<void()>& saved)
{
    View view = captureView(session);
    if (view.baseline && !std::ranges::all_of(view.baseline->sources, &View::Source::isStillOnDisk)) {
        view.baseline.reset();
        emit session.messages.notice(
            "The view is saved without the comparison, as no file holds the baseline any more.");
    }

    session.save(path, viewFileBytes(view, nativePath(path)), [&session, path, saved] {
        session.workspace.markBookmarksSaved();
        Settings().addRecentFile(path);
        if (saved)
            saved();
    });
}

/// Copies what the report needs, so that it can be written in the background.
ReportContent captureReport(Timeline& timeline, const Session& session)
{
    const Workspace& workspace = session.workspace;
    ReportContent content{
        .scope = {workspace.traces(), session.selection.range()},
        .baseline = workspace.baseline(),
        .tables = reportedUnasked(offeredAnalyses(workspace.traces()), workspace.options()),
        .options = workspace.options(),
        .picture = timeline.picture("timeline.png").toBase64().toStdString(),
    };
    for (const Bookmark& bookmark : workspace.bookmarks())
        content.notes.push_back({bookmark.range, bookmark.note.toStdString()});
    return content;
}

} // namespace

void saveView(Timeline& timeline, Session& session, const std::function<void()>& saved)
{
    const auto write = [&session, saved](const QString& path) {
        try {
            writeView(session, path, saved);
        } catch (const std::runtime_error& error) {
            emit session.messages.notice(toDisplayText(error.what()));
        }
    };
    askWhereToSave(timeline.window(), "Save the view", session.suggestName({}), {"Tickscope view (*.tickscope)"},
                   write);
}

void saveSelectionAsTrace(QWidget* parent, Session& session)
{
    const auto range = session.selection.range();
    if (!range) {
        emit session.messages.status("First drag on the timeline to select a range");
        return;
    }

    // Of several traces, it is that of the selected row, or else the first that has a part in the range.
    const auto& traces = session.workspace.traces();
    auto chosen =
        std::ranges::find_if(traces, [&](const PlacedTrace& placed) { return placed.range().touches(*range); });
    if (const auto& rows = session.selection.rows(); !rows.empty())
        chosen = traces.begin() + std::ptrdiff_t(rows.back().trace);
    if (chosen == traces.end() || !chosen->range().touches(*range)) {
        emit session.messages.status("The selection is outside the trace");
        return;
    }

    const PlacedTrace& placed = *chosen;
    const auto caveat = std::make_shared<std::string>();
    const auto write = [placed, range, caveat](Output& output, const Progress& progress) {
        *caveat = writeCut(*placed.trace, placed.ownRange(range), output, progress);
    };
    const auto tell = [&session, caveat] {
        if (!caveat->empty())
            emit session.messages.notice("Saved, but " + toDisplayText(*caveat) + '.');
    };
    try {
        const QString filter =
            cutFormatOf(*placed.trace) == CutFormat::FtraceText ? "ftrace text (*.txt)" : "Chrome JSON (*.json)";
        askWhereToSave(parent, "Save the selection of " + toDisplayText(placed.name()), session.suggestName("cut"),
                       {filter}, [&session, write, tell](const QString& path) { session.save(path, write, tell); });
    } catch (const UsageError& error) {
        emit session.messages.notice(toDisplayText(placed.name() + ": " + error.what()));
    }
}

void exportTimeline(Timeline& timeline, Session& session)
{
    const auto write = [&](const QString& path) { session.save(path, timeline.picture(path)); };
    askWhereToSave(timeline.window(), "Export the timeline", session.suggestName("timeline"),
                   {"PNG (*.png)", "SVG (*.svg)", "PDF (*.pdf)"}, write);
}

void exportReport(Timeline& timeline, Session& session)
{
    const auto write = [&](const QString& path) {
        const ReportContent content = captureReport(timeline, session);
        session.save(
            path, [content](Output& output, const Progress& progress) { output.write(reportPage(content, progress)); });
    };
    askWhereToSave(timeline.window(), "Export a report", session.suggestName("report"), {"HTML (*.html)"}, write);
}

} // namespace tickscope
