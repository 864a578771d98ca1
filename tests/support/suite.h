#pragma once

#include <QObject>
#include <QString>
#include <QStringList>

#include <functional>
#include <map>
#include <memory>

namespace tickscope {

/// Makes a test class known to its program, under the name of its file: tst_NAME.cpp.
template <typename Test>
struct Suite;

std::map<QString, std::function<std::unique_ptr<QObject>()>>& suites();
/// Runs the class that the first argument names, with the other arguments; with none, every class.
/// `--classes-are NAME...` fails if there is any other class, which CTest would then never run.
int runSuites(QStringList arguments);

template <typename Test>
struct Suite {
    explicit Suite(const char* name)
    {
        suites()[name] = [] { return std::make_unique<Test>(); };
    }
};

/// The message of what `act` throws, or "nothing was thrown".
QString failureOf(const std::function<void()>& act);

} // namespace tickscope
