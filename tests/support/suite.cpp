#include "support/suite.h"

#include <QTest>

namespace tickscope {

std::map<QString, std::function<std::unique_ptr<QObject>()>>& suites()
{
    static std::map<QString, std::function<std::unique_ptr<QObject>()>> all;
    return all;
}

int runSuites(QStringList arguments)
{
    if (arguments.value(1) == "--classes-are") {
        int unlisted = 0;
        for (const auto& [name, make] : suites()) {
            if (!arguments.contains(name)) {
                qCritical("CTest does not run the class '%s'", qPrintable(name));
                ++unlisted;
            }
        }
        return unlisted;
    }

    if (arguments.size() > 1) {
        const auto suite = suites().find(arguments.takeAt(1));
        return suite == suites().end() ? 2 : QTest::qExec(suite->second().get(), arguments);
    }

    int failures = 0;
    for (const auto& [name, make] : suites())
        failures += QTest::qExec(make().get(), arguments);
    return failures;
}

QString failureOf(const std::function<void()>& act)
{
    try {
        act();
    } catch (const std::exception& error) {
        return error.what();
    }

    return "nothing was thrown";
}

} // namespace tickscope
