#pragma once
#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace lacewing::runtime {

class Archive;

/// The rows from `first` up to `end`, `stride` apart.
struct Rows {
  std::int64_t first = 0;
  std::int64_t end = 0;
  std::int64_t stride = 1;
};
struct Columns {
  std::size_t first = 0;
  std::size_t count = 0;
};
using VisitRow = std::function<void(std::span<const double>)>;

/// Rows of equal width. Those that pass a budget of memory move to a temporary file, in TMPDIR or
/// else /var/tmp. If that cannot be written they stay in memory, so no draw is lost.
class alignas(64) DrawTable { // each thread appends to its own cache line
public:
  DrawTable(std::size_t columnCount, std::size_t mostValuesInMemory)
      : width(columnCount), budget(mostValuesInMemory) {}

  /// The place for the values of a new row.
  [[nodiscard]] std::span<double> append();
  void clear() { *this = {width, budget}; }
  /// The latest stays.
  void dropEveryOther();
  void transfer(Archive &archive);

  [[nodiscard]] std::int64_t size() const { return rowCount; }
  [[nodiscard]] bool isInMemory() const { return rowsInFile == 0; }
  /// Safe to call from several threads.
  void read(Rows rows, Columns columns, const VisitRow &visit) const;

private:
  struct Closer {
    void operator()(std::FILE *stream) const { std::fclose(stream); }
  };
  void spill();

  std::size_t width;
  std::size_t budget;
  std::int64_t rowCount = 0;
  std::int64_t rowsInFile = 0;
  std::unique_ptr<std::FILE, Closer> file;
  /// The rows after those in the file.
  std::vector<double> latest;
};

} // namespace lacewing::runtime
