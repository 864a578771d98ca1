#pragma once

#include <QScrollArea>
#include <QShowEvent>
#include <QString>
#include <QStringList>
#include <QWidget>

class QVBoxLayout;

namespace tickscope {

struct Sample;

/// What the window shows with no trace: where to drop one, the recent files and the samples.
class Welcome : public QScrollArea {
    Q_OBJECT

public:
    explicit Welcome(QWidget* parent = nullptr);

signals:
    void filesChosen(const QStringList& paths);
    void browseWanted();
    void recordingWanted();
    void manualWanted();
    void failed(const QString& message);

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* makeDropTarget();
    QWidget* makeSampleList();
    void listRecentFiles();
    void openSample(const Sample& sample);

    QVBoxLayout* m_recent;
};

} // namespace tickscope
