#include "runtime/output/FieldWriter.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <system_error>
#include <utility>

namespace lacewing::runtime {

FieldWriter::FieldWriter(std::filesystem::path path, char separator, Mode mode)
    : path_(std::move(path)), separator_(separator),
      file_(std::fopen(path_.c_str(), mode == Mode::Append ? "a" : "w")) {
  if (!file_)
    fail();
}

void FieldWriter::text(std::string_view field) {
  if (std::ranges::none_of(
          field, [&](char c) { return c == separator_ || c == '"' || c == '\r' || c == '\n'; }))
    return append(field);
  std::string quoted = "\"";
  for (const char character : field)
    quoted.append(character == '"' ? 2 : 1, character);
  append(quoted + '"');
}

void FieldWriter::number(double value, std::string_view ifNaN) {
  if (!std::isfinite(value))
    return append(std::isnan(value) ? ifNaN : value > 0 ? "Inf" : "-Inf");
  // Discrete draws are common, and integers are much quicker to write.
  std::array<char, 32> digits;
  const bool whole = std::abs(value) < 1e5 && static_cast<int>(value) == value;
  const auto written = whole ? std::to_chars(digits.begin(), digits.end(), static_cast<int>(value))
                             : std::to_chars(digits.begin(), digits.end(), value);
  append({digits.data(), written.ptr});
}

void FieldWriter::endRow() {
  constexpr std::size_t kBufferSize = 1 << 16;
  buffer_ += '\n';
  rowStarted_ = false;
  if (buffer_.size() >= kBufferSize)
    flush();
}

void FieldWriter::table(std::span<const std::string> names,
                        std::span<const std::span<const double>> columns) {
  const std::size_t rows = columns.empty() ? 0 : columns[0].size();
  assert(names.size() == columns.size());
  assert(std::ranges::all_of(columns, [=](auto column) { return column.size() == rows; }));
  for (const std::string &name : names)
    text(name);
  endRow();
  for (std::size_t row = 0; row < rows; ++row) {
    for (const std::span<const double> column : columns)
      number(column[row], "NaN");
    endRow();
  }
}

void FieldWriter::verbatim(std::string_view bytes) {
  buffer_ += bytes;
  flush();
}

void FieldWriter::sync() {
  flush();
  // Some file systems cannot do it, which is no fault.
  if (std::fflush(file_.get()) != 0 || (fdatasync(fileno(file_.get())) != 0 && errno != EINVAL))
    fail();
}

void FieldWriter::close() {
  flush();
  if (std::fclose(file_.release()) != 0)
    fail();
}

void FieldWriter::append(std::string_view field) {
  if (std::exchange(rowStarted_, true))
    buffer_ += separator_;
  buffer_ += field;
}

void FieldWriter::flush() {
  if (std::fwrite(buffer_.data(), 1, buffer_.size(), file_.get()) != buffer_.size())
    fail();
  buffer_.clear();
}

void FieldWriter::fail() const {
  const std::error_code cause(errno, std::generic_category());
  throw std::system_error(cause, "cannot write " + path_.string());
}

void writeText(const std::filesystem::path &path, std::string_view text) {
  FieldWriter file(path);
  file.verbatim(text);
  file.close();
}

} // namespace lacewing::runtime
