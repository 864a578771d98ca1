#include "window/mainwindow.h"

#include "catalog/tables.h"
#include "common/strings.h"
#include "common/taborder.h"
#include "common/theme.h"
#include "timeline/overviewstrip.h"
#include "timeline/timeline.h"
#include "window/application.h"
#include "window/dialogs.h"
#include "window/exports.h"
#include "window/logdialog.h"
#include "window/menus/menus.h"
#include "window/noticebar.h"
#include "window/recording/recordingbar.h"
#include "window/searchbar.h"
#include "window/statusline.h"
#include "window/toolbar.h"
#include "window/welcome.h"
#include "workspace/settings.h"

#include <QAbstractSpinBox>
#include <QAction>
#include <QKeyEvent>
#include <QLineEdit>
#include <QMimeData>
#include <QObject>
#include <QResizeEvent>
#include <QScreen>
#include <QSize>
#include <QStackedWidget>
#include <QString>
#include <QStringList>
#include <QUrl>
#include <QVBoxLayout>
#include <QWidgetList>

namespace tickscope {

namespace {

QWidget* stacked(const QWidgetList& parts, const QWidget* stretched)
{
    auto* column = new QWidget;
    auto* layout = new QVBoxLayout(column);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    for (QWidget* part : parts)
        layout->addWidget(part, part == stretched ? 1 : 0);
    return column;
}

QSize firstSize(const QScreen& screen)
{
    constexpr QSize wantedSize(1600, 1000);

    // The frame's size is not known until the window is shown, and must not push the status bar off the screen.
    constexpr QSize roomForFrame(8, 40);
    return wantedSize.boundedTo(screen.availableSize() - roomForFrame);
}

QStringList localFiles(const QMimeData& data)
{
    QStringList paths;
    for (const QUrl& url : data.urls()) {
        if (url.isLocalFile())
            paths << url.toLocalFile();
    }

    return paths;
}

bool isArrowWithoutAlt(const QKeyEvent& key)
{
    const bool isArrow = key.key() >= Qt::Key_Left && key.key() <= Qt::Key_Down;
    return isArrow && !key.modifiers().testFlag(Qt::AltModifier);
}

} // namespace

MainWindow::MainWindow()
    : m_recording(new RecordingBar(m_session, m_opener))
    , m_notice(new NoticeBar)
    , m_pages(new QStackedWidget)
    , m_welcome(new Welcome)
    , m_search(new SearchBar(m_session))
    , m_timeline(new Timeline(m_session))
    , m_status(new StatusLine(m_session))
{
    m_timelinePage = makeTimelinePage();
    m_pages->addWidget(m_welcome);
    m_pages->addWidget(m_timelinePage);
    setCentralWidget(stacked({m_recording, m_notice, m_pages}, m_pages));
    setStatusBar(m_status);

    auto* commands = new Commands({*this, m_session, m_opener, *m_timeline, m_docks, *m_search, *m_recording});
    auto* toolBar = new MainToolBar(m_session, *commands, this);
    addToolBar(toolBar);
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);
    setWindowIcon(themedIcon("tickscope"));

    connect(commands->action(clearSelectionAction), &QAction::triggered, this, &MainWindow::escape);
    connect(toolBar, &MainToolBar::editingEnded, m_timeline, qOverload<>(&QWidget::setFocus));
    connect(m_search, &SearchBar::ended, m_timeline, qOverload<>(&QWidget::setFocus));
    connect(m_status, &StatusLine::problemsWanted, this, [this] { m_docks.raise(problemsAnalysis); });
    connect(m_recording, &RecordingBar::started, m_notice, &QWidget::hide);
    connect(m_recording, &RecordingBar::settled, m_notice, &QWidget::hide);
    connect(m_recording, &RecordingBar::settled, this, &QWidget::close);
    connectWelcome(*commands);
    connectSession();

    restoreLayout();
    showTraces();
}

MainWindow::~MainWindow()
{
    // A field that went with the focus would pass it on to the timeline, which may be gone by then.
    if (QWidget* focused = focusWidget())
        focused->clearFocus();

    // The widgets use the session, which as a member would go before them.
    for (QObject* child : findChildren<QObject*>())
        child->disconnect(&m_docks);
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
}

