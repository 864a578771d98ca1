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

QLabel* makeHeading(const QString& text, double scale)
{
    auto* label = new QLabel(text);
    QFont font = label->font();
    font.setBold(true);
    font.setPixelSize(int(QFontInfo(font).pixelSize() * scale));
    label->setFont(font);
    return label;
}

QPushButton* addEntry(QVBoxLayout& column, const QString& title, const QString& remark)
{
    auto* entry = new QWidget;
    auto* line = new QHBoxLayout(entry);
    line->setContentsMargins({});
    auto* button = new QPushButton;
    const int width = button->fontMetrics().averageCharWidth() * 27;
    button->setText(button->fontMetrics().elidedText(title, Qt::ElideMiddle, width - 16).replace('&', "&&"));
    button->setAccessibleName(title);
    button->setFixedWidth(width);
    button->setAutoDefault(true);
    auto* label = new QLabel(button->fontMetrics().elidedText(remark, Qt::ElideLeft, width * 17 / 10));
    label->setTextFormat(Qt::PlainText);
    label->setForegroundRole(QPalette::PlaceholderText);
    line->addWidget(button);
    line->addWidget(label, 1);
    column.addWidget(entry);
    return button;
}

} // namespace

Welcome::Welcome(QWidget* parent)
    : QScrollArea(parent)
    , m_recent(new QVBoxLayout)
{
    auto* samples = new QVBoxLayout;
    samples->addWidget(makeHeading("Samples", 1.15));
    addSamples(*samples);
    samples->addStretch();
    auto* recent = new QVBoxLayout;
    recent->addWidget(makeHeading("Recent files", 1.15));
    recent->addLayout(m_recent);
    recent->addStretch();
    auto* lists = new QHBoxLayout;
    lists->setSpacing(6);
    lists->addLayout(samples, 1);
    lists->addSpacing(30);
    lists->addLayout(recent, 1);

    auto* icon = new QLabel;
    icon->setPixmap(themedIcon("tickscope").pixmap(56));
    auto* words = new QVBoxLayout;
    words->addWidget(makeHeading("Tickscope", 2));
    words->addWidget(new QLabel("Where did the time go, and why was this late?"));
    auto* title = new QHBoxLayout;
    title->addWidget(icon);
    title->addLayout(words, 1);

    auto* content = new QWidget;
    content->setMaximumWidth(fontMetrics().averageCharWidth() * 165);
    auto* layout = new QVBoxLayout(content);
    layout->setSpacing(18);
    layout->addStretch(2);
    layout->addLayout(title);
    layout->addWidget(makeDropTarget());
    layout->addLayout(lists);
    layout->addStretch(3);
    words->setSpacing(0);
    samples->setSpacing(5);
    recent->setSpacing(5);
    setWidget(content);
    setWidgetResizable(true);
    setAlignment(Qt::AlignHCenter);
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::NoFocus);
}

QWidget* Welcome::makeDropTarget()
{
    auto* browse = new QPushButton("Open a trace…");
    auto* help = new QPushButton("How to record one");
    connect(browse, &QPushButton::clicked, this, &Welcome::browseWanted);
    connect(help, &QPushButton::clicked, this, &Welcome::recordingHelpWanted);
    auto* buttons = new QHBoxLayout;
    buttons->addStretch();
    for (QPushButton* button : {browse, help}) {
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
    layout->addWidget(makeHeading("Drop a trace here", 1.4), 0, Qt::AlignHCenter);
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
        const QStringList fields = line.split('\t');
        connect(addEntry(column, fields[0], fields[1]), &QPushButton::clicked, this,
                [this, names = fields.mid(2)] { openSample(names); });
    }
}

void Welcome::openSample(const QStringList& names)
{
    // The loader reads files, and a saved view must be able to name them.
    const QDir folder(QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation) + "/tickscope/samples");
    folder.mkpath(".");
    QStringList paths;
    for (const QString& name : names) {
        QFile sample(":/samples/" + name);
        QFile copy(paths.emplace_back(folder.filePath(name)));
        const QByteArray bytes = sample.open(QIODevice::ReadOnly) ? sample.readAll() : QByteArray();
        try {
            if (!copy.open(QIODevice::ReadOnly) || copy.readAll() != bytes)
                writeFile(nativePath(paths.back()), bytes.toStdString());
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
    for (const QString& path : Settings().recentFiles().mid(0, mostShown))
        connect(addEntry(*m_recent, QFileInfo(path).fileName(), QFileInfo(path).path()), &QPushButton::clicked, this,
                [this, path] { emit filesChosen({path}); });
    if (m_recent->count() == 0)
        m_recent->addWidget(new QLabel("None yet."));
}

} // namespace tickscope
