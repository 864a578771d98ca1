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

signals:
    /// The first is sent for Mode::Ask, and the second before unsaved bookmarks could be dropped. The receiver calls
    /// back if the user agrees.
    void modeWanted(const std::function<void(tickscope::Opener::Mode)>& answer);
    void consentToReplaceWanted(const std::function<void()>& proceed);
    void opened();
    void failed(const QString& message);

private:
    /// What the files turned out to be.
    struct Files {
        std::vector<View::Source> traces;
        Options companions;
        std::optional<View> view;
        std::string viewPath;
    };

    static Files classify(const std::vector<View::Source>& sources);
    void chooseMode(const Files& files, const Options& overrides, Mode mode);
    void openAs(const Files& files, const Options& overrides, Mode mode);
    void replaceWith(const Files& files, const Options& overrides);
    void add(const Files& files);
    void compareWith(const Files& files);
    void reloadFor(const OptionSpec& option);
    void noticeChangedSince(const std::vector<View::Source>& sources, const QString& consequence);
    /// Loads the sources that are not loaded yet.
    void load(View view, const std::function<void(View&)>& loaded);
    void show(const View& view);
    void offerToAlign();
    void noticeDamage();
    void noticeChangedFiles();

    Session& m_session;
    /// The options that the open traces were loaded with.
    Options m_loadedWith;
    Job m_job;
    QTimer m_watch;
};

} // namespace tickscope
