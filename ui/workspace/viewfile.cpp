#include "workspace/viewfile.h"

#include "base/limits.h"
#include "catalog/formats.h"
#include "catalog/tables.h"
#include "common/strings.h"
#include "io/input.h"

#include <QFile>
#include <QFileInfo>
#include <QIODevice>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QJsonParseError>
#include <QJsonValue>
#include <QString>
#include <QStringConverter>
#include <QStringDecoder>
#include <QStringList>
#include <QVariant>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>
#include <system_error>
#include <vector>

namespace tickscope {

namespace {

constexpr int viewVersion = 2;

/// Times are stored as seconds, with enough decimals for nanoseconds.
constexpr int timeDecimals = 9;

/// The stored name of each RowArrangement::Order, in the order of its values.
constexpr std::array orderNames{"time", "pid", "name"};

namespace fs = std::filesystem;

/// Follows every link, as ".." in a linked folder leads to the parent of where that really is.
fs::path realFolderOf(const std::string& path)
{
    return fs::weakly_canonical(fs::absolute(path)).parent_path();
}

/// What a view's paths are relative to, the likeliest first.
using Folders = std::array<fs::path, 2>;

Folders foldersOf(const std::string& path, int version)
{
    const fs::path asNamed = fs::absolute(path).lexically_normal().parent_path();
    // Version 1 counts its paths from the folder as the user named it.
    return version == 1 ? Folders{asNamed, realFolderOf(path)} : Folders{realFolderOf(path), asNamed};
}

QString relativePath(const std::string& file, const fs::path& realFolder)
{
    if (const QFileInfo found(shownPath(file)); !found.isFile() && !found.isDir())
        throw FileError(fmt::format(
            "A view cannot name '{}', which is not a file. Save the trace as a file, and open that.", file));

    // A link below the view's folder is kept, so that the two can move together.
    const fs::path whole = fs::absolute(file);
    const fs::path asNamed = whole.lexically_normal().lexically_relative(realFolder);
    std::error_code error;
    if (*asNamed.begin() != ".." && fs::equivalent(realFolder / asNamed, whole, error))
        return shownPath(asNamed);
    return shownPath((fs::canonical(whole.parent_path()) / whole.filename()).lexically_relative(realFolder));
}

std::vector<const OptionSpec*> allOptions()
{
    auto options = loadOptions();
    std::ranges::copy(queryOptions(), std::back_inserter(options));
    return options;
}

/// Writes a time as text, since a JSON number cannot hold an epoch stamp to the nanosecond.
QString timeValue(Nanos time)
{
    return toDisplayText(formatScaled(time, timeDecimals));
}

QJsonValue rangeValue(const std::optional<TimeRange>& range)
{
    return range ? QJsonValue(QJsonArray{timeValue(range->begin), timeValue(range->end)}) : QJsonValue();
}

QJsonArray rowsValue(const std::vector<View::RowKey>& keys)
{
    QJsonArray rows;
    for (const View::RowKey& key : keys)
        rows.append(QJsonObject{{"trace", qint64(key.trace)},
                                {"kind", QString::fromStdString(key.kind)},
                                {"name", QString::fromStdString(key.name)},
                                {"pid", key.pid ? QJsonValue(qint64(*key.pid)) : QJsonValue()}});
    return rows;
}

[[noreturn]] void refuse(std::string_view what)
{
    throw FileError(fmt::format("is a damaged view file: {}", what));
}

Nanos readTime(const QJsonValue& value, std::string_view what)
{
    const auto time = parseScaled(value.toString().toStdString(), timeDecimals);
    if (!time)
        refuse(fmt::format("{} must be seconds, as a string", what));
    return *time;
}

std::optional<TimeRange> readRange(const QJsonValue& value, std::string_view what)
{
    if (value.isNull() || value.isUndefined())
        return std::nullopt;
    const TimeRange range{readTime(value[0], what), readTime(value[1], what)};
    if (range.length() < 0)
        refuse(fmt::format("{} ends before it begins", what));
    return range;
}

QJsonArray readList(const QJsonObject& object, const char* key)
{
    if (object.contains(key) && !object[key].isArray())
        refuse(fmt::format("'{}' must be a list", key));
    return object[key].toArray();
}

std::vector<View::RowKey> readRows(const QJsonObject& rows, const char* key)
{
    std::vector<View::RowKey> keys;
    for (const auto entry : readList(rows, key)) {
        const QJsonObject row = entry.toObject();
        View::RowKey read{.trace = std::size_t(row["trace"].toInt()),
                          .kind = row["kind"].toString().toStdString(),
                          .name = row["name"].toString().toStdString()};
        if (row["pid"].isDouble())
            read.pid = row["pid"].toInteger();
        keys.push_back(std::move(read));
    }
    return keys;
}

/// In version 1, a device's one row "rpm:DEV" also held the times that are now on "rpm:DEV active".
void addActiveRows(std::vector<View::RowKey>& keys)
{
    for (std::size_t index = keys.size(); index-- > 0;) {
        View::RowKey active = keys[index];
        active.name += " active";
        if (active.name.starts_with("rpm:"))
            keys.insert(keys.begin() + std::ptrdiff_t(index) + 1, active);
    }
}

/// Looks for a file where the view says that it is, and then beside the view.
std::string findFile(const Folders& folders, const QString& stored)
{
    for (const QString& path : {stored, QFileInfo(stored).fileName()}) {
        for (const fs::path& folder : folders) {
            const fs::path file = (folder / nativePath(path)).lexically_normal();
            if (std::error_code error; !path.isEmpty() && fs::exists(file, error))
                return file;
        }
    }

    throw FileError(fmt::format("needs '{}', which has been moved or deleted. Put it back, or beside the view file",
                                stored.toStdString()));
}

QJsonObject readObject(const std::string& path)
{
    constexpr qint64 largestFile = 64 << 20;
    QFile file(shownPath(path));
    if (!file.open(QIODevice::ReadOnly))
        throw FileError("cannot be opened: " + file.errorString().toStdString());
    const QByteArray bytes = file.read(largestFile);
    const auto encoding = QStringConverter::encodingForData(bytes).value_or(QStringConverter::Utf8);
    QStringDecoder decode(encoding);
    const QByteArray text = QString(decode(bytes)).toUtf8();

    QJsonParseError error{};
    const QJsonDocument document = QJsonDocument::fromJson(text, &error);
    if (!document.isObject()) {
        const qsizetype line = text.left(error.offset).count('\n') + 1;
        const std::string cause = document.isNull() ? error.errorString().toStdString() : "not an object";
        refuse(fmt::format("line {}: {}", line, cause));
    }

    const int version = document["version"].toInt();
    if (version > viewVersion)
        throw FileError(
            fmt::format("is a view file of version {}, which needs a newer Tickscope; this one reads up to version {}",
                        version, viewVersion));
    if (version < 1)
        refuse("it has no version");
    return document.object();
}

std::vector<View::Source> readSources(const QJsonObject& side, const Folders& folders)
{
    std::vector<View::Source> sources;
    for (const auto entry : readList(side, "traces")) {
        const QJsonObject trace = entry.toObject();
        const Nanos offset = trace.contains("offset") ? readTime(trace["offset"], "an offset") : 0;
        View::Source source{.path = findFile(folders, trace["path"].toString()),
                            .format = trace["format"].toString().toStdString(),
                            .offset = std::clamp(offset, -limits::offset, limits::offset),
                            .range = readRange(trace["range"], "a trace's range").value_or(TimeRange{})};
        if (trace.contains("events"))
            source.events = std::uint64_t(trace["events"].toInteger());
        for (const auto part : readList(trace, "parts"))
            source.parts.push_back(findFile(folders, part.toString()));
        sources.push_back(std::move(source));
    }
    if (sources.empty())
        refuse("it names no trace");
    return sources;
}

/// People who edit a view write numbers, booleans and lists as JSON has them.
QString optionText(const QJsonValue& value, const OptionSpec& option)
{
    if (value.isObject())
        refuse(fmt::format("the option '{}' must be a string, a number, true or false", option.name));
    if (value.isArray())
        return value.toVariant().toStringList().join(option.isRepeatable() ? option.separator() : ',');
    return value.toVariant().toString();
}

/// The option's text, with each of its paths put through `convert`.
std::string withPaths(const OptionSpec& option, std::string_view text,
                      const std::function<std::string(const std::string&)>& convert)
{
    if (!option.namesFiles() || text.empty())
        return std::string(text);
    std::vector<std::string> items;
    for (const std::string_view item : split(text, option.separator())) {
        const FileAtOffset file =
            option.type == OptionType::Files ? FileAtOffset::parse(item) : FileAtOffset{std::string(item)};
        items.push_back(convert(file.path) + file.suffix);
    }
    return fmt::format("{}", fmt::join(items, "\n"));
}

Options readOptions(const QJsonObject& side, const Folders& folders)
{
    Options options;
    for (const OptionSpec* option : allOptions()) {
        const QString value = optionText(side["options"][toDisplayText(option->name)], *option);
        const auto find = [&](const std::string& stored) { return findFile(folders, QString::fromStdString(stored)); };
        options.set(*option, withPaths(*option, value.toStdString(), find));
    }
    return options;
}

std::vector<Question> readQuestions(const QJsonObject& root)
{
    std::vector<Question> questions;
    for (const auto entry : readList(root, "questions")) {
        const QJsonObject stored = entry.toObject();
        Question question{findAnalysis(stored["table"].toString().toStdString())};
        if (question.table != &fieldAnalysis && question.table != &pairLatencyAnalysis)
            refuse("a question's table must be 'field' or 'pair-latency'");
        for (const OptionSpec* option : question.table->options)
            question.options.set(*option,
                                 optionText(stored["options"][toDisplayText(option->name)], *option).toStdString());
        questions.push_back(std::move(question));
    }
    return questions;
}

/// The bookmarks must not be locked away because the other trace is gone.
void readBaseline(const QJsonObject& side, const Folders& folders, View& view)
{
    try {
        view.baseline = {readSources(side, folders), readOptions(side, folders),
                         readRange(side["selection"], "the baseline's selection")};
    } catch (const FileError& error) {
        view.baselineFailure = fmt::format("the view {}", error.what());
    }
}

QJsonArray sourcesValue(const std::vector<View::Source>& sources, const fs::path& folder)
{
    QJsonArray traces;
    for (const View::Source& source : sources) {
        QJsonObject trace{{"path", relativePath(source.path, folder)},
                          {"format", toDisplayText(source.format)},
                          {"offset", timeValue(source.offset)},
                          {"events", qint64(source.events.value_or(0))},
                          {"range", rangeValue(source.range)}};
        QJsonArray parts;
        for (const std::string& part : source.parts)
            parts.append(relativePath(part, folder));
        if (!parts.isEmpty())
            trace["parts"] = parts;
        traces.append(trace);
    }
    return traces;
}

QJsonObject optionsValue(const Options& options, const std::vector<const OptionSpec*>& kept, const fs::path& folder)
{
    QJsonObject values;
    for (const OptionSpec* option : kept) {
        const std::string value(options.text(*option));
        if (value.empty())
            continue;
        const auto makeRelative = [&](const std::string& path) { return relativePath(path, folder).toStdString(); };
        values[toDisplayText(option->name)] = QString::fromStdString(withPaths(*option, value, makeRelative));
    }
    return values;
}

QJsonArray questionsValue(const std::vector<Question>& questions)
{
    QJsonArray stored;
    for (const Question& question : questions)
        stored.append(QJsonObject{{"table", toDisplayText(question.table->name)},
                                  {"options", optionsValue(question.options, question.table->options, {})}});
    return stored;
}

QJsonValue baselineValue(const std::optional<View::Baseline>& baseline, const fs::path& folder)
{
    if (!baseline)
        return {};
    return QJsonObject{{"traces", sourcesValue(baseline->sources, folder)},
                       {"options", optionsValue(baseline->options, loadOptions(), folder)},
                       {"selection", rangeValue(baseline->range)}};
}

std::optional<RowArrangement::Order> readOrder(const QJsonValue& value)
{
    const auto* found = std::ranges::find_if(orderNames, [&](const char* name) { return value == name; });
    if (found == orderNames.end())
        return std::nullopt;
    return RowArrangement::Order(found - orderNames.begin());
}

std::vector<Bookmark> readBookmarks(const QJsonObject& root)
{
    std::vector<Bookmark> bookmarks;
    for (const auto entry : readList(root, "bookmarks")) {
        const QJsonObject bookmark = entry.toObject();
        const auto range = readRange(bookmark["range"], "a bookmark");
        if (!range)
            refuse("a bookmark has no range");
        bookmarks.push_back({*range, bookmark["note"].toString()});
    }
    return bookmarks;
}

View readView(const std::string& path)
{
    const QJsonObject root = readObject(path);
    const int version = root["version"].toInt();
    const Folders folders = foldersOf(path, version);
    const QJsonObject rows = root["rows"].toObject();
    View view{.sources = readSources(root, folders),
              .options = readOptions(root, folders),
              .questions = readQuestions(root),
              .zoom = readRange(root["zoom"], "the zoom"),
              .selection = readRange(root["selection"], "the selection"),
              .filter = rows["filter"].toString(),
              .pinned = readRows(rows, "pinned"),
              .hidden = readRows(rows, "hidden"),
              .isolated = readRows(rows, "isolated")};
    if (version == 1) {
        for (auto* keys : {&view.pinned, &view.hidden, &view.isolated})
            addActiveRows(*keys);
    }

    view.order = readOrder(rows["order"]);
    for (const auto key : readList(rows, "toggled"))
        view.toggled.insert(key.toString().toStdString());
    view.bookmarks = readBookmarks(root);
    if (root["baseline"].isObject())
        readBaseline(root["baseline"].toObject(), folders, view);
    return view;
}

} // namespace

bool isViewFile(const std::string& path)
{
    QFile file(shownPath(path));
    if (!QFileInfo(file).isFile() || !file.open(QIODevice::ReadOnly))
        return false;
    // JSON keys are written in alphabetical order, so "application" is near the start.
    constexpr qint64 signatureBytes = 256;
    const QByteArray start = file.read(signatureBytes);
    if (start.contains(R"("application": "Tickscope view")"))
        return true;
    if (!path.ends_with(".tickscope"))
        return false;

    const QByteArray head = start + file.read(Input::headBytes);
    return detectFormat(head.toStdString()) == nullptr;
}

View readViewFile(const std::string& path)
{
    try {
        return readView(path);
    } catch (const std::runtime_error& error) {
        throw FileError(fmt::format("{}: {}", path, error.what()));
    }
}

QByteArray viewFileBytes(const View& view, const std::string& path)
{
    const fs::path folder = realFolderOf(path);
    QJsonArray bookmarks;
    for (const Bookmark& bookmark : view.bookmarks)
        bookmarks.append(QJsonObject{{"range", rangeValue(bookmark.range)}, {"note", bookmark.note}});
    QJsonArray toggled;
    for (const std::string& key : view.toggled)
        toggled.append(QString::fromStdString(key));
    const QJsonObject rows{{"order", orderNames[std::size_t(view.order.value_or(RowArrangement::Order::Time))]},
                           {"filter", view.filter},
                           {"pinned", rowsValue(view.pinned)},
                           {"hidden", rowsValue(view.hidden)},
                           {"isolated", rowsValue(view.isolated)},
                           {"toggled", toggled}};
    const QJsonObject root{{"application", "Tickscope view"},
                           {"version", viewVersion},
                           {"traces", sourcesValue(view.sources, folder)},
                           {"options", optionsValue(view.options, allOptions(), folder)},
                           {"questions", questionsValue(view.questions)},
                           {"baseline", baselineValue(view.baseline, folder)},
                           {"zoom", rangeValue(view.zoom)},
                           {"selection", rangeValue(view.selection)},
                           {"rows", rows},
                           {"bookmarks", bookmarks}};
    return QJsonDocument(root).toJson();
}

} // namespace tickscope
