#include "window/manual.h"

#include "window/manualpage.h"

#include <QDialogButtonBox>
#include <QFile>
#include <QHBoxLayout>
#include <QListWidget>
#include <QPushButton>
#include <QRegularExpression>
#include <QSignalBlocker>
#include <QUrl>
#include <QVBoxLayout>

namespace tickscope {

namespace {

constexpr int urlRole = Qt::UserRole;

QUrl urlOf(const QString& path)
{
    return QUrl("qrc:/manual/" + path);
}

void addPage(QListWidget& list, const QString& title, const QString& path)
{
    auto* item = new QListWidgetItem(title, &list);
    item->setData(urlRole, urlOf(path));
}

void addHeading(QListWidget& list, const QString& title)
{
    auto* item = new QListWidgetItem(title, &list);
    QFont bold = list.font();
    bold.setBold(true);
    item->setFont(bold);
    item->setFlags(Qt::NoItemFlags);
    item->setForeground(list.palette().brush(QPalette::Active, QPalette::Text));
    item->setTextAlignment(Qt::AlignBottom);
    item->setSizeHint({0, list.fontMetrics().height() * 2});
}

} // namespace

Manual::Manual(QWidget* parent)
    : QDialog(parent)
    , m_pages(new QListWidget)
    , m_page(new ManualPage)
{
    setWindowTitle("Tickscope's manual");
    listPages();
    m_pages->setAccessibleName("Pages");
    m_pages->setFixedWidth(m_pages->sizeHintForColumn(0) + fontMetrics().averageCharWidth() * 4);

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QPushButton* back = buttons->addButton("&Back", QDialogButtonBox::ResetRole);
    back->setEnabled(false);
    // Enter is for the link that has the focus.
    back->setAutoDefault(false);
    buttons->button(QDialogButtonBox::Close)->setAutoDefault(false);

    auto* sideBySide = new QHBoxLayout;
    sideBySide->addWidget(m_pages);
    sideBySide->addWidget(m_page, 1);
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(sideBySide);
    layout->addWidget(buttons);
    m_page->setFocus();

    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(back, &QPushButton::clicked, m_page, &QTextBrowser::backward);
    connect(m_page, &QTextBrowser::backwardAvailable, back, &QPushButton::setEnabled);
    connect(m_page, &QTextBrowser::sourceChanged, this, &Manual::followPage);
    connect(m_pages, &QListWidget::currentItemChanged, this, [this](const QListWidgetItem* item) {
        if (item)
            m_page->setSource(item->data(urlRole).toUrl());
    });

    constexpr int widthInCharacters = 195;
    constexpr int height = 820;
    constexpr QSize margin(40, 40);
    resize(QSize(fontMetrics().averageCharWidth() * widthInCharacters, height).boundedTo(parent->size() - margin));
}

void Manual::showPage(const QString& path)
{
    m_page->setSource(urlOf(path));
}

/// The README's tables are the list of pages, and each one's first heading names its part.
void Manual::listPages()
{
    static const QRegularExpression pageRow(R"(^\| \[(.+?)\]\((.+?)\))");
    static const QRegularExpression headingRow(R"(^\| (\w[^|]*) \|)");

    QFile readme(":/manual/README.md");
    readme.open(QIODevice::ReadOnly);
    addPage(*m_pages, "Tickscope", "README.md");
    for (const QString& line : QString(readme.readAll()).split('\n')) {
        if (const auto page = pageRow.match(line); page.hasMatch())
            addPage(*m_pages, page.captured(1), page.captured(2));
        else if (const auto heading = headingRow.match(line); heading.hasMatch())
            addHeading(*m_pages, heading.captured(1));
    }
}

/// Marks the page that a link, or Back, has led to.
void Manual::followPage(const QUrl& address)
{
    const QUrl shown = address.adjusted(QUrl::RemoveFragment);
    const QSignalBlocker quiet(m_pages);
    m_pages->setCurrentItem(nullptr);
    for (int row = 0; row < m_pages->count(); ++row) {
        if (m_pages->item(row)->data(urlRole).toUrl() == shown)
            m_pages->setCurrentRow(row, QItemSelectionModel::ClearAndSelect);
    }
}

void showManual(QWidget& window, const QString& path)
{
    auto* manual = window.findChild<Manual*>();
    const bool isNew = manual == nullptr;
    if (isNew)
        manual = new Manual(&window);

    // Pictures are scaled to the page, whose width is known once it is shown.
    manual->show();
    manual->raise();
    manual->activateWindow();
    if (isNew || !path.isEmpty())
        manual->showPage(path.isEmpty() ? "README.md" : path);
}

} // namespace tickscope
