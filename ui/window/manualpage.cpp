#include "window/manualpage.h"

#include <QImage>
#include <QRegularExpression>
#include <QTextBlock>
#include <QTextCursor>
#include <QTextTable>
#include <QUrl>

#include <algorithm>

namespace tickscope {

namespace {

constexpr int pageMargin = 14;
constexpr int cellPadding = 4;

/// What a link calls a heading, by the rule of the sites that show Markdown.
QString anchorOf(const QString& heading)
{
    static const QRegularExpression punctuation(R"([^\w\- ])");
    return heading.toLower().remove(punctuation).replace(' ', '-');
}

/// Qt gives a heading neither an anchor nor room above it.
void polishHeading(const QTextBlock& block)
{
    QTextCursor cursor(block);
    QTextBlockFormat spaced;
    spaced.setTopMargin(pageMargin * 1.5);
    spaced.setBottomMargin(pageMargin * 0.5);
    cursor.mergeBlockFormat(spaced);

    QTextCharFormat anchored;
    anchored.setAnchor(true);
    anchored.setAnchorNames({anchorOf(block.text())});
    cursor.movePosition(QTextCursor::EndOfBlock, QTextCursor::KeepAnchor);
    cursor.mergeCharFormat(anchored);
}

/// A long command wraps, since it would otherwise widen the whole page.
void polishCode(const QTextBlock& block, const QPalette& palette)
{
    QTextBlockFormat shaded;
    shaded.setBackground(palette.alternateBase());
    shaded.setNonBreakableLines(false);

    // Qt would join a command to its output.
    const auto languageOf = [](const QTextBlock& line) {
        return line.blockFormat().property(QTextFormat::BlockCodeLanguage);
    };
    if (languageOf(block) != languageOf(block.previous()))
        shaded.setTopMargin(pageMargin * 0.5);
    QTextCursor(block).mergeBlockFormat(shaded);
}

void polishTable(QTextTable& table, const QPalette& palette)
{
    QTextTableFormat format = table.format();
    format.setBorderCollapse(true);
    format.setBorder(1);
    format.setBorderStyle(QTextFrameFormat::BorderStyle_Solid);
    format.setBorderBrush(palette.mid());
    format.setCellPadding(cellPadding);
    format.setTopMargin(pageMargin * 0.5);
    format.setBottomMargin(pageMargin * 0.5);
    table.setFormat(format);
}

} // namespace

ManualPage::ManualPage()
{
    setAccessibleName("Manual");
    setOpenExternalLinks(true);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    document()->setDocumentMargin(pageMargin);
    connect(this, &QTextBrowser::sourceChanged, this, &ManualPage::polish);
}

QVariant ManualPage::loadResource(int type, const QUrl& name)
{
    // On leaving a page, Qt looks for its pictures once more, in the next page's folder.
    const QByteArray bytes = QTextBrowser::loadResource(type, name).toByteArray();
    if (bytes.isEmpty())
        return {};
    if (type == QTextDocument::MarkdownResource)
        return bytes;
    // Anything else that a link leads to is source code, or the licence.
    if (type != QTextDocument::ImageResource)
        return "<pre>" + QString(bytes).toHtmlEscaped() + "</pre>";

    const QImage picture = QImage::fromData(bytes);
    // A picture within a list is indented.
    const int width = std::min(picture.width(), viewport()->width() - 2 * pageMargin - int(document()->indentWidth()));
    QImage scaled = picture.scaledToWidth(qRound(width * devicePixelRatio()), Qt::SmoothTransformation);
    scaled.setDevicePixelRatio(devicePixelRatio());
    return scaled;
}

void ManualPage::polish(const QUrl& address)
{
    QTextCursor oneLayout(document());
    oneLayout.beginEditBlock();
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
        if (block.blockFormat().headingLevel() > 0)
            polishHeading(block);
        else if (block.blockFormat().hasProperty(QTextFormat::BlockCodeFence))
            polishCode(block, palette());
    }
    for (QTextFrame* frame : document()->rootFrame()->childFrames()) {
        if (auto* table = qobject_cast<QTextTable*>(frame))
            polishTable(*table, palette());
    }
    oneLayout.endEditBlock();

    scrollToAnchor(address.fragment());
}

} // namespace tickscope
