#pragma once

#include <QDialog>
#include <QString>

class QListWidget;
class QTextBrowser;
class QUrl;

namespace tickscope {

/// The manual, which is built into the program: a list of its pages beside the page.
class Manual : public QDialog {
    Q_OBJECT

public:
    explicit Manual(QWidget* parent);

    /// `path` is as in the source, like "docs/recording.md".
    void showPage(const QString& path);

private:
    void listPages();
    void followPage(const QUrl& address);

    QListWidget* m_pages;
    QTextBrowser* m_page;
};

/// Brings up the window's one manual, on that page. With no path, it stays where its reader left it.
void showManual(QWidget& window, const QString& path = {});

} // namespace tickscope
