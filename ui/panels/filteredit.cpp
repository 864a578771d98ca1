#include "panels/filteredit.h"

#include "common/strings.h"
#include "common/theme.h"

#include <QAbstractItemView>
#include <QCompleter>
#include <QPainter>
#include <QStringListModel>

#include <utility>

namespace tickscope {

FilterEdit::FilterEdit(std::function<QStringList()> fieldNames, QWidget* parent)
    : QLineEdit(parent)
    , m_fieldNames(std::move(fieldNames))
    , m_names(new QStringListModel(this))
    , m_completer(new QCompleter(m_names, this))
{
    setAccessibleName("Filter on the events' fields");
    setToolTip(plainTip("Numbers: == != < <= > >= &\nText: == != and the glob ~\nJoin with && || ! and brackets"));
    setClearButtonEnabled(true);

    // As the field's own completer, it would replace the whole text.
    m_completer->setWidget(this);
    m_completer->setCaseSensitivity(Qt::CaseInsensitive);
    connect(m_completer, qOverload<const QString&>(&QCompleter::activated), this, &FilterEdit::complete);
    connect(this, &QLineEdit::textEdited, this, &FilterEdit::offerNames);
    connect(this, &QLineEdit::textChanged, this, [this] { markFault(std::nullopt); });
}

std::optional<int> FilterEdit::startOfName() const
{
    int start = cursorPosition();
    while (start > 0 && isFieldCharacter(text()[start - 1].toLatin1()))
        --start;

    const QString before = text().left(start).trimmed();
    const bool isInQuotes = before.count('"') % 2 == 1;
    const bool beginsTerm = before.isEmpty() || before.endsWith("&&") || before.endsWith("||") || before.endsWith('(')
                         || before.endsWith('!');
    return beginsTerm && !isInQuotes ? std::optional(start) : std::nullopt;
}

void FilterEdit::offerNames()
{
    const auto start = startOfName();
    const QString typed = start ? text().mid(*start, cursorPosition() - *start) : QString();
    m_names->setStringList(typed.isEmpty() ? QStringList() : m_fieldNames());
    m_completer->setCompletionPrefix(typed);
    const bool isWhole = m_completer->completionCount() == 1 && m_completer->currentCompletion() == typed;
    if (m_completer->completionCount() == 0 || isWhole) {
        m_completer->popup()->hide();
        return;
    }

    QRect beneath = cursorRect();
    beneath.translate(-fontMetrics().horizontalAdvance(typed), 0);
    beneath.setWidth(m_completer->popup()->sizeHintForColumn(0) + 4 * fontMetrics().averageCharWidth());
    m_completer->complete(beneath);
    m_completer->popup()->setCurrentIndex(m_completer->completionModel()->index(0, 0));
}

bool FilterEdit::isCompleting() const
{
    return m_completer->popup()->isVisible();
}

void FilterEdit::complete(const QString& name)
{
    if (const auto start = startOfName()) {
        setSelection(*start, cursorPosition() - *start);
        insert(name + ' ');
    }
}

void FilterEdit::markFault(std::optional<TextPlace> place)
{
    const QByteArray bytes = text().toUtf8();
    const auto characterAt = [&](std::size_t byte) {
        return int(QString::fromUtf8(bytes.left(qsizetype(byte))).size());
    };
    m_fault.reset();
    if (place)
        m_fault = {characterAt(place->start), characterAt(place->start + place->length)};
    update();
}

std::optional<QString> FilterEdit::markedText() const
{
    return m_fault ? std::optional(text().mid(m_fault->first, m_fault->second - m_fault->first)) : std::nullopt;
}

QString FilterEdit::checkSyntax()
{
    try {
        const Filter filter(text().toStdString());
        return {};
    } catch (const FilterError<UsageError>& error) {
        markFault(error.place);
        return toDisplayText(error.cause);
    }
}

void FilterEdit::paintEvent(QPaintEvent* event)
{
    QLineEdit::paintEvent(event);
    if (!m_fault)
        return;

    // Only the cursor's place says how far the text has scrolled.
    const QFontMetrics metrics = fontMetrics();
    const int origin = cursorRect().center().x() - metrics.horizontalAdvance(text(), cursorPosition());
    const int left = origin + metrics.horizontalAdvance(text(), m_fault->first);
    const int right =
        std::max(left + metrics.averageCharWidth(), origin + metrics.horizontalAdvance(text(), m_fault->second));

    QColor colour = Theme(palette()).colourOf(SpanStyle::Warning);
    const QRect box(left, cursorRect().top(), right - left + 1, cursorRect().height());
    QPainter painter(this);
    painter.fillRect(box.adjusted(0, box.height() - 2, 0, 0), colour);
    colour.setAlpha(70);
    painter.fillRect(box, colour);
}

} // namespace tickscope
