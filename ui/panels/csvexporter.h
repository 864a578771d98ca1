#pragma once

namespace tickscope {

/// A widget whose rows the window's export command can write.
class CsvExporter {
public:
    virtual ~CsvExporter() = default;

    /// Asks the user for a file, and writes it in the background.
    virtual void exportCsv() = 0;
};

} // namespace tickscope
