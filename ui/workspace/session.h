#pragma once

#include "io/output.h"
#include "workspace/eventfilter.h"
#include "workspace/itemexplainer.h"
#include "workspace/messages.h"
#include "workspace/rowarrangement.h"
#include "workspace/selectionmodel.h"
#include "workspace/viewport.h"

#include <QByteArray>
#include <QObject>
#include <QPointer>
#include <QString>

#include <functional>
#include <vector>

namespace tickscope {

/// What all the views of a window share.
class Session : public QObject {
    Q_OBJECT

public:
    Session();

    Workspace workspace;
    SelectionModel selection;
    Viewport viewport;
    RowArrangement rows;
    Messages messages;
    ItemExplainer explainer{workspace, selection};
    EventFilter filter{workspace, messages};

    /// Adds a plot or a pair, shows its table, and selects its row once that is there.
    void ask(const Question& question);
    void takeBack(const Question& question);

    /// Selects the item and brings it into view.
    void goTo(const Item& item);
    void goTo(const EventReference& event);

    /// IfItHasCast is for an item that is under the pointer, and so in sight already.
    enum class Zoom : std::uint8_t { ToItem, IfItHasCast };

    /// As goTo(), and brings the rows that are involved together. One step back undoes it all. `sentence` says what
    /// is wrong with the item, where the caller knows.
    void show(const Item& item, const std::string& sentence = {}, Zoom zoom = Zoom::ToItem);

    /// Also dismisses the cast.
    void clearSelection();

    /// The selected item, once it is explained.
    std::optional<Story> story() const;

    /// Writes a file in the background, whole or not at all, and never over an open trace.
    void save(const QString& path, const std::function<void(Output&, const Progress&)>& write,
              const std::function<void()>& saved = {});
    void save(const QString& path, const QByteArray& bytes, const std::function<void()>& saved = {});
    bool isSaving() const;
    void cancelSaving();
    /// The first trace's name with a word added, for a file to save.
    QString suggestName(const QString& what) const;

signals:
    /// Sent once for each file. `isWritten` is false if saving it failed or was cancelled.
    void savingEnded(bool isWritten);
    void selectionCleared();

private:
    struct ShownItem {
        Item item;
        std::string sentence;
        Zoom zoom = Zoom::ToItem;
        bool awaitsCast = true;
    };

    /// Remembers the view, the rows and the item, for a step back.
    void beginStep();
    void gatherCast();
    void selectAnswer();
    std::string headlineOf(const ExplainedItem& explained) const;
    void findChosenCall();
    void markChosenCall();

    /// Set while a change of the chosen call must leave the sample marks as they are.
    bool m_keepsSampleMarks = false;

    std::optional<ShownItem> m_shown;
    std::optional<Question> m_justAsked;
    Job m_callJob;
    Job m_sampleMarksJob;
    std::vector<QPointer<Job>> m_saves;
};

} // namespace tickscope
