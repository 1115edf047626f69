#pragma once
#include "compiler/syntax/Diagnostic.h"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace lacewing {

/// One named value of a data or inits file.
struct DataArray {
  /// {1} for a scalar, {n} for a vector.
  std::vector<std::int64_t> extents;
  /// First index fastest, whatever the file's order. A missing value is NaN.
  std::vector<double> values;
  /// Of the name.
  SourceRange range;
  /// For a column of text or a factor, the text that each code from 1 stands for.
  std::vector<std::string> labels;
};

struct Dataset {
  std::map<std::string, DataArray, std::less<>> arrays;
  /// Set where a file is in a form that only WinBUGS and OpenBUGS write.
  std::optional<SourceRange> bugsForm;
  /// Set where a file is an R dump, which of the BUGS programs only JAGS reads.
  std::optional<SourceRange> dumpForm;
};

/// How the values inside `structure(...)` fill an array. The other formats leave no doubt.
enum class ElementOrder { Detect, RowMajor, ColumnMajor };

/// Adds the arrays of a file to `dataset`. Throws InputError on bad input.
void readData(const Source &source, Dataset &dataset, Warnings &warnings,
              ElementOrder order = ElementOrder::Detect);

/// Sets a scalar from text such as `N=100`, in place of any value that it had. Throws InputError.
void setScalar(std::string_view assignment, Dataset &dataset);

} // namespace lacewing
