#pragma once
#include <filesystem>
#include <fstream>
#include <vector>

namespace lacewing {

/// Reads a table of a kept fit a row at a time, since its chains may be larger than memory. Every
/// member throws InputError, with the line, at anything that lacewing would not have written.
class TableReader {
public:
  /// If its writer `mayBeCutOff`, a last line without its newline is ignored.
  explicit TableReader(std::filesystem::path file, bool mayBeCutOff = false);

  /// These two read the header.
  void expectHeadings(const std::vector<std::string> &expected);
  [[nodiscard]] std::vector<std::string> headings();
  [[nodiscard]] bool nextRow();
  /// These take the next fields of the row. An empty one is NaN.
  [[nodiscard]] std::string text() { return std::string(nextField()); }
  [[nodiscard]] double number();
  void skip(std::size_t count);

  [[noreturn]] void fail(std::string_view why) const;

private:
  std::string_view nextField();

  std::filesystem::path path;
  bool needsNewline;
  std::ifstream stream;
  std::string line;
  std::size_t lineNumber = 0;
  /// Past the end of the line once all its fields are taken.
  std::size_t position = 0;
};

} // namespace lacewing
