#include "common/job.h"
#include "support/suite.h"
#include "window/application.h"

#include <QApplication>
#include <QTemporaryDir>

int main(int argc, char** argv)
{
    // No test may touch the user's own settings, or need a display.
    const QTemporaryDir home;
    for (const char* variable : {"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR"})
        qputenv(variable, home.path().toLocal8Bit());
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const tickscope::Application application(argc, argv);
    const int failures = tickscope::runSuites(QApplication::arguments());
    tickscope::Job::waitForAll();
    return failures;
}
