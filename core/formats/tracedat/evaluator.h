#pragma once

#include "formats/tracedat/printer.h"

#include <string>

namespace tickscope::tracedat {

/// Evaluates the arguments of a `print fmt` on one record.
class Evaluator {
public:
    Evaluator(const Printer& printer, const Record& record)
        : m_printer(printer)
        , m_record(record)
    {
    }

    /// Without the text before it.
    std::string print(const PrintFormat::Piece& piece) const;
    Integer integerOf(const Expression& expression) const;

private:
    std::string textOf(const Expression& expression) const;
    std::string pointerText(const Conversion& conversion, std::uint64_t pointer) const;
    std::uint64_t longOf(const Expression& expression) const;
    std::string symbolText(const Expression& table) const;
    std::string flagsText(const Expression& table) const;
    std::string dumpText(const Expression& dump) const;

    const Printer& m_printer;
    const Record& m_record;
};

} // namespace tickscope::tracedat
