#include "window/welcome.h"

#include "base/errors.h"
#include "common/strings.h"
#include "common/theme.h"
#include "io/output.h"
#include "workspace/settings.h"

#include <QByteArray>
#include <QDir>
#include <QFile>
#include <QFileInfo>
#include <QFont>
#include <QFontInfo>
#include <QFontMetrics>
#include <QFrame>
#include <QHBoxLayout>
#include <QIODevice>
#include <QLabel>
#include <QLayoutItem>
#include <QPalette>
#include <QPushButton>
#include <QStandardPaths>
#include <QVBoxLayout>

#include <memory>

namespace tickscope {

namespace {

// The sizes of headings, as multiples of the size of plain text.
constexpr double titleScale = 2;
constexpr double dropHeadingScale = 1.4;
constexpr double listHeadingScale = 1.15;

QLabel* makeHeading(const QString& text, double scale)
{
    auto* label = new QLabel(text);
    QFont font = label->font();
    font.setBold(true);
    font.setPixelSize(int(QFontInfo(font).pixelSize() * scale));
    label->setFont(font);
    return label;
}

QLayout* makeTitle()
{
    constexpr int iconSize = 56;
    auto* icon = new QLabel;
    icon->setPixmap(themedIcon("tickscope").pixmap(iconSize));

    auto* words = new QVBoxLayout;
    words->setSpacing(0);
    words->addWidget(makeHeading("Tickscope", titleScale));
    words->addWidget(new QLabel("Where did the time go, and why was this late?"));

    auto* title = new QHBoxLayout;
    title->addWidget(icon);
    title->addLayout(words, 1);
    return title;
}

QVBoxLayout* makeList(const QString& heading)
{
    auto* list = new QVBoxLayout;
    list->setSpacing(5);
    list->addWidget(makeHeading(heading, listHeadingScale));
    return list;
}

QPushButton* addEntry(QVBoxLayout& column, const QString& title, const QString& remark)
{
    constexpr int widthInCharacters = 27;
    constexpr int buttonPadding = 16;
    auto* button = new QPushButton;
    const QFontMetrics metrics = button->fontMetrics();
    const int width = metrics.averageCharWidth() * widthInCharacters;
    button->setText(metrics.elidedText(title, Qt::ElideMiddle, width - buttonPadding).replace('&', "&&"));
    button->setAccessibleName(title);
    button->setFixedWidth(width);
    button->setAutoDefault(true);

    const int remarkWidth = width * 17 / 10;
    auto* label = new QLabel(metrics.elidedText(remark, Qt::ElideLeft, remarkWidth));
    label->setTextFormat(Qt::PlainText);
    label->setForegroundRole(QPalette::PlaceholderText);

    auto* entry = new QWidget;
    auto* line = new QHBoxLayout(entry);
    line->setContentsMargins({});
    line->addWidget(button);
    line->addWidget(label, 1);
    column.addWidget(entry);
    return button;
}

/// Leaves an identical copy untouched. Throws FileError.
void copySample(const QString& name, const QString& path)
{
    QFile sample(":/samples/" + name);
    const QByteArray bytes = sample.open(QIODevice::ReadOnly) ? sample.readAll() : QByteArray();
    QFile copy(path);
    const bool isCurrent = copy.open(QIODevice::ReadOnly) && copy.readAll() == bytes;
    if (!isCurrent)
        writeFile(nativePath(path), bytes.toStdString());
}

} // namespace

Welcome::Welcome(QWidget* parent)
    : QScrollArea(parent)
    , m_recent(new QVBoxLayout)
{
    constexpr int widthInCharacters = 165;
    auto* content = new QWidget;
    content->setMaximumWidth(fontMetrics().averageCharWidth() * widthInCharacters);
    auto* layout = new QVBoxLayout(content);
    layout->setSpacing(18);
    layout->addStretch(2);
    layout->addLayout(makeTitle());
    layout->addWidget(makeDropTarget());
    layout->addLayout(makeLists());
    layout->addStretch(3);

    setWidget(content);
    setWidgetResizable(true);
    setAlignment(Qt::AlignHCenter);
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::NoFocus);
}

