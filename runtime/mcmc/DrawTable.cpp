#include "runtime/mcmc/DrawTable.h"

#include "runtime/mcmc/Archive.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <system_error>

namespace lacewing::runtime {
namespace {

/// It has no name, and so goes with the process. /tmp is often memory, which would gain nothing.
std::FILE *openTemporaryFile() {
  const char *folder = std::getenv("TMPDIR");
  std::string name = std::string(folder && *folder ? folder : "/var/tmp") + "/lacewing-XXXXXX";
  const int descriptor = mkstemp(name.data());
  if (descriptor < 0)
    return nullptr;
  unlink(name.c_str());
  return fdopen(descriptor, "w+");
}

void readValues(std::FILE *file, std::size_t first, std::span<double> values) {
  if (pread(fileno(file), values.data(), values.size_bytes(),
            static_cast<off_t>(first * sizeof(double))) != std::ssize(std::as_bytes(values)))
    throw std::system_error(errno, std::generic_category(), "cannot read draws back from TMPDIR");
}

} // namespace

std::span<double> DrawTable::append() {
  if (latest.size() >= budget)
    spill();
  ++rowCount;
  latest.resize(latest.size() + width);
  return std::span(latest).last(width);
}

void DrawTable::spill() {
  if (!file)
    file.reset(openTemporaryFile());
  if (file &&
      std::fwrite(latest.data(), sizeof(double), latest.size(), file.get()) == latest.size() &&
      std::fflush(file.get()) == 0) {
    rowsInFile = rowCount;
    latest.clear();
    return;
  }
  budget = SIZE_MAX;
  // The part that was written would keep a full disk full.
  if (file && ftruncate(fileno(file.get()), off_t(rowsInFile * width * sizeof(double))) != 0)
    std::clearerr(file.get());
}

void DrawTable::read(Rows rows, Columns columns, const VisitRow &visit) const {
  // Short rows are fetched many at a time.
  constexpr std::size_t kShortRow = 1024, kFetchedTogether = 1 << 15;
  const std::size_t fetched = width * rows.stride < kShortRow ? kFetchedTogether : columns.count;
  std::vector<double> window;
  std::size_t windowStart = 0;
  std::int64_t row = rows.first;
  for (; row < std::min(rows.end, rowsInFile); row += rows.stride) {
    const std::size_t start = row * width + columns.first;
    if (start + columns.count > windowStart + window.size() || window.empty()) {
      windowStart = start;
      window.resize(std::min(fetched, rowsInFile * width - start));
      readValues(file.get(), start, window);
    }
    visit(std::span(window).subspan(start - windowStart, columns.count));
  }
  for (; row < rows.end; row += rows.stride)
    visit(std::span(latest).subspan((row - rowsInFile) * width + columns.first, columns.count));
}

void DrawTable::dropEveryOther() {
  DrawTable thinned(width, budget);
  read({1 + rowCount % 2, rowCount, 2}, {0, width},
       [&](std::span<const double> row) { std::ranges::copy(row, thinned.append().begin()); });
  *this = std::move(thinned);
}

void DrawTable::transfer(Archive &archive) {
  std::int64_t count = rowCount;
  archive(count);
  if (archive.loading) {
    for (clear(); rowCount < count;)
      archive.values(append());
    return;
  }
  std::vector<double> copy;
  read({0, rowsInFile}, {0, width}, [&](std::span<const double> row) {
    copy.assign(row.begin(), row.end());
    archive.values(copy);
  });
  archive.values(latest);
}

} // namespace lacewing::runtime
