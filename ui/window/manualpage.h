#pragma once

#include <QTextBrowser>

namespace tickscope {

/// Shows a Markdown page of the manual, with links to its headings and pictures that fit.
class ManualPage : public QTextBrowser {
    Q_OBJECT

public:
    ManualPage();

    QVariant loadResource(int type, const QUrl& name) override;

private:
    void polish(const QUrl& address);
};

} // namespace tickscope
