#include "window/welcome.h"

#include "base/errors.h"
#include "common/strings.h"
#include "common/theme.h"
#include "window/samples.h"
#include "workspace/settings.h"

#include <QFileInfo>
#include <QFont>
#include <QFontInfo>
#include <QFontMetrics>
#include <QFrame>
#include <QGridLayout>
#include <QHBoxLayout>
#include <QLabel>
#include <QLayoutItem>
#include <QPalette>
#include <QPushButton>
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

/// A heading above entries that fill two columns, the left one first.
class EntryList : public QWidget {
public:
    EntryList(const QString& heading, qsizetype count)
        : m_grid(new QGridLayout(this))
        , m_rowCount((count + 1) / 2)
    {
        m_grid->setContentsMargins({});
        m_grid->setVerticalSpacing(5);
        m_grid->addWidget(makeHeading(heading, listHeadingScale), 0, 0, 1, -1);
        m_grid->setColumnStretch(1, 1);
        m_grid->setColumnStretch(3, 1);
    }

    QPushButton* add(const QString& title, const QString& remark);

private:
    QGridLayout* m_grid;
    qsizetype m_rowCount;
    qsizetype m_added = 0;
};

QPushButton* EntryList::add(const QString& title, const QString& remark)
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
    // A remark's length must not decide how wide its column is.
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

    const int row = 1 + int(m_added % m_rowCount);
    const int column = 2 * int(m_added / m_rowCount);
    ++m_added;
    m_grid->addWidget(button, row, column);
    m_grid->addWidget(label, row, column + 1);
    return button;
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
    layout->addLayout(m_recent);
    layout->addWidget(makeSampleList());
    layout->addStretch(3);

    setWidget(content);
    setWidgetResizable(true);
    setAlignment(Qt::AlignHCenter);
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::NoFocus);
}

QWidget* Welcome::makeDropTarget()
{
    auto* browse = new QPushButton("Open a trace…");
    auto* record = new QPushButton("Record one…");
    auto* help = new QPushButton("Manual");
    connect(browse, &QPushButton::clicked, this, &Welcome::browseWanted);
    connect(record, &QPushButton::clicked, this, &Welcome::recordingWanted);
    connect(help, &QPushButton::clicked, this, &Welcome::manualWanted);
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

QWidget* Welcome::makeSampleList()
{
    const QList<Sample> all = samples();
    auto* list = new EntryList("Samples", all.size());
    for (const Sample& sample : all)
        connect(list->add(sample.title, sample.remark), &QPushButton::clicked, this,
                [this, sample] { openSample(sample); });
    return list;
}

void Welcome::openSample(const Sample& sample)
{
    try {
        emit filesChosen(unpackSample(sample));
    } catch (const FileError& error) {
        emit failed(toDisplayText(error.what()));
    }
}

void Welcome::showEvent(QShowEvent*)
{
    listRecentFiles();
}

void Welcome::listRecentFiles()
{
    constexpr int mostShown = 6;
    if (const std::unique_ptr<QLayoutItem> earlier{m_recent->takeAt(0)})
        earlier->widget()->deleteLater();

    const QStringList paths = Settings().recentFiles().mid(0, mostShown);
    if (paths.isEmpty())
        return;

    auto* list = new EntryList("Recent files", paths.size());
    for (const QString& path : paths) {
        const QFileInfo file(path);
        const QPushButton* button = list->add(file.fileName(), file.path());
        connect(button, &QPushButton::clicked, this, [this, path] { emit filesChosen({path}); });
    }
    m_recent->addWidget(list);
}

} // namespace tickscope
