#include "runtime/output/Csv.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <memory>
#include <string_view>
#include <system_error>
#include <utility>

namespace lacewing::runtime {
namespace {

/// Writes fields as RFC 4180 describes them, with plain newlines.
class CsvWriter {
public:
  explicit CsvWriter(std::filesystem::path path)
      : path_(std::move(path)), file_(std::fopen(path_.c_str(), "w")) {
    if (!file_)
      fail();
  }

  void text(std::string_view field) {
    if (field.find_first_of(",\"\r\n") == std::string_view::npos)
      return append(field);
    std::string quoted = "\"";
    for (const char character : field)
      quoted.append(character == '"' ? 2 : 1, character);
    append(quoted + '"');
  }

  void number(double value, std::string_view ifNaN) {
    if (!std::isfinite(value))
      return append(std::isnan(value) ? ifNaN : value > 0 ? "Inf" : "-Inf");
    // Discrete draws are common, and integers are much quicker to write.
    std::array<char, 32> digits;
    const bool whole = std::abs(value) < 1e5 && static_cast<int>(value) == value;
    const auto written = whole
                             ? std::to_chars(digits.begin(), digits.end(), static_cast<int>(value))
                             : std::to_chars(digits.begin(), digits.end(), value);
    append({digits.data(), written.ptr});
  }

  void endRow() {
    buffer_ += '\n';
    rowStarted_ = false;
    if (buffer_.size() >= kBufferSize)
      flush();
  }

  /// A full disk may show only now, so closing is not left to the destructor.
  void close() {
    flush();
    if (std::fclose(file_.release()) != 0)
      fail();
  }

private:
  static constexpr std::size_t kBufferSize = 1 << 16;

  struct Closer {
    void operator()(std::FILE *file) const { std::fclose(file); }
  };

  void append(std::string_view field) {
    if (std::exchange(rowStarted_, true))
      buffer_ += ',';
    buffer_ += field;
  }

  void flush() {
    if (std::fwrite(buffer_.data(), 1, buffer_.size(), file_.get()) != buffer_.size())
      fail();
    buffer_.clear();
  }

  [[noreturn]] void fail() const {
    const std::error_code cause(errno, std::generic_category());
    throw std::system_error(cause, "cannot write " + path_.string());
  }

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, Closer> file_;
  std::string buffer_;
  bool rowStarted_ = false;
};

} // namespace

void writeSummaryCsv(const std::filesystem::path &path, std::span<const NamedSummary> rows) {
  CsvWriter csv(path);
  for (const char *heading : {"variable", "mean", "sd", "q2.5", "q50", "q97.5", "mcse_mean",
                              "ess_bulk", "ess_tail", "rhat"})
    csv.text(heading);
  csv.endRow();
  for (const auto &[name, summary] : rows) {
    csv.text(name);
    for (const double value : {summary.mean, summary.sd, summary.q025, summary.q50, summary.q975,
                               summary.mcseMean, summary.essBulk, summary.essTail, summary.rhat})
      csv.number(value, "");
    csv.endRow();
  }
  csv.close();
}

void writeColumnsCsv(const std::filesystem::path &path, std::span<const std::string> names,
                     const std::vector<std::pair<const char *, std::span<const double>>> &columns) {
  CsvWriter csv(path);
  csv.text("variable");
  for (const auto &[heading, values] : columns)
    csv.text(heading);
  csv.endRow();
  for (std::size_t row = 0; row < names.size(); ++row) {
    csv.text(names[row]);
    for (const auto &[heading, values] : columns)
      csv.number(values[row], "");
    csv.endRow();
  }
  csv.close();
}

void writeChainCsv(const std::filesystem::path &path, std::span<const std::string> names,
                   std::span<const std::span<const double>> columns) {
  const std::size_t draws = columns.empty() ? 0 : columns[0].size();
  assert(names.size() == columns.size());
  assert(std::ranges::all_of(columns, [=](auto column) { return column.size() == draws; }));
  CsvWriter csv(path);
  for (const std::string &name : names)
    csv.text(name);
  csv.endRow();
  for (std::size_t draw = 0; draw < draws; ++draw) {
    for (const std::span<const double> column : columns)
      csv.number(column[draw], "NaN");
    csv.endRow();
  }
  csv.close();
}

} // namespace lacewing::runtime
