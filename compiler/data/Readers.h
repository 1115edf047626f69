#pragma once
#include "compiler/data/Arrays.h"
#include "compiler/data/Scanner.h"

// One reader for each format of docs/data.md. Each throws InputError on bad input.
namespace lacewing {

/// Picks one of the readers below.
void readAnyFormat(const Source &source, ElementOrder order, Destination &destination);

/// Any series of R assignments, R or WinBUGS lists, and WinBUGS rectangular tables.
void readRData(const Source &source, ElementOrder order, Destination &destination);

/// Whether the scanner is at a header such as `x[] y[,1]`.
[[nodiscard]] bool atRectangularTable(Scanner scanner);
/// One WinBUGS rectangular table, from its header to its `END`.
void readRectangularTable(Scanner &scanner, Destination &destination);

void readJson(const Source &source, Destination &destination);

/// A table with a header, whose fields are separated by one of `delimiters`.
void readDelimitedTable(const Source &source, std::string_view delimiters,
                        Destination &destination);

} // namespace lacewing