QWidget* MainWindow::makeTimelinePage()
{
    auto* overview = new OverviewStrip(m_session);
    connect(m_timeline, &Timeline::plotMoved, overview, &OverviewStrip::setEdges);
    return stacked({m_search, overview, m_timeline}, m_timeline);
}

void MainWindow::connectWelcome(const Commands& commands)
{
    connect(m_welcome, &Welcome::filesChosen, this,
            [this](const QStringList& paths) { m_opener.open(paths, Opener::Mode::Replace); });
    connect(m_welcome, &Welcome::browseWanted, commands.action(openAction), &QAction::trigger);
    connect(m_welcome, &Welcome::recordingWanted, commands.action(recordAction), &QAction::trigger);
    connect(m_welcome, &Welcome::manualWanted, commands.action(manualAction), &QAction::trigger);
    connect(m_welcome, &Welcome::failed, this, [this](const QString& message) { m_notice->post(message, {}); });
}

void MainWindow::connectSession()
{
    connect(&m_session.messages, &Messages::notice, m_notice, &NoticeBar::post);
    connect(&m_session, &Session::savingEnded, this, &MainWindow::closeIfSaved);
    connect(&m_session.workspace, &Workspace::tracesChanged, this, &MainWindow::showTraces);
    // Queued, as the docks and the rows must have their places first.
    connect(&m_session.workspace, &Workspace::tracesChanged, this, &MainWindow::shareHeight, Qt::QueuedConnection);
    connect(m_timeline, &Timeline::rowsLaidOut, this, [this] {
        // The panels give back what they were given, but do not jump up whenever rows are folded or filtered.
        if (m_docks.haveSpareHeight() && m_timeline->heightOfContent() > m_timeline->height())
            QMetaObject::invokeMethod(this, &MainWindow::shareHeight, Qt::QueuedConnection);
    });

    connect(&m_opener, &Opener::consentToReplaceWanted, this, &MainWindow::askToDropBookmarks);
    connect(&m_opener, &Opener::descriptionWanted, this,
            [this](const std::string& path, const Options& options, const LogDialog::Described& described) {
                (new LogDialog(path, options, described, this))->open();
            });
    connect(&m_opener, &Opener::modeWanted, this, &MainWindow::askToReplaceOrAdd);

    // Once an offset changes, a notice that offers to align the traces is out of date.
    connect(&m_session.workspace, &Workspace::offsetsChanged, m_notice, &QWidget::hide);

    // Queued, so that what took the memory has been given back by then.
    connect(qobject_cast<Application*>(qApp), &Application::memoryRanOut, this, &MainWindow::noticeLackOfMemory,
            Qt::QueuedConnection);
}

void MainWindow::restoreLayout()
{
    const Settings settings;
    if (!restoreGeometry(settings.value("geometry").toByteArray()))
        resize(firstSize(*screen()));
    m_docks.restoreLayout(settings.value("layout").toByteArray(), settings.value("layoutHasSpareHeight").toBool());
}

void MainWindow::showTraces()
{
    QStringList names;
    for (const PlacedTrace& placed : m_session.workspace.traces())
        names << toDisplayText(placed.name());
    // Qt takes a single "[*]" in a title for the place of its mark of unsaved changes.
    const QString escapedNames = names.join(", ").replace("[*]", "[*][*]");
    setWindowTitle(names.isEmpty() ? "Tickscope" : escapedNames + " – Tickscope");

    m_notice->hide();
    m_pages->setCurrentWidget(names.isEmpty() ? m_welcome : m_timelinePage);
    if (!names.isEmpty())
        m_timeline->setFocus();
}

void MainWindow::shareHeight()
{
    if (m_session.workspace.isEmpty())
        return;

    layout()->activate();
    const int aboveRows = m_timeline->mapTo(centralWidget(), QPoint()).y();
    m_docks.shareHeight(aboveRows + m_timeline->heightOfContent());
}

void MainWindow::resizeEvent(QResizeEvent* event)
{
    QMainWindow::resizeEvent(event);
    if (m_docks.haveSpareHeight() || event->size().height() > event->oldSize().height())
        QMetaObject::invokeMethod(this, &MainWindow::shareHeight, Qt::QueuedConnection);
}

