#include "export/tableformats.h"
#include "support/suite.h"

#include <QObject>
#include <QTest>

namespace tickscope {

class TestCsv : public QObject {
    Q_OBJECT

private slots:
    void textStaysTextInCsv()
    {
        Table table{.columns = {{"name"}, {"time_us", {}, Unit::Duration}}};
        table.setRows({{"=cmd()", integerCell(-1500)}, {"a,\"b\"\xff", Cell()}});
        StringOutput output;
        writeCsv(table, output);
        QCOMPARE(output.text, "name,time_us\n'=cmd(),-1.500\n\"a,\"\"b\"\"\uFFFD\",\n");
    }
};

const Suite<TestCsv> csvSuite("csv");

} // namespace tickscope

#include "tst_csv.moc"
