#pragma once
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>

namespace lacewing::runtime {

/// Writes rows of fields, quoted as RFC 4180 describes, with plain newlines. Numbers are the
/// shortest that read back exactly, and infinities are `Inf` and `-Inf`. A failure to open, write
/// or close throws std::system_error naming the file.
class FieldWriter {
public:
  enum class Mode { Replace, Append };
  explicit FieldWriter(std::filesystem::path path, char separator = ',', Mode mode = Mode::Replace);

  void text(std::string_view field);
  void number(double value, std::string_view ifNaN);
  void endRow();
  /// A row of names, and then the rows of `columns`, which are equally long.
  void table(std::span<const std::string> names, std::span<const std::span<const double>> columns);
  /// Bytes as they are, between rows.
  void verbatim(std::string_view bytes);
  /// Waits until all so far is on the disk.
  void sync();
  /// A full disk may show only now, so closing is not left to the destructor.
  void close();

private:
  struct Closer {
    void operator()(std::FILE *file) const { std::fclose(file); }
  };

  void append(std::string_view field);
  void flush();
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  char separator_;
  std::unique_ptr<std::FILE, Closer> file_;
  std::string buffer_;
  bool rowStarted_ = false;
};

/// Throws std::system_error, as a FieldWriter does.
void writeText(const std::filesystem::path &path, std::string_view text);

} // namespace lacewing::runtime