void MainWindow::escape()
{
    if (m_status->cancelWork())
        return;

    const bool isInField = qobject_cast<QLineEdit*>(focusWidget()) || qobject_cast<QAbstractSpinBox*>(focusWidget());
    if (m_notice->isVisible())
        m_notice->hide();
    else if (isInField)
        m_timeline->setFocus();
    else
        m_session.clearSelection();
}

void MainWindow::noticeLackOfMemory()
{
    m_notice->post(
        "There was not enough memory for the last step, so it is not done. The trace and its bookmarks are kept.",
        {"Save the view…", [this] { saveView(*m_timeline, m_session); }});
}

void MainWindow::closeIfSaved(bool isWritten)
{
    const bool waitsForAnother = isWritten && m_session.isSaving();
    if (!m_closesOnceSaved || waitsForAnother)
        return;

    m_closesOnceSaved = false;
    m_notice->hide();
    if (isWritten)
        close();
}

void MainWindow::askToReplaceOrAdd(const std::function<void(Opener::Mode)>& answer)
{
    const auto replace = [answer] { answer(Opener::Mode::Replace); };
    const auto add = [answer] { answer(Opener::Mode::Add); };
    ask(this, "Replace what is open, or add to its timeline?", {{"&Replace", replace}, {"&Add", add}});
}

void MainWindow::askToDropBookmarks(const std::function<void()>& proceed)
{
    if (!m_session.workspace.hasUnsavedBookmarks()) {
        proceed();
        return;
    }

    ask(this, "The bookmarks are not saved in a view file.",
        {{"&Save the view…", [this, proceed] { saveView(*m_timeline, m_session, proceed); }},
         {"&Discard them", proceed}});
}

bool MainWindow::event(QEvent* event)
{
    // The arrow keys are the timeline's only while it has the keyboard; tables and tabs need them too.
    const auto* key = event->type() == QEvent::ShortcutOverride ? dynamic_cast<QKeyEvent*>(event) : nullptr;
    if (key && isArrowWithoutAlt(*key) && focusWidget() != m_timeline) {
        event->accept();
        return true;
    }
    return QMainWindow::event(event);
}

bool MainWindow::focusNextPrevChild(bool isForward)
{
    // Qt also asks when the widget with the focus is hidden. The next keys must not then edit some field.
    const QWidget* current = focusWidget();
    const bool hasVanished = current && !(current->isVisible() && current->isEnabled());
    QWidget* next = hasVanished && m_timeline->isVisible() ? m_timeline : nextTabStop(*this, isForward);
    if (next)
        next->setFocus(isForward ? Qt::TabFocusReason : Qt::BacktabFocusReason);
    return next != nullptr;
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    if (!localFiles(*event->mimeData()).isEmpty()) {
        // Accepting a proposed move would let a file manager delete the trace.
        event->setDropAction(Qt::CopyAction);
        event->accept();
    }
}

void MainWindow::dropEvent(QDropEvent* event)
{
    event->setDropAction(Qt::CopyAction);
    event->accept();
    m_opener.open(localFiles(*event->mimeData()), Opener::Mode::Ask);
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    if (m_recording->isBusy()) {
        event->ignore();
        m_recording->saveForQuitting();
        m_notice->post("The recording is stopped. Tickscope will quit once its events are saved.", {});
        return;
    }
    if (m_session.isSaving()) {
        event->ignore();
        m_closesOnceSaved = true;
        const auto quitAtOnce = [this] {
            m_session.cancelSaving();
            close();
        };
        m_notice->post("A file is still being saved. Tickscope will quit once it is written.",
                       {"Quit without it", quitAtOnce});
        return;
    }
    if (m_session.workspace.hasUnsavedBookmarks()) {
        event->ignore();
        askToDropBookmarks([this] {
            m_session.workspace.markBookmarksSaved();
            close();
        });
        return;
    }

    m_docks.narrowSide();
    Settings settings;
    settings.setValue("geometry", saveGeometry());
    settings.setValue("layout", m_docks.savedLayout());
    settings.setValue("layoutHasSpareHeight", m_docks.haveSpareHeight());
}

} // namespace tickscope
