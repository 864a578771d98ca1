#include "workspace/viewfile.h"

#include "common/strings.h"
#include "formats/format.h"
#include "formats/loader.h"
#include "io/input.h"
#include "model/limits.h"

#include <QDir>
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

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace tickscope {

namespace {

constexpr int viewVersion = 1;
constexpr std::array orderNames{"time", "pid", "name"};

QDir folderOf(const std::string& path)
{
    return QFileInfo(shownPath(path)).absoluteDir();
}

std::vector<const OptionSpec*> allOptions()
{
    auto options = loadOptions();
    std::ranges::copy(queryOptions(), std::back_inserter(options));
    return options;
}

/// As text, since a JSON number cannot hold an epoch stamp to the nanosecond.
QString timeValue(Nanos time)
{
    return shown(formatScaled(time, 9));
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
    const auto time = parseScaled(value.toString().toStdString(), 9);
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
        keys.push_back({std::size_t(row["trace"].toInt()), row["kind"].toString().toStdString(),
                        row["name"].toString().toStdString(),
                        row["pid"].isDouble() ? std::optional<std::int64_t>(row["pid"].toInteger()) : std::nullopt});
    }

    return keys;
}

/// Where the view says, or else beside the view.
std::string findFile(const QDir& folder, const QString& stored)
{
    for (const QString& path : {stored, QFileInfo(stored).fileName()}) {
        if (!path.isEmpty() && folder.exists(path))
            return nativePath(QDir::cleanPath(folder.absoluteFilePath(path)));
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
    const QByteArray text =
        QString(QStringDecoder(QStringConverter::encodingForData(bytes).value_or(QStringConverter::Utf8))(bytes))
            .toUtf8();
    QJsonParseError error{};
    const QJsonDocument document = QJsonDocument::fromJson(text, &error);
    if (!document.isObject())
        refuse(fmt::format("line {}: {}", text.left(error.offset).count('\n') + 1,
                           document.isNull() ? error.errorString().toStdString() : "not an object"));
    const int version = document["version"].toInt();
    if (version > viewVersion)
        throw FileError(
            fmt::format("is a view file of version {}, which needs a newer Tickscope; this one reads version {}",
                        version, viewVersion));
    if (version < 1)
        refuse("it has no version");
    return document.object();
}

View readView(const std::string& path)
{
    const QJsonObject root = readObject(path);
    const QDir folder = folderOf(path);
    const QJsonObject rows = root["rows"].toObject();
    View view{.zoom = readRange(root["zoom"], "the zoom"),
              .selection = readRange(root["selection"], "the selection"),
              .filter = rows["filter"].toString(),
              .pinned = readRows(rows, "pinned"),
              .hidden = readRows(rows, "hidden"),
              .isolated = readRows(rows, "isolated")};
    if (const auto* order = std::ranges::find_if(orderNames, [&](const char* name) { return rows["order"] == name; });
        order != orderNames.end())
        view.order = RowArrangement::Order(order - orderNames.begin());
    for (const auto key : readList(rows, "toggled"))
        view.toggled.insert(key.toString().toStdString());
    for (const auto entry : readList(root, "traces")) {
        const QJsonObject trace = entry.toObject();
        const Nanos offset = trace.contains("offset") ? readTime(trace["offset"], "an offset") : 0;
        view.sources.push_back(
            {findFile(folder, trace["path"].toString()), trace["format"].toString().toStdString(),
             std::clamp(offset, -limits::offset, limits::offset),
             trace.contains("events") ? std::optional(std::uint64_t(trace["events"].toInteger())) : std::nullopt,
             readRange(trace["range"], "a trace's range").value_or(TimeRange{})});
    }

    if (view.sources.empty())
        refuse("it names no trace");
    for (const auto entry : readList(root, "bookmarks")) {
        const QJsonObject bookmark = entry.toObject();
        const auto range = readRange(bookmark["range"], "a bookmark");
        if (!range)
            refuse("a bookmark has no range");
        view.bookmarks.push_back({*range, bookmark["note"].toString()});
    }

    for (const OptionSpec* option : allOptions()) {
        const QString value = root["options"][shown(option->name)].toString();
        view.options.set(*option, option->type == OptionType::File && !value.isEmpty() ? findFile(folder, value)
                                                                                       : value.toStdString());
    }

    return view;
}

} // namespace

bool isViewFile(const std::string& path)
{
    QFile file(shownPath(path));
    if (!QFileInfo(file).isFile() || !file.open(QIODevice::ReadOnly))
        return false;
    const QByteArray head = file.read(256);
    return head.contains(R"("application": "Tickscope view")")
        || (path.ends_with(".tickscope")
            && !detectFormat(head.toStdString() + file.read(Input::headBytes).toStdString()));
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
    const auto relative = [&](const std::string& file) {
        if (!QFileInfo(shownPath(file)).isFile())
            throw FileError(fmt::format(
                "A view cannot name '{}', which is not a file. Save the trace as a file, and open that.", file));
        return folderOf(path).relativeFilePath(QFileInfo(shownPath(file)).absoluteFilePath());
    };

    QJsonArray traces;
    for (const View::Source& source : view.sources)
        traces.append(QJsonObject{{"path", relative(source.path)},
                                  {"format", shown(source.format)},
                                  {"offset", timeValue(source.offset)},
                                  {"events", qint64(source.events.value_or(0))},
                                  {"range", rangeValue(source.range)}});
    QJsonObject options;
    for (const OptionSpec* option : allOptions()) {
        if (const std::string value(view.options.text(*option)); !value.empty())
            options[shown(option->name)] =
                option->type == OptionType::File ? relative(value) : QString::fromStdString(value);
    }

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
    return QJsonDocument(QJsonObject{{"application", "Tickscope view"},
                                     {"version", viewVersion},
                                     {"traces", traces},
                                     {"options", options},
                                     {"zoom", rangeValue(view.zoom)},
                                     {"selection", rangeValue(view.selection)},
                                     {"rows", rows},
                                     {"bookmarks", bookmarks}})
        .toJson();
}

} // namespace tickscope
