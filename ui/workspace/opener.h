#pragma once

#include "workspace/view.h"

#include <QObject>
#include <QString>
#include <QStringList>
#include <QTimer>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace tickscope {

/// Loads files in the background. What is open stays as it is until all of them have loaded.
class Opener : public QObject {
    Q_OBJECT

public:
    enum class Mode : std::uint8_t { Replace, Add, Ask };

    using Described = std::function<void(const Options&)>;

    explicit Opener(Session& session);

    /// Opens traces, their companion files, or one view file. The mode is Replace whenever nothing is open, and Add
    /// for companions alone.
    void open(const QStringList& paths, Mode mode);
    /// `overrides` replace the options of a view file, and of the settings.
    void open(const std::vector<View::Source>& sources, const Options& overrides, Mode mode);
    void reload();
    void close();
    void remove(std::size_t trace);
    void openBaseline(const QStringList& paths);
    /// Lets the user say anew how the open log is read.
    void describeOpenLog();
    static bool hasOwnLog(const Session& session);

signals:
    /// The first is sent for Mode::Ask, and the second before unsaved bookmarks could be dropped. The receiver calls
    /// back if the user agrees.
    void modeWanted(const std::function<void(tickscope::Opener::Mode)>& answer);
    void consentToReplaceWanted(const std::function<void()>& proceed);
    /// Asks the user how a log is to be read. The receiver calls back with the options, if the user goes ahead.
    void descriptionWanted(const std::string& path, const tickscope::Options& options,
                           const tickscope::Opener::Described& described);
    void opened();
    void failed(const QString& message);

private:
    /// What the files turned out to be.
    struct Files {
        std::vector<View::Source> traces;
        Options companions;
        std::optional<View> view;
        std::string viewPath;
        /// The one of `traces` that is a text which no other format claims.
        std::optional<std::size_t> ownLog;
    };

    static Files classify(const std::vector<View::Source>& sources);
    void chooseMode(const Files& files, const Options& overrides, Mode mode);
    void openAs(const Files& files, const Options& overrides, Mode mode);
    void replaceWith(const Files& files, const Options& overrides);
    void add(const Files& files, const Options& overrides);
    void offerToDescribe(const Files& files, const Options& options, Mode mode);
    void compareWith(const Files& files);
    void reloadFor(const OptionSpec& option);
    /// What is open, with every source unloaded that was read under another value of an option than the present one.
    View viewToReload() const;
    /// Sets the options back to those that the traces were loaded with, when a reload comes to nothing. A field would
    /// otherwise show, and a view file keep, a clock rate that the times do not have.
    void takeBackLoadOptions();
    void noticeChangedSince(const std::vector<View::Source>& sources, const QString& consequence);
    /// Loads the sources that are not loaded yet.
    void load(View view, const std::function<void(const View&)>& loaded);
    void loadAndShow(View view);
    /// Where a trace is first shown, if it is not where the view says.
    enum class Start : std::uint8_t { AsInView, AtCatch };
    void show(const View& view, Start start = Start::AsInView);
    void showKeepingBookmarks(View view);
    void showCatch();
    void offerToAlign();
    void noticeDamage();
    void noticeChangedFiles();

    Session& m_session;
    /// The options that the open traces were loaded with.
    Options m_loadedWith;
    /// What the notice offers if the files that are being loaded fail.
    Messages::Offer m_offerOnFailure;
    Job m_job;
    QTimer m_watch;
};

} // namespace tickscope
