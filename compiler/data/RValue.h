#pragma once
#include "compiler/data/Arrays.h"
#include "compiler/data/Scanner.h"

namespace lacewing {

/// A value in R's notation, with the clues to the order of its elements.
struct RValue {
  /// In the order of the file.
  DataArray array;
  /// The values were labelled `.Data=`, which WinBUGS demands and R never writes.
  bool hasDataLabel = false;
  /// The dimensions were labelled `dim=`, which only R writes, and not `.Dim=`.
  bool hasModernDimLabel = false;
};

/// Reads the values that R's `dump` and `dput` write. It evaluates nothing else.
class RValueReader {
public:
  RValueReader(Scanner &input, Destination &output) : scanner(input), destination(output) {}

  /// Reads the value at the scanner. `variable` names it in messages.
  [[nodiscard]] RValue read(const std::string &variable);

private:
  /// Numbers, or texts with a missing value for each among the numbers.
  struct Vector {
    std::vector<double> numbers;
    std::vector<std::string> texts;
  };

  RValue structure(std::size_t opening);
  void setElements(DataArray &array);
  std::vector<std::int64_t> dimensions();
  Vector readVector();
  void append(Vector &vector, int depth);
  bool appendNumberOrRange(std::vector<double> &numbers);
  void appendCall(const std::string &function, std::size_t opening, Vector &vector, int depth);
  void padTexts(Vector &vector) const;

  Scanner &scanner;
  Destination &destination;
  std::string name;
  /// Where the vector that is being read starts.
  std::size_t vectorBegin = 0;
};

} // namespace lacewing