QLayout* Welcome::makeLists()
{
    QVBoxLayout* samples = makeList("Samples");
    addSamples(*samples);
    samples->addStretch();

    QVBoxLayout* recent = makeList("Recent files");
    recent->addLayout(m_recent);
    recent->addStretch();

    auto* lists = new QHBoxLayout;
    lists->setSpacing(6);
    lists->addLayout(samples, 1);
    lists->addSpacing(30);
    lists->addLayout(recent, 1);
    return lists;
}

QWidget* Welcome::makeDropTarget()
{
    auto* browse = new QPushButton("Open a trace…");
    auto* record = new QPushButton("Record one…");
    auto* help = new QPushButton("How to record");
    connect(browse, &QPushButton::clicked, this, &Welcome::browseWanted);
    connect(record, &QPushButton::clicked, this, &Welcome::recordingWanted);
    connect(help, &QPushButton::clicked, this, &Welcome::recordingHelpWanted);
    auto* buttons = new QHBoxLayout;
    buttons->addStretch();
    for (QPushButton* button : {browse, record, help}) {
        button->setAutoDefault(true);
        buttons->addWidget(button);
    }

    buttons->addStretch();

    auto* frame = new QFrame;
    frame->setFrameShape(QFrame::StyledPanel);
    frame->setAutoFillBackground(true);
    frame->setBackgroundRole(QPalette::Base);
    auto* layout = new QVBoxLayout(frame);
    layout->setContentsMargins(24, 26, 24, 26);
    layout->setSpacing(10);
    layout->addWidget(makeHeading("Drop a trace here", dropHeadingScale), 0, Qt::AlignHCenter);
    layout->addWidget(new QLabel("Its format is found from its content. It may be compressed, or in an archive."), 0,
                      Qt::AlignHCenter);
    layout->addLayout(buttons);
    return frame;
}

void Welcome::addSamples(QVBoxLayout& column)
{
    QFile index(":/samples/index.tsv");
    index.open(QIODevice::ReadOnly);
    // Each line is a title, a remark and the files.
    for (const QString& line : QString(index.readAll()).split('\n', Qt::SkipEmptyParts)) {
        QStringList fields = line.split('\t');
        const QString title = fields.takeFirst();
        const QString remark = fields.takeFirst();
        const QPushButton* button = addEntry(column, title, remark);
        connect(button, &QPushButton::clicked, this, [this, names = fields] { openSample(names); });
    }
}

void Welcome::openSample(const QStringList& names)
{
    // The loader reads files, and a saved view must be able to name them.
    const QDir folder(QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation) + "/tickscope/samples");
    folder.mkpath(".");

    QStringList paths;
    for (const QString& name : names) {
        paths << folder.filePath(name);
        try {
            copySample(name, paths.back());
        } catch (const FileError& error) {
            emit failed(toDisplayText(error.what()));
            return;
        }
    }
    emit filesChosen(paths);
}

void Welcome::showEvent(QShowEvent*)
{
    listRecentFiles();
}

void Welcome::listRecentFiles()
{
    constexpr int mostShown = 7;
    while (const std::unique_ptr<QLayoutItem> item{m_recent->takeAt(0)})
        item->widget()->deleteLater();

    for (const QString& path : Settings().recentFiles().mid(0, mostShown)) {
        const QFileInfo file(path);
        const QPushButton* button = addEntry(*m_recent, file.fileName(), file.path());
        connect(button, &QPushButton::clicked, this, [this, path] { emit filesChosen({path}); });
    }
    if (m_recent->count() == 0)
        m_recent->addWidget(new QLabel("None yet."));
}

} // namespace tickscope
