#include "window/exports.h"

#include "common/filedialogs.h"
#include "common/strings.h"
#include "export/htmlreport.h"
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

} // namespace

void saveView(Timeline& timeline, Session& session, const std::function<void()>& saved)
{
    askWhereToSave(timeline.window(), "Save the view", session.suggestName({}), {"Tickscope view (*.tickscope)"},
                   [&session, saved](const QString& path) {
                       try {
                           writeView(session, path, saved);
                       } catch (const std::runtime_error& error) {
                           emit session.messages.notice(toDisplayText(error.what()));
                       }
                   });
}

void exportTimeline(Timeline& timeline, Session& session)
{
    askWhereToSave(timeline.window(), "Export the timeline", session.suggestName("timeline"),
                   {"PNG (*.png)", "SVG (*.svg)", "PDF (*.pdf)"},
                   [&](const QString& path) { session.save(path, timeline.picture(path)); });
}

void exportReport(Timeline& timeline, Session& session)
{
    askWhereToSave(timeline.window(), "Export a report", session.suggestName("report"), {"HTML (*.html)"},
                   [&](const QString& path) {
                       const Workspace& workspace = session.workspace;
                       ReportExtras extras{timeline.picture("timeline.png").toBase64().toStdString()};
                       for (const Bookmark& bookmark : workspace.bookmarks())
                           extras.notes.push_back({bookmark.range, bookmark.note.toStdString()});
                       session.save(path, [side = TraceScope{workspace.traces(), session.selection.range()},
                                           baseline = workspace.baseline(), options = workspace.options(),
                                           extras](Output& output, const Progress& progress) {
                           output.write(htmlReport(side, baseline ? &*baseline : nullptr, offeredAnalyses(side.traces),
                                                   options, extras, progress));
                       });
                   });
}

} // namespace tickscope
