#pragma once
#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace lacewing {

/// The text of a model, data or library file, as UTF-8.
struct SourceFile {
  std::string name;
  std::string text;
};
using Source = std::shared_ptr<const SourceFile>;

/// The bytes [begin, end) of a file. A range without a file stands for "no place".
struct SourceRange {
  Source file;
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] std::string_view text() const;
  /// The line and column of `begin`, from 1.
  [[nodiscard]] int line() const;
  [[nodiscard]] int column() const;
  /// "model.bug:4:5"
  [[nodiscard]] std::string place() const;
  /// The whole line that `begin` is on, without its ending.
  [[nodiscard]] SourceRange enclosingLine() const;
};

/// Throws InputError if the file cannot be read.
[[nodiscard]] Source readSource(const std::filesystem::path &path);

/// Drops a byte-order mark. Throws InputError if `text` is binary.
[[nodiscard]] Source makeSource(std::string name, std::string text);

/// `bytes` with U+FFFD in place of whatever is not UTF-8, for showing.
[[nodiscard]] std::string validUtf8(std::string_view bytes);

[[nodiscard]] std::size_t characterCount(std::string_view text);

[[nodiscard]] constexpr bool isUtf8Continuation(char byte) { return (byte & 0xC0) == 0x80; }

} // namespace lacewing
